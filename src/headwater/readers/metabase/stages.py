"""Writes one stage of a Metabase query as a SELECT."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple, Protocol

from headwater.readers.bi.clauses import at_grain, literal
from headwater.readers.bi.query import Missing, NotUnderstood, Query, bracketed
from headwater.readers.loose import mapping
from headwater.readers.metabase.mbql import Clause, Join, Stage
from headwater.readers.metabase.operators import written
from headwater.readers.metabase.site import Database, Field

_NAMES = {"distinct": "count", "cum-count": "count", "cum-sum": "sum", "distinct-where": "distinct_where"}
_ARITHMETIC = frozenset({"+", "-", "*", "/", "case"})


class Output(NamedTuple):
    """A column of a table, a card or a stage."""

    name: str
    """As Metabase calls it."""
    sql: str
    """Its name as SQL."""
    field: int | None = None
    join: str | None = None
    """The join that it came by."""
    stem: str | None = None
    """Its name before a number was added to keep it apart."""


class Source(NamedTuple):
    sql: str
    alias: str
    outputs: list[Output] | None
    """None for native SQL, whose columns only binding can tell."""
    table: int | None = None


class Surroundings(Protocol):
    """What a stage may refer to outside itself."""

    database: Database

    def source(self, query: Query, stages: list[Stage]) -> Source: ...
    def table(self, query: Query, id: object) -> Source: ...
    def expect_all(self, source: Source) -> None: ...
    def metric(self, query: Query, id: object) -> tuple[str, str]: ...
    def segment(self, id: object) -> list[Clause]: ...
    def field(self, id: int) -> Field: ...


class StageWriter:
    def __init__(self, around: Surroundings, query: Query, stage: Stage, source: Source) -> None:
        self._around, self._query, self._stage = around, query, stage
        self._base = source._replace(alias=query.table(source.sql, source.alias))
        self._joins: dict[str, Source] = {}
        self._outputs: list[Output] = []
        self._is_open = False
        self._formulas: dict[tuple[str, object], str | None] = {}

    def write(self, names: list[str]) -> list[Output] | None:
        """`names` are for its aggregations, where it does not name them itself."""
        query, stage = self._query, self._stage
        for join in stage.joins:
            with query.part(f"the join to {join.alias}"):
                self._join(join)
        for clause in stage.breakouts:
            self._show(clause, grouped=True)
        for at, clause in enumerate(stage.aggregations):
            self._add(names[at] if at < len(names) else self._name(clause), clause, None, None)
        if not stage.breakouts and not stage.aggregations:
            self._show_rows()
        for clause in stage.filters:
            with query.part("a filter"):
                query.filter(self._sql(clause))
        for clause in stage.sorts:
            with query.part("a sort"):
                query.sort(self._sql(clause.arguments[0]), is_limited=stage.is_limited)
        return None if self._is_open else self._outputs

    def _join(self, join: Join) -> None:
        source = self._around.source(self._query, join.stages)
        alias = self._query.table(source.sql, join.alias)
        self._joins[join.alias] = source._replace(alias=alias)
        for clause in join.conditions:
            self._query.join(alias, self._sql(clause))

    def _show_rows(self) -> None:
        stage = self._stage
        for clause in stage.fields:
            self._show(clause)
        if not stage.fields:
            self._show_all(self._base, None)
            for name in stage.expressions:
                self._show(Clause("expression", {}, [name]))
        listed = {clause.options.get("join-alias") for clause in stage.fields}
        for join in stage.joins:
            if join.fields is None and join.alias in self._joins and join.alias not in listed:
                self._show_all(self._joins[join.alias], join.alias)
            for clause in join.fields or ():
                if clause not in stage.fields:
                    self._show(clause._replace(options={"join-alias": join.alias, **clause.options}))

    def _show_all(self, source: Source, join: str | None) -> None:
        """A `*` lets a column come and go without an error, as it does when Metabase syncs."""
        self._around.expect_all(source)
        renamed = []
        for output in source.outputs or ():
            name = self._unique(output.name)
            sql = output.sql if name == output.name else self._query.name(name)
            renamed += [(output.sql, sql)] * (sql != output.sql)
            self._outputs.append(
                Output(name, sql, output.field, join or output.join, output.stem or output.name)
            )
        self._is_open |= source.outputs is None
        self._query.everything(source.alias, renamed)

    def _show(self, clause: Clause, *, grouped: bool = False) -> None:
        target = clause.arguments[0] if clause.operator == "field" else None
        field = target if isinstance(target, int) else None
        if isinstance(target, str):
            field = next((each.field for each in self._base.outputs or () if each.name == target), None)
        self._add(self._name(clause), clause, field, clause.options.get("join-alias"), grouped=grouped)

    def _add(
        self, stem: str, clause: Clause, field: int | None, join: str | None, *, grouped: bool = False
    ) -> None:
        name = self._unique(stem)
        self._query.attempt(name, partial(self._sql, clause), grouped=grouped)
        self._outputs.append(Output(name, self._query.name(name), field, join, stem))

    def _unique(self, stem: str) -> str:
        taken = {output.name.lower() for output in self._outputs}
        return next(name for name in _numbered(stem) if name.lower() not in taken)

    def _name(self, clause: Clause) -> str:
        target = clause.arguments[0] if clause.arguments else None
        if clause.operator == "field" and isinstance(target, int):
            field = self._around.database.fields.get(target)
            return field.name if field else f"field_{target}"
        if clause.operator in ("field", "expression"):
            return str(target)
        if name := clause.options.get("name"):
            return str(name)
        if clause.operator == "metric":
            try:
                return self._around.metric(self._query.inner(), target)[1]
            except NotUnderstood:
                return f"metric_{target}"
        return (
            "expression" if clause.operator in _ARITHMETIC else _NAMES.get(clause.operator, clause.operator)
        )

    def _sql(self, value: object) -> str:
        return written(value, self._reference)

    def _reference(self, clause: Clause) -> str:
        target = clause.arguments[0]
        if clause.operator == "metric":
            return self._around.metric(self._query, target)[0]
        sql = (
            self._field(target, clause)
            if clause.operator == "field"
            else self._named(clause.operator, target)
        )
        if (unit := clause.options.get("temporal-unit")) not in (None, "default"):
            return at_grain(sql, str(unit), self._query.dialect)
        return f"bin_of({sql})" if mapping(clause.options.get("binning")) else sql

    def _named(self, kind: str, target: object) -> str:
        """Return the formula of an expression, an aggregation or a segment."""
        if (kind, target) not in self._formulas:
            self._formulas[kind, target] = None
            try:
                parts = [bracketed(self._sql(each)) for each in self._definition(kind, target)]
            except NotUnderstood:
                del self._formulas[kind, target]
                raise
            self._formulas[kind, target] = (
                bracketed(" and ".join(parts)) if len(parts) > 1 else "".join(parts)
            )
        if (formula := self._formulas[kind, target]) is None:
            raise Missing(f'the {kind} "{target}" is defined by itself')
        return formula

    def _definition(self, kind: str, target: object) -> list[object]:
        if kind == "segment":
            return [*self._around.segment(target)]
        if kind == "expression" and target in self._stage.expressions:
            return [self._stage.expressions[str(target)]]
        for at, clause in enumerate(self._stage.aggregations if kind == "aggregation" else ()):
            if target in (at, clause.options.get("lib/uuid")):
                return [clause]
        raise Missing(f'it has no {kind} "{target}"')

    def _field(self, target: object, clause: Clause) -> str:
        join, key = clause.options.get("join-alias"), clause.options.get("source-field")
        source = self._joins.get(str(join), self._base)
        if not isinstance(target, int):
            return f"{source.alias}.{self._by_name(source, str(target), join)}"
        field = self._around.field(target)
        if isinstance(key, int) and join not in self._joins and not self._by_id(self._base, target, join):
            source = self._follow(key, field, clause)
        elif join is None and not self._by_id(source, target, None):
            # Old queries leave out the join's alias where only one table has the field.
            source = next((each for each in self._joins.values() if self._by_id(each, target, None)), source)
        if output := self._by_id(source, target, join):
            return f"{source.alias}.{output.sql}"
        if len(field.path) > 1 and source.table == field.table:
            return f"nested_field({source.alias}.{self._query.exact(field.path[0])}, {literal(field.name)})"
        return f"{source.alias}.{self._by_name(source, field.name, join)}"

    def _by_id(self, source: Source, id: int, join: object) -> Output | None:
        found = [output for output in source.outputs or () if output.field == id]
        return min(found, key=lambda output: output.join != join, default=None)

    def _by_name(self, source: Source, name: str, join: object) -> str:
        """A name that the source lacks is left for binding to report."""
        outputs = source.outputs or ()
        found = [each for each in outputs if each.join and name == f"{each.join}__{each.stem}"]
        found += [each for each in outputs if join and (each.join, each.stem) == (join, name)]
        found += [each for each in outputs if each.name == name]
        return found[0].sql if found else self._query.exact(name)

    def _follow(self, key: int, field: Field, clause: Clause) -> Source:
        """Join the table that a foreign key leads to."""
        via = clause.options.get("source-field-join-alias")
        foreign = self._around.field(key)
        source = self._around.table(self._query, field.table)
        alias = self._query.table(source.sql, f"{source.alias}_via_{foreign.name}")
        near = self._field(key, Clause("field", {"join-alias": via}, [key]))
        far = self._by_id(source, foreign.target, None) if foreign.target else None
        self._query.join(alias, f"{near} = {alias}.{far.sql}" if far else f"{near} is not null")
        return source._replace(alias=alias)


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))
