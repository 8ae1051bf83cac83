"""Finds the jobs that failed or did not run, the tests that fail, and the sources that are stale."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median

from headwater.model.assets import Asset
from headwater.model.jobs import Job
from headwater.model.runs import Run, start_of
from headwater.model.times import epoch, minute
from headwater.model.wording import counted
from headwater.monitor.amounts import dbt_duration, span
from headwater.monitor.causes.findings import Finding
from headwater.monitor.causes.freshness import age_of, check_age
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.scope import Scope

FEWEST_RUNS = 4
"""It takes this many, evenly spaced, to show a rhythm."""
GRACE = 1.5
"""A run is missed once this many of the longest usual pause have passed."""
RETIRED = 30 * 86_400
"""A job with no schedule that has been silent this long is taken to be retired."""
LONGEST_MESSAGE = 300

_SCHEDULE = re.compile(r"(hour|dai|week)ly\b|every (?:([\d.]+) )?([a-z]+?)s?$")
_OF_ALL_ROWS = ("unique", "singular")


def check_runs(inquiry: Inquiry, scope: Scope) -> None:
    """What is found in an asset that does not bear on the target is kept as no cause."""
    graph = inquiry.pipeline.graph
    for asset in map(inquiry.pipeline.asset, scope.depths):
        runs, bears = graph.runs(asset), asset.id in scope.bearing
        jobs = {job: each for (input, job), each in graph.jobs(asset.jobs).items() if input in asset.inputs}
        age = age_of(inquiry, asset, runs) if bears else None
        inquiry.checked["freshness"].update([asset.id] if age else ())
        if stale := check_age(inquiry, asset, runs, age):
            stale.is_cause = bears
            inquiry.keep(("stale", asset.id), stale)
        builds = defaultdict(list)
        for run in runs:
            if run.kind == "build" and run.status not in ("running", "unknown"):
                builds[run.job].append(run)
        inquiry.checked["job"].update(builds)
        if bears and (found := _failure(asset, builds, jobs) or _silence(inquiry, asset, builds, jobs)):
            job, finding = found
            if age and not age.is_stale:
                finding.is_cause = False
                finding.more.append(f"{asset.table} is still within its limit of {span(age.limit)}.")
            inquiry.keep(("job", job), finding).covers.add(asset.id)
        for job, finding in _failed_tests(inquiry, asset, runs, scope.bearing.get(asset.id)):
            inquiry.keep(("test", job), finding)


def _failure(asset: Asset, builds: dict[str, list[Run]], jobs: dict[str, Job]) -> tuple[str, Finding] | None:
    good = max(
        (start_of(run) for runs in builds.values() for run in runs if run.status == "success"), default=""
    )
    streaks = [
        streak
        for runs in builds.values()
        if (streak := list(takewhile(lambda run: run.status in ("failed", "skipped"), runs)))
        and (streak[0].ended_at or start_of(streak[0])) >= good
    ]
    if not streaks:
        return None
    failed = max(([run for run in streak if run.status == "failed"] for streak in streaks), key=len)
    run = (failed or streaks[0])[0]
    message = next((each.message for each in (run, *(streak[0] for streak in streaks)) if each.message), None)
    times = f" {len(failed)} times" if len(failed) > 1 else ""
    clause = f"{_name(asset, jobs.get(run.job))} {f'failed{times}' if failed else 'was skipped'}"
    if failed and message:
        clause += f": {' '.join(message.split())[:LONGEST_MESSAGE].rstrip('. ')}"
    last_good = max((start_of(each) for each in builds[run.job] if each.status == "success"), default=None)
    more = [
        f"Its last run was at {minute(start_of(run))}"
        + (f", and its last good one at {minute(last_good)}." if last_good else ".")
    ]
    finding = _finding(asset, jobs.get(run.job), clause, more if start_of(run) else [], run.url)
    # A skipped build is a symptom, and counts once the failure that caused it is found.
    finding.is_cause = finding.certain = bool(failed)
    finding.fed_by = {asset.id}
    return run.job, finding


def _silence(
    inquiry: Inquiry, asset: Asset, builds: dict[str, list[Run]], jobs: dict[str, Job]
) -> tuple[str, Finding] | None:
    """A job is known to have missed a run only up to the last scan of the input that tells of it."""
    last = max((start_of(run) for runs in builds.values() for run in runs), default="")
    scans = [epoch(at) for input in asset.inputs if (at := inquiry.scanned_at.get(input))]
    silent = min(inquiry.now.timestamp(), max(scans, default=0)) - epoch(last) if last else 0
    for name, runs in builds.items():
        job = jobs.get(name)
        stated = _period(job.schedule or "") if job else None
        usual = stated or _rhythm(runs)
        if usual and silent > GRACE * usual and (stated or silent < RETIRED):
            clause = f"{_name(asset, job)} has not run for {span(silent)}"
            more = [
                f"It runs {job.schedule}." if job and stated else f"It had run at least every {span(usual)}."
            ]
            finding = _finding(asset, job, clause, more + ["It is paused."] * bool(job and job.paused), None)
            finding.certain = bool(stated)
            return name, finding
    return None


def _period(schedule: str) -> float | None:
    if not (match := _SCHEDULE.match(schedule)):
        return None
    return dbt_duration(
        {"count": float(match[2] or 1), "period": (match[1] or match[3]).replace("dai", "day")}
    )


def _rhythm(runs: list[Run]) -> float | None:
    """Return the longest pause between runs that mostly come at even ones."""
    gaps = [epoch(start_of(a)) - epoch(start_of(b)) for a, b in pairwise(filter(start_of, runs))]
    if len(gaps) < FEWEST_RUNS - 1 or (usual := median(gaps)) < 600:
        return None
    return max(gaps) if sum(abs(gap - usual) <= usual / 10 for gap in gaps) >= 0.7 * len(gaps) else None


def _failed_tests(
    inquiry: Inquiry, asset: Asset, runs: list[Run], columns: set[str] | None
) -> Iterator[tuple[str, Finding]]:
    for test in asset.tests:
        run = next(
            (each for each in runs if each.job == test.job and each.status not in ("skipped", "running")),
            None,
        )
        named = {name.lower() for name in test.columns}
        is_unique = test.type.startswith("unique")
        is_about_it = columns is not None and (
            not named or bool(named & columns) or test.type in _OF_ALL_ROWS
        )
        if (
            run is None
            or not (is_about_it or is_unique)
            or (test.names_asset and test.type == "relationships")
        ):
            continue
        inquiry.checked["test"].add(test.job)
        if run.status in ("failed", "warning"):
            outcome = "fails" if run.status == "failed" else "warns"
            rows = f" on {counted(run.failures, 'row')}" if run.failures else ""
            message = " ".join((run.message or "").split())[:LONGEST_MESSAGE] if not run.failures else ""
            yield (
                test.job,
                Finding(
                    kind="failed_test",
                    asset=asset,
                    column=test.columns[0] if len(test.columns) == 1 else None,
                    clause=f"the test {test.name} of {asset.table} {outcome}{rows}",
                    more=[message] if message else [],
                    location=test.file or asset.file,
                    certain=run.status == "failed" and is_about_it,
                    rows=run.failures,
                    is_keyed=is_unique,
                ),
            )


def _finding(asset: Asset, job: Job | None, clause: str, more: list[str], url: str | None) -> Finding:
    location = url or (job and (job.url or job.file)) or asset.file
    return Finding(kind="failed_run", asset=asset, clause=clause, more=more, location=location)


def _name(asset: Asset, job: Job | None) -> str:
    if job is None or job.kind == "query":
        return f"the build of {asset.table}"
    return f"the {job.system} {job.kind} {job.name}"
