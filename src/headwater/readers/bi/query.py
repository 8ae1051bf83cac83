"""Writes the SELECT that stands for one semantic model, metric or chart."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from headwater.model.edges import Role
from headwater.model.names import DIALECTS, fold, quote
from headwater.readers.sql_text import closed, identifier

MAX_FORMULA = 200_000
"""In characters, with every reference put in. References that double at each level stop here."""

_NAMES_ONLY = re.compile(r"[A-Za-z_]\w*\.[A-Za-z_]\w*", re.ASCII)
_NOT_IN_ALIAS = re.compile(r"\W+")
_SIMPLE = re.compile(r"""(?:[\w.]|"[^"]*"|`[^`]*`)+(?:\((?:[^()'"`#/-]|'\w*')*\))?""")
_TWICE = re.compile(r"(?<![\w.])(\w+)\.\1\b(?!\.)")
"""A metric's one column is named as the metric is. Its formula reads better with the name once."""
_LONGEST_SHOWN = 2000
_LONGEST_NAME = 50
_WORD = re.compile(r"[a-z0-9]+")
_STEERS = "case when {} is null then 0 end"
_WITH_ROLE = {
    "identity": "{}",
    "transformation": "{}",
    "aggregation": "max({})",
    "window": "rank() over (order by {})",
}


class NotUnderstood(Exception):
    """A field or a chart can't be followed. The text says why, as a clause without a full stop."""


class Missing(NotUnderstood):
    """It names a field that does not exist, so it fails in its own tool too."""


class Gap(NamedTuple):
    what: str
    reason: NotUnderstood
    column: str | None = None
    place: str | None = None
    guesses: tuple[tuple[str, str], ...] = ()
    """The columns that it may read, each as an asset's key and a name."""


class Query:
    """Each piece of SQL is checked as it is added, so that one that won't parse costs only its own field."""

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.stand_ins: dict[str, str] = {}
        self.gaps: list[Gap] = []
        self.formulas: dict[str, str] = {}
        """For some columns, the formula to show in place of the SQL."""
        self.places: dict[str, str] = {}
        """For some columns, the line that defines them."""
        self._select: dict[str, str] = {}
        self._from: dict[str, tuple[str, str]] = {}
        self._on: dict[str, list[str]] = {}
        self._where: dict[str, None] = {}
        self._group_by: dict[str, None] = {}
        self._order_by: dict[str, None] = {}
        self._is_limited = False

    def inner(self) -> "Query":
        """Return a query to stand inside this one."""
        inner = Query(self.dialect)
        inner.stand_ins, inner.gaps = self.stand_ins, self.gaps
        return inner

    def name(self, name: str) -> str:
        """Return SQL for a name that the tool writes without quotes, or for the name of a field."""
        return identifier(name, self.dialect)

    def exact(self, name: str) -> str:
        """Return SQL for a name that is spelled as the warehouse's catalog spells it."""
        case = DIALECTS[self.dialect].columns
        bare = name.lower() if case == "lower" else name.upper() if case == "upper" else name
        return self.name(name) if bare == name else quote(name, self.dialect)

    def column(self, name: str) -> str:
        """Return the name that a field's column has in the graph."""
        sql = self.name(name)
        exact = sql[1:-1] if sql != name and sql[1:-1].lower() == name.lower() else name
        return fold(exact, DIALECTS[self.dialect].columns, quoted=sql != name)

    def table(self, sql: str, alias: str) -> str:
        """Read a relation or a bracketed query, and return its alias as SQL: another, if that is taken."""
        stem = _NOT_IN_ALIAS.sub("_", alias).strip("_") or "source"
        alias, number = stem, 1
        while self._from.setdefault(alias.lower(), (sql, self.name(alias)))[0] != sql:
            number += 1
            alias = f"{stem}_{number}"
        return self._from[alias.lower()][1]

    def stand_in(self, key: str) -> str:
        """Return the name by which SQL reads another asset of this input. It tells a person which that is."""
        stem = "__bi__" + "_".join(_WORD.findall("/".join(key.lower().split("/")[-2:])))[:_LONGEST_NAME]
        name, number = stem, 1
        while self.stand_ins.setdefault(name, key) != key:
            number += 1
            name = f"{stem}_{number}"
        return name

    def asset(self, key: str, alias: str) -> str:
        return self.table(self.stand_in(key), alias)

    def field(self, key: str, alias: str, name: str) -> str:
        """Read another asset of this input, and return SQL for one of its fields."""
        return f"{self.asset(key, alias)}.{self.name(name)}"

    def has_alias(self, alias: str) -> bool:
        return alias.lower() in self._from

    def has(self, name: str) -> bool:
        return name.lower() in self._select

    def output(self, formula: str, name: str, *, grouped: bool = False, place: str | None = None) -> None:
        """Add a column, unless there is one of this name."""
        if self.has(name):
            return
        try:
            formula = self.checked(formula)
        except NotUnderstood as reason:
            self.unknown(name, reason, place=place)
            return
        self._select[name.lower()] = f"{formula} as {self.name(name)}"
        if (shown := _TWICE.sub(r"\1", formula)) != formula and len(formula) < _LONGEST_SHOWN:
            self.formulas[self.column(name)] = " ".join(shown.split())
        if place:
            self.places[self.column(name)] = place
        # A bare number would be taken for a position.
        if grouped and not formula.strip("() ").isdecimal() and formula != "null":
            self._group_by[formula] = None

    def translated(
        self, formula: str, name: str, uses: Iterable[tuple[str, Role]], *, place: str | None = None
    ) -> None:
        """Add a column whose formula is in another language. `uses` are the columns that it names, as SQL."""
        if not self.has(name):
            self.output(combined(uses), name, place=place)
            self.formulas[self.column(name)] = formula

    def everything(self, alias: str, renamed: Iterable[tuple[str, str]] = ()) -> None:
        """Add all the columns of a table. `renamed` are old and new names, as SQL."""
        changes = ", ".join(f"{old} as {new}" for old, new in renamed)
        self._select[f"{alias}.*"] = f"{alias}.* rename ({changes})" if changes else f"{alias}.*"

    def unknown(
        self,
        name: str,
        reason: NotUnderstood,
        *,
        place: str | None = None,
        guesses: Iterable[tuple[str, str]] = (),
    ) -> None:
        """Add a column that can't be followed."""
        if not self.has(name):
            self._select[name.lower()] = f"null as {self.name(name)}"
            self.gaps.append(Gap(f'the field "{name}"', reason, self.column(name), place, tuple(guesses)))

    def skipped(self, what: str, reason: NotUnderstood, *, place: str | None = None) -> None:
        """Note a part that is no column and can't be followed, such as `a filter`."""
        self.gaps.append(Gap(what, reason, None, place))

    def filter(self, condition: str) -> None:
        self._clause(self._where, condition, "a filter")

    def join(self, alias: str, condition: str) -> None:
        """Give a condition for a table that has been read. It may name any of the others."""
        conditions = dict.fromkeys(self._on.get(alias, ()))
        self._clause(conditions, condition, "a join")
        if conditions:
            self._on[alias] = list(conditions)

    def group(self, formula: str) -> None:
        self._clause(self._group_by, formula, "a grouping")

    def sort(self, formula: str, *, is_limited: bool = True) -> None:
        """Order the rows. Without a limit that decides nothing, and the columns are only mentioned."""
        self._is_limited |= is_limited
        self._clause(self._order_by, formula, "a sort")

    def attempt(
        self, name: str, write: Callable[[], str], *, grouped: bool = False, place: str | None = None
    ) -> None:
        """Add the column that `write` gives the formula of, or else one that can't be followed."""
        try:
            self.output(write(), name, grouped=grouped, place=place)
        except NotUnderstood as reason:
            self.unknown(name, reason, place=place)

    @contextmanager
    def part(self, what: str) -> Iterator[None]:
        """Go on without a part that is no column, if it can't be followed."""
        try:
            yield
        except NotUnderstood as reason:
            self.skipped(what, reason)

    def checked(self, formula: str) -> str:
        if len(formula) > MAX_FORMULA:
            raise NotUnderstood(f"its formula expands to over {MAX_FORMULA:,} characters")
        if not _NAMES_ONLY.fullmatch(formula):
            from headwater.sql.fragments import fault_in

            if fault := fault_in(formula, self.dialect):
                raise NotUnderstood(fault)
        return closed(formula)

    def _clause(self, parts: dict[str, None], formula: str, what: str) -> None:
        with self.part(what):
            parts[self.checked(formula)] = None

    @property
    def is_empty(self) -> bool:
        return not (self._select or self._from)

    def sql(self) -> str:
        columns = ",\n    ".join(self._select.values()) or "count(*) as row_count"
        clauses = [f"select\n    {columns}", *self._sources()]
        if self._where:
            clauses.append(f"where {_all_of(list(self._where))}")
        if self._group_by:
            clauses.append(f"group by {', '.join(self._group_by)}")
        if self._order_by:
            clauses.append(f"order by {', '.join(self._order_by)}{' limit 500' * self._is_limited}")
        return "\n".join(clauses)

    def _sources(self) -> list[str]:
        """A condition waits until all that it names has been read, so tables may be added in any order."""
        items = list(self._from.values())
        waiting: list[list[str]] = [[] for _ in items]
        for alias, conditions in self._on.items():
            for condition in conditions:
                named = [at for at, (_, each) in enumerate(items) if each == alias or f"{each}." in condition]
                waiting[min(max(1, *named), len(items) - 1)].append(condition)
        lines = []
        for at, ((source, alias), conditions) in enumerate(zip(items, waiting, strict=True)):
            keyword = "from" if not at else "join" if conditions else "cross join"
            on = f" on {_all_of(conditions)}" if at and conditions else ""
            lines.append(f"{keyword} {source} {'' if self.dialect == 'oracle' else 'as '}{alias}{on}")
        return lines


def combined(uses: Iterable[tuple[str, Role]]) -> str:
    """Return SQL that gives each of these columns its role."""
    uses = list(dict.fromkeys(uses))
    if len(uses) == 1 and uses[0][1] == "identity":
        return uses[0][0]
    parts = [_WITH_ROLE.get(role, _STEERS).format(sql) for sql, role in uses]
    return f"coalesce({', '.join(parts)}, null)" if parts else "null"


def bracketed(formula: str) -> str:
    """Return a formula as it can stand inside another."""
    return formula if _SIMPLE.fullmatch(formula) else f"({closed(formula)})"


def subquery(sql: str) -> str:
    """Return a person's query as it can stand in FROM. It may end in a semicolon, or in a comment."""
    head, semicolon, tail = sql.rpartition(";")
    is_end = all(line.strip().startswith("--") or not line.strip() for line in tail.split("\n"))
    return f"(\n{head if semicolon and is_end else sql}\n)"


def _all_of(conditions: list[str]) -> str:
    return " and ".join(f"({each})" for each in conditions) if len(conditions) > 1 else conditions[0]
