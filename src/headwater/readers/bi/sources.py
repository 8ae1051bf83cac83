"""Puts SQL that names a table's own columns into a query that reads the table's semantic model."""

from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from headwater.readers.bi.query import Query
from headwater.readers.sql_text import closed

TABLE = "__bi__table"
"""The qualifier that surely means the table, where a tool has a way to say so."""


class Source(NamedTuple):
    key: str
    """Of the semantic model."""
    name: str
    table: Callable[[], str]
    """Gives SQL for what the semantic model reads. Most formulas do not need it."""
    fields: Container[str]
    """In lower case."""
    plain: Mapping[str, str]
    """For each column in lower case, the field that is just that column."""


def over(query: Query, source: Source, text: str) -> str:
    """A column goes through the semantic model if that has it as a field, and else comes from the table."""
    from headwater.sql.fragments import names_in

    model = query.asset(source.key, source.name)
    own = f"{source.name}_table"
    query.checked(text)
    names = names_in(text, query.dialect)
    pieces, position = [], 0
    for first, *others in names or ():
        qualifier = first.name.lower()
        is_own = bool(others) and qualifier in (TABLE, source.name.lower())
        is_read = bool(others) and qualifier != TABLE and query.has_alias(qualifier)
        if is_read and (not is_own or others[0].name.lower() in source.fields):
            continue
        column = others[0] if is_own else first
        if field := source.plain.get(column.name.lower()):
            new = f"{model}.{query.name(field)}"
        elif is_own:
            new = f"{query.table(source.table(), own)}.{text[column.start : column.end]}"
        else:
            names = None
            break
        pieces += [text[position : first.start], new]
        position = column.end
    if names is not None:
        return "".join([*pieces, text[position:]])
    # Only binding can tell a column from a date part or a subquery's own name, so it gets a scope to itself.
    table = source.table()
    alias = query.inner().table(table, own)
    return f"(select {closed(text.replace(TABLE, alias))} from {table} {alias})"
