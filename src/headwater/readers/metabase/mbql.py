"""Reads MBQL 4 and 5 into one shape: a list of stages, whose clauses are as MBQL 5 lays them out."""

from typing import Any, NamedTuple

from headwater.readers.bi.query import NotUnderstood
from headwater.readers.loose import Data, mapping, mappings

MAX_DEPTH = 100
_OPTIONS_LAST = frozenset({"field", "expression", "aggregation"})


class Clause(NamedTuple):
    operator: str
    options: Data
    arguments: list[Any]
    """Each is a clause, a list of them, or a value."""


class Join(NamedTuple):
    alias: str
    stages: list["Stage"]
    conditions: list[Clause]
    fields: list[Clause] | None
    """None for all."""


class Stage(NamedTuple):
    native: str | None
    tags: dict[str, Data]
    table: object
    card: object
    joins: list[Join]
    expressions: dict[str, Any]
    fields: list[Clause]
    filters: list[Clause]
    breakouts: list[Clause]
    aggregations: list[Clause]
    sorts: list[Clause]
    is_limited: bool

    @property
    def is_bare(self) -> bool:
        """It gives its source as it is."""
        parts = (self.joins, self.expressions, self.fields, self.filters, self.breakouts, self.aggregations)
        return self.native is None and not any(parts)


def stages_of(query: Data, depth: int = 0) -> list[Stage]:
    """Take a card's `dataset_query`, a join, or a segment's definition."""
    if depth > MAX_DEPTH or len(mappings(query.get("stages"))) > MAX_DEPTH:
        raise NotUnderstood(f"it has more than {MAX_DEPTH} stages")
    if "stages" in query:
        return [_stage(each, depth) for each in mappings(query["stages"])]
    if isinstance(query.get("query"), dict) and query.get("type") != "native":
        return stages_of(query["query"], depth + 1)
    if isinstance(native := query.get("native"), dict):
        return [_stage({**native, "native": native.get("query")}, depth)]
    before = stages_of(query["source-query"], depth + 1) if query.get("source-query") else []
    return [*before, _stage(query, depth)]


def tags_of(value: object) -> dict[str, Data]:
    """Template tags are a map by name, or from about 0.63 a list."""
    if isinstance(value, dict):
        return {str(name): mapping(tag) for name, tag in value.items()}
    return {str(tag.get("name")): tag for tag in mappings(value)}


def parsed(value: Any, depth: int = 0) -> Any:
    """Options come second in MBQL 5. In MBQL 4 they come last, if at all."""
    if depth > MAX_DEPTH:
        raise NotUnderstood(f"it nests more than {MAX_DEPTH} levels deep")
    if not isinstance(value, list):
        return value
    if not value or not isinstance(value[0], str):
        return [parsed(each, depth + 1) for each in value]
    operator, rest, options = value[0].lower(), value[1:], {}
    if rest and isinstance(rest[0], dict):
        options, rest = rest[0], rest[1:]
    elif rest and (isinstance(rest[-1], dict) or (operator in _OPTIONS_LAST and len(rest) > 1)):
        options, rest = dict(mapping(rest[-1])), rest[:-1]
    if operator == "aggregation-options" and isinstance(inner := parsed(rest[0], depth + 1), Clause):
        return inner._replace(options={**inner.options, **options})
    if operator in ("case", "if") and rest and isinstance(rest[0], list):
        # A pair may start with a string, and is still no clause.
        pairs = [[parsed(part, depth + 1) for part in pair] for pair in rest[0]]
        otherwise = rest[1:] or ([options["default"]] if "default" in options else [])
        return Clause("case", options, [pairs, *(parsed(each, depth + 1) for each in otherwise)])
    return Clause(operator, options, [parsed(each, depth + 1) for each in rest])


def _stage(data: Data, depth: int) -> Stage:
    table, card = data.get("source-table"), data.get("source-card")
    if isinstance(table, str) and table.startswith("card__"):
        card, table = int(table.removeprefix("card__")), None
    expressions = data.get("expressions") or {}
    if isinstance(expressions, list):
        expressions = {each[1]["lib/expression-name"]: each for each in expressions}
    return Stage(
        native=data["native"] if isinstance(data.get("native"), str) else None,
        tags=tags_of(data.get("template-tags")),
        table=table,
        card=card,
        joins=[_join(each, depth + 1) for each in mappings(data.get("joins"))],
        expressions={str(name): parsed(each) for name, each in expressions.items()},
        fields=_clauses(data.get("fields")),
        filters=_clauses(data.get("filters") or data.get("filter")),
        breakouts=_clauses(data.get("breakout")),
        aggregations=_clauses(data.get("aggregation")),
        sorts=_clauses(data.get("order-by")),
        is_limited=bool(data.get("limit")),
    )


def _join(data: Data, depth: int) -> Join:
    source = {key: data[key] for key in ("stages", "source-table", "source-query") if key in data}
    stages = stages_of(source.get("source-query") or source, depth)
    conditions = _clauses(data.get("conditions") or data.get("condition"))
    fields = None if data.get("fields") == "all" else _clauses(data.get("fields"))
    return Join(str(data.get("alias") or "joined"), stages, conditions, fields)


def _clauses(value: object) -> list[Clause]:
    """MBQL 4 gives one clause where MBQL 5 gives a list."""
    found = parsed(value) if isinstance(value, list) else []
    return [found] if isinstance(found, Clause) else [each for each in found if isinstance(each, Clause)]
