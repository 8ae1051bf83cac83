"""A store, and the commands that work on it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from headwater.analysis.diff.results import Diff
from headwater.analysis.impact.results import Impact, verdict_of
from headwater.analysis.selection import one_or_more, select
from headwater.analysis.show import AssetDetails, show
from headwater.analysis.summaries import AssetSummary, summarize
from headwater.analysis.targets import resolve
from headwater.analysis.trace import Trace, trace
from headwater.analysis.unknowns import Unknown, failed_input
from headwater.model.errors import HeadwaterError
from headwater.model.inputs import Input
from headwater.project.collector import collector_paused
from headwater.project.home import Location, find_home, real
from headwater.project.moments import Moment, parse_moment
from headwater.project.plan import DECLARED, listed_by, plan_scan
from headwater.project.results import ForgetResult, ScanProgress, ScanResult
from headwater.readers.registry import identify
from headwater.store import Store, has_store, open_store
from headwater.store.inbox import open_inbox
from headwater.store.location import Place

if TYPE_CHECKING:
    from datetime import date

    from headwater.analysis.lint.results import LintReport, Review
    from headwater.analysis.pii.results import PiiReport
    from headwater.analysis.timeline import HistoryEvent
    from headwater.analysis.unused.results import UnusedReport
    from headwater.model.alerts import Alert
    from headwater.model.incidents import Action, Incident
    from headwater.monitor.causes.results import Why
    from headwater.monitor.results import HealthMarks, IncidentDetails, Round, Series
    from headwater.project.doctor import Diagnosis
    from headwater.project.events import Receipt
    from headwater.project.monitoring import Time
    from headwater.project.publishing import Published
    from headwater.project.upkeep import Copied, Pruned


class Project:
    """Lineage kept in one store. Nothing is opened before it is needed, and only `scan` creates a store."""

    def __init__(self, store: Location | Place | None = None) -> None:
        self._home = find_home(store)
        self._opened: Store | None = None

    @property
    def store(self) -> Place:
        """The store's file, or its server's URL, which as text has no password."""
        return self._home.store

    @property
    def folder(self) -> Path:
        """The folder that inputs' names are relative to."""
        return self._home.folder

    def scan(
        self,
        *paths: Location,
        dialect: str | None = None,
        type: str | None = None,
        compile: bool = False,
        executor: str | None = None,
        progress: Callable[[ScanProgress], None] | None = None,
    ) -> ScanResult:
        """Add or refresh these inputs. With none: every known input, or else the current folder.

        Raises, and leaves the store as it was, when none of them can be read. When only some can't, they
        keep their last good facts and are in the result's `failed`.
        """
        from headwater.link.executors import executor_named
        from headwater.project.scanning import read_inputs, write_scan

        tell = progress or _ignore
        with collector_paused(), nullcontext() if executor is None else executor_named(executor) as chosen:
            self._take_in_events()
            known = self._inputs() if self._has_store() else {}
            plan = plan_scan(self._home, known, paths, dialect, type)
            reading = read_inputs(self._home, plan, known, compile, tell, lambda: self._store(create=True))
            return write_scan(self._store(create=True), plan, reading, tell, chosen)

    def forget(self, input: Location) -> ForgetResult:
        """Remove an input, given by its name or its path. Earlier revisions keep what it said."""
        from headwater.project.scanning import relink

        store = self._store()
        known = self._inputs()
        name = self._input_name(os.fspath(input), known)
        with collector_paused(), store.scan() as scan:
            scan.forget(name)
            relink(scan, _ignore)
        listers = [each.name for each in known.values() if name in listed_by(each)]
        if known[name].type == DECLARED and self._home.path_of(name) == self._home.config():
            listers.append(name)
        return ForgetResult(
            input=name, assets=store.graph().counts().assets, listed_in=min(listers, default=None)
        )

    def doctor(self, *paths: Location, dialect: str | None = None, type: str | None = None) -> "Diagnosis":
        """Try these inputs, or all that a scan would read, and say what each lacks. Nothing is stored."""
        from headwater.project.doctor import diagnose

        return diagnose(self._home, self._inputs() if self._has_store() else {}, paths, dialect, type)

    def receive(self, events: Iterable[Mapping[str, Any] | bytes | str]) -> "Receipt":
        """Take in OpenLineage events, as `serve` does those that are posted to it."""
        from headwater.project.events import receive_now

        return receive_now(self._store(create=True), events)

    def ls(
        self, *selectors: str, exclude: str | Sequence[str] = (), warn: Callable[[str], None] | None = None
    ) -> list[AssetSummary]:
        """List assets by dbt's selection syntax. `warn` is told of each term that matches nothing."""
        excluded = one_or_more(exclude)
        return [summarize(asset) for asset in select(self._store().graph(), selectors, excluded, warn)]

    def show(self, target: str) -> AssetDetails:
        """Describe one asset or column."""
        graph = self._store().graph()
        shown = show(graph, resolve(graph, target))
        return replace(shown, unknown=shown.unknown + self._failed_inputs())

    def trace(
        self,
        target: str,
        *,
        down: bool = False,
        depth: int | None = None,
        rows: bool = False,
        at: Moment | None = None,
    ) -> Trace:
        """Walk from an asset or a column to its sources, or `down` to its consumers."""
        moment = parse_moment(at)
        graph = self._store().graph(moment)
        answer = trace(graph, resolve(graph, target), down=down, depth=depth, rows=rows)
        return answer if at is not None else replace(answer, unknown=answer.unknown + self._failed_inputs())

    def impact(
        self, target: str, *, drop: bool = False, rename: str | None = None, type: str | None = None
    ) -> Impact:
        """Say what dropping, renaming or retyping a target would do, or else changing its values."""
        from headwater.analysis.impact.question import impact
        from headwater.project.lines import line_finder

        graph = self._store().graph()
        locate = line_finder(self._home.path_of)
        answer = impact(graph, resolve(graph, target), drop=drop, rename=rename, type=type, locate=locate)
        unknown = answer.unknown + self._failed_inputs()
        return replace(answer, unknown=unknown, verdict=verdict_of(answer.affected, unknown))

    def diff(
        self, base: Location, head: Location, *, dialect: str | None = None, compile: bool = False
    ) -> Diff:
        """Say what differs between two versions, and what that does. The store adds its consumers."""
        from headwater.analysis.diff.question import Version, diff
        from headwater.project.lines import line_finder
        from headwater.project.sides import read_sides

        stored = self._store().graph() if self._has_store() else None
        with (
            collector_paused(),
            read_sides(self._home, base, head, dialect=dialect, compile=compile, stored=stored) as sides,
        ):
            before, after = (Version(side.label, side.facts, side.memory) for side in sides)
            locate = line_finder(lambda input: sides[1].roots.get(input) or self._home.path_of(input))
            return diff(before, after, stored, locate)

    def why(
        self,
        target: str,
        *,
        expected: float | None = None,
        since: Moment | None = None,
        now: Moment | None = None,
        warehouse: str | None = None,
        probe: bool = True,
        dry_run: bool = False,
        timeout: int | None = None,
        max_queries: int | None = None,
        max_bytes: int | None = None,
    ) -> "Why":
        """Rank the causes of a wrong or stale number. With `probe=False`, no warehouse is asked."""
        from headwater.project.why import ask_why, budget_of

        budget = budget_of(timeout, max_queries, max_bytes, dry_run=dry_run) if probe else None
        if not probe and (expected is not None or dry_run):
            raise HeadwaterError("--expected and --dry-run are about the warehouse. Leave out --no-probe.")
        answer = ask_why(self._home, self._store(), target, budget, warehouse, expected, since, now)
        return replace(answer, unknown=answer.unknown + self._failed_inputs())

    def pii(
        self,
        *selectors: str,
        exclude: str | Sequence[str] = (),
        all: bool = False,
        suggest: bool = False,
        erasure: str | None = None,
        at: Moment | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> "PiiReport":
        """Say where personal data is, `suggest` columns to mark, or plan the `erasure` of one type."""
        from headwater.project import auditing

        return auditing.pii(self, selectors, exclude, all, suggest, erasure, at, warn)

    def unused(
        self, *selectors: str, exclude: str | Sequence[str] = (), warn: Callable[[str], None] | None = None
    ) -> "UnusedReport":
        """List the columns and assets that reach no consumer."""
        from headwater.project import auditing

        return auditing.unused(self, selectors, exclude, warn)

    def history(
        self, target: str | None = None, *, since: Moment | None = None, limit: int | None = None
    ) -> "list[HistoryEvent]":
        """List what changed in a target, or in everything, the newest first. `limit` counts revisions."""
        from headwater.project import auditing

        return auditing.history(self, target, since, limit)

    def lint(
        self,
        *selectors: str,
        exclude: str | Sequence[str] = (),
        rules: str | Sequence[str] = (),
        baseline: Location | None = None,
        write_baseline: bool = False,
        check_urls: bool = False,
        warn: Callable[[str], None] | None = None,
    ) -> "LintReport":
        """Check that the lineage is healthy, by every rule that is switched on, or by these `rules`."""
        from headwater.project.linting import lint

        excluded, only = one_or_more(exclude), one_or_more(rules)
        return lint(self, selectors, excluded, only, baseline, write_baseline, check_urls, warn)

    def review(
        self, page: Location | None = None, *, by: str | None = None, date: "str | date | None" = None
    ) -> "Review":
        """Set the line of the lineage page that says who last read it, and when."""
        from headwater.project.pages import review

        return review(self._home, page, by, date)

    def monitor(
        self,
        *selectors: str,
        now: "Time | None" = None,
        warehouse: str | None = None,
        scan: bool | None = None,
        dry_run: bool = False,
    ) -> "Round":
        """Measure the watched assets, or these, open and close incidents, and send alerts."""
        from headwater.project import monitoring

        return monitoring.monitor(self, selectors, now, warehouse, scan, dry_run)

    def incidents(self, *, closed: bool = False) -> "list[Incident]":
        """List the incidents that are open, acknowledged or muted, and after them the `closed` ones."""
        from headwater.project import monitoring

        return monitoring.incidents(self, closed)

    def incident(self, id: int) -> "IncidentDetails":
        """Describe one incident, with its measurements and alerts."""
        from headwater.project import monitoring

        return monitoring.details(self, id)

    def act_on(
        self, id: int, action: "Action", *, lasting: str | None = None, note: str | None = None
    ) -> "Incident":
        """`ack`, `mute`, `unmute` or `accept` an incident. A mute may be `lasting` a time such as `2d`."""
        from headwater.project import monitoring

        return monitoring.act(self, id, action, lasting, note)

    def health(self) -> "HealthMarks":
        """Tell which assets are failing, affected, healthy or still being learned."""
        from headwater.project import monitoring

        return monitoring.marks(self)

    def measurements(self, target: str) -> "list[Series]":
        """Give each figure of an asset or a column over time, with its expected band."""
        from headwater.project import monitoring

        return monitoring.measurements(self, target)

    def notify(self, impact: Impact) -> "list[Alert]":
        """Send an impact's ticket to its owners. What can't be delivered waits for the monitor."""
        from headwater.project import monitoring

        return monitoring.notify(self, impact)

    def export(
        self, format: str, *selectors: str, output: Location | None = None, **options: Any
    ) -> "str | Published":
        """Write the graph, or the selected part of it, in one of the formats of `headwater export`."""
        from headwater.project.exporting import export

        return export(self, format, *selectors, output=output, **options)

    def query(self, sql: str) -> list[dict[str, Any]]:
        """Run read-only SQL on the views `assets`, `columns`, `edges` and `lineage_edges`."""
        result = self._store().query(sql)
        names = _distinct(result.columns)
        return [dict(zip(names, row, strict=True)) for row in result.rows]

    def copy_store(self, to: Location) -> "Copied":
        """Copy the whole store, as it is at one moment, to a new file or an empty PostgreSQL database."""
        from headwater.project.upkeep import copy_store

        return copy_store(self, to)

    def prune_store(
        self,
        *,
        older_than: str | None = None,
        runs: str | None = None,
        events: str | None = None,
        measurements: str | None = None,
        dry_run: bool = False,
    ) -> "Pruned":
        """Remove what is older than a duration, such as `30d`. With none, all three are kept for 90 days."""
        from headwater.project.upkeep import prune_store

        return prune_store(
            self, {"runs": runs, "events": events, "measurements": measurements}, older_than, dry_run
        )

    def close(self) -> None:
        """Release the store. A later call opens it again."""
        if self._opened is not None:
            self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.store)!r})"

    def _store(self, *, create: bool = False) -> Store:
        if self._opened is None:
            self._opened = open_store(self.store, create=create)
        return self._opened

    def _has_store(self) -> bool:
        return has_store(self.store)

    def _take_in_events(self) -> None:
        """A server may have acknowledged events, and been stopped before it linked them."""
        with open_inbox(self.store) as inbox:
            if inbox.is_empty():
                return
        from headwater.project.events import drain

        drain(self._store(create=True))

    def _inputs(self) -> dict[str, Input]:
        # The file may be an empty one that a killed first scan left behind.
        return {entry.input.name: entry.input for entry in self._store(create=True).inputs()}

    def _input_name(self, text: str, known: dict[str, Input]) -> str:
        if text in known or not text:
            return text
        names = [self._home.name_of(real(text)), Path(text).as_posix()]
        with suppress(HeadwaterError):
            names.append(self._home.name_of(identify(Path(text))[1]))
        return next((name for name in names if name in known), text)

    def _failed_inputs(self) -> list[Unknown]:
        entries = self._store().inputs()
        return [failed_input(each.input.name, each.error, each.scanned_at) for each in entries if each.error]


def open(store: Location | Place | None = None) -> Project:
    """Return the project of this store, of HEADWATER_STORE, or of the default one."""
    return Project(store)


def _ignore(_: ScanProgress) -> None:
    pass


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats of a name, as a join of two views gives, so that no value is lost."""
    distinct: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in distinct or (number > 1 and candidate in names):
            number += 1
            candidate = f"{name}_{number}"
        distinct.append(candidate)
    return distinct
