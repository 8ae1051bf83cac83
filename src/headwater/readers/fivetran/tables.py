"""Reads connections, lineage and syncs from the tables of Fivetran's Platform Connector."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.jobs import Job
from headwater.model.names import GENERIC
from headwater.model.problems import Problem
from headwater.model.runs import Run, Status
from headwater.model.times import utc
from headwater.readers.fivetran.connections import chosen, copies_of, job_of, source_of
from headwater.readers.loading.loads import Loads
from headwater.readers.loading.runs import RECENT_RUNS, message_of
from headwater.readers.loading.systems import System, configured, destination_in, platform_of
from headwater.readers.loading.tables import Tables, schemas_with
from headwater.warehouses import Connection, Row

_LEVELS = [f"{end}_{level}" for end in ("source", "destination") for level in ("schema", "table", "column")]
_OLDER_NAMES = {"connection": "connector"} | {name: f"{name}_metadata" for name in _LEVELS}
_NAMES = (
    "destination",
    "user",
    "log",
    "table_lineage",
    "column_lineage",
    *_OLDER_NAMES,
    *_OLDER_NAMES.values(),
)
_STATUSES: dict[str | None, Status] = {
    "SUCCESSFUL": "success",
    "FAILURE": "failed",
    "FAILURE_WITH_TASK": "failed",
    "CANCELED": "skipped",
    "RESCHEDULED": "skipped",
}
_NO_LINEAGE = (
    "Fivetran's lineage tables are missing, so no table is followed. "
    "They need its Enterprise plan; on another plan, read its API."
)
_NO_COLUMNS = "Fivetran's column_lineage has no rows for this table. Let its Platform Connector sync."


def read_tables(connection: Connection, schema: str, groups: Collection[str]) -> Facts:
    found = next(iter(schemas_with(connection, _NAMES, [schema]).values()), {})
    metadata = _Metadata(connection, found)
    if not metadata.name("connection"):
        raise HeadwaterError(
            f'{connection.address.place}: the schema "{schema}" has no "connection" table. '
            "Give the \"schema\" that Fivetran's Platform Connector writes, and check the role's grants."
        )
    loads = Loads("Fivetran")
    ends = dict(_connections(metadata, groups))
    runs = list(_runs(metadata, {id: job for id, (job, _, _) in ends.items()}))
    for job, _, _ in ends.values():
        loads.add_job(job, [run for run in runs if run.job == job.id])
    if not metadata.name("table_lineage"):
        loads.problems.append(Problem("limited_access", None, schema, _NO_LINEAGE))
    try:
        _add_lineage(metadata, ends, loads)
    except KeyError as error:
        raise HeadwaterError(
            f'{connection.address.place}: a lineage table in "{schema}" has no column {error}. '
            "Sync all its columns in Fivetran's Platform Connector."
        ) from None
    return loads.facts()


class _Metadata:
    def __init__(self, connection: Connection, tables: Tables) -> None:
        self.connection, self._tables = connection, tables

    def name(self, table: str) -> str | None:
        found = self._tables.get(table) or self._tables.get(_OLDER_NAMES.get(table, ""))
        return self.connection.quote(*found) if found else None

    def rows(self, table: str) -> Iterator[Row]:
        """Yield nothing for a table that is missing. Older tables say `connector` for `connection`."""
        for row in self.connection.rows(f"select * from {name}") if (name := self.name(table)) else ():
            yield {
                "connection_id": row.get("connector_id"),
                "connection_name": row.get("connector_name"),
            } | row

    def newest(self, table: str, key: str = "id") -> dict[Any, Row]:
        """Rows repeat, and the last word on each counts."""
        rows = sorted(self.rows(table), key=lambda row: _age(row, "_fivetran_synced"))
        last = {row.get(key): row for row in rows}
        return {id: row for id, row in last.items() if not row.get("_fivetran_deleted")}


def _connections(
    metadata: _Metadata, groups: Collection[str]
) -> Iterator[tuple[str, tuple[Job, System, System]]]:
    users, destinations = metadata.newest("user"), metadata.newest("destination")
    connections = metadata.newest("connection", "connection_id")
    used = {str(row.get("destination_id")) for row in connections.values()}
    wanted = chosen({id: str(destinations.get(id, {}).get("name") or id) for id in used}, groups)
    for id, row in connections.items():
        if (group := str(row.get("destination_id"))) not in wanted or row.get("deleted_at"):
            continue
        owner = users.get(row.get("connecting_user_id"), {}).get("email")
        job = job_of(
            str(id), row["connection_name"], row.get("sync_frequency"), bool(row.get("paused")), owner
        )
        source = configured(f"fivetran/{id}", str(row.get("connector_type_id") or job.name), None)
        # The tables may describe a whole account, whose other destinations are not this warehouse.
        stated = platform_of(str(destinations.get(group, {}).get("type") or ""))
        platform = stated or (metadata.connection.dialect if len(used) == 1 else GENERIC)
        yield str(id), (job, source, System(key=f"fivetran/{group}", title="Fivetran", platform=platform))


def _add_lineage(metadata: _Metadata, ends: dict[str, tuple[Job, System, System]], loads: Loads) -> None:
    known = {name: {id: row for id, row in metadata.newest(name).items() if row["name"]} for name in _LEVELS}
    # Where a table's field was replaced by another that fills the same column, the later one counts.
    fields: dict[tuple[Any, Any], dict[str, str]] = {}
    for link in sorted(metadata.rows("column_lineage"), key=lambda row: _age(row, "created_at")):
        field = known["source_column"].get(link["source_column_id"])
        column = known["destination_column"].get(link["destination_column_id"])
        if field and column:
            fields.setdefault((field["table_id"], column["table_id"]), {})[column["name"]] = field["name"]
    pairs = {(row["source_table_id"], row["destination_table_id"]) for row in metadata.rows("table_lineage")}
    for pair in sorted(pairs, key=str):
        table, target = known["source_table"].get(pair[0]), known["destination_table"].get(pair[1])
        if not table or not target or str(table["connection_id"]) not in ends:
            continue
        job, source, destination = ends[str(table["connection_id"])]
        schema = known["source_schema"].get(table.get("schema_id"), {}).get("name")
        schema_there = known["destination_schema"].get(target.get("schema_id"), {}).get("name")
        loads.add(
            job,
            source_of(source, schema, table["name"]),
            destination_in(destination, schema_there, target["name"]),
            [copy for name, own in sorted(fields.get(pair, {}).items()) for copy in copies_of(own, name)],
            [] if pair in fields else [Problem("limited_access", None, job.url, _NO_COLUMNS)],
        )


def _runs(metadata: _Metadata, jobs: dict[str, Job]) -> Iterator[Run]:
    if not (log := metadata.name("log")):
        return
    first = metadata.connection.all(f"select * from {log} limit 1")
    key = "connector_id" if first and "connection_id" not in first[0] else "connection_id"
    query = f"""
        select * from (
            select {key} as connection_id, sync_id, time_stamp, message_event, message_data,
                row_number() over (partition by {key} order by time_stamp desc) as place
            from {log} where message_event in ('sync_start', 'sync_end')
        ) as recent where place <= {2 * RECENT_RUNS} order by time_stamp"""
    syncs: dict[tuple[str, str], dict[str, Row]] = {}
    for row in metadata.connection.rows(query) if first else ():
        syncs.setdefault((str(row["connection_id"]), str(row["sync_id"])), {})[row["message_event"]] = row
    for (id, sync), events in syncs.items():
        start, end = events.get("sync_start", {}), events.get("sync_end", {})
        outcome = _decoded(end.get("message_data"))
        if job := jobs.get(id):
            yield Run(
                job=job.id,
                id=sync,
                kind="build",
                status=_STATUSES.get(outcome.get("status"), "unknown") if end else "running",
                started_at=utc(start.get("time_stamp")),
                ended_at=utc(end.get("time_stamp")),
                message=message_of(outcome.get("reason")),
                url=job.url,
            )


def _age(row: Row, time: str) -> tuple[str, str]:
    """Order rows by a time, and those of one time in a fixed way."""
    return utc(row.get(time)) or "", str(row)


def _decoded(data: object) -> dict[str, Any]:
    """The JSON is at times encoded twice."""
    with suppress(ValueError, RecursionError):
        while isinstance(data, str):
            data = json.loads(data)
    return data if isinstance(data, dict) else {}
