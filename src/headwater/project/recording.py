"""Lets Python code that no reader understands say what it reads and writes."""

import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, get_args
from uuid import uuid4

from headwater.export.openlineage import Json, facet, located, run_event, transformation
from headwater.model.edges import ROW_ROLES, Role
from headwater.model.errors import HeadwaterError
from headwater.project.events import receive_now
from headwater.project.home import Location, find_home
from headwater.project.posting import token_for
from headwater.readers.openlineage.names import public
from headwater.store import open_store

PATIENCE_SECONDS = 10

_FILE = re.compile(r"[/\\]|\.(csv|tsv|parquet|jsonl?|ndjson|avro|orc|xlsx?|txt|pkl|gz|zip)$", re.IGNORECASE)


class Recording:
    """One run of a job. It is sent when its `with` block ends, as failed if that raised."""

    def __init__(
        self,
        name: str,
        *,
        store: Location | None,
        url: str | None,
        token: str | None,
        namespace: str,
        file: str | None,
        strict: bool,
    ) -> None:
        if not name.strip():
            raise HeadwaterError("a recorded job needs a name. Give one as the first argument.")
        if store is not None and url is not None:
            raise HeadwaterError("a run is recorded in one place. Give `store` or `url`, not both.")
        self._name, self._namespace, self._file, self._strict = name, namespace, file, strict
        self._store, self._token = store, token
        self._url = url or (os.environ.get("OPENLINEAGE_URL") if store is None else None)
        self._started = _now()
        self._inputs: dict[str, None] = {}
        self._rows: dict[str, int | None] = {}
        self._sources: dict[str, dict[str | None, list[Json]]] = {}

    def reads(self, *assets: Location) -> None:
        """An asset is a table's name, a file's path, or a URL such as kafka://HOST:PORT/TOPIC."""
        self._inputs.update(dict.fromkeys(map(_checked, assets)))

    def writes(
        self,
        asset: Location,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        *,
        rows: int | None = None,
    ) -> None:
        """`columns` gives each column the one or more that it is computed from, as `asset.column`."""
        name = _checked(asset)
        self._rows[name] = self._rows.get(name) if rows is None else int(rows)
        for column, sources in (columns or {}).items():
            for source in [sources] if isinstance(sources, str) else sources:
                self._add(source, name, column, None, None)

    def edge(
        self, upstream: str, downstream: Location, *, role: Role | None = None, formula: str | None = None
    ) -> None:
        """State one edge from a column to a column, or to an asset for a role that decides its rows."""
        if role is not None and role not in get_args(Role):
            raise HeadwaterError(f'unknown role "{role}". Use one of: {", ".join(get_args(Role))}.')
        asset, column = (_checked(downstream), None) if role in ROW_ROLES else _split(os.fspath(downstream))
        self.writes(asset)
        self._add(upstream, asset, column, role, formula)

    def __enter__(self) -> Self:
        self._started = _now()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        failure = None if isinstance(error, SystemExit) and not error.code else error
        try:
            self._send(self._events(failure))
        except HeadwaterError as cause:
            if self._strict and failure is None:
                raise
            warnings.warn(f'the run of "{self._name}" was not recorded: {cause}', stacklevel=2)

    def __repr__(self) -> str:
        return f"Recording({self._name!r})"

    def _add(
        self, upstream: str, asset: str, column: str | None, role: Role | None, formula: str | None
    ) -> None:
        source, field = _split(upstream)
        self.reads(source)
        steps = [transformation(role or "transformation", formula)] if role or formula else []
        stated = {**self._dataset(source), "field": field, "transformations": steps}
        self._sources.setdefault(asset, {}).setdefault(column, []).append(stated)

    def _dataset(self, name: str) -> Json:
        if not _FILE.search(name):
            return {"namespace": self._namespace, "name": name}
        # Only a file system's paths begin with a slash.
        return located(
            public(name), "file" if name.startswith(("hdfs:", "file:")) or "://" not in name else "topic"
        )

    def _output(self, name: str) -> Json:
        output = self._dataset(name)
        if sources := self._sources.get(name):
            fields = {column: {"inputFields": each} for column, each in sources.items() if column}
            output["facets"] = {
                "columnLineage": facet("columnLineage", fields=fields, dataset=sources.get(None, []))
            }
        if self._rows[name] is not None:
            output["outputFacets"] = {
                "outputStatistics": facet("outputStatistics", rowCount=self._rows[name])
            }
        return output

    def _events(self, failure: BaseException | None) -> list[Json]:
        from headwater.readers.openlineage.scrubbing import scrubbed_message

        facets = {"jobType": facet("jobType", processingType="BATCH", integration="PYTHON", jobType="JOB")}
        if self._file:
            uri = Path(self._file).absolute().as_uri()
            facets["sourceCodeLocation"] = facet("sourceCodeLocation", type="file", url=uri, path=self._file)
        job = {"namespace": "python", "name": self._name, "facets": facets}
        run: dict[str, Any] = {"runId": str(uuid4())}
        inputs, outputs = list(map(self._dataset, self._inputs)), list(map(self._output, self._rows))
        start = run_event("START", self._started, run, job, [], [])
        if failure is not None:
            message = scrubbed_message(f"{type(failure).__name__}: {failure}".removesuffix(": "))
            error = facet("errorMessage", message=message, programmingLanguage="PYTHON")
            run = {**run, "facets": {"errorMessage": error}}
        return [
            start,
            run_event("COMPLETE" if failure is None else "FAIL", _now(), run, job, inputs, outputs),
        ]

    def _send(self, events: list[Json]) -> None:
        if self._url:
            from headwater.notify.openlineage import post

            post(events, self._url, token_for(self._token), patience=PATIENCE_SECONDS)
            return
        with open_store(find_home(self._store).store, create=True) as store:
            if refused := receive_now(store, events).failed_events:
                raise HeadwaterError(refused[0].reason)


def record(
    job: str,
    *,
    store: Location | None = None,
    url: str | None = None,
    token: str | None = None,
    namespace: str = "default",
    strict: bool = False,
) -> Recording:
    """Record a run to the server at `url` or OPENLINEAGE_URL, or else to a store.

    `namespace` says where tables lie, as in `postgres://db.example.com:5432`. If the run can't be recorded
    there is a warning, and the job goes on, unless it is `strict`.
    """
    caller = Path(sys._getframe(1).f_code.co_filename)
    file = None
    if caller.is_file():
        file = (caller.relative_to(Path.cwd()) if caller.is_relative_to(Path.cwd()) else caller).as_posix()
    return Recording(job, store=store, url=url, token=token, namespace=namespace, file=file, strict=strict)


def _checked(asset: Location) -> str:
    if not (name := os.fspath(asset).strip()):
        raise HeadwaterError("an asset's name is empty. Give a table, a path or a URL.")
    return name if isinstance(asset, str) or _FILE.search(name) else f"./{name}"


def _split(column: str) -> tuple[str, str]:
    asset, _, name = column.rpartition(".")
    if not asset or not name:
        raise HeadwaterError(
            f'"{column}" names no column. Write it as asset.column, such as shop.orders.amount.'
        )
    return asset, name


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
