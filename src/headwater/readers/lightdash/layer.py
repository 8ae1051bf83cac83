"""Turns Lightdash's models into semantic models, and their metrics into assets."""

from functools import cache, partial
from typing import NamedTuple

from headwater.model.assets import Column
from headwater.readers.bi.clauses import aggregated, at_grain, condition
from headwater.readers.bi.content import Content, Item, person
from headwater.readers.bi.query import Missing, NotUnderstood, Query, bracketed
from headwater.readers.bi.sources import TABLE, Source, over
from headwater.readers.lightdash.definitions import Metric, Model, Project
from headwater.readers.lightdash.lines import field_lines
from headwater.readers.lightdash.references import OWN_TABLE, references, resolved
from headwater.readers.sql_text import closed

MAX_DEPTH = 64

OPERATORS = {
    "equals": "=",
    "notEquals": "<>",
    "isNull": "is null",
    "notNull": "is not null",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
    "inBetween": "between",
    "notInBetween": "not between",
}
_AGGREGATES = {"average": "avg", "average_distinct": "avg", "sum_distinct": "sum"}
_OTHER_TYPES = {
    "percentile": "max(percentile_of({}))",
    "running_total": "sum({}) over ()",
    "percent_of_total": "{0} / sum({0}) over ()",
    "percent_of_previous": "{0} / lag({0}) over ()",
}


class Field(NamedTuple):
    alias: str
    """What its model is called where it is named."""
    model: Model
    name: str
    interval: str | None = None

    @property
    def is_metric(self) -> bool:
        return self.name in self.model.metrics and self.name not in self.model.dimensions


class Layer:
    """Lightdash shows every dbt model. Only those that have settings for it, or are used, become assets."""

    def __init__(self, project: Project, content: Content) -> None:
        self.project = project
        self._content = content
        self._wanted = dict.fromkeys(name for name, model in project.models.items() if model.is_described)
        self._lines = cache(field_lines)
        self._needs: dict[tuple[str, str], frozenset[str]] = {}

    def key(self, model: Model) -> str:
        self._wanted[model.name] = None
        return self._content.key("model", model.name)

    def field(self, alias: str, model: Model, name: str) -> Field | None:
        name = model.by_id.get(name, name)
        if name in model.metrics:
            return Field(alias, model, name)
        found = model.dimension(name) or model.dimension(model.lower_names.get(name.lower(), ""))
        return found and Field(alias, model, *found)

    def referenced(self, reference: str, model: Model, alias: str | None = None) -> Field:
        """Return what a reference in a model's own SQL means."""
        table, _, name = reference.partition(".")
        if own := self.field(alias or model.name, model, reference):
            return own
        other = self.project.model_called(table, model) if name else model
        found = other and self.field((alias or table) if other is model else table, other, name)
        if not found:
            raise Missing(f"it names ${{{reference}}}, and there is no such field")
        return found

    def sql(self, query: Query, field: Field) -> str:
        """Return SQL that reads a field from its asset."""
        key = self.key(field.model)
        if field.is_metric:
            return query.field(self._metric_key(field.model, field.name), field.name, field.name)
        return self._at_interval(query.field(key, field.alias, field.name), field)

    def expression(self, query: Query, sql: str, model: Model, alias: str | None = None) -> str:
        """Return SQL for a formula that is written against a model."""
        text = resolved(sql, partial(self._meaning, query, model, alias))
        return over(query, self._source(model, alias), text)

    def aggregate(self, query: Query, metric: Metric, model: Model, alias: str | None = None) -> str:
        if not metric.sql:
            raise Missing("it has no `sql`")
        meaning = partial(self._meaning, query, model, alias)
        value = closed(resolved(metric.sql, meaning))
        conditions = [
            condition(meaning(rule.reference), OPERATORS.get(rule.operator, rule.operator), rule.values)
            for rule in metric.filters
        ]
        keys = (resolved(key, meaning) if "${" in key else meaning(key) for key in metric.distinct_keys)
        conditions += (f"is_first_for({key})" for key in keys)
        if conditions:
            value = f"case when {' and '.join(conditions)} then {'1' if value == '*' else value} end"
        text = aggregated(_AGGREGATES.get(metric.type, metric.type), value)
        text = text or _OTHER_TYPES.get(metric.type, "{}").format(value)
        return over(query, self._source(model, alias), text)

    def needs(self, field: Field, path: tuple[tuple[str, str], ...] = ()) -> frozenset[str]:
        """Return the other tables that a field draws on, which a chart must join. A cycle is refused."""
        model, place = field.model, (field.model.name, field.name)
        if place in path:
            raise Missing(f"its references lead back to {field.name}")
        if len(path) > MAX_DEPTH:
            raise NotUnderstood(f"its references nest more than {MAX_DEPTH} levels deep")
        if place not in self._needs:
            metric = model.metrics[field.name] if field.is_metric else None
            names = references(metric.sql if metric else model.dimensions[field.name].sql)
            names += (rule.reference for rule in (metric.filters if metric else ()))
            fields = [self.referenced(name, model) for name in names if name.split(".")[-1] != OWN_TABLE]
            further = (alias for each in fields for alias in self.needs(each, (*path, place)))
            self._needs[place] = frozenset({*(each.alias for each in fields), *further} - {model.name})
        return self._needs[place]

    def add_models(self) -> None:
        """Add what has been asked for, and what that draws on."""
        done: set[str] = set()
        while waiting := [self.project.models[name] for name in self._wanted if name not in done]:
            for model in waiting:
                done.add(model.name)
                self._add_model(model)
                for name in [name for name in model.metrics if name not in model.dimensions]:
                    self._add_metric(Field(model.name, model, name))

    def _add_model(self, model: Model) -> None:
        query = Query(self.project.dialect)
        notes = [Column(name, description=each.description) for name, each in model.dimensions.items()]
        item = Item(
            key=self.key(model),
            kind="semantic_model",
            name=model.name,
            file=model.file,
            description=model.description,
            owners=person(model.owner),
            documented=tuple(note for note in notes if note.description),
        )
        with self._content.reading(model.file or model.name, item):
            alias = query.table(self._table(model), model.name)
            inlined: dict[str, str] = {OWN_TABLE: alias}
            meaning = partial(self._inlined, query, model, inlined)
            for name in model.dimensions:
                write = partial(self._definition, query, Field(model.name, model, name), inlined)
                query.attempt(name, write, place=self._place(model, name))
            if model.where:
                with query.part("its sql_filter"):
                    query.filter(resolved(model.where, meaning))
            self._content.add(item, query)

    def _definition(self, query: Query, field: Field, inlined: dict[str, str]) -> str:
        self.needs(field)
        if field.name not in inlined:
            meaning = partial(self._inlined, query, field.model, inlined)
            inlined[field.name] = resolved(field.model.dimensions[field.name].sql, meaning)
        return inlined[field.name]

    def _inlined(self, query: Query, model: Model, inlined: dict[str, str], reference: str) -> str:
        if reference == OWN_TABLE:
            return inlined[OWN_TABLE]
        if column := self._foreign_table(reference, model):
            return query.table(*column)
        field = self.referenced(reference, model)
        if field.model is model and not field.is_metric:
            return self._at_interval(bracketed(self._definition(query, field, inlined)), field)
        # In a scope of its own, another model can't make a bare name here ambiguous.
        inner = query.inner()
        key = self.key(field.model)
        key = self._metric_key(field.model, field.name) if field.is_metric else key
        value = self._at_interval(inner.field(key, field.alias, field.name), field)
        return f"(select {value} from {inner.stand_in(key)} {inner.asset(key, field.alias)})"

    def _foreign_table(self, reference: str, model: Model) -> tuple[str, str] | None:
        """`${orders.TABLE}` stands for another table in compiled SQL."""
        alias, _, name = reference.partition(".")
        other = self.project.model_called(alias, model) if name == OWN_TABLE else None
        return (self._table(other), f"{alias}_table") if other else None

    def _add_metric(self, field: Field) -> None:
        model, metric, query = field.model, field.model.metrics[field.name], Query(self.project.dialect)
        item = Item(
            key=self._metric_key(model, field.name),
            kind="metric",
            name=field.name,
            within=model.name,
            file=model.file,
            aliases=(f"{model.name}_{field.name}",),
            description=metric.description,
            owners=person(metric.owner or model.owner),
            details={"type": metric.type, "label": metric.label},
        )

        def write() -> str:
            self.needs(field)
            return self.aggregate(query, metric, model)

        with self._content.reading(model.file or model.name, item, [self.key(model)]):
            query.asset(self.key(model), model.name)
            query.attempt(field.name, write, place=self._place(model, field.name))
            self._content.add(item, query)

    def _meaning(self, query: Query, model: Model, alias: str | None, reference: str) -> str:
        if reference == OWN_TABLE:
            return TABLE
        if column := self._foreign_table(reference, model):
            return query.table(*column)
        return self.sql(query, self.referenced(reference, model, alias))

    def _source(self, model: Model, alias: str | None) -> Source:
        return Source(
            self.key(model), alias or model.name, partial(self._table, model), model.lower_names, model.plain
        )

    def _table(self, model: Model) -> str:
        table = resolved(model.table, lambda reference: "null")
        return f"(\n{table}\n)" if table.lower().split()[:1] in (["select"], ["with"]) else table

    def _place(self, model: Model, name: str) -> str | None:
        path = self.project.paths.get(model.file or "")
        line = self._lines(path).get((model.name, name)) if path else None
        return f"{model.file}:{line}" if line else None

    def _metric_key(self, model: Model, name: str) -> str:
        return self._content.key("metric", model.name, name)

    def _at_interval(self, sql: str, field: Field) -> str:
        return (
            sql
            if field.interval in (None, "raw")
            else at_grain(sql, field.interval or "", self.project.dialect)
        )
