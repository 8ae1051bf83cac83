"""Sets the band for a table's rows. One that only grows is judged by its loads, and any other by its size."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from headwater.model.times import DAY
from headwater.monitor.bands import WEEK, Band, Point
from headwater.monitor.series import (
    DAYS_BACK,
    ENOUGH,
    Leeway,
    Sample,
    daily,
    hull,
    level_band,
    moments,
    scaled_forecast,
    taught,
    with_weekly_habit,
)

SIZE = Leeway(0, ratio=0.1, amount=2)
LOAD = Leeway(0, ratio=0.25, amount=3)
HANDFUL = 10
"""A summary may gain this many rows at once, as when a month begins."""
LARGEST_LOAD = 3.5
"""A step of up to this many usual loads is an odd load. Beyond it, the table itself has changed."""


class Volume(NamedTuple):
    band: Band
    since: Sample | None = None
    """For a table that grows, the measurement that its growth is counted from."""


def volume_band(
    samples: Sequence[Sample],
    now: float,
    rows: float,
    sigmas: float,
    change: float | None,
    *,
    is_derived: bool,
) -> Volume | None:
    """Return None while there is too little to go by. `change` replaces the least change that counts."""
    size, load = (each._replace(sigmas=sigmas, ratio=change or each.ratio) for each in (SIZE, LOAD))
    load = load._replace(amount=HANDFUL) if is_derived else load
    good = taught(samples)
    if len(good) < ENOUGH:
        return None
    times = [sample.at for sample in samples]
    grown = [
        volume
        for moment in moments(times, now)
        if (volume := _grown({day: samples[at] for day, at in daily(times, moment).items()}, rows, load))
    ]
    if grown:
        return Volume(hull([volume.band for volume in grown]), grown[0].since)
    band = level_band(samples, now, size, is_size=True)
    good = [sample for sample in samples if sample.standing != "anomalous"]
    steps = [after.value - before.value for before, after in pairwise(good)]
    if band and min(steps) >= 0 and max(steps) > 0:
        # It grows now and then, or has been watched for less than a week. Its next load may come at any time.
        last = good[-1]
        pace = (last.value - good[0].value) / (last.at - good[0].at)
        most = LARGEST_LOAD * max(*steps, pace * (now - last.at))
        band = size.applied(Band(last.value, last.value, last.value + most))
    if band is None:
        return None
    # Some hours of watching may not have seen a single load.
    room = band.expected / 2 if now - good[0].at < 2 * DAY else min(HANDFUL, 0.7 * band.expected)
    return Volume(band._replace(high=max(band.high, band.expected + room)))


def _grown(days: dict[int, Sample], rows: float, leeway: Leeway) -> Volume | None:
    """Return None for a table that does not grow on most days."""
    good, odd = _loads(days)
    values = [point.value for point in good]
    if len(values) < ENOUGH - 1 or sum(value > 0 for value in values) < len(values) / 2:
        return None
    # A size that rises and falls with the week can rise on most days.
    falls = [-value for value in values if value < 0]
    if len(falls) > len(values) // 10 or sum(falls) > sum(values) / 10:
        return None
    good = [point for point in good if point.value >= 0]
    factors, good = _since_accepted(days, good)

    def load_on(day: int) -> Band:
        earlier, seen = ([Point(p.day - day, p.value) for p in each if p.day < day] for each in (good, odd))
        if len(earlier) < 2:
            earlier = [Point(p.day - day, p.value) for p in good]
        band = leeway.applied(scaled_forecast(with_weekly_habit(earlier, seen), leeway.sigmas, is_size=True))
        return hull([Band(*(value * factor for value in band)) for factor in (*factors, 1)])

    last_good = max(day for day, sample in days.items() if sample.standing != "anomalous")
    # Beyond a week the weekdays repeat, and so may their forecasts.
    week = {day % WEEK: load_on(day) for day in range(max(last_good + 1, 1 - WEEK), 1)}

    def from_day(start: int) -> Volume:
        loads = [week[day % WEEK] for day in range(start + 1, 1)]
        expected = days[start].value + sum(load.expected for load in loads)
        below = math.hypot(*(load.expected - load.low for load in loads))
        above = math.hypot(*(load.high - load.expected for load in loads))
        return Volume(Band(expected, expected - below, expected + above), days[start])

    # Rows that were lost and put back, or a missed load that was made up for, are as expected again.
    whole = from_day(last_good)
    largest = LARGEST_LOAD * max(values)
    steps = [after - before for before, after in pairwise(s.value for d, s in days.items() if d >= last_good)]
    if not steps or not all(0 <= step <= largest for step in steps):
        return whole
    # One odd load stays in the total for good, and must not keep the table in doubt.
    return whole if whole.band.holds(rows) else from_day(max(days))


def _loads(days: dict[int, Sample]) -> tuple[list[Point], list[Point]]:
    """Return each day's growth: where it was normal, and where it was not."""
    good, odd = [], []
    for (earlier, before), (day, after) in pairwise(days.items()):
        growth = Point(day, (after.value - before.value) / (day - earlier))
        # Growth over several days says nothing of one weekday, unless there is nothing else to go by.
        if day - earlier > 1 and len(days) > (max(days) - min(days)) * 0.6:
            continue
        if after.standing == "anomalous":
            odd.append(growth)
        elif after.standing != "accepted" and before.standing != "anomalous":
            good.append(growth)
    return good, odd


def _since_accepted(days: dict[int, Sample], loads: list[Point]) -> tuple[list[float], list[Point]]:
    """After a new normal, loads may be as before, like the accepted one, or in step with the table's size.

    Return those factors until there are enough new loads, and then only the new loads.
    """
    accepted = max((day for day, sample in days.items() if sample.standing == "accepted"), default=-DAYS_BACK)
    newer = [point for point in loads if point.day > accepted]
    if len(newer) >= ENOUGH or len(newer) == len(loads):
        return [], newer
    sample, before = days[accepted], max((day for day in days if day < accepted), default=None)
    factors = [sample.value / sample.expected] if sample.expected else []
    if before is not None and (usual := median(point.value for point in loads)):
        step = (sample.value - days[before].value) / (accepted - before)
        # A leap that came twice is no accident, however large.
        if step >= 0 and (step <= LARGEST_LOAD * usual or days[before].standing == "anomalous"):
            factors.insert(0, step / usual)
    earlier = [point for point in loads if point.day < accepted]
    return factors, earlier if len(earlier) > 1 else loads
