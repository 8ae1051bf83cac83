"""An owner is a name, an address, or `Name <address>`."""

import re
from collections.abc import Iterable

_BOTH = re.compile(r"(.*?)\s*<([^<>]*)>")


def parts_of(owner: str) -> tuple[str, ...]:
    """Return its name and its address, or the one that it has."""
    both = _BOTH.fullmatch(owner.strip())
    return tuple(part.strip() for part in (both.groups() if both else [owner]) if part.strip()) or (owner,)


def distinct(owners: Iterable[str]) -> list[str]:
    """Name each once. A bare address gives way to the same one with a name, which takes its place."""
    parts = {owner: parts_of(owner) for owner in owners}
    named = {own[1].lower(): owner for owner, own in reversed(parts.items()) if len(own) > 1}
    return list(dict.fromkeys(named.get(owner.lower(), owner) for owner in parts))
