"""Keeps replay's records in the ledger, writes back those that changed, and lets old ones expire."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import DecodeError, json, msgpack

from headwater.link.replay.names import is_staging
from headwater.link.replay.records import Activity, Session, Source, Summary, Table
from headwater.link.replay.seen import Seen
from headwater.model.errors import HeadwaterError
from headwater.model.ledger import Ledger
from headwater.model.logs import POSITIONS
from headwater.model.times import DAY

IDLE = 2 * DAY
"""A session or a staging table that is silent for this long has ended."""

_SUMMARY = "summary"

K = TypeVar("K", str, Source)
V = TypeVar("V")


class Shelf(dict[K, V], Generic[K, V]):
    """The records of one kind. Whoever changes, adds or removes one puts its key in `changed`."""

    def __init__(self, ledger: Ledger, kind: str, key: object, shape: type[V]) -> None:
        read_key, read = json.Decoder(key).decode, msgpack.Decoder(shape).decode
        super().__init__((read_key(name), read(body)) for name, body in ledger.items(kind))
        self.changed: set[K] = set()
        self._ledger = ledger
        self._kind = kind

    def remove(self, is_gone: Callable[[V], bool]) -> None:
        for key in [key for key, record in self.items() if is_gone(record)]:
            del self[key]
            self.changed.add(key)

    def save(self) -> None:
        names = {json.encode(key).decode(): key for key in self.changed}
        self._ledger.delete(self._kind, [name for name, key in names.items() if key not in self])
        self._ledger.put(self._kind, {n: msgpack.encode(self[k]) for n, k in names.items() if k in self})
        self.changed.clear()


class Memory:
    def __init__(self, ledger: Ledger, name: str, expire_days: int) -> None:
        self.ledger = ledger
        self.expire_days = expire_days
        try:
            self._stored = ledger.get(_SUMMARY, [_SUMMARY]).get(_SUMMARY)
            self.summary = msgpack.decode(self._stored, type=Summary) if self._stored else Summary()
            self.tables: Shelf[Source, Table] = Shelf(ledger, "table", Source, Table)
            self.activities: Shelf[str, Activity] = Shelf(ledger, "activity", str, Activity)
            self.sessions: Shelf[str, Session] = Shelf(ledger, "session", str, Session)
            self.routines: Shelf[str, str] = Shelf(ledger, "routine", str, str)
            self.calls: Shelf[str, tuple[int, float]] = Shelf(ledger, "calls", str, tuple[int, float])
        except DecodeError:
            raise HeadwaterError(
                f"{name}: what an earlier scan kept of this log can't be read. "
                f"Run `headwater forget {name}`, and scan again."
            ) from None
        self._shelves = self.tables, self.activities, self.sessions, self.routines, self.calls
        self.seen = Seen(ledger)
        if self._stored and not self.summary.clock:
            self._start_afresh()

    @property
    def horizon(self) -> float:
        """What is older has expired. It moves by whole days, so that counts and facts go together."""
        return max((self.summary.clock // DAY - self.expire_days) * DAY, 0.0)

    def save(self) -> None:
        for shelf in self._shelves:
            shelf.save()
        self.seen.save()
        if (summary := msgpack.encode(self.summary)) != self._stored:
            self.ledger.put(_SUMMARY, {_SUMMARY: summary})
            self._stored = summary

    def expire(self) -> None:
        horizon, idle = self.horizon, self.summary.clock - IDLE
        first_day = horizon // DAY
        self.tables.remove(lambda table: table.at < idle and is_staging(table.name))
        self._expire_fills(horizon)
        used = {job for table in self.tables.values() for job in table.fills}
        for job, activity in list(self.activities.items()):
            for who, tally in list(activity.uses.items()):
                if min(tally.days) < first_day:
                    self.activities.changed.add(job)
                    tally.days = {day: count for day, count in tally.days.items() if day >= first_day}
                    tally.is_total = False
                    if not tally.days:
                        del activity.uses[who]
            if activity.at < horizon and job not in used:
                del self.activities[job]
                self.activities.changed.add(job)
        self.calls.remove(lambda calls: calls[1] < horizon)
        for gap, losses in list(self.summary.losses.items()):
            losses.days = {day: count for day, count in losses.days.items() if day >= first_day}
            if not losses.days:
                del self.summary.losses[gap]
        self.summary.too_old = {day: n for day, n in self.summary.too_old.items() if day >= first_day}
        self.seen.expire(horizon)

    def _expire_fills(self, horizon: float) -> None:
        """A view ran only once, and lasts while it is read. So do the columns of a table that is filled."""
        fills = (fill for table in self.tables.values() for fill in table.fills.values())
        recipes = [fill.recipe for fill in fills if fill.at >= horizon]
        recipes += (each.read for each in self.activities.values() if each.read and each.at >= horizon)
        views: dict[str, list[Table]] = {}
        for table in self.tables.values():
            if any(fill.recipe.is_view and fill.at < horizon for fill in table.fills.values()):
                views.setdefault(table.name[-1], []).append(table)
        read: set[Source] = set()
        while recipes and views:
            for source in recipes.pop().sources:
                for view in views.get(source[-1], ()):
                    size = min(len(source), len(view.name))
                    if view.name not in read and view.name[-size:] == source[-size:]:
                        read.add(view.name)
                        recipes += (fill.recipe for fill in view.fills.values())
        for name, table in self.tables.items():
            if name not in read and any(fill.at < horizon for fill in table.fills.values()):
                kept = {
                    job: fill
                    for job, fill in table.fills.items()
                    if fill.at >= horizon or (table.at >= horizon and not fill.recipe.has_rows)
                }
                if len(kept) < len(table.fills):
                    table.fills = kept
                    self.tables.changed.add(name)
        self.tables.remove(lambda table: table.at < horizon and not table.fills)

    def _start_afresh(self) -> None:
        """A log with no times has no "since", so each scan reads all of it and replaces what it gave."""
        for shelf in self._shelves:
            shelf.remove(lambda record: True)
        self.ledger.delete(POSITIONS, [name for name, _ in self.ledger.items(POSITIONS)])
        self.seen.expire(float("inf"))
        self.summary = Summary()
