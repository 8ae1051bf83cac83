"""Learns how long a table may go without a change."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

from headwater.model.measurements import Tick
from headwater.model.times import DAY, epoch
from headwater.monitor.series import ENOUGH

FEWEST_GAPS = 4
SHORTEST_LIMIT = 3600


class Rhythm(NamedTuple):
    usual: float
    """The seconds between two changes."""
    limit: float


def rhythm_of(ticks: Sequence[Tick], changed_at: str, *, exact: bool) -> Rhythm | None:
    """Return None for a table that has not changed often enough to have one."""
    known = [tick for tick in ticks if tick.changed_at]
    changes = sorted({epoch(tick.changed_at or "") for tick in known} | {epoch(changed_at)})
    late = {epoch(tick.changed_at or "") for tick in known if tick.late}
    gaps = {start: end - start for start, end in pairwise(changes)}
    good = {start: gap for start, gap in gaps.items() if start not in late}
    if len(ticks) < ENOUGH or len(good) < FEWEST_GAPS:
        return None
    usual = median(good.values())
    ages = {
        epoch(tick.changed_at or ""): epoch(tick.at) - epoch(tick.changed_at or "")
        for tick in known
        if not tick.late
    }
    if sum(abs(gap - usual) <= usual / 4 for gap in good.values()) < 0.6 * len(good):
        return Rhythm(usual, max(2 * max(*good.values(), *ages.values()), SHORTEST_LIMIT))
    # The pause after Friday's load, or after the evening's last one, may be longer than the others.
    start = epoch(changed_at)
    alike = [each for each in changes if each != start and _is_alike(each, start, usual)]
    gap = max([usual, *(good[each] for each in alike if each in good)])
    if len(alike) > 1:
        gap = max(gap, median_low(gaps.get(each, 0) for each in alike))
    if not alike:
        gap = max(good.values())
    age = max([ages[each] for each in alike if each in ages] or [*ages.values()])
    # Without the warehouse's word, a change is seen only at the next round, and so seems younger than it is.
    return Rhythm(usual, max(gap * (1.02 if exact else 0.95), age + usual / 4, SHORTEST_LIMIT))


def _is_alike(earlier: float, start: float, usual: float) -> bool:
    """Tell whether two changes have the same place in the week or, for frequent ones, in the day."""
    if usual > 2 * DAY:
        return True
    period = 7 * DAY if usual > DAY / 2 else DAY
    apart = (start - earlier) % period
    return min(apart, period - apart) <= max(usual / 2, SHORTEST_LIMIT)
