"""How dbt's names are spelled in a warehouse, and in the SQL that this reader writes."""

import re
from functools import lru_cache
from typing import Any

from headwater.model.names import DIALECTS, TableName, fold, quote, split_name
from headwater.readers.dbt.artifacts import Node

EPHEMERAL_PREFIX = "__dbt__cte__"

_FIRST_STRING = re.compile(r"'((?:[^']|'')+)'")


@lru_cache(maxsize=65536)
def column_name(name: str, dialect: str, *, quoted: bool = False) -> str:
    """Fold the name of a column as a YAML file gives it, which may be with its quotes."""
    if name[:1] in '"`[' and len(parts := split_name(name)) == 1:
        name, quoted = parts[0]
    return fold(name, DIALECTS[dialect].columns, quoted=quoted)


def _parts(node: Node, dialect: str, quoting: dict[str, Any] | None) -> list[tuple[str, bool]]:
    """Return the parts of a node's relation, each with whether dbt quotes it."""
    if node.relation_name:
        parts = split_name(node.relation_name)
        if len(parts) > 1 and parts[-1][0].lower() == node.table.lower():
            return parts
    named = {"database": node.database, "schema": node.schema, "identifier": node.table}
    policy = dict.fromkeys(named, dialect != "snowflake")
    for level in (quoting, node.settings.quoting, node.quoting):
        policy |= {part: quoted for part, quoted in (level or {}).items() if isinstance(quoted, bool)}
    return [(name, policy[part]) for part, name in named.items() if name]


def relation_of(node: Node, dialect: str, quoting: dict[str, Any] | None) -> TableName:
    case = DIALECTS[dialect].tables
    return tuple([fold(part, case, quoted=quoted) for part, quoted in _parts(node, dialect, quoting)])


def relation_sql(node: Node, dialect: str, quoting: dict[str, Any] | None) -> str:
    """Return what `ref` or `source` gives for a node."""
    if node.is_ephemeral:
        return EPHEMERAL_PREFIX + node.table
    return node.relation_name or ".".join(
        quote(part, dialect) if quoted else part for part, quoted in _parts(node, dialect, quoting)
    )


def external_file(source: Node) -> str | None:
    """Return the file that dbt-duckdb reads in place of a source's table."""
    match = _FIRST_STRING.search(source.relation_name or "")
    if match and not (source.relation_name or "").startswith('"'):
        return match[1].replace("''", "'")
    return None
