"""Reads and words durations, shares and numbers."""

import re

from headwater.model.errors import HeadwaterError
from headwater.model.wording import counted

_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)")
_SHARE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)\s*(%?)")
LONGEST = 3650 * _UNITS["day"]


def duration(text: str, place: str) -> float:
    """Return the seconds of `90s`, `15m`, `6 hours` or `2d`."""
    match = _DURATION.fullmatch(text.strip().lower())
    word = match[2].removesuffix("s") or "s" if match else "?"
    unit = next((size for name, size in _UNITS.items() if name.startswith(word.replace("hr", "h"))), None)
    if not match or not unit or match[2] == "ms" or not 0 < float(match[1]) * unit <= LONGEST:
        raise HeadwaterError(f'{place}: "{text}" is no duration. Write it as 15m, 6h or 2d, up to ten years.')
    return float(match[1]) * unit


def share(text: str, place: str) -> float:
    """Return the fraction of `5%` or `0.05`."""
    match = _SHARE.fullmatch(text.strip())
    if not match or (not match[2] and float(match[1]) > 1):
        raise HeadwaterError(f'{place}: "{text}" is no share. Write it as 5% or 0.05.')
    return float(match[1]) / (100 if match[2] else 1)


def dbt_duration(threshold: object) -> float | None:
    """Return the seconds of one of dbt's freshness thresholds, or None if it is not set."""
    if isinstance(threshold, dict) and isinstance(count := threshold.get("count"), int | float):
        return count * _UNITS.get(str(threshold.get("period")), 0) or None
    return None


def span(seconds: float) -> str:
    """Word a duration in the largest unit of which it has two."""
    name = next((name for name in ("day", "hour", "minute") if seconds >= 2 * _UNITS[name]), "second")
    amount = round(seconds / _UNITS[name], 1 if name == "day" else 0)
    return f"{amount:,g} {name}{'s' * (amount != 1)}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def rows(count: float) -> str:
    return counted(count, "row")


def percent(fraction: float) -> str:
    return f"{fraction * 100:.3g}%" if fraction >= 0.0001 or not fraction else "under 0.01%"
