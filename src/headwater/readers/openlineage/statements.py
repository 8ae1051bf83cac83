"""Keeps, of the SQL in events, what can carry lineage, with its literals masked."""

import re
from collections.abc import Sequence

from headwater.model.names import platform_named
from headwater.readers.openlineage.facets import Sql
from headwater.readers.openlineage.names import Name
from headwater.readers.openlineage.records import Statement
from headwater.readers.openlineage.scrubbing import masked_sql

_ENGINES = {"Hive": "hive", "Spark": "spark", "Trino": "trino"}
"""These speak their own SQL, wherever the tables lie."""

_MOVES_DATA = re.compile(r"\b(?:select|merge|update|copy|clone|using)\b", re.IGNORECASE)
_BUILDS = re.compile(r"\b(?:create|insert|merge|update|delete|alter|drop)\s", re.IGNORECASE)
_DBT_SCRATCH = re.compile(r"(?<=__dbt_tmp)_?[0-9a-f][0-9a-f_]{5,}")
_QUERY = re.compile(r"(?:\s|\(|--[^\n]*|/\*.*?\*/)*+(?:select|with|from|values)\b", re.IGNORECASE | re.DOTALL)
_WRITES = re.compile(
    r"\b(?:into|insert\s+overwrite|delete\s+from|create\s+\w|update\s+\S+\s+set)", re.IGNORECASE
)


def statement_of(sql: Sql, datasets: Sequence[Name], system: str | None) -> Statement | None:
    if not sql.query or not _MOVES_DATA.search(sql.query):
        return None
    platforms = (name.platform for name in datasets if name.platform)
    dialect = platform_named(sql.dialect or "") or _ENGINES.get(system or "") or next(platforms, None)
    text = masked_sql(sql.query, dialect)
    # Spark gives the query behind an input, and what it then does to the rows is not in it.
    return None if system == "Spark" and is_query(text) else Statement(text, dialect)


def dbt_step(sql: Sql) -> Statement | None:
    """Return a statement that helps to build a model. A scratch table's name differs from run to run."""
    if not sql.query or not _BUILDS.search(sql.query):
        return None
    dialect = platform_named(sql.dialect or "")
    text = masked_sql(_DBT_SCRATCH.sub("", sql.query), dialect)
    return None if is_query(text) else Statement(text, dialect)


def is_query(sql: str) -> bool:
    """Tell whether the SQL only gives rows, and names no place for them."""
    return bool(_QUERY.match(sql)) and not _WRITES.search(sql)
