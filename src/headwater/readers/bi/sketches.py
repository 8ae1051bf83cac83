"""Writes the SQL for an asset whose formulas are in another language, from the columns that they name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from headwater.model.edges import ROW_ROLES, Role
from headwater.model.names import GENERIC, TableName, listed_table, quote
from headwater.readers.bi.content import Content, Item
from headwater.readers.bi.query import Gap, Missing, NotUnderstood, Query, combined

LONGEST_FORMULA = 2000
MAX_DEPTH = 100

_STRENGTH: tuple[Role, ...] = (
    *("identity", "transformation", "aggregation", "window", "conditional"),
    *("sort", "group", "filter", "join"),
)
_ONE_QUERY = re.compile(
    r"(?:\s|\(|--[^\n]*|/\*.*?\*/)*+(?:select|with)\b(?:'[^']*'|--[^\n]*|/\*.*?\*/|[^;])*+",
    re.IGNORECASE | re.DOTALL,
)
_DEFAULT_SCHEMAS = {"tsql": "dbo", "postgres": "public", "redshift": "public", "snowflake": "public"}


class Source(NamedTuple):
    """Another asset by its `key`, a query by its `sql`, or else a warehouse's table."""

    alias: str
    key: str | None = None
    sql: str | None = None
    name: tuple[str, ...] = ()
    """As the catalog spells it. For a query, the database that it runs in, and perhaps the schema."""
    dialect: str = GENERIC


class Use(NamedTuple):
    source: Source
    column: str
    role: Role = "identity"
    certain: bool = True


class Formula(NamedTuple):
    text: str = ""
    """As written. Empty for a plain copy of a column."""
    uses: tuple[Use, ...] = ()
    faults: tuple[NotUnderstood, ...] = ()


def under(uses: Iterable[Use], role: Role) -> tuple[Use, ...]:
    """Return the uses of a value that itself has this role in a larger formula."""
    return tuple(dict.fromkeys(use._replace(role=max(use.role, role, key=_STRENGTH.index)) for use in uses))


def in_column(uses: Iterable[Use]) -> tuple[Use, ...]:
    """A filter within one column's formula steers that column, and leaves the table's rows alone."""
    return tuple(use._replace(role="conditional") if use.role in ROW_ROLES else use for use in uses)


class Siblings:
    """Puts in the formulas of the fields of one asset, where its other fields name them."""

    def __init__(self, own: Source, define: Callable[[str], Formula]) -> None:
        self._own, self._define = own, define
        self._known: dict[str, Formula] = {}
        self._depth = 0

    def named(self, name: str) -> Formula:
        if (key := name.lower()) not in self._known:
            if self._depth >= MAX_DEPTH:
                return Formula(
                    faults=(NotUnderstood(f"its fields build on each other over {MAX_DEPTH} deep"),)
                )
            self._known[key] = Formula(faults=(NotUnderstood(f'"{name}" is defined by itself'),))
            self._depth += 1
            self._known[key] = self.put_in(self._define(name))
            self._depth -= 1
        return self._known[key]

    def put_in(self, formula: Formula) -> Formula:
        texts, uses, faults = [formula.text], list[Use](), list(formula.faults)
        for use in formula.uses:
            if use.source != self._own:
                uses.append(use)
                continue
            sibling = self.named(use.column)
            texts += [f"{use.column} = {sibling.text}"] if sibling.text else []
            uses += under(sibling.uses, use.role)
            faults += sibling.faults
        text = _shortened("; ".join(dict.fromkeys(filter(None, texts))))
        return Formula(text, tuple(dict.fromkeys(uses)), tuple(dict.fromkeys(faults)))


@dataclass
class Sketch:
    reads: list[Source] = field(default_factory=list)
    mentions: list[Use] = field(default_factory=list)
    """Columns that it fails without, though nothing comes of them."""
    _columns: dict[str, tuple[str, Formula, str | None, bool]] = field(default_factory=dict)
    _clauses: list[tuple[str, Formula]] = field(default_factory=list)

    def column(self, name: str, formula: Formula, *, place: str | None = None, grouped: bool = False) -> None:
        """Add a column, unless there is one of this name. A role such as `filter` decides the rows."""
        if name and not self.has(name):
            values = tuple(use for use in formula.uses if use.role not in ROW_ROLES)
            self._columns[name.lower()] = (name, formula._replace(uses=values), place, grouped)
            self.clause(
                "a filter", Formula(formula.text, tuple(u for u in formula.uses if u.role in ROW_ROLES))
            )

    def clause(self, what: str, formula: Formula, role: Role = "sort") -> None:
        """Add what decides the rows, with at least this role."""
        self._clauses.append((what, formula._replace(uses=under(formula.uses, role))))

    def has(self, name: str) -> bool:
        return name.lower() in self._columns

    def add_to(self, content: Content, item: Item) -> None:
        formulas = [each[1] for each in self._columns.values()] + [each[1] for each in self._clauses]
        uses = [use for formula in formulas for use in formula.uses]
        writer = _Writer(content, item, [*self.reads, *(use.source for use in (*uses, *self.mentions))])
        for column in self._columns.values():
            writer.column(*column)
        for what, formula in self._clauses:
            writer.clause(what, formula)
        used = {(use.source, use.column) for use in uses}
        writer.mention([use for use in self.mentions if use.certain and (use.source, use.column) not in used])
        content.add(item, writer.query, namespace=writer.namespace)


class _Writer:
    def __init__(self, content: Content, item: Item, sources: list[Source]) -> None:
        self._content, self._item = content, item
        sources = list(dict.fromkeys(sources))
        queries = [each for each in sources if each.sql and _ONE_QUERY.fullmatch(each.sql.rstrip("; \n\t"))]
        self._first = next(iter(queries or [each for each in sources if each.name]), Source(""))
        self.query = Query(self._first.dialect)
        self.namespace = _namespace(self._first) if queries else ()
        self._inlined = [each for each in queries if each[3:] == self._first[3:]]
        self._keys: dict[Source, str] = {}
        self._tables = {source: self._table(source) for source in sources}
        self._aliases = {source: self.query.table(sql, source.alias) for source, sql in self._tables.items()}

    def _table(self, source: Source) -> str:
        if source in self._inlined:
            return "(\n" + (source.sql or "").rstrip("; \n\t") + "\n)"
        if source.name and not source.sql and source.dialect == self.query.dialect:
            return ".".join(quote(part, source.dialect) for part in source.name)
        return self.query.stand_in(self._key(source))

    def _key(self, source: Source) -> str:
        if source.key or not source.sql:
            return source.key or self._content.table(
                listed_table(source.name, source.dialect), source.dialect
            )
        if source not in self._keys:
            key = self._keys[source] = f"{self._item.key}/query/{len(self._keys) + 1}"
            name = f"{source.alias} of {self._item.name}"
            item = replace(
                self._item, key=key, kind="query", name=name, url=None, aliases=(), documented=(), views=None
            )
            self._content.add_sql(item, source.sql, Query(source.dialect), namespace=_namespace(source))
        return self._keys[source]

    def _sql(self, use: Use) -> str:
        name = self.query.name(use.column) if use.source.key else self.query.exact(use.column)
        return f"{self._aliases[use.source]}.{name}"

    def column(self, name: str, formula: Formula, place: str | None, grouped: bool) -> None:
        query, sure = self.query, [(self._sql(use), use.role) for use in formula.uses if use.certain]
        if formula.text:
            query.translated(_shortened(formula.text), name, sure, place=place)
        else:
            query.output(combined(sure), name, place=place)
        for sql, _ in sure if grouped else ():
            query.group(sql)
        self._gaps(f'the field "{name}"', formula, query.column(name), place)

    def clause(self, what: str, formula: Formula) -> None:
        query, sure = self.query, [use for use in formula.uses if use.certain]
        for use in sure:
            if use.role == "join":
                if len(self._aliases) == 1:
                    # The two tables are one asset here, and a join needs a second.
                    query.table(self._tables[use.source], f"{use.source.alias}_related")
                query.join(self._aliases[use.source], f"{self._sql(use)} is not null")
            elif use.role in ("group", "sort"):
                (query.group if use.role == "group" else query.sort)(self._sql(use))
            else:
                query.filter(f"{self._sql(use)} is not null")
            query.formulas.setdefault(
                f"{use.role}:{use.column.lower()}", _shortened(formula.text or use.column)
            )
        self._gaps(what, formula, None, None)

    def _gaps(self, what: str, formula: Formula, column: str | None, place: str | None) -> None:
        unsure = [use for use in formula.uses if not use.certain]
        faults = sorted(formula.faults, key=lambda fault: not isinstance(fault, Missing))
        if unsure and not faults:
            faults = [NotUnderstood("which of several sources it comes from depends on their columns")]
        guesses = tuple((self._key(use.source), use.column) for use in unsure if column)
        self.query.gaps += [Gap(what, fault, column, place, guesses) for fault in faults[:1]]

    def mention(self, uses: list[Use]) -> None:
        for source in dict.fromkeys(use.source for use in uses):
            names = dict.fromkeys(self._sql(use) for use in uses if use.source == source)
            table = f"{self._tables[source]} {self._aliases[source]}"
            self.query.table(f"(select {', '.join(names)} from {table})", "named")


def _namespace(source: Source) -> TableName:
    name = listed_table(source.name, source.dialect)
    if len(name) != 1 or source.dialect in ("mysql", "clickhouse", "hive"):
        return name
    return (*name, schema) if (schema := _DEFAULT_SCHEMAS.get(source.dialect)) else ()


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_FORMULA else text[:LONGEST_FORMULA] + "…"
