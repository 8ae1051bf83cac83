"""Gives `why` the store's history and the project's warehouses."""

from collections.abc import Mapping
from contextlib import nullcontext
from datetime import UTC, datetime

from headwater.analysis.targets import resolve
from headwater.model.errors import HeadwaterError
from headwater.model.inputs import Input
from headwater.model.measurements import Measurement
from headwater.monitor.causes.probing import Budget
from headwater.monitor.causes.question import Memory, why
from headwater.monitor.causes.results import Why
from headwater.monitor.connections import Warehouses
from headwater.project.home import Home
from headwater.project.moments import Moment, parse_moment, stopped_clock
from headwater.project.plan import plan_scan
from headwater.project.steps import steps
from headwater.store import Store
from headwater.store.history import Past

MOST_MEASUREMENTS = 14


def warehouses_of(
    home: Home, known: Mapping[str, Input], url: str | None = None, timeout: int | None = None
) -> Warehouses:
    """The store keeps no input's settings, so they come from headwater.yml as for a scan."""
    inputs = plan_scan(home, known, (), None, None).read.values()
    return Warehouses(inputs, home.folder, url=url, timeout=timeout)


def budget_of(timeout: int | None, queries: int | None, bytes: int | None, *, dry_run: bool) -> Budget:
    for flag, limit in (("timeout", timeout), ("max-queries", queries), ("max-bytes", bytes)):
        if limit is not None and limit < 1:
            raise HeadwaterError(f"--{flag} is {limit}. Give 1 or more.")
    usual = Budget()
    return Budget(timeout or usual.seconds, queries or usual.queries, bytes or usual.bytes, dry_run)


def ask_why(
    home: Home,
    store: Store,
    target: str,
    budget: Budget | None,
    warehouse: str | None,
    expected: float | None,
    since: Moment | None,
    now: Moment | None,
) -> Why:
    """With no budget, no warehouse is asked."""
    graph = store.graph()
    found, past, stored = resolve(graph, target), Past(graph), store.inputs()

    def measurements(asset_id: str) -> list[Measurement]:
        with store.health() as health:
            times = [tick.at for tick in health.measurements.ticks(asset_id)[-MOST_MEASUREMENTS:]]
            return health.measurements.of(asset_id, times) if times else []

    memory = Memory(
        lambda ids: steps(past, past.revisions_of(ids)),
        measurements,
        {each.input.name: each.scanned_at for each in stored if each.scanned_at},
    )
    known = {each.input.name: each.input for each in stored}
    clock = _time(store, now) or _time(store, stopped_clock(home.read_config())) or datetime.now(UTC)
    with warehouses_of(home, known, warehouse, budget.seconds) if budget else nullcontext() as warehouses:
        return why(
            graph,
            found,
            memory,
            warehouses,
            now=clock,
            since=_time(store, since),
            expected=expected,
            budget=budget or Budget(),
        )


def _time(store: Store, moment: Moment | None) -> datetime | None:
    parsed = parse_moment(moment)
    return (
        datetime.fromisoformat(store.graph(parsed).revision.created_at) if isinstance(parsed, int) else parsed
    )
