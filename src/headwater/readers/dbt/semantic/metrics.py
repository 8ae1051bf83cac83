"""Writes a metric as a SELECT of one column."""

import re

from headwater.readers.dbt.artifacts import Conversion, Metric, MetricInput, MetricParams
from headwater.readers.dbt.semantic.definitions import Measure, Unresolved, input_metrics
from headwater.readers.dbt.semantic.query import Query
from headwater.readers.sql_text import closed

_WORD = re.compile(r"'[^']*'|\w+\s*\(|\w+")
"""Strings and calls match whole, so that the words in them are left alone."""

_AGGREGATES = {
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "count": "count({})",
    "count_distinct": "count(distinct {})",
    "average": "avg({})",
    "median": "median({})",
    "sum_boolean": "sum(cast({} as integer))",
}


def write_metric(query: Query, metric: Metric) -> None:
    params = metric.type_params
    if params is None:
        _old_style(query, metric)
        return
    if params.conversion_type_params:
        formula = _conversion(query, params.conversion_type_params)
    elif measure := query.definitions.direct_measure(metric):
        formula = _aggregated(query, measure)
        query.filter(params.measure.filter if params.measure else None, [measure])
    else:
        formula = _from_metrics(query, params)
    if (metric.type or "").lower() == "cumulative":
        measure = _first_measure(query, metric.name)
        formula = f"sum({formula}) over (order by {query.time_of(measure)})"
    if metric.filter:
        query.filter(metric.filter, query.definitions.measures_under([metric.name]))
    query.output(formula, metric.name)


def _first_measure(query: Query, metric: str) -> Measure:
    measures = query.definitions.measures_under([metric])
    if not measures:
        raise Unresolved(f'the metric "{metric}" rests on no measure')
    return measures[0]


def _aggregate(method: str | None, value: str) -> str:
    if (method or "").lower() not in _AGGREGATES:
        raise Unresolved(f'the aggregation "{method}" is not known')
    return _AGGREGATES[(method or "").lower()].format(value)


def _aggregated(query: Query, measure: Measure, alias: str | None = None) -> str:
    element, model = measure.element, measure.model
    table = query.table(model, alias)
    value = f"{table}.{query.name(model.column('measure', element.name) or element.name)}"
    if window := element.non_additive_dimension:
        # Only the rows at the first or last time in each group count, as for a balance.
        time = (
            f"{table}.{query.name(model.column('dimension', window.get('name')) or str(window.get('name')))}"
        )
        groups = [
            model.column("entity", name) or name for name in map(str, window.get("window_groupings") or ())
        ]
        partition = (
            f"partition by {', '.join(f'{table}.{query.name(name)}' for name in groups)}" if groups else ""
        )
        query.where.append(
            f"{time} = {_aggregate(window.get('window_choice') or 'min', time)} over ({partition})"
        )
    if (element.agg or "").lower() == "percentile":
        params = element.agg_params or {}
        function = "percentile_disc" if params.get("use_discrete_percentile") else "percentile_cont"
        share = params.get("percentile")
        return (
            f"{function}({share if isinstance(share, int | float) else 0.5}) within group (order by {value})"
        )
    return _aggregate(element.agg, value)


def _from_metrics(query: Query, params: MetricParams) -> str:
    inputs = input_metrics(params)
    if not inputs:
        raise Unresolved("it names no measure or metric")
    values = [_input_metric(query, input) for input in inputs]
    for input in inputs:
        if input.filter:
            query.filter(input.filter, query.definitions.measures_under([input.name]))
    if params.expr is None or not params.metrics:
        return " / ".join(values[:2])
    # The expression names its inputs unqualified, and a joined semantic model may have the same names.
    meanings = {
        (input.alias or input.name).lower(): value for input, value in zip(inputs, values, strict=True)
    }
    return closed(_WORD.sub(lambda word: meanings.get(word[0].lower(), word[0]), str(params.expr)))


def _input_metric(query: Query, input: MetricInput) -> str:
    value = query.metric(input.name)
    if input.offset_window or input.offset_to_grain:
        return f"lag({value}) over (order by {query.time_of(_first_measure(query, input.name))})"
    return value


def _conversion(query: Query, conversion: Conversion) -> str:
    base = _side(query, conversion.base_measure, conversion.base_metric)
    converted = _side(query, conversion.conversion_measure, conversion.conversion_metric)
    alias = f"converted__{converted.model.spec.name}"
    pairs = [(conversion.entity, conversion.entity)]
    pairs += [
        (constant.get("base_property", ""), constant.get("conversion_property", ""))
        for constant in conversion.constant_properties or ()
    ]
    left, right = query.table(base.model), query.name(alias)
    conditions = [
        f"{left}.{_property(query, base, first)} = {right}.{_property(query, converted, second)}"
        for first, second in pairs
    ]
    conditions.append(
        f"{query.time_of(base)} <= {right}.{_property(query, converted, converted.time_dimension)}"
    )
    query.table(converted.model, alias, " and ".join(conditions))
    for input in (conversion.base_measure, conversion.base_metric):
        query.filter(input.filter if input else None, [base])
    for input in (conversion.conversion_measure, conversion.conversion_metric):
        query.filter(input.filter if input else None, [converted])
    for input in (conversion.base_metric, conversion.conversion_metric):
        if input:
            query.filter(query.definitions.metric(input.name)[1].filter, [_first_measure(query, input.name)])
    conversions = _aggregated(query, converted, alias)
    if (conversion.calculation or "").lower() == "conversions":
        return conversions
    return f"{conversions} / {_aggregated(query, base)}"


def _side(query: Query, measure: MetricInput | None, metric: MetricInput | None) -> Measure:
    if measure:
        return query.definitions.measure(measure.name)
    return _first_measure(query, metric.name if metric else "")


def _property(query: Query, measure: Measure, name: str | None) -> str:
    column = measure.model.column("entity", name) or measure.model.column("dimension", name)
    if column is None:
        raise Unresolved(f'"{measure.model.spec.name}" has no entity or dimension "{name}"')
    return query.name(column)


def _old_style(query: Query, metric: Metric) -> None:
    """Before dbt 1.6, a metric aggregated an expression straight over one model."""
    method = metric.calculation_method or metric.type
    expression = closed(str(metric.sql if metric.expression is None else metric.expression))
    if method in ("derived", "expression"):
        for name, (key, _) in query.definitions.metrics.items():
            if key in metric.parents:
                query.metric(name)
        query.output(expression, metric.name)
        return
    if not metric.parents:
        raise Unresolved("it names no model")
    query.join(query.stand_in(metric.parents[0]), "model")
    query.output(_aggregate(method, expression or "*"), metric.name)
    for test in metric.filters or ():
        query.where.append(closed(" ".join(str(test.get(part)) for part in ("field", "operator", "value"))))
    table = query.name("model")
    for name in filter(None, (metric.timestamp, *(metric.dimensions or ()))):
        query.group_by.append(f"{table}.{query.name(name)}" if name.isidentifier() else closed(name))
