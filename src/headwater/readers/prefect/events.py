"""Folds Prefect's asset events into the ledger, where their order and their number don't matter."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import Struct, msgpack

from headwater.http import Client, Linked
from headwater.model.ledger import Ledger
from headwater.model.runs import Run
from headwater.model.times import utc
from headwater.readers.addresses import is_url, without_credentials
from headwater.readers.loading.runs import RECENT_RUNS
from headwater.readers.prefect.flows import flow_job, with_ids

PAGE = 50
"""The most that the server allows."""
OVERLAP = timedelta(hours=1)
"""Events arrive late, so each scan starts this long before the newest one that it has."""

WRITES = "write"

_PREFIX = "prefect.asset.materialization."
_ID, _NAME, _ROLE = "prefect.resource.id", "prefect.resource.name", "prefect.resource.role"


class Write(Struct, omit_defaults=True):
    """What one flow last did to one asset."""

    uri: str
    flow: str
    task: str
    attempted: str
    """The time of its newest event."""
    succeeded: str = ""
    flow_run: str = ""
    upstream: list[str] = []
    """As of `flow_run`, the last one that succeeded."""
    description: str | None = None
    url: str | None = None
    owners: list[str] = []

    @property
    def job(self) -> str:
        return f"{flow_job(self.flow)}/{self.uri}"


class _Event(Struct):
    id: str
    event: str
    occurred: datetime
    resource: dict[str, Any]
    related: list[dict[str, Any]] | None = None

    def labels(self, role: str, label: str) -> list[str]:
        return [
            str(each[label]) for each in self.related or () if each.get(_ROLE) == role and each.get(label)
        ]

    def label(self, role: str, label: str) -> str:
        """Return it without the prefix that an id has."""
        return next(iter(self.labels(role, label)), "").removeprefix(f"prefect.{role}.")


def follow_events(client: Client, ledger: Ledger, site: str | None) -> list[Run]:
    """Return the last runs of the tasks that wrote an asset since the scan before."""
    newest = ledger.get("cursor", ["events"]).get("events", b"").decode()
    wanted: dict[str, object] = {"event": {"prefix": [_PREFIX]}, "order": "ASC"}
    if newest:
        wanted["occurred"] = {"since": (datetime.fromisoformat(newest) - OVERLAP).isoformat()}
    listed = client.items(
        "events/filter", _Event, Linked("events", PAGE, next="next_page"), json={"filter": wanted}
    )
    events = [each for each in listed if each.event.startswith(_PREFIX) and each.resource.get(_ID)]
    writes = {key: msgpack.decode(kept, type=Write) for key, kept in ledger.items(WRITES)}
    recent: dict[str, list[_Event]] = {}
    for event in sorted(events, key=lambda each: (utc(each.occurred) or "", each.id)):
        time = utc(event.occurred) or ""
        # A task run is named after its task and the end of its own id.
        task = event.label("task-run", _NAME).rpartition("-")[0]
        fresh = Write(_plain(str(event.resource[_ID])), event.label("flow", _NAME), task, time)
        _fold(writes.setdefault(fresh.job, fresh), event, fresh)
        recent.setdefault(fresh.job, []).append(event)
        # A worker whose clock runs ahead must not make later scans skip events.
        newest = max(newest, min(time, utc(datetime.now(UTC)) or time))
    ledger.put(WRITES, {job: msgpack.encode(writes[job]) for job in recent})
    ledger.put("cursor", {"events": newest.encode()})
    return _runs(client, [(job, each) for job, own in recent.items() for each in own[-RECENT_RUNS:]], site)


def _fold(write: Write, event: _Event, fresh: Write) -> None:
    if fresh.attempted >= write.attempted:
        write.attempted, write.task = fresh.attempted, fresh.task
    if not event.event.endswith(".succeeded"):
        return
    upstream, flow_run = map(_plain, event.labels("asset", _ID)), event.label("flow-run", _ID)
    if flow_run == write.flow_run:
        write.upstream = sorted({*write.upstream, *upstream})
    elif fresh.attempted >= write.succeeded:
        write.upstream, write.flow_run = sorted(set(upstream)), flow_run
    if fresh.attempted >= write.succeeded:
        said = {key.removeprefix("prefect.asset."): str(value) for key, value in event.resource.items()}
        write.succeeded, write.owners = fresh.attempted, _owners(said.get("owners"))
        write.description, write.url = said.get("description"), said.get("url")


def _runs(client: Client, events: Iterable[tuple[str, _Event]], site: str | None) -> list[Run]:
    events = list(events)
    failed = {event.id for _, event in events if event.event.endswith(".failed")}
    tasks = with_ids(
        client, "task_runs", (each.label("task-run", _ID) for _, each in events if each.id in failed)
    )
    runs = []
    for job, event in events:
        task_run = event.label("task-run", _ID)
        runs.append(
            Run(
                job=job,
                id=task_run or event.id,
                kind="build",
                status="failed" if event.id in failed else "success",
                ended_at=utc(event.occurred),
                message=tasks[task_run].message if task_run in tasks else None,
                url=f"{site}/runs/task-run/{task_run}" if site and task_run else None,
            )
        )
    return runs


def _plain(uri: str) -> str:
    return without_credentials(uri) if is_url(uri) else uri


def _owners(text: str | None) -> list[str]:
    try:
        owners = json.loads(text or "[]")
    except (ValueError, RecursionError):
        owners = text
    return [str(owner) for owner in owners] if isinstance(owners, list) else [str(owners)]
