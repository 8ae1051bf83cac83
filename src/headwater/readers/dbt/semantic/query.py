"""Builds one generated SELECT, joining in whatever its dimensions and filters name."""

import ast
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from headwater.readers.dbt.artifacts import Filter
from headwater.readers.dbt.semantic.definitions import Definitions, Measure, Model, Unresolved
from headwater.readers.sql_text import closed, identifier

METRIC_TIME = "metric_time"
MAX_REFERENCE = 1000

_JINJA = re.compile(r"\{\{-?(.*?)-?\}\}", re.DOTALL)
_GRAINS = re.compile(
    r"__(nanosecond|microsecond|millisecond|second|minute|hour|day|week|month|quarter|year)$"
)


class Reference(NamedTuple):
    """A call such as `Dimension('customer__region')`."""

    function: str
    path: list[str]
    """The entities that lead to it, then its own name."""
    grain: str | None


def parse_reference(text: str) -> Reference:
    """Read the call as Python, whose syntax it shares. Nothing is evaluated."""
    try:
        node = ast.parse(" ".join(text.split())[:MAX_REFERENCE], mode="eval").body
        grain = None
        while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            grain = str(ast.literal_eval(node.args[0])) if node.func.attr == "grain" else grain
            node = node.func.value
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            raise ValueError(text)
        arguments = [ast.literal_eval(argument) for argument in node.args]
        named = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
        name = str(arguments[0] if arguments else next(iter(named.values()))).lower()
        if node.func.id == "Metric":
            return Reference("Metric", [name], None)
        if node.func.id == "TimeDimension":
            grain = arguments[1] if len(arguments) > 1 else named.get("time_granularity_name", grain)
        if suffix := _GRAINS.search(name):
            name, grain = name[: suffix.start()], suffix[1]
        path = [*map(str, named.get("entity_path") or ()), *name.split("__")]
        return Reference(node.func.id, path, str(grain).lower() if grain else None)
    except (SyntaxError, ValueError, TypeError, IndexError, StopIteration, RecursionError, MemoryError):
        raise Unresolved(f"`{text.strip()[:80]}` is not a dimension, an entity or a metric") from None


@dataclass
class Query:
    definitions: Definitions
    dialect: str
    select: list[str] = field(default_factory=list)
    where: list[str] = field(default_factory=list)
    group_by: list[str] = field(default_factory=list)
    stand_ins: dict[str, str] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    """What was left out, because it could not be resolved."""
    _from: dict[str, str] = field(default_factory=dict)
    _aliases: dict[str, str] = field(default_factory=dict)
    """For each way of reaching a semantic model, its alias."""

    def sql(self) -> str:
        clauses = [f"select {', '.join(self.select)}", *self._from.values()]
        if self.where:
            conditions = [f"({condition})" if len(self.where) > 1 else condition for condition in self.where]
            clauses.append(f"where {' and '.join(conditions)}")
        if self.group_by:
            clauses.append(f"group by {', '.join(dict.fromkeys(self.group_by))}")
        return "\n".join(clauses)

    def name(self, name: str) -> str:
        return identifier(name, self.dialect)

    def output(self, formula: str, name: str) -> None:
        self.select.append(f"{formula} as {self.name(name)}")

    def stand_in(self, key: str) -> str:
        name = next((name for name, known in self.stand_ins.items() if known == key), None)
        name = name or f"__dbt__input_{len(self.stand_ins) + 1}"
        self.stand_ins[name] = key
        return name

    def join(self, table: str, alias: str, on: str | None = None) -> str:
        """Add a FROM item, unless one has this alias already, and return the alias as SQL."""
        if alias not in self._from:
            keyword = "from" if not self._from else "left join" if on else "cross join"
            self._from[alias] = f"{keyword} {table} as {self.name(alias)}" + (f" on {on}" if on else "")
        return self.name(alias)

    def table(self, model: Model, alias: str | None = None, on: str | None = None) -> str:
        return self.join(self.stand_in(model.key), alias or model.spec.name, on)

    def metric(self, name: str) -> str:
        """Read another metric, and return its column."""
        key, _ = self.definitions.metric(name)
        return f"{self.join(self.stand_in(key), self._metric_alias(name))}.{self.name(name)}"

    def _metric_alias(self, name: str) -> str:
        taken = any(model.spec.name.lower() == name.lower() for model in self.definitions.models)
        return f"{name}__metric" if taken else name

    def time_of(self, measure: Measure, alias: str | None = None) -> str:
        column = measure.model.column("dimension", measure.time_dimension)
        if column is None:
            raise Unresolved(f'the measure "{measure.element.name}" has no time dimension')
        return f"{self.table(measure.model, alias)}.{self.name(column)}"

    def filter(self, filter: Filter | str | None, measures: list[Measure]) -> None:
        """Add a filter's conditions, as they apply to each of these measures."""
        if isinstance(filter, Filter):
            templates = [part.where_sql_template for part in (filter, *(filter.where_filters or ()))]
        else:
            templates = [filter]
        for template in templates:
            for measure in measures if template else ():
                condition = self._condition(template or "", measure)
                if condition and condition not in self.where:
                    self.where.append(condition)

    def _condition(self, template: str, measure: Measure) -> str | None:
        try:
            if "{%" in template:
                raise Unresolved("a filter holds Jinja statements")
            return closed(
                _JINJA.sub(lambda match: self.resolve(parse_reference(match[1]), measure), template)
            )
        except Unresolved as reason:
            self.gaps.append(str(reason))
            return None

    def resolve(self, reference: Reference, measure: Measure) -> str:
        """Return the column that a reference means, seen from a measure's semantic model."""
        *entities, name = reference.path
        if reference.function == "Metric":
            return f"(select {self.name(name)} from {self.stand_in(self.definitions.metric(name)[0])})"
        if name == METRIC_TIME:
            return self.time_of(measure)
        part = "entity" if reference.function == "Entity" else "dimension"
        route = self._route(measure.model, entities, reference)
        if route is None:
            raise Unresolved(
                f'no {part} "{"__".join(reference.path)}" is reached from "{measure.model.spec.name}"'
            )
        model, alias = measure.model, measure.model.spec.name
        self.table(model)
        for entity, joined in route:
            left = f"{self.name(alias)}.{self.name(model.column('entity', entity) or entity)}"
            path = f"{alias}__{entity}__{joined.spec.name}"
            alias = self._aliases.setdefault(
                path, path if joined.spec.name in self._from else joined.spec.name
            )
            model = joined
            right = f"{self.name(alias)}.{self.name(model.column('entity', entity) or entity)}"
            self.table(model, alias, f"{left} = {right}")
        return f"{self.name(alias)}.{self.name(_column_for(reference, model) or name)}"

    def _route(
        self, start: Model, entities: list[str], reference: Reference
    ) -> list[tuple[str, Model]] | None:
        """Return the joins that follow these entities to a model that has the reference, the fewest first."""
        routes: dict[str, tuple[Model, list[tuple[str, Model]]]] = {start.key: (start, [])}
        for entity in entities:
            reached = {key: route for key, route in routes.items() if route[0].is_keyed_by(entity)}
            for model, joins in routes.values():
                for other in self.definitions.models if model.column("entity", entity) else ():
                    if other.is_keyed_by(entity) and other.column("entity", entity):
                        reached.setdefault(other.key, (other, [*joins, (entity, other)]))
            routes = reached
        return next((joins for model, joins in routes.values() if _column_for(reference, model)), None)


def _column_for(reference: Reference, model: Model) -> str | None:
    return model.column("entity" if reference.function == "Entity" else "dimension", reference.path[-1])
