"""Reads the point in history that a user asks about."""

from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING

from headwater.model.errors import HeadwaterError

if TYPE_CHECKING:
    from headwater.readers.config_file import CheckedConfig

Moment = str | date | datetime | int
"""A time, a day, either as ISO 8601 text, or a revision's number."""


def parse_moment(at: Moment | None) -> datetime | int | None:
    """A day means its end, so that it includes that day's scans. A time with no zone is in UTC."""
    if at is None or isinstance(at, int):
        return at
    try:
        moment = _parse(at.strip()) if isinstance(at, str) else at
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time.max, UTC)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise HeadwaterError(f'"{at}" is not a date. Write it as 2025-03-31 or 2025-03-31T09:30Z.') from None


def _parse(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return datetime.fromisoformat(text)


def parse_start(at: Moment | None) -> datetime | int | None:
    """Here a day means its start."""
    moment = parse_moment(at)
    if isinstance(moment, datetime) and moment.time() == time.max:
        return datetime.combine(moment, time.min, UTC)
    return moment


def stopped_clock(config: "CheckedConfig | None") -> str | None:
    """Return the time at which a project that is a saved copy is judged."""
    return config.content.now if config else None
