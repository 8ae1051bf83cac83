"""Writes the query of one Superset chart, from its parameters."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from headwater.readers.bi.clauses import aggregated, at_grain, condition
from headwater.readers.bi.query import NotUnderstood, Query
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.superset.controls import ANY, CONTROLS, RAW_TABLE, SORTS, TABLES, Controls
from headwater.readers.superset.datasets import Dataset

_ALL_TIME = (None, "", "No filter")
_TIME_RANGE = "TEMPORAL_RANGE"
_OPERATORS = {"==": "=", "!=": "<>", "in": "=", "not in": "<>", "temporal_range": "in the period"}
_GRAINS = {
    "PT1S": "second",
    "PT1M": "minute",
    "PT1H": "hour",
    "P1D": "day",
    "P1W": "week",
    "P1M": "month",
    "P3M": "quarter",
    "P1Y": "year",
}
_PLACES = {"latlong": ("lonCol", "latCol"), "delimited": ("lonlatCol",), "geohash": ("geohashCol",)}


def write_chart(dataset: Dataset, type: str, params: Data) -> Query:
    query = Query(dataset.dialect)
    query.asset(dataset.key, dataset.name)
    controls = _controls(type, params)
    time = params.get("granularity_sqla")
    axis = params.get("x_axis") if "x_axis" in controls.columns else None
    shown = _values(params, controls.columns)
    if controls.over_time and not axis:
        axis = time or dataset.data.get("main_dttm_col")
        shown = [axis, *shown] if axis else shown
    for value in shown:
        grain = params.get("time_grain_sqla") if value is axis else None
        write = partial(_column, query, dataset, value, grain)
        query.attempt(_label(value), write, grouped=not controls.raw)
    metrics = _values(params, controls.metrics)
    for value in metrics:
        query.attempt(_label(value), partial(_metric, query, dataset, value))
    if not shown and not metrics:
        query.skipped("what it shows", NotUnderstood(f'no columns are known for a chart of type "{type}"'))
    elif type not in CONTROLS and not type.startswith("deck_"):
        query.skipped(
            "what it shows", NotUnderstood(f'a chart of type "{type}" may have parameters of its own')
        )
    for rule in _filters(type, params):
        with query.part("a filter"):
            if rule.get("operator") != _TIME_RANGE or rule.get("comparator") not in _ALL_TIME:
                query.filter(_condition(query, dataset, rule))
    period = params.get("time_range") or params.get("since") or params.get("until")
    if time and period not in _ALL_TIME:
        with query.part("its time range"):
            query.filter(condition(_column(query, dataset, time), "in the period", period))
    for key in ("where", "having"):
        if isinstance(params.get(key), str) and params[key].strip():
            with query.part("a filter"):
                query.filter(dataset.expression(query, params[key]))
    _sort(query, dataset, params, controls)
    return query


def time_columns(type: str, params: Data) -> list[str]:
    """Return the columns that a dashboard's time range applies to."""
    rules = [rule for rule in _filters(type, params) if rule.get("operator") == _TIME_RANGE]
    names = [params.get("granularity_sqla"), *(rule.get("subject") for rule in rules)]
    return [name for name in names if name and isinstance(name, str)]


def _controls(type: str, params: Data) -> Controls:
    mode = params.get("query_mode") or ("raw" if params.get("all_columns") else "aggregate")
    return RAW_TABLE if type in TABLES and mode == "raw" else CONTROLS.get(type, ANY)


def _values(params: Data, keys: str) -> list[Any]:
    found: list[Any] = []
    for key in keys.split():
        value = params.get(key)
        if isinstance(value, dict) and value.get("type") in _PLACES:
            value = [value.get(part) for part in _PLACES[value["type"]]]
        elif isinstance(value, dict) and value.get("type") in ("fix", "metric"):
            value = value.get("value") if value["type"] == "metric" else None
        found += value if isinstance(value, list) else [value]
    return [value for value in found if value and isinstance(value, str | dict)]


def _filters(type: str, params: Data) -> Iterator[Data]:
    yield from mappings(params.get("adhoc_filters"))
    yield from mappings(params.get("adhoc_filters_b") if type == "mixed_timeseries" else None)
    for old in mappings(params.get("filters")):
        yield {"subject": old.get("col"), "operator": old.get("op"), "comparator": old.get("val")}


def _label(value: str | Data) -> str:
    if isinstance(value, str):
        return value
    simple = f"{value.get('aggregate')}({mapping(value.get('column')).get('column_name')})"
    label = value.get("label") or value.get("column_name") or value.get("sqlExpression") or simple
    return " ".join(str(label).split())


def _column(query: Query, dataset: Dataset, value: str | Data, grain: object = None) -> str:
    name = value if isinstance(value, str) else value.get("sqlExpression") or value.get("column_name")
    if isinstance(value, str) or name in dataset.columns or not value.get("sqlExpression"):
        sql = dataset.column(query, str(name))
    else:
        sql = dataset.expression(query, str(name))
    if grain and dataset.columns.get(str(name), {}).get("is_dttm"):
        return at_grain(sql, _GRAINS.get(str(grain), str(grain)), query.dialect)
    return sql


def _metric(query: Query, dataset: Dataset, value: str | Data) -> str:
    if isinstance(value, str) or "metric_name" in value:
        return dataset.metric(query, value if isinstance(value, str) else value["metric_name"])
    if value.get("expressionType") == "SQL":
        return dataset.expression(query, str(value.get("sqlExpression") or ""))
    column = dataset.column(query, str(mapping(value.get("column")).get("column_name")))
    return aggregated(str(value.get("aggregate")).lower(), column) or f"max({column})"


def _condition(query: Query, dataset: Dataset, rule: Data) -> str:
    if rule.get("expressionType") == "SQL":
        return dataset.expression(query, str(rule.get("sqlExpression") or ""))
    subject, operator = rule.get("subject") or "", str(rule.get("operator")).lower()
    is_metric = isinstance(subject, str) and subject in dataset.metrics and subject not in dataset.columns
    sql = (_metric if is_metric else _column)(query, dataset, subject)
    return condition(sql, _OPERATORS.get(operator, operator), rule.get("comparator"))


def _sort(query: Query, dataset: Dataset, params: Data, controls: Controls) -> None:
    with query.part("its sort"):
        for value in () if controls.raw else _values(params, " ".join(SORTS)):
            if not query.has(_label(value)):
                query.sort(_metric(query, dataset, value))
        is_by_column = controls is RAW_TABLE or "start_time" in controls.columns
        for value in _values(params, "order_by_cols") if is_by_column else ():
            name = json.loads(value)[0]
            if not query.has(_label(name)):
                query.sort(_column(query, dataset, name))
