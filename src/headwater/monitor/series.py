"""Picks, from a figure's history, the samples that one judgement rests on, and sets its band."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from headwater.model.measurements import Standing
from headwater.model.times import DAY
from headwater.monitor.bands import WEEK, Band, Point, forecast

ENOUGH = 7
"""The measurements that a baseline needs."""
DAYS_BACK = 56
RECENT = 30
"""The measurements that serve, whatever their times, until there are enough days."""
DRIFT = 3 * 3600
"""How much earlier or later than usual a load may land."""


class Sample(NamedTuple):
    at: float
    value: float
    standing: Standing
    expected: float | None = None


class Leeway(NamedTuple):
    sigmas: float
    ratio: float = 0
    """No change within this fraction of the expected value is an anomaly, however steady the past."""
    amount: float = 0
    """Nor is one within this amount."""

    def applied(self, band: Band) -> Band:
        least = max(self.ratio * abs(band.expected), self.amount)
        return band.joined(Band(band.expected, band.expected - least, band.expected + least))


def daily(times: Sequence[float], now: float) -> dict[int, int]:
    """For each earlier day, the oldest first, give the index of the time nearest to this time of day."""
    found = {}
    for day in range(-DAYS_BACK, 0):
        wanted = now + day * DAY
        after = bisect_left(times, wanted)
        near = [
            at
            for at in (after - 1, after)
            if 0 <= at < len(times) and -DAY / 2 <= times[at] - wanted < DAY / 2
        ]
        if near:
            found[day] = min(near, key=lambda at: abs(times[at] - wanted))
    return found


def moments(times: Sequence[float], now: float) -> list[float]:
    """Return the times of day to compare with: this one, and for frequent rounds those a drift away."""
    is_frequent = len(times) - bisect_left(times, now - 2 * DAY) > 4
    return [now, now - DRIFT, now + DRIFT] if is_frequent else [now]


def needed(times: Sequence[float], now: float) -> set[int]:
    """Return the indexes of the measurements that a round at this time looks at."""
    by_day = {at for moment in moments(times, now) for at in daily(times, moment).values()}
    return by_day | set(range(max(len(times) - RECENT, 0), len(times)))


def taught(samples: Sequence[Sample]) -> list[Sample]:
    """Leave out the anomalies, and move what came before a new normal to its level."""
    kept: list[Sample] = []
    for sample in samples:
        if sample.standing == "accepted" and sample.expected is not None:
            before, after = sample.expected, sample.value
            is_scaled = before * after > 0
            kept = [
                each._replace(value=each.value * after / before if is_scaled else each.value + after - before)
                for each in kept
            ]
        if sample.standing != "anomalous":
            kept.append(sample)
    return kept


def level_band(samples: Sequence[Sample], now: float, leeway: Leeway, *, is_size: bool) -> Band | None:
    """Return None while there is too little to go by. The noise of a size grows with it."""
    good = taught(samples)
    if len(good) < ENOUGH:
        return None
    times, bands = [sample.at for sample in good], []
    for moment in moments(times, now):
        points = [Point(day, good[at].value) for day, at in daily(times, moment).items()]
        if len(points) >= ENOUGH:
            odd = [each for each in samples if each.standing == "anomalous"]
            seen = [Point(day, odd[at].value) for day, at in daily([s.at for s in odd], moment).items()]
            bands.append(scaled_forecast(with_weekly_habit(points, seen), leeway.sigmas, is_size=is_size))
    if not bands:
        recent = good[-RECENT:]
        points = [Point(at - len(recent), sample.value) for at, sample in enumerate(recent)]
        band = scaled_forecast(points, leeway.sigmas, is_size=is_size, weekly=False)
        bands = [band, leeway.applied(Band(*[recent[-1].value] * 3))]
    return leeway.applied(hull(bands))


def with_weekly_habit(good: Sequence[Point], odd: Sequence[Point]) -> list[Point]:
    """A weekday that was the odd one out at least twice, and more often than not, has a level of its own."""
    same = [point for point in odd if point.day % WEEK == 0]
    normal_days = {point.day for point in good}
    if len(same) < 2 or len(same) <= sum(day % WEEK == 0 for day in normal_days):
        return list(good)
    is_isolated = all(not normal_days.isdisjoint(range(point.day + 1, point.day + 4)) for point in same)
    return sorted([*good, *same]) if is_isolated else list(good)


def scaled_forecast(points: Sequence[Point], sigmas: float, *, is_size: bool, weekly: bool = True) -> Band:
    values = [point.value for point in points]
    if min(values) == max(values):
        return Band(*[values[0]] * 3)
    if not is_size or min(values) < 0:
        return forecast(points, sigmas, weekly=weekly)
    # Without an offset, one day with nothing would be infinitely far from the others.
    offset = 0 if min(values) > max(values) / 20 else max(values) / 20
    logs = [Point(point.day, math.log(point.value + offset)) for point in points]
    return forecast(logs, sigmas, weekly=weekly, is_log=True).mapped(
        lambda log: max(math.exp(min(log, 700)) - offset, 0)
    )


def hull(bands: Sequence[Band]) -> Band:
    """Return the band that holds them all, with the first one's expected value."""
    return Band(bands[0].expected, min(band.low for band in bands), max(band.high for band in bands))
