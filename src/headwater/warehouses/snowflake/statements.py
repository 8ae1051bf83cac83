"""Turns the rows of Snowflake's ACCOUNT_USAGE views into statements."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from headwater.model.logs import Access, Recorded, Statement, Write
from headwater.model.names import TableName, quote_parts, split_name
from headwater.warehouses.cells import Clock, column, count, folded, record, records, relation, text
from headwater.warehouses.connection import Row

DIALECT = "snowflake"
MAX_TEXT = 100_000

_UNFINISHED = frozenset({"running", "queued", "blocked", "resuming_warehouse"})
_SUCCEEDED = frozenset({"success", "succeeded", ""})
_WITHHELD = frozenset({"", "<redacted>"})
_NOT_DATA = frozenset({"function", "procedure", "sequence", "tag", "schema", "database"})
_WRITTEN = ("rows_inserted", "rows_updated", "rows_unloaded")


def queries(rows: Iterable[Row], clock: Clock) -> Iterator[Statement]:
    """Read QUERY_HISTORY, with or without the columns of ACCESS_HISTORY."""
    for row in rows:
        get = row.get
        sql, id = text(get("query_text")) or "", text(get("query_id"))
        status = (text(get("execution_status")) or "").lower()
        # Each statement of a request that holds several has a row of its own.
        if (
            not (sql or (id and text(get("start_time"))))
            or status in _UNFINISHED
            or get("query_type") == "MULTI_STATEMENT"
        ):
            continue
        redacted, failed = sql in _WITHHELD, status not in _SUCCEEDED
        yield Statement(
            text="" if redacted else sql,
            dialect=DIALECT,
            id=id,
            at=clock(get("start_time")),
            ended_at=clock(get("end_time")),
            session=text(get("session_id")),
            user=text(get("user_name")),
            tool=text(get("client_application_id")),
            tag=text(get("query_tag")),
            database=folded(get("database_name"), DIALECT),
            schema=folded(get("schema_name"), DIALECT),
            failed=failed,
            error=text(get("error_message")) if failed else None,
            cut=len(sql) > MAX_TEXT // 2 and len(row["query_text"]) >= MAX_TEXT,
            redacted=redacted,
            rows=_written(row) if "rows_inserted" in row else None,
            recorded=_recorded(row) if get("direct_objects_accessed") or get("objects_modified") else None,
        )


def accesses(rows: Iterable[Row], clock: Clock) -> Iterator[Statement]:
    """Read ACCESS_HISTORY alone, which has no SQL."""
    for row in rows:
        sql, recorded = _ddl(record(row.get("object_modified_by_ddl"))), _recorded(row)
        if sql or recorded:
            yield Statement(
                text=sql,
                dialect=DIALECT,
                id=text(row.get("query_id")),
                at=clock(row.get("query_start_time")),
                user=text(row.get("user_name")),
                recorded=recorded,
            )


def copies(rows: Iterable[Row], clock: Clock) -> Iterator[Statement]:
    """Read COPY_HISTORY. The source of a load is its stage's location, since each file is loaded once."""
    for row in rows:
        table = relation(DIALECT, *map(row.get, ("table_catalog_name", "table_schema_name", "table_name")))
        status = (text(row.get("status")) or "").lower().replace("_", " ")
        if not table or status in ("load skipped", "load in progress"):
            continue
        location, file = text(row.get("stage_location")) or "", text(row.get("file_name"))
        # An internal stage's location is a random path, which tells a person nothing.
        reads = (Access(location),) if "://" in location else ()
        # A file may be loaded again, as after a failure, and the view names no query.
        at = clock(row.get("last_load_time"))
        load = f"{location}{file} {text(row.get('table_id'))} {round(at or 0)}"
        yield Statement(
            text="",
            dialect=DIALECT,
            id="copy-" + hashlib.sha256(load.encode()).hexdigest()[:16],
            at=at,
            tool="Snowpipe" if text(row.get("pipe_name")) else None,
            failed=status == "load failed",
            rows=count(row.get("row_count")),
            recorded=Recorded(reads=reads, writes=(Write(table),)),
        )


def dependencies(rows: Iterable[Row], clock: Clock) -> Iterator[Statement]:
    """Read OBJECT_DEPENDENCIES, which has no times."""
    for target, sources in depended_on(rows).items():
        recorded = Recorded(reads=tuple(map(Access, sources)), writes=(Write(target, replaces=True),))
        yield Statement(text="", dialect=DIALECT, recorded=recorded)


def depended_on(rows: Iterable[Row]) -> dict[TableName, list[TableName]]:
    """Return the relations that each view or dynamic table reads."""
    found: dict[TableName, list[TableName]] = {}
    for row in rows:
        source, target = (_side(row, side) for side in ("referenced", "referencing"))
        if source and target and source not in found.setdefault(target, []):
            found[target].append(source)
    return found


def _side(row: Row, side: str) -> TableName:
    domain = (text(row.get(f"{side}_object_domain")) or "table").lower()
    if not domain.endswith(("table", "view", "stream")):
        return ()
    return relation(DIALECT, *(row.get(f"{side}_{part}") for part in ("database", "schema", "object_name")))


def _written(row: Row) -> int | None:
    return sum(count(row.get(name)) or 0 for name in _WRITTEN) or None


def _recorded(row: Row) -> Recorded | None:
    reads = [
        Access(name, tuple(own for own, _ in _columns(entry)))
        for entry in records(row.get("direct_objects_accessed"))
        if (name := _name(entry))
    ]
    ddl = record(row.get("object_modified_by_ddl"))
    made = _name(ddl) if str(ddl.get("operationType")).upper() in ("CREATE", "REPLACE") else None
    writes = [
        Write(name, tuple(_edges(entry)), replaces=name == made)
        for entry in records(row.get("objects_modified"))
        if (name := _name(entry))
    ]
    return Recorded(reads=tuple(reads), writes=tuple(writes)) if reads or writes else None


def _edges(entry: dict[str, Any]) -> Iterator[tuple[str, TableName | str, str]]:
    for own, described in _columns(entry):
        for source in records(described.get("directSources")) or records(described.get("baseSources")):
            if (name := _name(source)) and (theirs := _real(source.get("columnName"))):
                yield own, name, column(theirs, DIALECT)


def _columns(entry: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for described in records(entry.get("columns")):
        if name := _real(described.get("columnName")):
            yield column(name, DIALECT), described


def _name(entry: dict[str, Any]) -> TableName | str | None:
    if location := _real(entry.get("location")):
        return location
    name, domain = _real(entry.get("objectName")), str(entry.get("objectDomain")).lower()
    if not name or domain in _NOT_DATA:
        return None
    parts = relation(DIALECT, *(part for part, _ in split_name(name)))
    return "@" + ".".join(parts) if domain == "stage" else parts


def _real(value: Any) -> str | None:
    """Pass over what stands in for the details of an oversized row, or for the inside of a stream."""
    name = text(value)
    return None if not name or name == "TRUNCATED" or "$SYS_VIEW_" in name else name


def _ddl(change: dict[str, Any]) -> str:
    """Write the rename, swap or drop that a row records as SQL, for replay to follow."""
    name = _real(change.get("objectName"))
    if not name or not str(change.get("objectDomain")).lower().endswith(("table", "view")):
        return ""
    operation = str(change.get("operationType")).upper()
    if operation == "DROP":
        return f"drop table {_exact(name)}"
    for key, words in (("objectName", "rename to"), ("swapTargetName", "swap with")):
        if operation == "ALTER" and (other := _real(record(change, "properties", key).get("value"))):
            return f"alter table {_exact(name)} {words} {_exact(other)}"
    return ""


def _exact(name: str) -> str:
    return quote_parts((part for part, _ in split_name(name)), DIALECT)
