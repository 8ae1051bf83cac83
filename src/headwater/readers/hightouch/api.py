"""Reads models, syncs and their runs from Hightouch's API."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from headwater.http import Client, HttpError, Offset
from headwater.model.names import GENERIC
from headwater.model.problems import Problem
from headwater.model.runs import Run, Status
from headwater.model.times import utc
from headwater.readers.hightouch.workspace import Model, Sync, Workspace, schedule_of
from headwater.readers.loading.refusals import refusal
from headwater.readers.loading.runs import RECENT_RUNS, message_of
from headwater.readers.loading.systems import configured, title_of
from headwater.readers.sql_text import identifier

APP = "https://app.hightouch.com"
LAST_DAY = timedelta(days=1)

T = TypeVar("T")

_PAGING = Offset("data", 100, more="hasMore")
_STATUSES: dict[str | None, Status] = {
    "success": "success",
    "warning": "warning",
    "failed": "failed",
    "interrupted": "failed",
    "cancelled": "skipped",
    **dict.fromkeys(("queued", "querying", "processing", "reporting"), "running"),
}


class _Resource(Struct, rename="camel", kw_only=True):
    id: int | str
    slug: str | None = None
    name: str | None = None
    type: str | None = None
    configuration: dict[str, Any] | None = None

    @property
    def key(self) -> str:
        return self.slug or str(self.id)


class _Query(Struct, rename="camel"):
    sql: str | None = None
    database: str | None = None
    schema: str | None = None
    name: str | None = None
    parent_id: int | str | None = None


class _Model(_Resource, rename="camel", kw_only=True):
    source_id: int | str | None = None
    primary_key: str | None = None
    raw: _Query | None = None
    table: _Query | None = None
    dbt: _Query | None = None
    visual: _Query | None = None


class _Sync(_Resource, rename="camel", kw_only=True):
    model_id: int | str
    destination_id: int | str | None = None
    referenced_columns: list[str] | None = None
    disabled: bool | None = None
    last_run_at: str | None = None
    schedule: dict[str, Any] | None = None


class _Run(Struct, rename="camel"):
    id: int | str
    status: str | None = None
    created_at: str | None = None
    started_at: str | None = None
    finished_at: str | None = None
    error: Any = None
    successful_rows: dict[str, float | None] | None = None
    failed_rows: dict[str, float | None] | None = None


def read_api(client: Client, slug: str | None) -> Workspace:
    workspace = Workspace()

    def listed(kind: str, shape: type[T]) -> dict[str, T]:
        found = {}
        for answer in client.items(kind, dict[str, Any], _PAGING):
            try:
                found[str(answer.get("id"))] = msgspec.convert(answer, shape, strict=False)
            except msgspec.ValidationError as error:
                message = (
                    f"Hightouch's answer for it can't be read ({error}). Declare its edges in headwater.yml."
                )
                workspace.problems.append(
                    Problem("limited_access", None, f"{kind}/{answer.get('id')}", message)
                )
        return found

    def page(kind: str, id: str) -> str | None:
        return slug and f"{APP}/{quote(slug, safe='')}/{kind}/{quote(id, safe='')}"

    sources, destinations = listed("sources", _Resource), listed("destinations", _Resource)
    models = listed("models", _Model)
    for id, model in models.items():
        parent = models.get(str(model.visual.parent_id)) if model.visual else None
        workspace.models[model.key] = _model(
            model, sources.get(str(model.source_id)), parent, page("models", id)
        )
    for id, sync in listed("syncs", _Sync).items():
        destination = destinations.get(str(sync.destination_id)) or _Resource(id=sync.destination_id or "")
        workspace.syncs.append(
            Sync(
                slug=sync.key,
                model=models[str(sync.model_id)].key if str(sync.model_id) in models else str(sync.model_id),
                destination=destination.name or title_of(destination.type or "") or destination.key,
                config=sync.configuration or {},
                referenced=tuple(sync.referenced_columns or ()),
                schedule=schedule_of(sync.schedule),
                paused=bool(sync.disabled),
                url=page("syncs", id),
                runs=tuple(_runs(client, sync, page("syncs", id))),
            )
        )
    return workspace


def _model(model: _Model, source: _Resource | None, parent: _Model | None, url: str | None) -> Model:
    type = (source and source.type) or ""
    system = configured("", type, source.configuration if source else None)
    table = model.table and model.table.name
    if model.dbt and model.dbt.name:
        parts = filter(None, (model.dbt.database, model.dbt.schema, model.dbt.name))
        table = ".".join(identifier(part, system.platform or GENERIC) for part in parts)
    return Model(
        slug=model.key,
        name=model.name or model.key,
        source_type=type,
        database=system.database,
        primary_key=model.primary_key,
        sql=model.raw.sql if model.raw else None,
        table=table or None,
        parent=parent.key if parent else None,
        url=url,
    )


def _runs(client: Client, sync: _Sync, url: str | None) -> Iterator[Run]:
    """The order of runs is not specified, so all of the day before the last one are asked for."""
    if not (last := utc(sync.last_run_at)):
        return
    since = (datetime.fromisoformat(last) - LAST_DAY).isoformat()
    path = f"syncs/{quote(str(sync.id), safe='')}/runs"
    try:
        runs = list(client.items(path, _Run, _PAGING, query={"after": since}))
    except HttpError as error:
        refusal(error)
        return
    for run in sorted(runs, key=lambda each: utc(each.started_at or each.created_at) or "")[-RECENT_RUNS:]:
        rejected = _count(run.failed_rows)
        said = run.error.get("message") if isinstance(run.error, dict) else run.error
        yield Run(
            job="",
            id=str(run.id),
            kind="build",
            status=_STATUSES.get(run.status, "unknown"),
            started_at=utc(run.started_at or run.created_at),
            ended_at=utc(run.finished_at),
            message=message_of(said or (rejected and f"Rejected rows: {rejected:,}.")),
            rows=_count(run.successful_rows),
            url=url,
        )


def _count(rows: dict[str, float | None] | None) -> int | None:
    return None if rows is None else int(sum(count or 0 for count in rows.values()))
