"""Says which days a replayed log covers, so that an answer can state how long something went unread."""

from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import msgpack

from headwater.link.replay.records import Activity
from headwater.model.ledger import Ledger
from headwater.model.times import DAY


class Extent(NamedTuple):
    dialects: tuple[str, ...]
    days: list[str]
    """Those on which it has statements that have not expired, in order. Empty for a log with no times."""


def extent(ledger: Ledger) -> Extent | None:
    """Return None for an input that has no logged statements."""
    dialects, days = set[str](), set[int]()
    read = msgpack.Decoder(Activity).decode
    for _, body in ledger.items("activity"):
        activity = read(body)
        dialects.add(activity.dialect)
        days.update(day for tally in activity.uses.values() for day in tally.days if day)
    dates = [datetime.fromtimestamp(day * DAY, UTC).date().isoformat() for day in sorted(days)]
    return Extent(tuple(sorted(dialects)), dates) if dialects else None
