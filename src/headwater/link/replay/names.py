"""Tells staging tables and the system's own from the user's, and resolves and spells names."""

import re
from functools import lru_cache

from headwater.link.replay.records import Place, Source
from headwater.model.names import TableName
from headwater.sql.dialects import RULES

_RANDOM = r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}|(?=[a-f]*\d)[0-9a-f]{16,}"
_STAGING_TABLE = re.compile(
    rf"""
    __dbt_(?:tmp|backup|stg) | ^snowpark_temp_ | ^g[ex]_te?mp_ | ^_airbyte_tmp_ | _airbyte_tmp$ | ^volt_tt_
    | (?:^|_)(?:te?mp|stg|stage|staging|segment)_(?:.*_)?(?:{_RANDOM})
    | (?:{_RANDOM})_(?:te?mp|stage|staging)$
    | (?:^|_)te?mp(?:_.*)?\d{{5}} | \d{{5}}_te?mp$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_STAGING_SCHEMA = re.compile(r"fivetran_.*_staging", re.IGNORECASE)
_VARYING = re.compile(
    rf"(?<=snowpark_temp_)\w+|(?:(?<=_tmp_)|(?<=_temp_))[0-9a-f]{{8}}$|{_RANDOM}|\d[\d_]{{3,}}\d",
    re.IGNORECASE,
)
_DBT_SUFFIX = re.compile(r"__dbt_(?:tmp|backup|stg).*", re.IGNORECASE)

_SYSTEM_SCHEMAS = frozenset({"information_schema", "pg_catalog", "pg_toast", "pg_internal"})
_SYSTEM = {
    "athena": r"system\..*",
    "bigquery": r".*\.__(?:tables|tables_summary|partitions_summary)__|.*\$__\w+__",
    "clickhouse": r"system\..*",
    "databricks": r"system\.\w+\.\w+",
    "duckdb": r"(?:\w+\.)*(?:duckdb|sqlite|pragma|pg)_\w+",
    "mysql": r"(?:mysql|sys|performance_schema)\..*",
    "oracle": r"sys\..*|(?:all|dba)_\w+|v\$\w+",
    "postgres": r"(?:.*\.public\.)?pg_\w+",
    "redshift": r"(?:.*\.public\.)?(?:pg|stl|stv|svl|svv|svcs|sys)_\w+",
    "snowflake": r"snowflake\.\w+\.\w+|(?:.*\.)?(?:account_usage\.\w+|\$sys_.*|truncated)",
    "sqlite": r"sqlite_\w+",
    "trino": r"system\..*",
    "tsql": r"(?:.*\.)?sys\.\w+",
}


@lru_cache(maxsize=1 << 15)
def is_staging(name: Source) -> bool:
    """Tell whether a tool made this table on the way to another, and means to drop it."""
    if isinstance(name, str):
        return False
    return bool(_STAGING_TABLE.search(name[-1]) or (len(name) > 1 and _STAGING_SCHEMA.fullmatch(name[-2])))


@lru_cache(maxsize=1 << 15)
def is_system(name: Source, dialect: str) -> bool:
    if isinstance(name, str):
        return False
    dotted = ".".join(name).lower()
    if dotted == "dual" or not _SYSTEM_SCHEMAS.isdisjoint(dotted.split(".")[:-1]):
        return True
    return dialect in _SYSTEM and re.fullmatch(_SYSTEM[dialect], dotted) is not None


@lru_cache(maxsize=1 << 15)
def varying_parts(name: TableName) -> tuple[str, ...]:
    """Return what differs in a staging table's name from one run to the next."""
    return tuple(_VARYING.findall(name[-1]))


def meant_for(name: TableName) -> TableName:
    """Return the model that dbt builds under this name."""
    return (*name[:-1], _DBT_SUFFIX.sub("", name[-1]))


def with_default(place: Place, dialect: str) -> Place:
    default = RULES[dialect].default_schema
    return Place(place.database, (default,)) if place.database and not place.schemas and default else place


def spellings(name: TableName, place: Place) -> list[TableName]:
    """Return the full names that a name may mean, in the order of search."""
    database = (place.database,) if place.database else ()
    if len(name) == 2:
        return [database + name]
    if len(name) > 2 or name[0][:1] in "#@":
        return [name]
    return [(*database, schema, *name) for schema in place.schemas] or [name]


def is_same(one: Source, other: Source) -> bool:
    """One may lack its database."""
    return one == other or (
        not isinstance(one, str) and len(one) + len(other) == 5 and one[-2:] == other[-2:]
    )
