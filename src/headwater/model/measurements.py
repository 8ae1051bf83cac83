"""What the monitor measured of a table at one time, and how it judged that."""

from typing import Literal

from msgspec import Struct

Metric = Literal["rows", "age", "duplicates", "nulls", "new_nulls", "mean", "new_mean", "spread"]
"""`age` is in seconds, and `nulls` a fraction. A `new_` metric covers only the rows added lately."""

Standing = Literal["learning", "normal", "anomalous", "accepted"]
"""`accepted`: it was anomalous, and a person made it the new normal."""


class Figure(Struct, frozen=True, array_like=True, gc=False):
    metric: Metric
    column: str | None
    """For `duplicates`, the key's columns, joined by commas."""
    value: float
    standing: Standing = "learning"
    expected: float | None = None
    low: float | None = None
    high: float | None = None
    count: int | None = None
    """The rows that the value is taken over."""
    base: tuple[int, float] | None = None
    """For a column: its count and its sum or nulls when the new rows were last found normal."""


class Tick(Struct, frozen=True, gc=False):
    """As much of a measurement as tells a table's rhythm."""

    at: str
    changed_at: str | None
    late: bool


class Measurement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    asset_id: str
    at: str
    changed_at: str | None = None
    """The time of its newest row or last write, or else the time when a change was first seen."""
    exact: bool = False
    """The warehouse gave `changed_at`."""
    version: str | None = None
    """The catalog's figures and the query that was due. While it stays the same, no scan is needed."""
    figures: tuple[Figure, ...] = ()

    def figure(self, metric: Metric, column: str | None = None) -> Figure | None:
        return next((each for each in self.figures if each.metric == metric and each.column == column), None)

    @property
    def tick(self) -> Tick:
        age = self.figure("age")
        return Tick(self.at, self.changed_at, age is not None and age.standing == "anomalous")


class Shape(Struct, frozen=True):
    """A table's columns, each with its type."""

    expected: dict[str, str]
    seen: dict[str, str]
