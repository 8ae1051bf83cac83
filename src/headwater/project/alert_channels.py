"""Turns the `alerts` section of headwater.yml into channels, naming the line of any fault."""

import re
from typing import Any
from urllib.parse import urlsplit

from headwater.model.errors import HeadwaterError
from headwater.notify.channels import Channel, addresses
from headwater.notify.pull_request import REPOSITORY
from headwater.readers.config_file import CheckedConfig
from headwater.readers.config_monitor import ChannelEntry, ChannelType
from headwater.readers.loose import words

_KEYS: dict[ChannelType, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "slack": (("url",), ()),
    "webhook": (("url",), ("token",)),
    "email": (("url", "sender"), ("to", "user", "password")),
    "github": (("repository", "token"), ("url", "labels")),
}
"""The keys that each type needs, and those that it may have."""
_OWN_KEYS = dict.fromkeys(key for needed, optional in _KEYS.values() for key in (*needed, *optional))


def channels_in(config: CheckedConfig | None) -> list[Channel]:
    channels: dict[str, Channel] = {}
    for at, entry in enumerate(config.content.alerts if config else ()):
        assert config
        name = plain = entry.name or _name(entry)
        if entry.name in channels:
            raise HeadwaterError(
                f'{config.place("alerts", at)}: two channels are named "{name}". Rename one.'
            )
        while name in channels:
            name = f"{plain} ({sum(each.startswith(plain) for each in channels) + 1})"
        channels[name] = _channel(config, at, entry, name)
    return list(channels.values())


def _name(entry: ChannelEntry) -> str:
    """It must outlast a corrected URL or a new order, since waiting alerts know their channel by it."""
    if entry.fallback:
        return f"{entry.type} fallback"
    return f"{entry.type} for {', '.join(words(entry.owners))}" if entry.owners else entry.type


def _channel(config: CheckedConfig, at: int, entry: ChannelEntry, name: str) -> Channel:
    place, (needed, optional) = config.place("alerts", at), _KEYS[entry.type]
    for key in _OWN_KEYS:
        written = "from" if key == "sender" else key
        if key in needed and not getattr(entry, key):
            raise HeadwaterError(f'{place}: this {entry.type} channel has no "{written}". Add it.')
        if getattr(entry, key) and key not in (*needed, *optional):
            raise HeadwaterError(
                f'{config.place("alerts", at, written)}: {entry.type} takes no "{written}". Remove it.'
            )
    if entry.fallback and entry.owners:
        raise HeadwaterError(f'{place}: a fallback has no "owners". Remove one of the two.')
    values: dict[str, Any] = {}
    faults = []
    for key in (key for key in _OWN_KEYS if getattr(entry, key)):
        texts = words(getattr(entry, key))
        try:
            read = tuple(config.expanded(text, "alerts", at) for text in texts)
        except HeadwaterError as error:
            # A missing secret must not stop the measuring. Its alerts wait.
            faults.append(str(error))
            continue
        if fault := _fault(entry.type, key, read):
            if read == texts:
                raise HeadwaterError(f"{place}: {fault}")
            faults.append(f"{place}: {fault}")
        values[key] = read if key in ("to", "labels") else read[0]
    routing: dict[str, Any] = {
        "owners": words(entry.owners),
        "fallback": entry.fallback,
        "severity": entry.severity,
    }
    return Channel(type=entry.type, name=name, fault=next(iter(faults), None), **routing | values)


def _fault(type: ChannelType, key: str, values: tuple[str, ...]) -> str | None:
    """No message repeats a URL, which is a secret."""
    if key == "url" and not _is_url(values[0], ("smtp", "smtps") if type == "email" else ("http", "https")):
        return f'"url" is not valid. Write it as {"smtp://HOST:PORT" if type == "email" else "https://HOST/PATH"}.'
    if key == "repository" and not REPOSITORY.fullmatch(values[0]):
        return f'"{values[0]}" is no GitHub repository. Write it as OWNER/NAME.'
    if key in ("sender", "to") and (bad := [each for each in values if not addresses([each])]):
        return f'"{bad[0]}" is no email address. Give one address to an item.'
    return None


def _is_url(text: str, schemes: tuple[str, ...]) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in schemes and bool(url.hostname) and url.port != 0 and not re.search(r"\s", text)
    except ValueError:
        return False
