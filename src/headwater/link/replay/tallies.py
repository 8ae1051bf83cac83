"""Counts who ran each shape, keeps its latest runs, and counts the statements that could not be bound."""

from collections import deque
from datetime import UTC, datetime

from headwater.link.replay.intake import UNNAMED
from headwater.link.replay.memory import Memory
from headwater.link.replay.records import Activity, Gap, Losses, Tally
from headwater.link.replay.spool import Event
from headwater.model.facts import digest
from headwater.model.runs import Run
from headwater.model.times import DAY

MOST_RUNS = 10
"""Of one job's runs in one stretch of the log, so many of the latest are kept, and as many failures."""

RunRow = tuple[str, str, float, float | None, int | None]
"""The job, id, start, end and rows."""


def iso(at: float | None) -> str | None:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None


def place_of(event: Event) -> str:
    """Return what a person can find a statement by."""
    if event.id[0] != UNNAMED:
        return f"query {event.id}"
    return f"query at {iso(event.at)}" if event.at else "a logged query"


class Tallies:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._activities = memory.activities
        self._successes: dict[str, deque[RunRow]] = {}
        self._failures: dict[str, deque[tuple[RunRow, str | None]]] = {}

    def activity(self, job: str, dialect: str, event: Event) -> Activity:
        activity = self._activities.get(job)
        if activity is None:
            sign = event.signature
            activity = Activity(dialect, place_of(event), sign.subject, sign.tool, sign.url)
            self._activities[job] = activity
        self._activities.changed.add(job)
        if event.at > activity.at:
            activity.at = event.at
        return activity

    def count(self, activity: Activity, event: Event, times: int, is_total: bool) -> None:
        signature, at = event.signature, event.at
        who = signature.person or event.user, signature.tool
        tally = activity.uses.get(who)
        if tally is None:
            tally = activity.uses[who] = Tally(is_total=is_total)
        days, day = tally.days, int(at) // DAY
        days[day] = days.get(day, 0) + times
        if at > tally.last:
            tally.last = at

    def lose(self, gap: Gap, event: Event) -> None:
        losses = self._memory.summary.losses
        if gap not in losses:
            losses[gap] = Losses(place_of(event))
        days, day = losses[gap].days, int(event.at) // DAY
        days[day] = days.get(day, 0) + 1

    def succeed(self, row: RunRow) -> None:
        if (rows := self._successes.get(row[0])) is None:
            rows = self._successes[row[0]] = deque(maxlen=MOST_RUNS)
        rows.append(row)

    def fail(self, row: RunRow, message: str | None) -> None:
        self._failures.setdefault(row[0], deque(maxlen=MOST_RUNS)).append((row, message))

    def take_runs(self) -> list[Run]:
        runs = [_run(row, False, None) for rows in self._successes.values() for row in rows]
        runs += (_run(row, True, message) for rows in self._failures.values() for row, message in rows)
        self._successes, self._failures = {}, {}
        return [run for run in runs if run.job in self._activities]


def _run(row: RunRow, failed: bool, message: str | None) -> Run:
    job, identity, start, end, rows = row
    return Run(
        job=job,
        id=digest((identity, int(start))).hex() if identity[0] == UNNAMED else identity,
        kind="build",
        status="failed" if failed else "success",
        started_at=iso(start),
        ended_at=iso(end or start),
        message=message,
        rows=rows,
    )
