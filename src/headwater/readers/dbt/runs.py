"""Turns run_results.json and sources.json into runs."""

from collections.abc import Iterator
from typing import Literal

from headwater.model.runs import Run, Status
from headwater.model.times import utc
from headwater.readers.dbt.artifacts import Arguments, Metadata, Result, Results
from headwater.readers.dbt.workspace import Workspace

MAX_MESSAGE = 2000

# `compile` and `docs generate` write results too, and call a model that can't run a success.
_COMMANDS_THAT_RUN = frozenset({"build", "run", "test", "seed", "snapshot", "retry"})

_KINDS: dict[str | None, Literal["build", "test"]] = {
    "model": "build",
    "seed": "build",
    "snapshot": "build",
    "test": "test",
}
_STATUSES: dict[str, Status] = {
    "success": "success",
    "pass": "success",
    "reused": "success",
    "warn": "warning",
    "partial success": "failed",
    "error": "failed",
    "fail": "failed",
    "runtime error": "failed",
    "skipped": "skipped",
    "no-op": "skipped",
}


def read_runs(workspace: Workspace) -> Iterator[Run]:
    arguments = workspace.results.args or Arguments()
    if (arguments.which or arguments.command or arguments.rpc_method) in _COMMANDS_THAT_RUN:
        for result in workspace.results.results or ():
            node = workspace.nodes.get(result.unique_id)
            if node and node.resource_type in _KINDS:
                yield _run(result, _KINDS[node.resource_type], workspace.results)
    for result in workspace.freshness.results or ():
        if result.unique_id in workspace.nodes:
            yield _run(result, "freshness", workspace.freshness)


def _run(result: Result, kind: Literal["build", "test", "freshness"], results: Results) -> Run:
    metadata = results.metadata or Metadata()
    starts = filter(None, (utc(step.started_at) for step in result.timing or ()))
    ends = filter(None, (utc(step.completed_at) for step in result.timing or ()))
    # A node that was skipped, or failed at once, has no timing.
    written = utc(result.snapshotted_at) or utc(metadata.generated_at)
    return Run(
        job=result.unique_id,
        id=metadata.invocation_id or metadata.generated_at or "",
        kind=kind,
        status=_STATUSES.get(str(result.status).lower().replace("_", " "), "unknown"),
        started_at=min(starts, default=written),
        ended_at=max(ends, default=written),
        message=str(result.message or result.error or "")[:MAX_MESSAGE] or None,
        failures=result.failures if kind == "test" else None,
        loaded_at=utc(result.max_loaded_at),
    )
