"""Respells what a table holds when its whole schema or database is renamed or swapped."""

import re
from collections.abc import Mapping
from typing import TypeVar

from msgspec.structs import replace

from headwater.link.replay.names import spellings
from headwater.link.replay.records import Fill, Line, Place, Recipe, Source
from headwater.model.names import TableName, quote_parts, table_name

Renames = Mapping[TableName, TableName]
"""From the leading parts of names to those that take their place."""

_PART = r'(?:"[^"]+"|`[^`]+`|[^\W\d][\w$]*)'
_DOTTED = re.compile(rf"('(?:[^']|'')*')|{_PART}(?:\.{_PART})*")

S = TypeVar("S", bound=Source)


def moved(name: S, renames: Renames) -> S | TableName:
    if not isinstance(name, str):
        for old, new in renames.items():
            if len(name) > len(old) and name[: len(old)] == old:
                return (*new, *name[len(old) :])
    return name


def moved_fill(fill: Fill, renames: Renames) -> Fill:
    """The tables beside it, which it read, have moved too."""
    return replace(
        fill,
        recipe=_recipe(fill.recipe, renames),
        through=fill.through and _recipe(fill.through, renames),
        dropped=tuple((moved(name, renames), jobs) for name, jobs in fill.dropped),
    )


def _recipe(recipe: Recipe, renames: Renames) -> Recipe:
    named = {*recipe.sources, *recipe.staged, *recipe.targets, recipe.origin}
    return replace(
        recipe,
        lines=tuple(_line(line, recipe.dialect, named, renames) for line in recipe.lines),
        sources=tuple(moved(each, renames) for each in recipe.sources),
        columns=tuple((column, moved(source, renames), read) for column, source, read in recipe.columns),
        staged=tuple(moved(each, renames) for each in recipe.staged),
        targets=tuple(moved(each, renames) for each in recipe.targets),
        origin=moved(recipe.origin, renames),
    )


def _line(line: Line, dialect: str, tables: set[Source], renames: Renames) -> Line:
    """Only a name with the last part of a known table is respelled, since an alias may be a schema's name."""
    lasts = {table[-1] for table in tables if table}

    def respelled(match: re.Match[str]) -> str:
        name = () if match[1] else table_name(match[0], dialect)
        for size in (3, 2):
            if len(name) >= size and name[size - 1] in lasts:
                full = spellings(name[:size], line.place)[0]
                if (new := moved(full, renames)) != full:
                    return quote_parts((*new, *name[size:]), dialect)
        return match[0]

    return Line(_DOTTED.sub(respelled, line.sql), _place(line.place, renames))


def _place(place: Place, renames: Renames) -> Place:
    database = (place.database,) if place.database else ()
    names = [moved((*database, schema, ""), renames) for schema in place.schemas or ("",)]
    return Place(names[0][0] if database else None, tuple(name[-2] for name in names if name[-2]))
