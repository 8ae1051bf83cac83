"""What the checks of one table are given, and what they conclude."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from headwater.model.incidents import CheckName, Finding
from headwater.model.measurements import Figure, Measurement, Metric, Tick
from headwater.model.times import epoch
from headwater.monitor.bands import Band
from headwater.monitor.measuring import Observation
from headwater.monitor.series import Sample


class Case:
    """`history` holds the earlier measurements that the bands need, and `ticks` the times of all."""

    def __init__(
        self, seen: Observation, at: str, history: Sequence[Measurement], ticks: Sequence[Tick]
    ) -> None:
        self.seen, self.at, self.now = seen, at, epoch(at)
        self.asset, self.limits = seen.watch.asset, seen.watch.limits
        self.history, self.ticks = history, ticks
        self.figures = {(each.metric, each.column): each for each in seen.figures}
        self.findings: list[Finding] = []
        self._past: defaultdict[tuple[Metric, str | None], list[tuple[float, Figure]]] = defaultdict(list)
        for measurement in history:
            time = epoch(measurement.at)
            for figure in measurement.figures:
                self._past[figure.metric, figure.column].append((time, figure))

    def of(self, metric: Metric) -> list[Figure]:
        return [each for each in self.figures.values() if each.metric == metric]

    def past(self, figure: Figure) -> list[Figure]:
        return [each for _, each in self._past[figure.metric, figure.column]]

    def samples(self, figure: Figure) -> list[Sample]:
        past = self._past[figure.metric, figure.column]
        return [Sample(at, each.value, each.standing, each.expected) for at, each in past]

    def keep(self, figure: Figure) -> Figure:
        self.figures[figure.metric, figure.column] = figure
        return figure

    def judge(self, figure: Figure, band: Band | None) -> Figure:
        """Keep a figure with its band. With none, it is still learning."""
        if band is None:
            return self.keep(figure)
        standing = "normal" if band.holds(figure.value) else "anomalous"
        high = None if band.high == float("inf") else band.high
        return self.keep(replace(figure, standing=standing, expected=band.expected, low=band.low, high=high))

    def report(self, check: CheckName, detail: str, figure: Figure | None = None, **more: Any) -> None:
        if figure:
            stated = {"metric": figure.metric, "value": figure.value, "expected": figure.expected}
            more = {"column": figure.column, **stated, **more}
        self.findings.append(
            Finding(check=check, asset_id=self.asset.id, table=self.asset.table, detail=detail, **more)
        )
