"""Reads and writes what the monitor remembers beside its incidents, and trims old measurements."""

from collections.abc import Sequence

from headwater.model.incidents import FindingKey
from headwater.model.measurements import Measurement, Shape, Tick
from headwater.model.times import DAY, epoch
from headwater.monitor.results import LastRound
from headwater.monitor.series import RECENT, needed
from headwater.store import Health

KEPT_DAYS = 90
_HOUR = 3600
_Accepted = list[tuple[FindingKey, str]]


def history_of(health: Health, asset_id: str, at: str) -> tuple[list[Measurement], list[Tick]]:
    """Return the measurements before a time that a judgement needs, and the ticks of all before it."""
    ticks = [tick for tick in health.measurements.ticks(asset_id) if tick.at < at]
    times = {ticks[index].at for index in needed([epoch(tick.at) for tick in ticks], epoch(at))}
    times.update(health.measurements.normals(asset_id))
    return health.measurements.of(asset_id, (time for time in times if time < at)), ticks


def keep_new_normal(health: Health, measurement: Measurement) -> None:
    """Every later judgement must see it, whatever its time of day."""
    health.measurements.put(measurement)
    health.measurements.add_normal(measurement.asset_id, measurement.at)


def keep(health: Health, measurement: Measurement, ticks: Sequence[Tick]) -> None:
    """Of those before the latest few, one an hour is kept, for a limited time."""
    health.measurements.put(measurement)
    older, now = ticks[:-RECENT], epoch(measurement.at)
    normals = health.measurements.normals(measurement.asset_id)
    kept = {epoch(tick.at) // _HOUR: tick.at for tick in reversed(older)}
    wanted = {at for at in (*kept.values(), *normals) if now - epoch(at) <= KEPT_DAYS * DAY}
    health.measurements.remove(measurement.asset_id, (tick.at for tick in older if tick.at not in wanted))


def shape_of(health: Health, asset_id: str) -> Shape | None:
    return health.measurements.note(f"shape:{asset_id}", Shape)


def keep_shape(health: Health, asset_id: str, shape: Shape) -> None:
    health.measurements.put_note(f"shape:{asset_id}", shape)


def accepted(health: Health) -> dict[FindingKey, str]:
    """Return the evidence of each finding that was accepted, and has been there ever since."""
    return dict(health.measurements.note("accepted", _Accepted) or ())


def keep_accepted(health: Health, evidence: dict[FindingKey, str]) -> None:
    health.measurements.put_note("accepted", list(evidence.items()))


def last_round(health: Health) -> LastRound | None:
    return health.measurements.note("round", LastRound)


def keep_round(health: Health, last: LastRound) -> None:
    health.measurements.put_note("round", last)
