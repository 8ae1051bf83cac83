"""Reads connections, their tables and their last syncs from Fivetran's API."""

from collections.abc import Collection, Iterator
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import quote

from msgspec import Struct

from headwater.http import Client, Cursor, HttpError
from headwater.model.facts import Facts
from headwater.model.jobs import Job
from headwater.model.problems import Problem
from headwater.model.runs import Run
from headwater.model.times import utc
from headwater.readers.fivetran.connections import chosen, copies_of, job_of, source_of
from headwater.readers.loading.loads import Copy, Loads
from headwater.readers.loading.refusals import refusal
from headwater.readers.loading.runs import message_of
from headwater.readers.loading.systems import System, configured, destination_in

T = TypeVar("T")

_PAGING = Cursor("data.items", 1000, next="data.next_cursor")
_NO_COLUMNS = "{}, so some of this table's columns are not followed. Read Fivetran's metadata tables instead."


class _Answer(Struct, Generic[T]):
    data: T


class _Named(Struct):
    id: str
    name: str | None = None
    email: str | None = None


class _Task(Struct):
    message: str | None = None


class _Status(Struct):
    tasks: list[_Task] | None = None


class _Connection(Struct):
    """Also a destination, which has the same `service` and `config`."""

    id: str
    service: str | None = None
    schema: str | None = None
    connected_by: str | None = None
    succeeded_at: str | None = None
    failed_at: str | None = None
    paused: bool | None = None
    sync_frequency: float | None = None
    schedule_type: str | None = None
    status: _Status | None = None
    config: dict[str, Any] | None = None


class _Choice(Struct):
    """Whether and where one schema, table or column is synced, with those inside it."""

    name_in_destination: str | None = None
    enabled: bool | None = None
    hashed: bool | None = None
    supports_columns_config: bool | None = None
    schemas: "dict[str, _Choice] | None" = None
    tables: "dict[str, _Choice] | None" = None
    columns: "dict[str, _Choice] | None" = None


class _Synced(Struct):
    """A schema, table or column, as the older metadata endpoints give it."""

    id: str
    name_in_source: str
    name_in_destination: str
    parent_id: str | None = None


class _Table(NamedTuple):
    source: tuple[str, str]
    target: tuple[str, str]
    copies: list[Copy]
    gap: str | None = None


def read_api(client: Client, wanted: Collection[str], *, columns: bool) -> Facts:
    reading = _Reading(client, columns)
    groups = {group.id: group.name or group.id for group in client.items("groups", _Named, _PAGING)}
    for group in chosen(groups, wanted):
        reading.add_group(group)
    return reading.loads.facts()


class _Reading:
    def __init__(self, client: Client, columns: bool) -> None:
        self.client, self.columns = client, columns
        self.loads = Loads("Fivetran")
        self.word = "connections"
        try:
            self.emails = {user.id: user.email for user in client.items("users", _Named, _PAGING)}
        except HttpError as error:
            refusal(error)
            self.emails = {}

    def add_group(self, group: str) -> None:
        # A group may have no destination yet, and then it has no connections.
        if not (connections := self._connections(group)):
            return
        found = self._get(_Connection, "destinations", group)
        destination = configured(f"fivetran/{group}", found.service or "", found.config)
        for connection in sorted(connections, key=lambda each: each.id):
            minutes = None if connection.schedule_type == "manual" else connection.sync_frequency
            owner = self.emails.get(connection.connected_by or "")
            job = job_of(connection.id, connection.schema, minutes, bool(connection.paused), owner)
            self.loads.add_job(job, _runs(connection, job))
            try:
                self._add_tables(connection, job, destination)
            except HttpError as error:
                message = (
                    f'Fivetran does not list the tables of "{job.name}" ({refusal(error)}). '
                    "Finish its setup, or read Fivetran's metadata tables instead."
                )
                self.loads.problems.append(Problem("limited_access", None, job.url, message))

    def _connections(self, group: str) -> list[_Connection]:
        try:
            return list(self.client.items(_path("groups", group, self.word), _Connection, _PAGING))
        except HttpError as error:
            if error.status != 404 or self.word == "connectors":
                raise
        self.word = "connectors"
        return self._connections(group)

    def _add_tables(self, connection: _Connection, job: Job, destination: System) -> None:
        config = self._get(_Connection, self.word, connection.id).config
        source = configured(f"fivetran/{connection.id}", connection.service or job.name, config)
        try:
            choices = self._get(_Choice, self.word, connection.id, "schemas")
        except HttpError as error:
            refusal(error)
            tables = list(self._synced(connection.id))
        else:
            tables = list(self._chosen(connection.id, choices))
        for table in tables:
            gaps = (
                [Problem("limited_access", None, job.url, _NO_COLUMNS.format(table.gap))] if table.gap else []
            )
            ends = source_of(source, *table.source), destination_in(destination, *table.target)
            self.loads.add(job, *ends, table.copies, gaps)

    def _chosen(self, id: str, choices: _Choice) -> Iterator[_Table]:
        for schema, schema_there, tables in _enabled(choices.schemas):
            for name, name_there, table in _enabled(tables.tables):
                columns, gap = self._columns(id, schema, name, table)
                copies = [
                    copy
                    for field, column, choice in _enabled(columns)
                    for copy in copies_of(field, column, hashed=bool(choice.hashed))
                ]
                yield _Table((schema, name), (schema_there, name_there), copies, gap)

    def _columns(
        self, id: str, schema: str, name: str, table: _Choice
    ) -> tuple[dict[str, _Choice], str | None]:
        """A connection's settings hold only the columns that someone edited."""
        edited = table.columns or {}
        if not self.columns:
            return edited, '"columns" is off'
        if table.supports_columns_config is False:
            return edited, "Fivetran's API lists no columns for this connector"
        try:
            listed = self._get(_Choice, self.word, id, "schemas", schema, "tables", name, "columns")
        except HttpError as error:
            return edited, f"Fivetran does not list the columns ({refusal(error, asks_source=True)})"
        return edited | (listed.columns or {}), None if listed.columns else "Fivetran lists no columns"

    def _synced(self, id: str) -> Iterator[_Table]:
        def listed(kind: str) -> Iterator[_Synced]:
            return self.client.items(_path("metadata", "connectors", id, kind), _Synced, _PAGING)

        schemas = {schema.id: schema for schema in listed("schemas")}
        copies: dict[str | None, list[Copy]] = {}
        for column in listed("columns"):
            copies.setdefault(column.parent_id, []).extend(
                copies_of(column.name_in_source, column.name_in_destination)
            )
        for table in listed("tables"):
            if schema := schemas.get(table.parent_id or ""):
                source = schema.name_in_source, table.name_in_source
                target = schema.name_in_destination, table.name_in_destination
                gap = None if table.id in copies else "Fivetran lists no columns"
                yield _Table(source, target, copies.get(table.id, []), gap)

    def _get(self, shape: type[T], *steps: str) -> T:
        answer: _Answer[T] = self.client.get(_path(*steps), _Answer[shape])  # type: ignore[valid-type]
        return answer.data


def _path(*steps: str) -> str:
    return "/".join(quote(step, safe="") for step in steps)


def _enabled(choices: dict[str, _Choice] | None) -> Iterator[tuple[str, str, _Choice]]:
    """Yield each one's name in the source and in the destination."""
    for name, choice in sorted((choices or {}).items()):
        if choice.enabled is not False:
            yield name, choice.name_in_destination or name, choice


def _runs(connection: _Connection, job: Job) -> Iterator[Run]:
    """The API tells only when a connection last succeeded and last failed."""
    succeeded, failed = utc(connection.succeeded_at), utc(connection.failed_at)
    if succeeded:
        yield Run(job=job.id, id=succeeded, kind="build", status="success", ended_at=succeeded, url=job.url)
    if failed:
        tasks = (connection.status and connection.status.tasks) or () if failed > (succeeded or "") else ()
        message = message_of(" ".join(task.message or "" for task in tasks))
        yield Run(
            job=job.id,
            id=failed,
            kind="build",
            status="failed",
            ended_at=failed,
            message=message,
            url=job.url,
        )
