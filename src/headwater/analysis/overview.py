"""The graph at a glance: its layers, its most critical assets, what is failing, and how much is known."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, get_args

from msgspec import Struct

from headwater.analysis.reach import Reach, reach_of
from headwater.analysis.writers import writers_of
from headwater.model.assets import Asset, AssetKind, Coverage, Layer
from headwater.model.graph import Graph
from headwater.model.problems import Problem, Severity
from headwater.model.runs import Run
from headwater.model.times import minute

MOST_CRITICAL = 10
MOST_INCIDENTS = 100
LONGEST_DETAIL = 300


class Critical(Struct, frozen=True, kw_only=True):
    """An asset that much depends on."""

    id: str
    table: str
    kind: AssetKind
    layer: Layer
    owners: tuple[str, ...]
    downstream: int
    """The assets built on it, at any distance."""
    consumers: int
    """Those of them that are dashboards, metrics, exports and the like."""


class BadRun(Struct, frozen=True, kw_only=True):
    """A job whose latest run went wrong."""

    check: Literal["run", "test", "freshness"]
    status: Literal["failed", "warning"]
    id: str
    table: str
    column: str | None
    detail: str
    at: str | None
    owners: tuple[str, ...]
    downstream: int


class Overview(Struct, frozen=True, kw_only=True):
    assets: int
    columns: int
    edges: int
    layers: dict[Layer, int]
    """Every layer, from sources to consumers."""
    kinds: dict[AssetKind, int]
    coverage: float
    """Of the assets with code, the fraction that have full column lineage. 1 when none has code."""
    assets_by_coverage: dict[Coverage, int]
    problems: dict[Severity, int]
    critical: list[Critical]
    incidents: list[BadRun]
    """The gravest, up to a limit."""
    incident_count: int
    has_runs: bool
    """False if no run is known, so that no incident could be."""


def bad_runs(graph: Graph, assets: Sequence[Asset], jobs: Collection[str]) -> dict[str, list[Run]]:
    """Return each asset's latest runs that failed or warned. Only `jobs` can have one."""
    found = {}
    for asset in assets:
        own = {*asset.jobs, *(test.job for test in asset.tests if not test.names_asset)}
        if not any(job in jobs for job in own):
            continue
        # A run that was skipped, or has not ended, leaves the last failure standing.
        ended = [run for run in graph.runs(asset) if run.status in ("success", "warning", "failed")]
        latest = {(run.job, run.kind): run for run in reversed(ended) if run.job in own}
        if bad := [run for run in latest.values() if run.status != "success"]:
            found[asset.id] = bad
    # A flow can fail before it starts the job that loads the asset.
    for asset_id, writers in writers_of(graph, assets if jobs else ()).items():
        if not any(run.kind == "build" for run in found.get(asset_id, ())):
            runs = (job.last_run for writer in writers if writer.failed for job in writer.jobs)
            if failed := next((run for run in runs if run and run.status == "failed"), None):
                found.setdefault(asset_id, []).append(failed)
    return found


def overview(
    assets: Sequence[Asset],
    dependencies: Sequence[tuple[str, str]],
    problems: Sequence[Problem],
    runs: Mapping[str, Sequence[Run]],
    *,
    columns: int,
    edges: int,
    has_runs: bool,
) -> Overview:
    """`runs` are the `bad_runs`."""
    reach = reach_of(assets, dependencies)
    layers, coverage = Counter(a.layer for a in assets), Counter(a.coverage for a in assets)
    with_code = coverage["full"] + coverage["partial"] + coverage["unknown"]
    # A flow fails with the message of the job that failed in it, which is one incident.
    distinct = {
        (asset.id, incident.detail): incident
        for asset in assets
        for incident in _incidents(asset, runs.get(asset.id, ()), reach[asset.id].downstream)
    }
    incidents = list(distinct.values())
    incidents.sort(key=lambda each: (each.status != "failed", -each.downstream, each.table, each.detail))
    return Overview(
        assets=len(assets),
        columns=columns,
        edges=edges,
        layers={layer: layers[layer] for layer in get_args(Layer)},
        kinds=dict(Counter(asset.kind for asset in assets).most_common()),
        coverage=coverage["full"] / with_code if with_code else 1.0,
        assets_by_coverage=dict(coverage.most_common()),
        problems={level: sum(p.severity == level for p in problems) for level in get_args(Severity)},
        critical=_critical(assets, dependencies, reach),
        incidents=incidents[:MOST_INCIDENTS],
        incident_count=len(incidents),
        has_runs=has_runs,
    )


def _critical(
    assets: Sequence[Asset], dependencies: Sequence[tuple[str, str]], reach: Mapping[str, Reach]
) -> list[Critical]:
    """An asset with one reader owes its reach to that one. It yields, or one chain would fill the list."""
    readers = Counter(upstream for upstream, downstream in dependencies if upstream != downstream)

    def weight(asset: Asset) -> tuple[int, int, str, str]:
        return -reach[asset.id].consumers, -reach[asset.id].downstream, asset.table, asset.id

    feeding = (asset for asset in assets if reach[asset.id].downstream)
    chosen = sorted(feeding, key=lambda asset: (readers[asset.id] < 2, weight(asset)))[:MOST_CRITICAL]
    return [
        Critical(
            id=asset.id,
            table=asset.table,
            kind=asset.kind,
            layer=asset.layer,
            owners=asset.owners,
            downstream=reach[asset.id].downstream,
            consumers=reach[asset.id].consumers,
        )
        for asset in sorted(chosen, key=weight)
    ]


def _incidents(asset: Asset, runs: Sequence[Run], downstream: int) -> Iterator[BadRun]:
    tests = {test.job: test for test in asset.tests}
    for run in runs:
        test = tests.get(run.job)
        yield BadRun(
            check="run" if run.kind == "build" else run.kind,
            status="failed" if run.status == "failed" else "warning",
            id=asset.id,
            table=asset.table,
            column=test.columns[0] if test and len(test.columns) == 1 else None,
            detail=_detail(run, test.name if test else run.job)[:LONGEST_DETAIL],
            at=run.ended_at or run.started_at,
            owners=asset.owners,
            downstream=downstream,
        )


def _detail(run: Run, name: str) -> str:
    said = " ".join((run.message or "").split())
    if run.kind == "freshness":
        if run.loaded_at:
            return f"It is stale: its newest row is from {minute(run.loaded_at)}"
        return said or "Its freshness check did not pass"
    if run.kind == "test" and run.failures:
        return f"{run.failures:,} {'row fails' if run.failures == 1 else 'rows fail'} the test {name}"
    outcome = "failed" if run.status == "failed" else "gave a warning"
    subject = f"The test {name}" if run.kind == "test" else "Its latest run"
    return f"{subject} {outcome}: {said}" if said else f"{subject} {outcome}"
