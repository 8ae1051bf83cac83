"""Puts the times and messages of runs into the form that the store keeps."""

from collections.abc import Iterable

from msgspec.structs import replace

from headwater.model.jobs import Job
from headwater.model.runs import Run

RECENT_RUNS = 10
"""How many runs of each job a scan asks for. The store keeps those of earlier scans."""
MAX_MESSAGE = 2000


def message_of(text: object) -> str | None:
    """A failed request's message often repeats its URL, with the key that it was sent with."""
    from headwater.http.errors import redact

    message = redact(str(text or ""), ()).strip()
    # Summaries show the first line, which must not be a mere heading.
    if message.partition("\n")[0].endswith(":"):
        message = " ".join(message.split())
    return message[:MAX_MESSAGE] or None


def seen(jobs: Iterable[Job], runs: Iterable[Run]) -> tuple[Job, ...]:
    """Return the jobs in a fixed order, each with the time of its last run."""
    last: dict[str, str] = {}
    for run in runs:
        last[run.job] = max(last.get(run.job, ""), run.ended_at or run.started_at or "")
    ordered = sorted(jobs, key=lambda job: job.id)
    return tuple(replace(job, last_seen=last.get(job.id) or job.last_seen) for job in ordered)
