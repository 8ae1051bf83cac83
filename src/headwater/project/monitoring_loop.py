"""Repeats the monitor's round until it is told to stop, and retries alerts between rounds."""

from collections.abc import Callable
from threading import Event
from time import monotonic, time

from headwater.model.errors import HeadwaterError
from headwater.model.times import epoch
from headwater.monitor.amounts import duration
from headwater.monitor.results import Round
from headwater.project import monitoring
from headwater.project.project import Project

FIRST_RETRY = 30
"""Seconds. Each later pause is twice as long."""


def interval(project: Project, given: str | None, flag: str) -> float | None:
    """Return the seconds that a flag gives, or else headwater.yml, whose faults are raised now."""
    configured = monitoring.settings_of(project).every
    return configured if given is None else duration(given, flag)


def keep_monitoring(
    project: Project,
    every: float,
    round: Callable[[], Round],
    failed: Callable[[Exception], None],
    stop: Event,
    *,
    shared: bool = False,
) -> None:
    """If `shared`, other processes may monitor the same store, and a round that one of them made counts."""
    while not stop.is_set():
        due, is_waiting = monotonic() + every, False
        try:
            last = monitoring.marks(project).at if shared else None
            if last and 0 <= (age := time() - epoch(last)) < every * 0.9:
                due, is_waiting = due - age, True
            else:
                is_waiting = any(alert.state == "waiting" for alert in round().alerts)
        # Nobody watches a monitor, so it must outlast a bad edit, a full disk, and a bug of its own.
        except Exception as error:
            failed(error)
        pause = FIRST_RETRY
        while is_waiting and monotonic() + pause < due and not stop.wait(pause):
            pause *= 2
            try:
                is_waiting = any(alert.state == "waiting" for alert in monitoring.retry_alerts(project))
            except HeadwaterError as error:
                failed(error)
        # The store's file may be replaced meanwhile.
        project.close()
        stop.wait(max(due - monotonic(), 0))
