"""The places that alerts go to, and which of them hear of what."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from headwater.model.errors import HeadwaterError
from headwater.model.incidents import Gravity
from headwater.model.owners import parts_of

ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(?:\.[\w-]+)*")


class Channel(Struct, frozen=True, kw_only=True):
    type: Literal["slack", "email", "webhook", "github"]
    name: str
    owners: tuple[str, ...] = ()
    fallback: bool = False
    severity: Gravity = "warning"
    url: str = ""
    token: str = ""
    sender: str = ""
    to: tuple[str, ...] = ()
    user: str = ""
    password: str = ""
    repository: str = ""
    labels: tuple[str, ...] = ()
    fault: str | None = None
    """Why it can't be used now, such as a variable that is not set. Its alerts wait meanwhile."""

    def __repr__(self) -> str:
        return f"Channel({self.name!r})"


class DeliveryError(HeadwaterError):
    def __init__(self, message: str, *, wait: float | None = None, is_own: bool = False) -> None:
        super().__init__(message)
        self.wait = wait
        """The seconds that the receiver asked for."""
        self.is_own = is_own
        """It was this alert that was refused, so the channel's others may pass."""


class Route(NamedTuple):
    channel: str
    recipient: str | None = None


def routes(channels: Sequence[Channel], owners: Sequence[str], severity: Gravity = "error") -> list[Route]:
    """A fallback hears only of what reaches no owner."""
    open = [each for each in channels if severity == "error" or each.severity == "warning"]
    found = [(each, route) for each in open if not each.fallback for route in _routes(each, owners)]
    if not any(channel.owners or (channel.type == "email" and not channel.to) for channel, _ in found):
        found += [(each, route) for each in open if each.fallback for route in _routes(each, owners)]
    return list(dict.fromkeys(route for _, route in found))


def _routes(channel: Channel, owners: Sequence[str]) -> list[Route]:
    if channel.owners:
        wanted = {spelling for owner in channel.owners for spelling in _spellings(owner)}
        if not (owners := [owner for owner in owners if wanted & _spellings(owner)]):
            return []
    if channel.type != "email":
        return [Route(channel.name)]
    return [Route(channel.name, address) for address in addresses(channel.to or owners)]


def addresses(owners: Iterable[str]) -> list[str]:
    named = (parts_of(owner)[-1] for owner in owners)
    return list({each.lower(): each for each in named if ADDRESS.fullmatch(each)}.values())


def _spellings(owner: str) -> set[str]:
    return {part.casefold() for part in parts_of(owner)}
