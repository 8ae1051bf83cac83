"""Turns each connection into a job, its streams into copies, and its syncs into runs."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

import msgspec

from headwater.http import Client, HttpError, Offset, Paging
from headwater.model.facts import Facts
from headwater.model.jobs import Job
from headwater.model.problems import Problem
from headwater.model.runs import Run, Status
from headwater.model.times import utc
from headwater.readers.airbyte.answers import Connection, Connector, Schedule, Stream, StreamProperties, Sync
from headwater.readers.airbyte.fields import copies_of
from headwater.readers.loading import schedules
from headwater.readers.loading.loads import Loads
from headwater.readers.loading.refusals import refusal
from headwater.readers.loading.runs import RECENT_RUNS
from headwater.readers.loading.systems import System, configured, destination_in, source_in

PAGE = 100

_STATUSES: dict[str | None, Status] = {
    "succeeded": "success",
    "failed": "failed",
    "cancelled": "skipped",
    "pending": "running",
    "queued": "running",
    "running": "running",
    # An attempt failed, and another is to come.
    "incomplete": "running",
}
_TIMING = re.compile(r"every (\d+) (minute|hour|day|week)", re.IGNORECASE)
_NO_FIELDS = (
    "Airbyte does not list this stream's fields ({}), so only its table is followed. "
    "Check the source in Airbyte, or select the connection's fields."
)


def read_connections(client: Client, site: str, workspaces: Sequence[str]) -> Facts:
    reading = _Reading(client, site)
    listed = [
        answer
        for query in [{"workspaceIds": workspace} for workspace in workspaces] or [{}]
        for answer in client.items("connections", dict[str, Any], Offset("data", PAGE), query=query)
        if answer.get("status") != "deprecated"
    ]
    for answer in sorted(listed, key=lambda each: str(each.get("connectionId"))):
        try:
            reading.add(msgspec.convert(answer, Connection, strict=False))
        except (msgspec.ValidationError, HttpError) as error:
            if isinstance(error, HttpError) and len(reading.loads.problems) == len(listed) - 1:
                # Not one could be read, so the fault is the service's or the credentials'.
                raise
            cause = refusal(error) if isinstance(error, HttpError) else error
            message = f"this connection can't be read ({cause}). Check its source and destination in Airbyte."
            place = str(answer.get("name") or answer.get("connectionId"))
            reading.loads.problems.append(Problem("limited_access", None, place, message))
    return reading.loads.facts()


class _Reading:
    def __init__(self, client: Client, site: str) -> None:
        self.client, self.site = client, site
        self.loads = Loads("Airbyte")
        self._systems: dict[str, System] = {}

    def add(self, connection: Connection) -> None:
        source = self._system("sources", connection.source_id)
        destination = self._system("destinations", connection.destination_id)
        page = (
            f"{self.site}/workspaces/{connection.workspace_id}/connections/{connection.connection_id}/status"
        )
        job = Job(
            id=f"airbyte:{connection.connection_id}",
            name=connection.name or connection.connection_id,
            system="Airbyte",
            kind="connection",
            url=page if connection.workspace_id else None,
            schedule=_schedule(connection.schedule or Schedule()),
            paused=connection.status in ("inactive", "locked"),
        )
        self.loads.add_job(job, list(self._runs(connection, job)))
        streams = (connection.configurations and connection.configurations.streams) or []
        listed, cause = self._properties(connection) if streams else ([], "")
        for stream in streams:
            fits = [each for each in listed if _describes(each, stream)]
            # Servers before 1.7 leave the namespace out of one answer or both.
            known = fits[0] if len(fits) == 1 else StreamProperties()
            namespace = stream.namespace or known.namespace
            paths = [each.field_path for each in stream.selected_fields or ()] or known.property_fields or ()
            fields = list(dict.fromkeys(path[0] for path in paths if path))
            copies, unknown = copies_of(stream, fields)
            problems = [Problem("unsupported_expression", None, job.url, _unknown(each)) for each in unknown]
            if not fields:
                problems.append(Problem("limited_access", None, job.url, _NO_FIELDS.format(cause)))
            schema = _schema(connection, namespace)
            table = _spelled((connection.prefix or "") + stream.name, destination)
            self.loads.add(
                job,
                source_in(source, namespace, stream.name),
                destination_in(destination, schema and _spelled(schema, destination), table),
                [
                    copy._replace(column=copy.column and _spelled(copy.column, destination))
                    for copy in copies
                    # Change capture adds these, and the source's table has no such columns.
                    if not copy.field.startswith("_ab_")
                ],
                problems,
            )

    def _system(self, kind: str, id: str) -> System:
        if id not in self._systems:
            found = self.client.get(f"{kind}/{quote(id, safe='')}", Connector)
            connector = found.source_type or found.destination_type or "custom"
            is_named = connector not in ("custom", "declarative", "unknown")
            type = connector if is_named else found.name or connector
            self._systems[id] = configured(f"airbyte/{id}", type, found.configuration)
        return self._systems[id]

    def _properties(self, connection: Connection) -> tuple[list[StreamProperties], str]:
        query = {"sourceId": connection.source_id, "destinationId": connection.destination_id}
        try:
            listed = list(self.client.items("streams", StreamProperties, Paging("data"), query=query))
        except HttpError as error:
            return [], refusal(error, asks_source=True)
        return listed, "no stream, or more than one, has its name"

    def _runs(self, connection: Connection, job: Job) -> Iterator[Run]:
        query = {"connectionId": connection.connection_id, "orderBy": "createdAt|DESC"}
        syncs = self.client.items("jobs", Sync, Offset("data", RECENT_RUNS), query=query)
        for sync in islice(syncs, RECENT_RUNS):
            status = _STATUSES.get(sync.status, "unknown")
            # A reset or a clear empties the tables, and must not pass for a load.
            is_clearing = sync.job_type in ("reset", "clear")
            yield Run(
                job=job.id,
                id=str(sync.job_id),
                kind="build",
                status="warning" if is_clearing and status == "success" else status,
                started_at=utc(sync.start_time),
                ended_at=None if status == "running" else utc(sync.last_updated_at),
                message="The destination's tables were cleared." if is_clearing else None,
                rows=sync.rows_synced,
                url=job.url,
            )


def _describes(properties: StreamProperties, stream: Stream) -> bool:
    is_apart = properties.namespace and stream.namespace and properties.namespace != stream.namespace
    return properties.stream_name == stream.name and not is_apart


def _schema(connection: Connection, namespace: str | None) -> str | None:
    """None stands for the destination's default."""
    if connection.namespace_definition == "source":
        return namespace
    if connection.namespace_definition == "custom_format":
        return (connection.namespace_format or "").replace("${SOURCE_NAMESPACE}", namespace or "") or None
    return None


def _spelled(name: str, destination: System) -> str:
    """Snowflake's destination quotes odd characters, where the other databases' replace them."""
    return name if destination.platform in (None, "snowflake") else re.sub(r"\W", "_", name)


def _schedule(schedule: Schedule) -> str | None:
    if schedule.schedule_type == "cron" and schedule.cron_expression:
        return schedules.quartz(schedule.cron_expression)
    if match := _TIMING.match(schedule.basic_timing or ""):
        return schedules.every(int(match[1]) * schedules.SECONDS[match[2].lower()])
    return schedule.basic_timing


def _unknown(mapper: str) -> str:
    return f'the mapper "{mapper}" is not understood, so these columns are uncertain. Declare their edges.'
