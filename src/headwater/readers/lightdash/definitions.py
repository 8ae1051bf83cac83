"""A project's models, fields and explores, as dbt's `meta` or the API describes them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from headwater.model.names import quote
from headwater.readers.loose import Data, mapping, mappings

INTERVALS = (
    *("raw", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"),
    *("day_of_week_index", "day_of_month_num", "day_of_year_num", "week_num", "month_num", "quarter_num"),
    *("year_num", "day_of_week_name", "month_name", "quarter_name", "hour_of_day_num", "minute_of_hour_num"),
)
_MODEL_KEYS = frozenset({"metrics", "joins", "explores", "sql_filter", "sql_where", "sql_from", "spotlight"})
_COLUMN_KEYS = frozenset({"dimension", "metrics", "additional_dimensions"})
_EXPRESSION = re.compile(r"^(?:[!<>]|null$|empty$|between |inThe|notInThe)|%")
"""A filter's value in `meta` that is more than a value to equal."""
_PLAIN = re.compile(r"""(?:\$\{TABLE\}\.)?["`]?([^\W\d]\w*)["`]?""")


class Dimension(NamedTuple):
    sql: str
    description: str | None = None
    intervals: tuple[str, ...] = ()
    """Those that it lists, which may be the project's own."""


class Rule(NamedTuple):
    reference: str
    operator: str
    values: object


class Metric(NamedTuple):
    type: str
    sql: str
    filters: tuple[Rule, ...] = ()
    distinct_keys: tuple[str, ...] = ()
    label: str | None = None
    description: str | None = None
    owner: str | None = None


class Join(NamedTuple):
    model: str
    on: str
    always: bool = False


@dataclass
class Model:
    name: str
    table: str
    """SQL for its relation."""
    file: str | None = None
    description: str | None = None
    owner: str | None = None
    where: str | None = None
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    is_described: bool = True
    """It has settings for Lightdash, and is not just any dbt model."""

    @cached_property
    def plain(self) -> dict[str, str]:
        matches = ((name, _PLAIN.fullmatch(each.sql.strip())) for name, each in self.dimensions.items())
        return {match[1].lower(): name for name, match in reversed(list(matches)) if match}

    @cached_property
    def lower_names(self) -> dict[str, str]:
        return {name.lower(): name for name in self.dimensions}

    @cached_property
    def by_id(self) -> dict[str, str]:
        """Each field's name, by what follows the table's in its id."""
        return {name.replace(".", "__"): name for name in (*self.metrics, *self.dimensions)}

    def dimension(self, name: str) -> tuple[str, str | None] | None:
        """Return the dimension that a name means, and the time interval that the name ends in."""
        if name in self.dimensions:
            return name, None
        for at in (match.start() for match in re.finditer("_", name)):
            base, interval = self.by_id.get(name[:at], name[:at]), name[at + 1 :]
            if base in self.dimensions and interval in (*INTERVALS, *self.dimensions[base].intervals):
                return base, interval
        return None


@dataclass
class Explore:
    base: str
    joins: dict[str, Join] = field(default_factory=dict)
    """By alias."""
    where: str | None = None
    required: tuple[Rule, ...] = ()


@dataclass
class Project:
    dialect: str
    name: str | None = None
    models: dict[str, Model] = field(default_factory=dict)
    explores: dict[str, Explore] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    """Where the models' files are, for those that are at hand."""
    failed: dict[str, str] = field(default_factory=dict)
    """Why Lightdash does not give some explores."""
    is_known: bool = True
    """False if its models could not be read, so that a missing one says nothing."""

    @cached_property
    def _aliases(self) -> dict[tuple[str | None, str], str]:
        return {
            (base, alias): join.model
            for explore in reversed(self.explores.values())
            for alias, join in explore.joins.items()
            for base in (explore.base, None)
        }

    def model_called(self, alias: str, seen_from: Model) -> Model | None:
        if alias == seen_from.name:
            return seen_from
        names = (self._aliases.get((seen_from.name, alias)), alias, self._aliases.get((None, alias)))
        return next((self.models[name] for name in names if name in self.models), None)

    def define(self, model: Model, meta: Data, columns: Sequence[Data]) -> None:
        """Add a dbt model. Each column has its `name`, `description` and merged `meta`."""
        model.table = text(meta.get("sql_from")) or model.table
        model.where = text(meta.get("sql_filter") or meta.get("sql_where"))
        model.owner = text(mapping(meta.get("spotlight")).get("owner") or meta.get("owner"))
        metas = [mapping(column.get("meta")) for column in columns]
        model.is_described = bool(_MODEL_KEYS & meta.keys() or any(_COLUMN_KEYS & set(m) for m in metas))
        model.metrics.update((name, metric_of(each)) for name, each in _named(meta.get("metrics")))
        for column, own in zip(columns, metas, strict=True):
            settings = {"description": column.get("description"), **mapping(own.get("dimension"))}
            name = str(settings.get("name") or column["name"])
            model.dimensions[name] = _dimension(self._spelled(str(column["name"])), settings)
            for metric, each in _named(own.get("metrics")):
                model.metrics[metric] = metric_of(each, f"${{{name}}}")
        explores = dict(_named(meta.get("explores")))
        for holder in (*metas, meta, *explores.values()):
            for name, each in _named(holder.get("additional_dimensions")):
                model.dimensions[name] = _dimension(name, each)
        self.models[model.name] = model
        for name, each in {model.name: meta, **explores}.items():
            joins = {
                str(join.get("alias") or join.get("join")): Join(
                    str(join.get("join")), str(join.get("sql_on") or ""), bool(join.get("always"))
                )
                for join in mappings(each.get("joins") or meta.get("joins"))
            }
            where = None if each is meta else text(each.get("sql_filter") or each.get("sql_where"))
            required = [rule for rule in mappings(each.get("required_filters")) if rule.get("required", True)]
            self.explores[name] = Explore(model.name, joins, where, rules_of(required))

    def _spelled(self, column: str) -> str:
        return quote(column, self.dialect) if " " in column and column[0] not in '"`' else column


def metric_of(settings: Data, default: str = "") -> Metric:
    keys = settings.get("distinct_keys") or settings.get("distinctKeys") or []
    return Metric(
        type=str(settings.get("type") or "number").lower(),
        sql=text(settings.get("sql")) or default,
        filters=rules_of(settings.get("filters")),
        distinct_keys=tuple(map(str, keys if isinstance(keys, list) else [keys])),
        label=text(settings.get("label")),
        description=text(settings.get("description")),
        owner=text(mapping(settings.get("spotlight")).get("owner")),
    )


def rules_of(filters: object) -> tuple[Rule, ...]:
    """Read filters as `meta` has them, or as Lightdash compiles them."""
    rules = []
    for each in mappings(filters):
        if target := mapping(each.get("target")):
            reference = str(target.get("fieldRef") or target.get("fieldId"))
            rules.append(Rule(reference, str(each.get("operator")), each.get("values")))
        else:
            rules += (
                Rule(str(name), "fits" if _EXPRESSION.search(str(value)) else "equals", value)
                for name, value in each.items()
                if name != "required"
            )
    return tuple(rules)


def merged(first: object, second: object) -> dict[str, Any]:
    """Merge `meta` and `config.meta` at every depth. The second wins."""
    result = dict(mapping(first))
    for key, value in mapping(second).items():
        result[key] = merged(result.get(key), value) if isinstance(value, dict) else value
    return result


def text(value: object) -> str | None:
    return str(value).strip() or None if isinstance(value, str | int | float) else None


def _named(value: object) -> Iterator[tuple[str, Data]]:
    return ((str(name), mapping(each)) for name, each in mapping(value).items())


def _dimension(column: str, settings: Data) -> Dimension:
    intervals = settings.get("time_intervals")
    return Dimension(
        text(settings.get("sql")) or f"${{TABLE}}.{column}",
        text(settings.get("description")),
        tuple(map(str, intervals)) if isinstance(intervals, list) else (),
    )
