"""Asks a store the auditor's questions: where personal data is, what is unused, and what changed when."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby, islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from headwater.analysis.pii import question as pii_question
from headwater.analysis.pii.results import PiiReport, ScannedInput
from headwater.analysis.selection import one_or_more
from headwater.analysis.targets import Target, resolve
from headwater.analysis.timeline import HistoryEvent, of_column, timeline
from headwater.analysis.unused import question as unused_question
from headwater.analysis.unused.results import LogSpan, UnusedReport
from headwater.link.replay.extent import extent
from headwater.model.errors import HeadwaterError, NotFoundError
from headwater.project.moments import Moment, parse_moment, parse_start
from headwater.project.steps import steps
from headwater.store import Revision, Store
from headwater.store.history import Past
from headwater.store.revisions import timestamp

if TYPE_CHECKING:
    from headwater.project.project import Project

Warn = Callable[[str], None] | None


def pii(
    project: "Project",
    selectors: Sequence[str],
    exclude: str | Sequence[str],
    everything: bool,
    suggest: bool,
    erasure: str | None,
    at: Moment | None,
    warn: Warn,
) -> PiiReport:
    store, moment = project._store(), parse_moment(at)
    graph = store.graph(moment)
    report = pii_question.pii(
        graph,
        selectors,
        exclude=one_or_more(exclude),
        everything=everything,
        suggest=suggest,
        erasure=erasure,
        warn=warn,
    )
    revision, asked = graph.revision, timestamp(moment) if isinstance(moment, datetime) else None
    if moment is None:
        inputs = [
            ScannedInput(name=e.input.name, scanned_at=e.scanned_at, error=e.error) for e in store.inputs()
        ]
    else:
        # A later scan that changed nothing has moved an input's time on. The report must not cite it.
        inputs = [
            ScannedInput(name=name, scanned_at=revision.created_at if asked and last > asked else last)
            for name, last in revision.scanned_at.items()
        ]
    return replace(
        report,
        unknown=report.unknown + (project._failed_inputs() if moment is None else []),
        at=asked or (None if moment is None else revision.created_at),
        revision=revision.number,
        scanned_at=max((each.scanned_at or "" for each in inputs), default="") or None,
        inputs=inputs,
    )


def unused(
    project: "Project", selectors: Sequence[str], exclude: str | Sequence[str], warn: Warn
) -> UnusedReport:
    store = project._store()
    logs = [
        LogSpan(
            input=each.input.name,
            platforms=found.dialects,
            first_day=min(found.days, default=None),
            last_day=max(found.days, default=None),
            days=len(found.days) or None,
        )
        for each in store.inputs()
        if (found := extent(store.ledger(each.input.name)))
    ]
    return unused_question.unused(
        store.graph(),
        selectors,
        exclude=one_or_more(exclude),
        logs=logs,
        unread=project._failed_inputs(),
        warn=warn,
    )


def history(
    project: "Project", target: str | None, since: Moment | None, limit: int | None
) -> list[HistoryEvent]:
    if limit is not None and limit < 1:
        raise HeadwaterError(f"a limit of {limit} would list nothing. Give 1 or more.")
    store = project._store()
    past = Past(store.graph())
    former_ids = past.former_ids()
    if target is None:
        events = timeline(steps(past, _since(past.revisions(), since)), past.touched_by, former_ids)
    else:
        found = _once_there(store, past, target)
        now = former_ids.get(found.asset.id, found.asset.id)
        ids = [now, *(old for old, new in former_ids.items() if new == now)]
        events = timeline(steps(past, _since(past.revisions_of(ids), since)), lambda _: ids, former_ids)
        if column := found.column:

            def had_it(event: HistoryEvent) -> bool:
                graph = past.graph(event.revision - (event.change == "removed"))
                return any(each.name == column.name for each in graph.columns([event.id])[event.id])

            events = of_column(events, column.name, had_it)
    by_revision = (list(own) for _, own in groupby(events, lambda event: event.revision))
    return [event for own in islice(by_revision, limit) for event in own]


def _once_there(store: Store, past: Past, target: str) -> Target:
    """Find a target as it is now, or else as it last was."""
    try:
        return resolve(store.graph(), target)
    except NotFoundError:
        for number in past.before_removals(target):
            with suppress(NotFoundError):
                return resolve(store.graph(number), target)
        raise


def _since(revisions: Iterable[Revision], since: Moment | None) -> Iterator[Revision]:
    start = parse_start(since)
    if isinstance(start, datetime):
        return (each for each in revisions if each.created_at >= timestamp(start))
    return (each for each in revisions if each.number >= (start or 0))
