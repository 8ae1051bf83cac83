"""The jobs that write an asset, and how each last ran."""

from collections.abc import Sequence

from msgspec import Struct

from headwater.model.assets import Asset
from headwater.model.graph import Graph
from headwater.model.jobs import Job
from headwater.model.runs import Run, start_of
from headwater.model.targets import lookup_key, lookup_keys

MOST_PARENTS = 4

_Key = tuple[str, str]
_VERBS = {"source": "loaded", "consumer": "run"}
_OUTCOMES = {"failed": "last run failed", "warning": "last run had warnings", "running": "running now"}


class JobState(Struct, frozen=True, kw_only=True):
    input: str
    id: str
    name: str
    system: str
    kind: str
    url: str | None
    file: str | None
    schedule: str | None
    paused: bool
    owners: tuple[str, ...]
    last_run: Run | None


class Writer(Struct, frozen=True, kw_only=True):
    jobs: tuple[JobState, ...]
    """The job that writes, then the one that starts it, and so on."""
    summary: str
    """As in `loaded hourly by the dlt pipeline crm in the Prefect flow ingest`."""
    outcome: str | None
    """As in `last run failed: rate limit`. None unless the newest run of these jobs calls for a word."""
    failed: bool


def writers_of(graph: Graph, assets: Sequence[Asset]) -> dict[str, list[Writer]]:
    """Return the writers by asset id. An asset that has none is left out."""
    jobs: dict[_Key, Job] = {}
    wanted = {job for asset in assets for job in asset.jobs}
    for _ in range(MOST_PARENTS + 1):
        if not wanted:
            break
        jobs |= (found := graph.jobs(sorted(wanted)))
        wanted = {
            job.parent for (input, _), job in found.items() if job.parent and (input, job.parent) not in jobs
        }
    if not jobs:
        return {}
    runs = graph.last_runs({job for _, job in jobs})
    writers = {}
    for asset in assets:
        own = [key for job in asset.jobs for input in asset.inputs if (key := (input, job)) in jobs]
        named = [key for key in own if _is_worth_naming(asset, jobs[key], runs.get(key))]
        if chains := _chains(asset, named, jobs):
            writers[asset.id] = [
                _writer(asset, [_state(key, jobs[key], runs.get(key)) for key in chain]) for chain in chains
            ]
    return writers


def _is_worth_naming(asset: Asset, job: Job, run: Run | None) -> bool:
    """A chart's views write nothing, and the log's record of a model's own code says nothing new."""
    if asset.kind in ("chart", "dashboard", "query", "metric", "semantic_model"):
        return bool(job.schedule)
    return (
        job.kind != "query" or not asset.dbt or asset.kind == "source" or bool(run and run.status == "failed")
    )


def _chains(asset: Asset, own: list[_Key], jobs: dict[_Key, Job]) -> list[list[_Key]]:
    def starter(key: _Key) -> _Key | None:
        job = jobs[key]
        if job.parent and (key[0], job.parent) in jobs:
            return key[0], job.parent
        names = {job.id.lower(), job.name.lower()}
        by_name = (
            each for each in own if each != key and names & {name.lower() for name in jobs[each].starts}
        )
        # A flow that is said to load the table starts whatever else does.
        by_table = (each for each in own if key in own and not job.starts and _loads(jobs[each], asset))
        return next(by_name, None) or next(by_table, None)

    chains = []
    for key in own:
        chain = [key]
        while (above := starter(chain[-1])) and above not in chain:
            chain.append(above)
        chains.append(chain)
    return [
        chain
        for chain in chains
        if not any(chain[0] in other[1:] and other[0] not in chain for other in chains)
    ]


def _loads(job: Job, asset: Asset) -> bool:
    return any(
        lookup_key(name) in lookup_keys(asset.id, asset.table, asset.relation, asset.aliases)
        for name in job.starts
    )


def _state(key: _Key, job: Job, run: Run | None) -> JobState:
    shared = {field: getattr(job, field) for field in JobState.__struct_fields__ if hasattr(job, field)}
    return JobState(**shared, input=key[0], last_run=run)


def _writer(asset: Asset, jobs: list[JobState]) -> Writer:
    verb = "written" if asset.kind in ("file", "topic") else _VERBS.get(asset.layer, "built")
    schedule = next((job.schedule for job in jobs if job.schedule), "")
    if schedule and not schedule[0].isalpha():
        schedule = f"on the schedule {schedule}"
    names = (
        f"the {job.kind} {job.name}"
        if at and job.system == jobs[at - 1].system
        else f"the {job.system} {job.kind} {job.name}"
        for at, job in enumerate(jobs)
    )
    summary = " ".join(filter(None, (verb, schedule, "by", " in ".join(names))))
    if any(job.paused for job in jobs):
        summary += ", which is paused"
    run = _deciding_run(jobs)
    outcome = _OUTCOMES.get(run.status) if run else None
    if run and outcome and run.message and run.status != "running":
        outcome += f": {run.message.strip().splitlines()[0]}"
    return Writer(
        jobs=tuple(jobs), summary=summary, outcome=outcome, failed=bool(run and run.status == "failed")
    )


def _deciding_run(jobs: list[JobState]) -> Run | None:
    """A flow's run counts if it began after the job's own last one, since the job then never got to run."""
    deciding = None
    for job in jobs:
        if (
            (run := job.last_run)
            and (deciding is None or start_of(run) > (deciding.ended_at or start_of(deciding)))
        ) or (run and deciding and deciding.status == run.status == "failed" and not deciding.message):
            deciding = run
    return deciding
