"""Turns flows into jobs, with their deployments' schedules and their last runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from headwater.http import Client, Offset
from headwater.model.errors import did_you_mean
from headwater.model.facts import Facts
from headwater.model.jobs import Job
from headwater.model.problems import Problem
from headwater.model.runs import Run, Status
from headwater.model.times import utc
from headwater.readers.loading import schedules
from headwater.readers.loading.runs import RECENT_RUNS, message_of

PAGE = 200
"""The most that the server allows."""

T = TypeVar("T")

_STATUSES: dict[str | None, Status] = {
    "COMPLETED": "success",
    "FAILED": "failed",
    "CRASHED": "failed",
    "CANCELLED": "skipped",
    "RUNNING": "running",
    "PAUSED": "running",
    "CANCELLING": "running",
}
_PREAMBLES = ("Flow run encountered an exception: ", "Task run encountered an exception ")


class _Flow(Struct):
    id: str
    name: str


class _Timing(Struct):
    interval: float | None = None
    cron: str | None = None
    rrule: str | None = None
    timezone: str | None = None


class _Schedule(Struct):
    schedule: _Timing | None = None
    active: bool | None = None


class _Deployment(Struct):
    id: str
    flow_id: str
    paused: bool | None = None
    entrypoint: str | None = None
    schedules: list[_Schedule] | None = None


class _State(Struct):
    message: str | None = None
    timestamp: str | None = None


class Execution(Struct):
    """A run of a flow, or of a task."""

    id: str
    flow_id: str | None = None
    flow_run_id: str | None = None
    parent_task_run_id: str | None = None
    state_type: str | None = None
    state: _State | None = None
    start_time: str | None = None
    end_time: str | None = None

    @property
    def message(self) -> str | None:
        text = (self.state and self.state.message) or ""
        for preamble in _PREAMBLES:
            text = text.removeprefix(preamble)
        return message_of(text)


def flow_job(name: str) -> str:
    return f"prefect:{name}"


def with_ids(client: Client, kind: str, ids: Iterable[str | None]) -> dict[str, Execution]:
    """Return those of these `flow_runs` or `task_runs` that the server still has."""
    wanted = sorted(set(filter(None, ids)))
    found: dict[str, Execution] = {}
    for start in range(0, len(wanted), PAGE):
        body = {kind: {"id": {"any_": wanted[start : start + PAGE]}}}
        found |= {run.id: run for run in _listed(client, kind, Execution, body)}
    return found


def read_flows(client: Client, site: str | None, loads: Mapping[str, Sequence[str] | str]) -> Facts:
    names = {flow.id: flow.name for flow in _listed(client, "flows", _Flow, {"sort": "NAME_ASC"})}
    deployments: dict[str, list[_Deployment]] = {}
    for deployment in _listed(client, "deployments", _Deployment, {"sort": "CREATED_DESC"}):
        deployments.setdefault(deployment.flow_id, []).append(deployment)
    recent = {id: _recent_runs(client, id) for id in names}
    callers = _callers(client, {id: runs[0] for id, runs in recent.items() if runs})
    jobs = []
    for id, name in names.items():
        own, starts = deployments.get(id, []), loads.get(name, ())
        schedule, paused = _schedule(own)
        entry = next((each.entrypoint for each in own if each.entrypoint and ".py:" in each.entrypoint), None)
        caller = names.get(callers.get(id) or "")
        jobs.append(
            Job(
                id=flow_job(name),
                name=name,
                system="Prefect",
                kind="flow",
                parent=flow_job(caller) if caller and caller != name else None,
                starts=(starts,) if isinstance(starts, str) else tuple(starts),
                url=site and f"{site}/flows/flow/{id}",
                file=entry and entry.rpartition(":")[0],
                schedule=schedule,
                paused=paused,
            )
        )
    problems = (
        Problem("unknown_target", None, None, _no_flow(name, names.values()))
        for name in sorted(loads.keys() - names.values())
    )
    runs = (_run(flow_job(names[id]), run, site) for id, listed in recent.items() for run in listed)
    return Facts(jobs=tuple(jobs), runs=tuple(runs), problems=tuple(problems))


def _listed(client: Client, kind: str, shape: type[T], body: Mapping[str, object]) -> Iterator[T]:
    return client.items(f"{kind}/filter", shape, Offset(size=PAGE), json=body)


def _recent_runs(client: Client, flow: str) -> list[Execution]:
    body = {
        "flows": {"id": {"any_": [flow]}},
        "flow_runs": {"state": {"type": {"any_": list(_STATUSES)}}},
        "sort": "START_TIME_DESC",
        "limit": RECENT_RUNS,
    }
    runs = client.request("POST", "flow_runs/filter", list[Execution], json=body, repeatable=True)
    return [run for run in runs if run.flow_id == flow and run.state_type not in ("SCHEDULED", "PENDING")]


def _callers(client: Client, last: Mapping[str, Execution]) -> dict[str, str | None]:
    """Return, for each flow that last ran as a subflow, the id of the flow that called it."""
    tasks = with_ids(client, "task_runs", (run.parent_task_run_id for run in last.values()))
    runs = with_ids(client, "flow_runs", (task.flow_run_id for task in tasks.values()))
    return {
        flow: caller.flow_id
        for flow, run in last.items()
        if (task := tasks.get(run.parent_task_run_id or "")) and (caller := runs.get(task.flow_run_id or ""))
    }


def _schedule(deployments: Sequence[_Deployment]) -> tuple[str | None, bool]:
    """A flow is paused if it has schedules and none of them is on."""
    timings = [
        (_words(each.schedule), each.active is not False and not deployment.paused)
        for deployment in deployments
        for each in deployment.schedules or ()
        if each.schedule
    ]
    active = {words for words, is_on in timings if is_on and words}
    shown = active or {words for words, _ in timings if words}
    return " and ".join(sorted(shown)) or None, bool(shown) and not active


def _words(timing: _Timing) -> str | None:
    if timing.cron:
        return schedules.cron(timing.cron, timing.timezone)
    return schedules.every(timing.interval) if timing.interval else " ".join((timing.rrule or "").split())


def _run(job: str, run: Execution, site: str | None) -> Run:
    status = _STATUSES.get(run.state_type, "unknown")
    # A run whose worker crashed at once has neither a start nor an end.
    stopped = run.state.timestamp if run.state and status != "running" else None
    return Run(
        job=job,
        id=run.id,
        kind="build",
        status=status,
        started_at=utc(run.start_time),
        ended_at=utc(run.end_time or stopped),
        message=None if status == "success" else run.message,
        url=site and f"{site}/runs/flow-run/{run.id}",
    )


def _no_flow(name: str, names: Iterable[str]) -> str:
    hint = did_you_mean(name, names) or ". A flow is known once it has run or is deployed."
    return f'Prefect has no flow "{name}"{hint} Correct "loads".'
