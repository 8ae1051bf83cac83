"""Plants anomalies in seeded series, and counts catches and false alarms: `make bench-anomalies`."""

import argparse
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmarks.report import print_table, verdict
from headwater.model.assets import Asset
from headwater.model.measurements import Figure, Measurement, Tick
from headwater.model.times import epoch, stamp
from headwater.monitor.judging import judge
from headwater.monitor.measuring import Observation
from headwater.monitor.series import ENOUGH, needed
from headwater.monitor.settings import Limits
from headwater.monitor.watchlist import Watch

LEAST_CAUGHT = 0.95
MOST_FALSE = 0.005
DAYS = 90
NOISE = (0.02, 0.12)
REPORTED_SEED = 1_000_000
"""The detector was tuned on seeds below 1,000."""

FAULTS = {"halving": 0.5, "doubling": 2.0, "missed load": 0.0}
_TABLE = Asset(id="t", table="raw.t", kind="source", layer="source", relation=("raw", "t"))


class Day(NamedTuple):
    at: datetime
    rows: int
    loaded_at: datetime | None
    """None for a table with no column that tells."""
    fault: str | None


class Table(NamedTuple):
    kind: str
    noise: float
    days: list[Day]


@dataclass
class Tally:
    planted: int = 0
    caught: int = 0
    checks: int = 0
    false_alarms: int = 0

    def row(self, name: str) -> list[str]:
        caught = f"{self.caught / self.planted:.1%} of {self.planted:,}" if self.planted else ""
        false = f"{self.false_alarms / self.checks:.2%} of {self.checks:,}" if self.checks else ""
        return [name, caught, false]


def generated(seed: int, noise: tuple[float, float] = NOISE, days: int = DAYS) -> Table:
    """A table that is appended to or rebuilt daily. After a week, about every twelfth day has a fault."""
    chance = random.Random(seed)
    kind, spread = chance.choice(["appended", "rebuilt"]), chance.uniform(*noise)
    size, trend = 10 ** chance.uniform(2, 6), chance.uniform(-0.005, 0.015)
    week: list[float] = chance.choice(
        [
            [1] * 7,
            [1] * 5 + [chance.uniform(0.3, 0.9)] * 2,
            [1] * 5 + [chance.uniform(1.1, 1.8)] * 2,
            [chance.uniform(0.7, 1.3) for _ in range(7)],
        ]
    )
    start = datetime(2025, 1, 6, 6, tzinfo=UTC) + timedelta(days=chance.randrange(7))
    is_stamped = chance.random() < 0.5
    rows, loaded_at, found = round(size * chance.choice([0, 10, 1000])), start, list[Day]()
    for day in range(days):
        at = start + timedelta(days=day, minutes=chance.uniform(-10, 10))
        fault = chance.choice(list(FAULTS)) if day >= ENOUGH and chance.random() < 1 / 12 else None
        # Straight after a fault, "half" has no clear meaning.
        fault = None if found and found[-1].fault else fault
        load = size * math.exp(trend * day) * week[at.weekday()] * max(chance.gauss(1, spread), 0.01)
        if fault != "missed load":
            load *= FAULTS[fault] if fault else 1
            rows = round(load) + (rows if kind == "appended" else 0)
            loaded_at = at - timedelta(hours=chance.uniform(3, 5))
        found.append(Day(at, rows, loaded_at if is_stamped else None, fault))
    return Table(kind, spread, found)


def alarms(table: Table) -> Iterator[bool]:
    """Judge each day as a round does, with the default settings, and tell whether any check failed."""
    history: list[Measurement] = []
    ticks: list[Tick] = []
    for day in table.days:
        seen = Observation(Watch(_TABLE, Limits(), True), types={"id": "int"})
        seen.figures, seen.newest = (
            [Figure("rows", None, day.rows)],
            day.loaded_at.timestamp() if day.loaded_at else None,
        )
        chosen = sorted(needed([epoch(tick.at) for tick in ticks], day.at.timestamp()))
        measurement, _, findings, _ = judge(
            seen, stamp(day.at), [history[at] for at in chosen], ticks, None, print
        )
        assert measurement
        history.append(measurement)
        ticks.append(measurement.tick)
        yield bool(findings)


def scored(tables: Iterable[Table]) -> dict[str, Tally]:
    """A check is one table on one day after the first week. A fault must be caught on its own day."""
    counts: Counter[tuple[str, str]] = Counter()
    for table in tables:
        for number, (day, alarm) in enumerate(zip(table.days, alarms(table), strict=True)):
            age = "second and third week" if number < 21 else "later weeks"
            noise = "noise below 7%" if table.noise < 0.07 else "noise from 7%"
            for group in (
                ("all", table.kind, age, noise, *filter(None, [day.fault])) if number >= ENOUGH else ()
            ):
                counts[group, "planted" if day.fault else "checks"] += 1
                counts[group, "caught" if day.fault else "false_alarms"] += alarm
    groups = sorted(
        {group for group, _ in counts}, key=lambda name: (name != "all", name not in FAULTS, name)
    )
    return {group: Tally(**{f: n for (name, f), n in counts.items() if name == group}) for group in groups}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.anomalies", description=__doc__)
    parser.add_argument("shared", nargs="?", help="not needed: the series are generated")
    parser.add_argument("--tables", type=int, default=500, help="the number of series (default: 500)")
    parser.add_argument("--seed", type=int, default=REPORTED_SEED, help="the first series' seed")
    parser.add_argument("--noise", type=float, nargs=2, default=NOISE, metavar=("LEAST", "MOST"))
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.tables)
    tallies = scored(generated(seed, tuple(options.noise)) for seed in seeds)
    title = f"Anomalies in {options.tables:,} series of {DAYS} days, from seed {options.seed:,}"
    print_table(
        title, ["Among", "Caught", "False alarms"], [each.row(name) for name, each in tallies.items()]
    )
    whole = tallies["all"]
    print(f"\nAt least {LEAST_CAUGHT:.0%} caught: {verdict(whole.caught >= LEAST_CAUGHT * whole.planted)}")
    print(f"False alarms under {MOST_FALSE:.1%}: {verdict(whole.false_alarms < MOST_FALSE * whole.checks)}")


if __name__ == "__main__":
    main()
