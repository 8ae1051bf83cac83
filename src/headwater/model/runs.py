"""What happened when a job ran."""

from typing import Literal

from msgspec import Struct

Status = Literal["success", "warning", "failed", "skipped", "running", "unknown"]


class Run(Struct, frozen=True, kw_only=True):
    """A run is identified by its input, `job` and `id`, so reading it twice is harmless."""

    job: str
    id: str
    kind: Literal["build", "test", "freshness"]
    status: Status
    started_at: str | None = None
    """ISO 8601 in UTC, as are all times."""
    ended_at: str | None = None
    message: str | None = None
    failures: int | None = None
    """For a test, the rows that failed it."""
    loaded_at: str | None = None
    """For a freshness check, the time of the newest row."""
    rows: int | None = None
    """The rows that a build wrote, or that a freshness check found."""
    url: str | None = None


def start_of(run: Run) -> str:
    return run.started_at or run.ended_at or ""
