"""Pieces of the SQL that readers write, for what their systems state in another language."""

import re

from headwater.model.names import DIALECTS, quote

_KEYWORD_LIST = (
    "all alter and any as asc begin between binary case charset connect_by_root create cross cube curdate "
    "current_catalog current_date current_datetime current_schema current_time current_timestamp "
    "current_user current_user_id desc distinct distinctrow drop else end except false fetch for force "
    "from glob global grant group having if ignore ilike in inner insert install intersect interval into "
    "is join key lateral like limit localtime localtimestamp lock map match_recognize minus mod not "
    "notnull null offset on only option or order outer partitioned_by positional prewhere prior qualify "
    "regexp returning revoke rlike rollback rollup sample select separator serdeproperties session_user "
    "straight_join summarize sysdate system_user systimestamp table tablesample then true uncache undrop "
    "union user using values variadic when where window with xor"
)
_KEYWORDS = frozenset(_KEYWORD_LIST.split())
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def identifier(name: str, dialect: str) -> str:
    """Return SQL for a name that is written unquoted. Formulas read better with few quotes."""
    if _PLAIN.fullmatch(name):
        if name.lower() not in _KEYWORDS:
            return name
        case = DIALECTS[dialect].columns
        name = name.upper() if case == "upper" else name.lower() if case == "lower" else name
    return quote(name, dialect)


def closed(sql: str) -> str:
    """Return a person's expression so that a comment at its end can't swallow what follows."""
    sql = sql.strip()
    return sql + "\n" if any(mark in sql.rpartition("\n")[2] for mark in ("--", "//", "#")) else sql
