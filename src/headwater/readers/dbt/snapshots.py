"""Adds to a snapshot's query the columns that dbt keeps its history in."""

import re

from headwater.readers.dbt.artifacts import Config
from headwater.readers.dbt.columns import words
from headwater.readers.sql_text import identifier

_LAST_SEMICOLON = re.compile(r";(?=(?:\s|--[^\n']*)*+\Z)")


def with_history_columns(sql: str, config: Config, dialect: str) -> str:
    """Wrap the query without moving its lines. The formulas say what each column means, in short."""
    keys = ", ".join(_one_line(key) for key in words(config.unique_key)) or "null"
    updated_at = _one_line(config.updated_at or "current_timestamp")
    changed_at = updated_at
    if config.strategy == "check":
        checked = words(config.check_cols)
        columns = "*" if checked in ((), ("all",)) else ", ".join(map(_one_line, checked))
        changed_at = f"case when row_changed({columns}) then {updated_at} end"
    formulas = {
        "dbt_scd_id": f"md5(concat({keys}, {updated_at}))",
        "dbt_updated_at": changed_at,
        "dbt_valid_from": changed_at,
        "dbt_valid_to": f"lead({changed_at}) over (partition by {keys} order by {updated_at})",
    }
    if config.hard_deletes == "new_record":
        formulas["dbt_is_deleted"] = f"case when row_deleted({keys}) then 'True' else 'False' end"
    names = config.snapshot_meta_column_names or {}
    added = ", ".join(
        f"{formula} as {identifier(names.get(name) or name, dialect)}" for name, formula in formulas.items()
    )
    return f"select *, {added} from ({_LAST_SEMICOLON.sub('', sql).rstrip()}\n) as snapshot_query"


def _one_line(expression: str) -> str:
    return expression.replace("\n", " ").strip()
