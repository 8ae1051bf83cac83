"""How each platform spells, folds and splits names."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from headwater.model.errors import HeadwaterError, did_you_mean

TableName = tuple[str, ...]
"""A relation's folded name, as much of `(database, schema, table)` as is known."""

Case = Literal["ignored", "lower", "upper", "kept"]
"""`lower` and `upper` are what an unquoted name means; there, a quoted name keeps its letters."""


class CaseRules(NamedTuple):
    tables: Case
    columns: Case


GENERIC = "ansi"
"""The dialect of SQL whose platform is not known."""

DIALECTS: dict[str, CaseRules] = {
    GENERIC: CaseRules("ignored", "ignored"),
    "athena": CaseRules("ignored", "ignored"),
    "bigquery": CaseRules("kept", "ignored"),
    "clickhouse": CaseRules("kept", "kept"),
    "databricks": CaseRules("ignored", "ignored"),
    "duckdb": CaseRules("ignored", "ignored"),
    "hive": CaseRules("ignored", "ignored"),
    "mysql": CaseRules("kept", "ignored"),
    "oracle": CaseRules("upper", "upper"),
    "postgres": CaseRules("lower", "lower"),
    "redshift": CaseRules("ignored", "ignored"),
    "snowflake": CaseRules("upper", "upper"),
    "spark": CaseRules("ignored", "ignored"),
    "sqlite": CaseRules("ignored", "ignored"),
    "trino": CaseRules("ignored", "ignored"),
    "tsql": CaseRules("ignored", "ignored"),
}

OTHER_SPELLINGS = {
    "alloydb": "postgres",
    "fabric": "tsql",
    "generic": GENERIC,
    "glue": "spark",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "motherduck": "duckdb",
    "mssql": "tsql",
    "postgresql": "postgres",
    "presto": "trino",
    "sqlserver": "tsql",
    "starburst": "trino",
    "synapse": "tsql",
    "t-sql": "tsql",
}

DEFAULT_PORTS = {"postgres": 5432, "redshift": 5439, "mysql": 3306, "tsql": 1433, "oracle": 1521}

_BACKTICKED = frozenset({"bigquery", "databricks", "hive", "mysql", "spark"})
_PART = re.compile(r'"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^.]+)')


def dialect_named(name: str | None) -> str:
    """Return the dialect that a user or a dbt adapter means by `name`."""
    spelling = (name or GENERIC).strip().lower()
    dialect = OTHER_SPELLINGS.get(spelling, spelling)
    if dialect not in DIALECTS:
        hint = did_you_mean(spelling, [*DIALECTS, *OTHER_SPELLINGS]) or "."
        raise HeadwaterError(f'unknown dialect "{name}"{hint} Use one of: {", ".join(DIALECTS)}.')
    return dialect


def platform_named(name: str) -> str | None:
    """Return the dialect that a tool means by `name`, or None where that tells of no known platform."""
    spelling = name.strip().lower()
    dialect = OTHER_SPELLINGS.get(spelling, spelling)
    return dialect if dialect in DIALECTS and dialect != GENERIC else None


def fold(name: str, case: Case, *, quoted: bool) -> str:
    """Return a name as headwater shows it: in lower case, unless its letter case matters.

    A name read from a warehouse's catalog is exact, so it counts as quoted.
    """
    if case == "kept":
        return name
    if not quoted or case == "ignored" or (case == "upper" and name == name.upper()):
        return name.lower()
    return name


def listed_table(parts: Iterable[str], dialect: str) -> TableName:
    """Fold a table's name as a warehouse's catalog gives it."""
    return tuple(fold(part, DIALECTS[dialect].tables, quoted=True) for part in parts)


def listed_column(name: str, dialect: str) -> str:
    return fold(name, DIALECTS[dialect].columns, quoted=True)


def quote(name: str, dialect: str) -> str:
    """Return SQL for exactly this name."""
    mark = "`" if dialect in _BACKTICKED else '"'
    if dialect in ("bigquery", "clickhouse"):
        return mark + name.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark
    return mark + name.replace(mark, mark * 2) + mark


def quote_parts(parts: Iterable[str], dialect: str) -> str:
    return ".".join(quote(part, dialect) for part in parts)


def split_name(text: str) -> list[tuple[str, bool]]:
    """Split a dotted name into its parts, each with whether it was quoted."""
    parts = []
    for match in _PART.finditer(text.strip()):
        double, backtick, bracket, bare = match.groups()
        if bare is not None:
            parts.append((bare, False))
        elif double is not None:
            parts.append((double.replace('""', '"'), True))
        else:
            parts.append((bracket if backtick is None else backtick, True))
    return parts


def table_name(text: str, dialect: str) -> TableName:
    """Fold a dotted name as the dialect would read it in SQL."""
    case = DIALECTS[dialect].tables
    return tuple(fold(part, case, quoted=quoted) for part, quoted in split_name(text))


def short_name(name: TableName) -> str:
    """Return `schema.table`, the form that results show."""
    return ".".join(name[-2:])
