"""Reads inputs, links their facts, and writes the change in one transaction."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from msgspec.structs import replace

from headwater.analysis.sample import sample_target
from headwater.link import link
from headwater.link.executors import Executor
from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.ledger import Ledger
from headwater.model.problems import Problem
from headwater.project.collector import collector_running
from headwater.project.home import Home
from headwater.project.plan import DECLARED, Plan
from headwater.project.results import InputStatus, ScanProgress, ScanResult
from headwater.readers.dbt.location import PROJECT_FILE, lacks_manifest
from headwater.readers.registry import Reader, reader_for
from headwater.store import Scan, Store, has_store
from headwater.store.ledger import StoredLedger
from headwater.store.store import first_ledger

Progress = Callable[[ScanProgress], None]

_FROM_FILES = "from_files"
"""The option that marks a dbt input whose last scan found no manifest."""


@dataclass
class Reading:
    """How each input of a plan went, by name."""

    facts: dict[str, Facts] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    ledgers: dict[str, StoredLedger] = field(default_factory=dict)


def read_inputs(
    home: Home,
    plan: Plan,
    known: Mapping[str, Input],
    compile: bool,
    progress: Progress,
    store: Callable[[], Store],
) -> Reading:
    """Read all that can be read. Raise if nothing that was asked for can."""
    reading = Reading(errors=dict(plan.unrecognised))

    def ledger(name: str) -> Ledger:
        return reading.ledgers.setdefault(
            name, store().ledger(name) if has_store(home.store) else first_ledger(name, store)
        )

    if compile and not reading.errors and not any(each.type == "dbt" for each in plan.read.values()):
        raise HeadwaterError("--compile runs dbt, but no input is a dbt project. Give a project's folder.")
    for name, planned in plan.read.items():
        try:
            if not compile and _is_read_from_files(home, planned, known.get(name)):
                reading.facts[name] = _read_files(home, planned, progress)
                plan.read[name] = replace(planned, options=planned.options | {_FROM_FILES: True})
            else:
                reading.facts[name] = _read(home, planned, compile, progress, ledger)
                options = {key: value for key, value in planned.options.items() if key != _FROM_FILES}
                plan.read[name] = replace(planned, options=options)
        except HeadwaterError as error:
            message = str(error)
            if planned.path and not (path := home.path_of(planned.path)).exists():
                remedy = "Check its path in headwater.yml."
                if name in known and name not in plan.listed:
                    remedy = f"If it is gone for good, run `{shlex.join(['headwater', 'forget', name])}`."
                message = f"{path}: no such file or folder. {remedy}"
            elif planned.type == DECLARED:
                # Its aliases and layers shape the whole graph, so nothing is linked without them.
                raise
            reading.errors[name] = message
    if reading.errors and all(plan.read[name].type == DECLARED for name in reading.facts):
        raise HeadwaterError("\n".join(reading.errors.values()))
    return reading


def _read(
    home: Home, planned: Input, compile: bool, progress: Progress, ledger: Callable[[str], Ledger]
) -> Facts:
    path = home.path_of(planned.path)
    if compile and planned.type == "dbt":
        from headwater.readers.dbt.compile import compile_project

        progress(ScanProgress("compile", planned.name))
        compile_project(path)
    progress(ScanProgress("read", planned.name))
    return read_input(home, planned, ledger)


def read_input(home: Home, planned: Input, ledger: Callable[[str], Ledger]) -> Facts:
    """`ledger` gives what the input of a name remembers, and is called only for a stream."""
    reader: Any = reader_for(planned.type)
    placed = replace(planned, path=str(home.path_of(planned.path))) if planned.path else planned
    if not hasattr(reader, "history") and not hasattr(reader, "follow"):
        return cast(Reader, reader).read(placed)
    # A stream has no end to its size.
    with collector_running():
        if hasattr(reader, "follow"):
            return cast(Facts, reader.follow(placed, ledger(planned.name)))
        from headwater.project.logs import read_with_history

        return read_with_history(reader, placed, ledger(planned.name))


def _is_read_from_files(home: Home, planned: Input, earlier: Input | None) -> bool:
    """After `dbt clean`, what a manifest gave is better than what the files would give, so it is kept."""
    had_manifest = earlier is not None and _FROM_FILES not in earlier.options
    return planned.type == "dbt" and not had_manifest and lacks_manifest(home.path_of(planned.path))


def _read_files(home: Home, planned: Input, progress: Progress) -> Facts:
    from headwater.readers.dbt.files.reader import read_files

    progress(ScanProgress("read", planned.name))
    facts = read_files(replace(planned, path=str(home.path_of(planned.path))))
    message = (
        "this dbt project has no manifest, so it was read from its files, without macros or column types. "
        "Run `dbt docs generate` there, or scan with --compile."
    )
    return replace(facts, problems=(Problem("no_manifest", None, PROJECT_FILE, message), *facts.problems))


def write_scan(
    store: Store, plan: Plan, reading: Reading, progress: Progress, executor: Executor | None
) -> ScanResult:
    with store.scan(on_wait=lambda: progress(ScanProgress("wait"))) as scan:
        stored = {entry.input.name for entry in scan.inputs()}
        forgotten = sorted(plan.forget & stored)
        for name in forgotten:
            scan.forget(name)
        for name, planned in plan.read.items():
            if name in reading.facts:
                scan.put(planned, reading.facts[name], reading.ledgers.get(name))
            # A mistyped path is not remembered, or it would fail every later scan.
            elif name in stored or name in plan.listed:
                scan.fail(planned, reading.errors[name])
        changed = relink(scan, progress, executor)
    return _summarize(store, plan, reading, forgotten, changed)


def relink(scan: Scan, progress: Progress, executor: Executor | None = None) -> bool:
    """Bring the graph in line with the facts, and tell whether that made a new revision."""
    progress(ScanProgress("link"))
    change = link(
        scan.facts(),
        scan.memory(),
        digests=scan.digests,
        executor=executor,
        progress=lambda done, total: progress(ScanProgress("link", None, done, total)),
    )
    progress(ScanProgress("write"))
    return scan.apply(change) is not None


def _summarize(store: Store, plan: Plan, reading: Reading, forgotten: list[str], changed: bool) -> ScanResult:
    graph = store.graph()
    counts = graph.counts()
    inputs = _statuses(store, plan, reading)
    failures = [Problem("unreadable_input", None, each.name, each.error) for each in inputs if each.error]
    with_code = sum(counts.coverage.get(level, 0) for level in ("full", "partial", "unknown"))
    return ScanResult(
        assets=counts.assets,
        columns=counts.columns,
        edges=counts.edges,
        coverage=counts.coverage.get("full", 0) / with_code if with_code else 1.0,
        problems=failures + graph.problems(),
        assets_by_kind=counts.kinds,
        assets_by_coverage=counts.coverage,
        inputs=inputs,
        forgotten=forgotten,
        revision=graph.revision.number,
        changed=changed,
        sample=sample_target(graph, [name for name in reading.facts if plan.read[name].type != DECLARED]),
    )


def _statuses(store: Store, plan: Plan, reading: Reading) -> list[InputStatus]:
    stored = {entry.input.name: entry for entry in store.inputs()}
    statuses = []
    for name in sorted(stored.keys() | reading.errors.keys()):
        entry = stored.get(name)
        described = entry.input if entry else plan.read.get(name)
        said = reading.facts.get(name)
        has_failed = name in reading.errors or bool(said and said.interrupted)
        statuses.append(
            InputStatus(
                name=name,
                type=described.type if described else None,
                dialect=described.dialect if described else None,
                status="failed" if has_failed else "scanned" if said else "kept",
                scanned_at=entry.scanned_at if entry else None,
                error=reading.errors.get(name) or (entry.error if entry else None),
            )
        )
    return statuses
