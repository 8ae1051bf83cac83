"""Builds recipes: leads them through staging tables, names their shapes, and writes them out as scripts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from headwater.link.replay.names import is_same, varying_parts
from headwater.link.replay.records import NOWHERE, Fill, Line, Place, Recipe, Source, Table
from headwater.model.facts import digest
from headwater.model.names import DIALECTS, TableName, quote, quote_parts

MOST_LINES = 1_000
"""A chain of more distinct statements gives only its tables."""

T = TypeVar("T")


def job_of(dialect: str, *parts: object) -> str:
    return f"{dialect}:{digest(parts).hex()[:16]}"


def identified(recipe: Recipe) -> Recipe:
    """Give it the job that all its runs share, whatever their spacing and their staging tables' suffixes."""
    if recipe.lines:
        shapes = [_shape(line, recipe.dialect) for line in steady(recipe).lines]
        return replace(recipe, job=job_of(recipe.dialect, shapes))
    origin = steady(recipe).origin
    return replace(
        recipe, job=job_of(recipe.dialect, origin, sorted(map(str, recipe.sources)), recipe.columns)
    )


@lru_cache(maxsize=4096)
def _shape(line: Line, dialect: str) -> bytes:
    sql = " ".join(line.sql.split())
    is_caseless = DIALECTS[dialect].tables != "kept" and '"' not in sql and "'" not in sql.replace("'?'", "")
    return digest((sql.lower() if is_caseless else sql, line.place))


def steady(recipe: Recipe) -> Recipe:
    """Number the parts of its staging tables' names that differ from run to run."""
    if not any(map(varying_parts, recipe.temporaries + recipe.staged)):
        return recipe
    parts = {part: None for name in (*recipe.temporaries, *recipe.staged) for part in varying_parts(name)}
    numbers = {part.lower(): str(number) for number, part in enumerate(parts, 1)}
    names = {
        name[-1].lower(): re.sub("|".join(map(re.escape, own)), lambda m: numbers[m[0].lower()], name[-1])
        for name in (*recipe.temporaries, *recipe.staged)
        if (own := varying_parts(name))
    }

    def renamed(name: TableName) -> TableName:
        return (*name[:-1], names.get(name[-1].lower(), name[-1])) if name else name

    return replace(
        recipe,
        lines=tuple(Line(_respelled(line.sql, names), line.place) for line in recipe.lines),
        staged=tuple(map(renamed, recipe.staged)),
        temporaries=tuple(map(renamed, recipe.temporaries)),
        origin=recipe.origin if isinstance(recipe.origin, str) else renamed(recipe.origin),
    )


def _respelled(sql: str, names: Mapping[str, str]) -> str:
    """A name that is written in upper case stays so."""
    for old, new in sorted(names.items(), key=lambda pair: -len(pair[0])):
        pieces: list[str] = []
        lower, start = sql.lower(), 0
        while len(lower) == len(sql) and (at := lower.find(old, start)) >= 0:
            pieces += (sql[start:at], new.upper() if sql[at : at + len(old)].isupper() else new)
            start = at + len(old)
        sql = "".join(pieces) + sql[start:]
    return sql


def through(recipe: Recipe, tables: Mapping[Source, Table | None]) -> Recipe:
    """Put what fills these tables before the recipe, and their sources in their place. None is unknown."""
    held = [(fill, table) for table in tables.values() if table for fill in table.fills.values()]
    held.sort(key=lambda each: each[0].order)
    earlier = [under(fill.deepest, table.name) for fill, table in held]
    columns = [each for each in recipe.columns if each[1] not in tables]
    for column, source, read in recipe.columns:
        if table := tables.get(source):
            fills = table.fills.values()
            columns += ((column, *each[1:]) for f in fills for each in f.deepest.columns if each[0] == read)
    whole = _joined([*earlier, recipe], recipe)
    whole = replace(whole, sources=_once(s for s in whole.sources if s not in tables), columns=_once(columns))
    if all(table and any(fill.recipe.defines for fill in table.fills.values()) for table in tables.values()):
        lasting = (t.name for t in tables.values() if t and not _is_temporary(t.name, whole))
        return replace(whole, staged=_once([*whole.staged, *(n for n in lasting if not isinstance(n, str))]))
    return replace(whole, lines=(), gap=whole.gap or "unseen")


def _is_temporary(name: Source, recipe: Recipe) -> bool:
    return any(name[-1] == each[-1] for each in recipe.temporaries)


def merged(fills: Iterable[Fill], name: TableName) -> Recipe:
    """Return one recipe for all that a table holds, which goes by the job of its last write."""
    recipes = [under(fill.deepest, name) for fill in sorted(fills, key=lambda fill: fill.order)]
    last = next((each for each in reversed(recipes) if each.sources), recipes[-1])
    whole = _joined(recipes, last)
    return replace(
        whole,
        columns=_once(column for each in recipes for column in each.columns),
        defines=any(each.defines for each in recipes),
        has_rows=any(each.has_rows for each in recipes),
    )


def _joined(recipes: Sequence[Recipe], last: Recipe) -> Recipe:
    lines = _once(line for each in recipes for line in each.lines)
    is_whole = all(each.lines for each in recipes) and len(lines) <= MOST_LINES
    return replace(
        last,
        lines=lines if is_whole else (),
        sources=_once(source for each in recipes for source in each.sources),
        staged=_once(name for each in recipes for name in each.staged),
        temporaries=_once(name for each in recipes for name in each.temporaries),
        gap=None if is_whole else next((each.gap for each in recipes if each.gap), "unseen"),
    )


def under(recipe: Recipe, name: Source) -> Recipe:
    """Return the recipe with the statement that gives its table this name."""
    origin, dialect = recipe.origin, recipe.dialect
    if isinstance(origin, str) or isinstance(name, str) or not origin or is_same(origin, name):
        return recipe
    if not recipe.lines:
        return replace(recipe, origin=name)
    verb = "SWAP WITH" if dialect == "snowflake" and not recipe.defines else "RENAME TO"
    line = Line(f"ALTER TABLE {quote_parts(origin, dialect)} {verb} {quote_parts(name, dialect)}")
    staged = tuple(each for each in recipe.staged if each != origin)
    return replace(recipe, lines=(*recipe.lines, line), origin=name, staged=staged)


def script_of(recipe: Recipe) -> tuple[str, TableName]:
    """Return its SQL, and the namespace that this starts in."""
    dialect = recipe.dialect
    first = next((line.place for line in recipe.lines if line.place != NOWHERE), NOWHERE)
    current = first if len(first.schemas) == 1 else NOWHERE
    namespace = tuple(filter(None, (current.database, *current.schemas)))
    statements = []
    for line in recipe.lines:
        if line.place not in (NOWHERE, current):
            statements += _selecting(current := line.place, dialect)
        statements.append(line.sql)
    drops = [name for name in recipe.staged if name != recipe.origin]
    statements += (f"DROP TABLE {quote_parts(name, dialect)}" for name in drops)
    return ";\n".join(statements), namespace


def _selecting(place: Place, dialect: str) -> list[str]:
    statements = [f"USE CATALOG {quote(place.database, dialect)}"] if place.database else []
    schemas = ", ".join(quote(schema, dialect) for schema in place.schemas)
    if len(place.schemas) > 1:
        return [*statements, f"SET search_path = {schemas}"]
    return [*statements, f"USE SCHEMA {schemas}"] if schemas else statements


def _once(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))
