"""Finds the failed tests and runs among those that scans have stored."""

from collections.abc import Collection, Iterator, Sequence

from headwater.analysis.overview import bad_runs
from headwater.model.assets import Asset
from headwater.model.graph import Graph
from headwater.model.incidents import Finding
from headwater.model.runs import Run
from headwater.model.times import minute
from headwater.monitor.amounts import rows
from headwater.monitor.watchlist import Watch

LONGEST_MESSAGE = 300


def check_runs(
    graph: Graph, watches: Sequence[Watch], troubled: Collection[str], aged: Collection[str]
) -> Iterator[Finding]:
    """`aged` are the assets whose age was just measured, which says more than an earlier check by dbt."""
    limits = {watch.asset.id: watch.limits for watch in watches}
    assets = {watch.asset.id: watch.asset for watch in watches}
    for asset_id, runs in bad_runs(graph, list(assets.values()), troubled).items():
        for run in runs:
            if run.status == "failed" if run.kind != "freshness" else asset_id not in aged:
                finding = _finding(graph, assets[asset_id], run)
                if finding.check in limits[asset_id].checks:
                    yield finding


def _finding(graph: Graph, asset: Asset, run: Run) -> Finding:
    said = " ".join((run.message or "").split())[:LONGEST_MESSAGE]
    reason = f": {said}" if said else ""
    if run.kind == "freshness":
        newest = f": its newest row was from {minute(run.loaded_at)}" if run.loaded_at else reason
        return Finding(
            check="freshness",
            asset_id=asset.id,
            table=asset.table,
            detail=f"its last freshness check did not pass{newest}",
            severity="error" if run.status == "failed" else "warning",
            evidence=run.loaded_at or run.id,
        )
    if run.kind == "test":
        test = next((each for each in asset.tests if each.job == run.job), None)
        name, columns = (test.name, test.columns) if test else (run.job, ())
        fail = "fails" if run.failures == 1 else "fail"
        return Finding(
            check="test",
            asset_id=asset.id,
            table=asset.table,
            column=columns[0] if len(columns) == 1 else None,
            detail=f"{rows(run.failures)} {fail} the test {name}"
            if run.failures
            else f"the test {name} failed{reason}",
            job=run.job,
            columns=() if test and "unique" in test.type else columns,
            evidence=str(run.failures or run.id),
        )
    job = next(iter(graph.jobs([run.job]).values()), None)
    subject = f"the last run of the {job.system} {job.kind} {job.name}" if job else "its last run"
    return Finding(
        check="run",
        asset_id=asset.id,
        table=asset.table,
        detail=f"{subject} failed{reason}",
        job=run.job,
        evidence=run.id,
    )
