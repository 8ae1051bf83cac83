"""Writes the query of one Lightdash chart."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from headwater.model.edges import Role
from headwater.readers.bi.clauses import condition
from headwater.readers.bi.query import Missing, NotUnderstood, Query, bracketed, combined
from headwater.readers.lightdash.definitions import Explore, Model, metric_of
from headwater.readers.lightdash.layer import MAX_DEPTH, OPERATORS, Field, Layer
from headwater.readers.lightdash.references import OWN_TABLE, references, resolved
from headwater.readers.loose import Data, mapping, mappings

_WORD_OR_STRING = re.compile(r""""[^"]*"|'[^']*'|([^\W\d]\w*)(?!\w|\s*\()""")
_TEMPLATES = {
    "percent_change_from_previous": "{0} / lag({0}) over ({1}) - 1",
    "percent_of_previous_value": "{0} / lag({0}) over ({1})",
    "percent_of_column_total": "{0} / sum({0}) over ({1})",
    "rank_in_column": "rank() over (order by {0})",
    "running_total": "sum({0}) over ({1})",
}
_WINDOW_FUNCTIONS = frozenset({"sum", "avg", "count", "min", "max", "rank", "row_number", "percent_rank"})


class Scope:
    """The tables of an explore, by their aliases."""

    def __init__(self, layer: Layer, explore: Explore) -> None:
        self.explore = explore
        self._layer = layer
        models = layer.project.models
        self.base = models[explore.base]
        joined = {alias: models[join.model] for alias, join in explore.joins.items() if join.model in models}
        self.tables = {explore.base: self.base, **joined}

    def field(self, field_id: str) -> Field | None:
        """An id can't be split, since both of its parts may hold underscores."""
        found = (
            self._layer.field(alias, model, field_id[len(alias) + 1 :])
            for alias, model in self.tables.items()
            if field_id.startswith(f"{alias}_")
        )
        return min(filter(None, found), key=lambda each: each.interval is not None, default=None)


class Chart:
    def __init__(self, layer: Layer, scope: Scope, definition: Data) -> None:
        self.query = Query(layer.project.dialect)
        self._layer, self._scope, self._definition = layer, scope, definition
        self._used: dict[str, None] = {}
        self._formulas: dict[str, str] = {}
        self._open: list[str] = []
        self._own: dict[str, tuple[str, Callable[[], str]]] = {}
        """The fields that only this chart has, each with its name."""
        for each in mappings(definition.get("additionalMetrics")):
            name = str(each.get("name"))
            self._own[f"{each.get('table')}_{name.replace('.', '__')}"] = name, partial(self._metric, each)
        for each in mappings(definition.get("customDimensions")):
            self._own[str(each.get("id"))] = str(each.get("id")), partial(self._dimension, each)
        for each in mappings(definition.get("tableCalculations")):
            self._own[str(each.get("name"))] = str(each.get("name")), partial(self._calculation, each)

    def write(self) -> Query:
        query, definition, explore = self.query, self._definition, self._scope.explore
        query.asset(self._layer.key(self._scope.base), explore.base)
        dimensions = _ids(definition.get("dimensions"))
        calculations = {str(each.get("name")): each for each in mappings(definition.get("tableCalculations"))}
        shown = dict.fromkeys([*dimensions, *_ids(definition.get("metrics")), *calculations])
        for field_id in shown:
            name = self._name(field_id)
            name = field_id if query.has(name) else name
            query.attempt(name, partial(self._formula, field_id), grouped=field_id in dimensions)
            if isinstance(formula := calculations.get(field_id, {}).get("formula"), str):
                query.formulas[query.column(name)] = formula
        for group in mapping(definition.get("filters")).values():
            query_filter = self._group(mapping(group))
            if query_filter:
                query.filter(query_filter)
        for rule in explore.required:
            with query.part("a required filter"):
                field = self._layer.referenced(rule.reference, self._scope.base)
                query.filter(condition(self._read(field), "required", rule.values))
        if explore.where:
            with query.part("its explore's sql_filter"):
                query.filter(self._expression(explore.where, explore.base))
        for field_id in [str(each.get("fieldId")) for each in mappings(definition.get("sorts"))]:
            # Lightdash passes over a sort by a field that it does not find.
            with suppress(NotUnderstood):
                if field_id not in shown:
                    query.sort(self._formula(field_id))
        self._join()
        return query

    def _name(self, field_id: str) -> str:
        if field_id in self._own:
            return self._own[field_id][0]
        field = self._scope.field(field_id)
        return field_id[len(field.alias) + 1 :] if field else field_id

    def _formula(self, field_id: str) -> str:
        if field_id in self._open or len(self._open) > MAX_DEPTH:
            raise Missing(f"its references lead back to {field_id}, or nest too deep")
        if field_id not in self._formulas:
            self._open.append(field_id)
            try:
                if field_id in self._own:
                    self._formulas[field_id] = self.query.checked(self._own[field_id][1]())
                elif field := self._scope.field(field_id):
                    self._formulas[field_id] = self._read(field)
                else:
                    raise Missing(f'the explore of {self._scope.explore.base} has no field "{field_id}"')
            finally:
                self._open.pop()
        return self._formulas[field_id]

    def _read(self, field: Field) -> str:
        self._used.update(dict.fromkeys([field.alias, *sorted(self._layer.needs(field))]))
        return self._layer.sql(self.query, field)

    def _model(self, alias: object) -> Model:
        if alias not in self._scope.tables:
            raise Missing(f'the explore of {self._scope.explore.base} has no table "{alias}"')
        self._used[str(alias)] = None
        return self._scope.tables[str(alias)]

    def _note(self, names: list[str], alias: str) -> None:
        """Join the tables that these references draw on."""
        for name in names:
            if not name.endswith(OWN_TABLE):
                self._read(self._layer.referenced(name, self._model(alias), alias))

    def _expression(self, sql: str, alias: str) -> str:
        self._note(references(sql), alias)
        return self._layer.expression(self.query, sql, self._model(alias), alias)

    def _metric(self, definition: Data) -> str:
        alias, base = str(definition.get("table")), definition.get("baseDimensionName")
        metric = metric_of(definition, f"${{{base}}}" if base else "")
        self._note([*references(metric.sql), *(rule.reference for rule in metric.filters)], alias)
        return self._layer.aggregate(self.query, metric, self._model(alias), alias)

    def _dimension(self, definition: Data) -> str:
        if definition.get("dimensionId"):
            return f"bin_of({self._formula(str(definition['dimensionId']))})"
        return self._expression(str(definition.get("sql") or ""), str(definition.get("table")))

    def _calculation(self, definition: Data) -> str:
        if isinstance(definition.get("formula"), str):
            return combined(self._named_by(definition["formula"]))
        if template := mapping(definition.get("template")):
            return self._template(template)

        def meaning(reference: str) -> str:
            table, _, name = reference.partition(".")
            return bracketed(self._formula(f"{table}_{name.replace('.', '__')}" if name else table))

        return resolved(str(definition.get("sql") or ""), meaning)

    def _named_by(self, formula: str) -> Iterator[tuple[str, Role]]:
        """A spreadsheet formula names fields by their ids. Its other words are keywords."""
        for word in filter(None, _WORD_OR_STRING.findall(formula)):
            if word in self._own or word.startswith(tuple(f"{alias}_" for alias in self._scope.tables)):
                yield self._formula(word), "transformation"

    def _template(self, template: Data) -> str:
        value = bracketed(self._formula(str(template["fieldId"]))) if template.get("fieldId") else ""
        keys = {
            "partition by": _ids(template.get("partitionBy")),
            "order by": [str(each.get("fieldId")) for each in mappings(template.get("orderBy"))],
        }
        window = " ".join(f"{word} {', '.join(map(self._formula, ids))}" for word, ids in keys.items() if ids)
        function = template.get("windowFunction")
        function = function if function in _WINDOW_FUNCTIONS else "first_value" if value else "row_number"
        other = f"{function}({{0}}) over ({{1}})" if value or function != "count" else "count(*) over ({1})"
        return _TEMPLATES.get(str(template.get("type")), other).format(value, window)

    def _group(self, group: Data) -> str | None:
        if "target" in group:
            if not group.get("disabled"):
                with self.query.part("a filter"):
                    operator = str(group.get("operator"))
                    subject = self._formula(str(mapping(group["target"]).get("fieldId")))
                    return condition(subject, OPERATORS.get(operator, operator), group.get("values"))
            return None
        word = "or" if "or" in group else "and"
        parts = list(filter(None, map(self._group, mappings(group.get(word)))))
        return f" {word} ".join(f"({part})" if len(parts) > 1 and " or " in part else part for part in parts)

    def _join(self) -> None:
        """Lightdash joins only the tables that are used, and those that their conditions name."""
        joins, done = self._scope.explore.joins, set[str]()
        self._used.update((alias, None) for alias, join in joins.items() if join.always)
        while waiting := [alias for alias in self._used if alias in joins and alias not in done]:
            for alias in waiting:
                done.add(alias)
                with self.query.part(f"the join to {alias}"):
                    table = self.query.asset(self._layer.key(self._model(alias)), alias)
                    self.query.join(table, resolved(joins[alias].on, partial(self._in_join, alias)))

    def _in_join(self, alias: str, reference: str) -> str:
        table, _, name = reference.partition(".")
        table, name = (table, name) if name else (alias, table)
        if name == OWN_TABLE:
            return self.query.asset(self._layer.key(self._model(table)), table)
        if field := self._layer.field(table, self._model(table), name):
            return self._read(field)
        raise Missing(f"it names ${{{reference}}}, and there is no such field")


def _ids(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []
