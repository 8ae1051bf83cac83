"""Reads the SQL that dbt sent, from the log that it writes with `--log-format-file json`."""

import re
from collections.abc import Iterable, Iterator

from headwater.model.logs import Entry, Statement
from headwater.model.names import GENERIC, platform_named
from headwater.warehouses.cells import Clock, record, text
from headwater.warehouses.connection import Row

_ADAPTER_ERROR = re.compile(r"\w+ error: ")


def is_event(row: Row) -> bool:
    return "invocation_id" in record(row.get("info"))


def statements(rows: Iterable[Row], clock: Clock) -> Iterator[Entry]:
    """A query waits for the next word of its thread, which tells how it ended."""
    dialect = GENERIC
    waiting: dict[str, Statement] = {}
    for row in rows:
        info, data = record(row.get("info")), record(row.get("data"))
        event, thread = info.get("name"), f"{info.get('invocation_id')} {info.get('thread')}"
        error = text(data.get("exc")) if event == "CatchableExceptionOnRun" else None
        if event == "AdapterEventDebug" and _ADAPTER_ERROR.match(str(data.get("base_msg"))):
            error = data["base_msg"]
        if (error or event in ("SQLQuery", "SQLQueryStatus", "NodeFinished")) and thread in waiting:
            statement = waiting.pop(thread)
            statement.failed, statement.error = bool(error), error
            if event == "SQLQueryStatus":
                statement.id, statement.ended_at = text(data.get("query_id")), clock(info.get("ts"))
            yield statement
        if event == "AdapterRegistered":
            dialect = platform_named(str(data.get("adapter_name"))) or GENERIC
        elif event == "SQLQuery" and (sql := text(data.get("sql"))):
            at = clock(info.get("ts"))
            waiting[thread] = Statement(text=sql, dialect=dialect, at=at, session=thread, tool="dbt")
    yield from waiting.values()
