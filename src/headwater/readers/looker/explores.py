"""Writes the SQL of a query on an explore: its fields, its filters, and the joins that these need."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from headwater.readers.bi import sources
from headwater.readers.bi.clauses import chosen, condition
from headwater.readers.bi.query import Missing, NotUnderstood, Query, bracketed, combined
from headwater.readers.looker.blocks import Block
from headwater.readers.looker.fields import Field, aggregate, companions, find_field
from headwater.readers.looker.liquid import REFERENCE, references
from headwater.readers.looker.models import MAX_DEPTH, Model
from headwater.readers.looker.views import View
from headwater.readers.loose import mapping, mappings

_CUSTOM = ("table_calculation", "measure", "dimension")
_RAW_COLUMN = re.compile(r"""\$\{[^{}]*\}|'[^']*'|(?<![\w.])(\w+)\.(\w+|"[^"]*"|`[^`]*`)""")


class Exploring:
    def __init__(self, model: Model, views: Mapping[str, View], name: str, query: Query) -> None:
        if name not in model.explores:
            raise model.lack(f'the model {model.name} has no explore "{name}"')
        self.query = query
        self._model, self._views, self._explore = model, views, model.explores[name]
        self._aliases = model.aliases(self._explore)
        self._base = model.base(self._explore)[0]
        self._needed: dict[str, None] = {}
        self._filtered: set[str] = set()
        self._custom: dict[str, Mapping[str, Any]] = {}
        self._made: dict[str, str | None] = {}

    def _view(self, alias: str) -> View:
        if alias not in self._aliases:
            raise self._model.lack(f'the explore {self._explore.name} has no view "{alias}"')
        if self._aliases[alias] not in self._views:
            raise self._model.lack(f'the model has no view "{self._aliases[alias]}"')
        return self._views[self._aliases[alias]]

    def offered(self) -> list[str]:
        """Return the keys of the explore's views."""
        return [self._views[name].key for name in self._aliases.values() if name in self._views]

    def field(self, name: str, within: str | None = None) -> str:
        if name in self._custom:
            return self._custom_field(name)
        alias, _, name = name.rpartition(".")
        view = self._view(alias := alias or within or self._base)
        sql = view.named(name, self.query, alias)
        self._needed.update(dict.fromkeys([alias, *view.needs(name)]))
        return sql

    def _groups(self, name: str) -> bool:
        if name in self._custom:
            return "dimension" in self._custom[name]
        return bool((field := self._found(name)) and field.block.kind != "measure")

    def _found(self, name: str) -> Field | None:
        alias, _, name = name.rpartition(".")
        view = self._views.get(self._aliases.get(alias or self._base, ""))
        return find_field(view.fields, name) if view else None

    def _add_companions(self, name: str) -> None:
        alias = name.rpartition(".")[0] or self._base
        for each in companions(field.block) if (field := self._found(name)) else ():
            if (other := self._found(whole := each if "." in each else f"{alias}.{each}")) and other != field:
                with self.query.part(f'the field "{whole}"'):
                    if (sql := self.field(whole)) != "null":
                        (self.query.group if self._groups(whole) else self.query.sort)(sql)

    def show(self, name: str, label: str | None = None) -> None:
        short = name.rpartition(".")[2]
        label = label or (name.replace(".", "_") if self.query.has(short) else short)
        self.query.attempt(label, lambda: self.field(name), grouped=self._groups(name))
        self._add_companions(name)
        if (text := self._custom.get(name, {}).get("expression")) and self._made.get(name):
            self.query.formulas[self.query.column(label)] = " ".join(str(text).split())

    def filter(self, name: str, value: object = None) -> None:
        """With no value, the viewer gives one."""
        self._filtered.add(name)
        with self.query.part(f'the filter on "{name}"'):
            if (sql := self.field(name)) != "null":
                self.query.filter(chosen(sql) if value in (None, "") else condition(sql, "is", str(value)))

    def ask(self, spec: Mapping[str, Any], listened: list[str]) -> None:
        """Add a query as dashboards and the API give it."""
        with self.query.part("its list of custom fields"):
            self._custom |= _custom_fields(spec.get("dynamic_fields"))
        calculations = [
            name
            for name, each in self._custom.items()
            if "table_calculation" in each and not each.get("is_disabled")
        ]
        listed = (_names(spec.get(key)) for key in ("fields", "dimensions", "measures", "pivots"))
        shown = dict.fromkeys([*(name for names in listed for name in names), *calculations])
        for name in shown:
            self.show(name)
        for name, value in {**dict.fromkeys(listened), **mapping(spec.get("filters"))}.items():
            if name in listened or value not in (None, ""):
                self.filter(str(name), value)
        if text := spec.get("filter_expression"):
            with self.query.part("its custom filter"):
                self._expression_filter(str(text))
        for name in (each.split()[0] for each in _names(spec.get("sorts")) if each.strip()):
            # Looker drops a sort by a field that has gone.
            if name not in shown and self._groups(name):
                with self.query.part("its order"):
                    self.query.sort(self.field(name))

    def _expression_filter(self, text: str) -> None:
        for found in REFERENCE.finditer(_uncommented(text)):
            self.query.filter(condition(self.field(found[1]), "is", text))

    def _custom_field(self, name: str) -> str:
        if name not in self._made:
            if sum(sql is None for sql in self._made.values()) > MAX_DEPTH:
                raise NotUnderstood(f"its custom fields build on each other over {MAX_DEPTH} deep")
            self._made[name] = None
            try:
                self._made[name] = bracketed(self.query.checked(self._customised(self._custom[name])))
            except NotUnderstood:
                del self._made[name]
                raise
        if (sql := self._made[name]) is None:
            raise NotUnderstood(f'"{name}" is defined by itself')
        return sql

    def _customised(self, spec: Mapping[str, Any]) -> str:
        if spec.get("expression") and "measure" not in spec:
            names = [found[1] for found in REFERENCE.finditer(_uncommented(str(spec["expression"])))]
            return combined((self.field(name), "transformation") for name in names)
        # A shortcut calculation, a bin or a group has the field that it is made from as its first argument.
        base = spec.get("based_on") or spec.get("source_field") or next(iter(spec.get("args") or ()), None)
        if not isinstance(base, str):
            raise NotUnderstood("it has no expression, and is based on no field")
        sql = self.field(base)
        if "measure" not in spec:
            return combined([(sql, "transformation")])
        texts = [str(spec.get("filter_expression") or spec.get("expression") or "")]
        names = [
            *mapping(spec.get("filters")),
            *(found[1] for text in texts for found in REFERENCE.finditer(text)),
        ]
        if tests := [chosen(self.field(name)) for name in names]:
            sql = f"case when {' and '.join(tests)} then {sql} end"
        return aggregate(str(spec.get("type") or ""), sql) if self._groups(base) else sql

    def finish(self) -> None:
        """Add what the explore adds to every query, and the joins to the views that were named."""
        explore, query = self._explore, self.query
        for key in ("sql_always_where", "sql_always_having"):
            if text := explore.values.get(key):
                with query.part(f"the explore's {key}"):
                    query.filter(self._sql(text, self._base))
        for forced in explore.each("always_filter", "conditionally_filter"):
            unless = (
                each if "." in each else f"{self._base}.{each}" for each in forced.lists.get("unless", ())
            )
            for name, value in forced.filters.items() if self._filtered.isdisjoint(unless) else ():
                self.filter(name, value)
        for each in explore.each("access_filter"):
            self.filter(each.values.get("field", ""))
        joins, done = {join.name: join for join in explore.each("join")}, set[str]()
        self._needed.update(dict.fromkeys(explore.lists.get("always_join", ())))
        while waiting := [joins[alias] for alias in self._needed if alias in joins and alias not in done]:
            for join in waiting:
                done.add(join.name)
                self._needed.update(dict.fromkeys(join.lists.get("required_joins", ())))
                with query.part(f'the join to "{join.name}"'):
                    self._join(join.name, join.values)

    def _join(self, alias: str, values: Mapping[str, str]) -> None:
        view, query = self._view(alias), self.query
        text = values.get("sql_on")
        if not text and (key := values.get("foreign_key")):
            primary = [
                each.column for each in view.fields.values() if each.block.values.get("primary_key") == "yes"
            ]
            if not primary:
                raise Missing(f"{view.name} has no primary key")
            text = f"${{{key if '.' in key else f'{self._base}.{key}'}}} = ${{{alias}.{primary[0]}}}"
        elif not text and (written := values.get("sql", "")):
            # The join is written out, and only its references can be told from its own SQL.
            named = [
                f"${{{other}.{name}}}" for other, name in references(written) if other and name.islower()
            ]
            if not named and re.search(r"\bon\b", written, re.IGNORECASE):
                raise NotUnderstood("it is written out in SQL, without references")
            text = " and ".join(f"{each} is not null" for each in named)
        if text:
            sql = self._sql(text, alias)
            query.join(query.asset(view.key, alias), sql)
        if text := values.get("sql_where"):
            query.filter(self._sql(text, alias))

    def _sql(self, text: str, within: str) -> str:
        """Beside references, an explore's SQL may name a column of a view's table by the view's alias."""
        columns: list[tuple[str, str]] = []

        def raw(found: re.Match[str]) -> str:
            if found[1] not in self._aliases:
                return found[0]
            columns.append((found[1], found[2]))
            return f"${{TABLE.{len(columns) - 1}}}"

        def resolve(alias: str | None, name: str) -> str:
            if alias != "TABLE":
                return self.field(f"{alias}.{name}" if alias else name, within)
            alias, column = columns[int(name)]
            self._needed[alias] = None
            return self._view(alias).over(f"{sources.TABLE}.{column}", self.query, alias)

        pieces = re.split(r"(\{%.*?%\}|\{\{.*?\}\})", text.replace("${TABLE}", within), flags=re.DOTALL)
        pieces[::2] = (_RAW_COLUMN.sub(raw, piece) for piece in pieces[::2])
        return self._view(within).sql("".join(pieces), resolve)


def native_table(view: View, views: Mapping[str, View], source: Block, outer: Query) -> str:
    """Return the SQL of a derived table that is a query on an explore."""
    exploring, query = Exploring(view.model, views, source.name, outer.inner()), outer.inner()
    for column in source.each("column"):
        exploring.show(column.values.get("field", column.name), column.name)
    for name, value in source.filters.items():
        exploring.filter(name, value)
    for bound in source.each("bind_filters"):
        exploring.filter(bound.values.get("to_field", ""))
    exploring.finish()
    query.everything(query.table(f"({exploring.query.sql()})", source.name))
    for column in source.each("derived_column"):
        query.attempt(column.name, partial(view.sql, column.values.get("sql", ""), lambda _, name: name))
    return query.sql()


def _custom_fields(listed: object) -> dict[str, Mapping[str, Any]]:
    try:
        listed = json.loads(listed) if isinstance(listed, str) and listed.strip() else listed
    except ValueError:
        raise NotUnderstood("it is not valid JSON") from None
    named = ((next((each[key] for key in _CUSTOM if each.get(key)), None), each) for each in mappings(listed))
    return {str(name): each for name, each in named if name}


def _names(value: object) -> list[str]:
    return (
        [value]
        if isinstance(value, str)
        else [str(each) for each in value]
        if isinstance(value, list)
        else []
    )


def _uncommented(expression: str) -> str:
    return re.sub(r'("[^"]*")|#[^\n]*', lambda found: '""' if found[1] else "", expression)
