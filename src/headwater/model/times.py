"""Reads and writes the times that the model keeps, which are ISO 8601 texts in UTC."""

from datetime import UTC, datetime

DAY = 86_400
"""In seconds."""


def utc(time: object, precision: str = "milliseconds") -> str | None:
    """Take a datetime or its text, and return None for anything else. One without a zone is in UTC."""
    try:
        moment = time if isinstance(time, datetime) else datetime.fromisoformat(str(time).strip().upper())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment.isoformat(timespec=precision)


def stamp(moment: datetime) -> str:
    """Write a time so that the order of the texts is that of the times."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def minute(time: str) -> str:
    """Word a time for people."""
    return f"{time[:16].replace('T', ' ')} UTC"


def second(time: str | None) -> str:
    """Word a time for a record, which may be copied back into a command."""
    return f"{time[:19]}Z" if time else "never"
