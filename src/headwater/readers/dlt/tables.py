"""Reads pipelines from the tables that dlt keeps in each dataset."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from headwater.model.errors import HeadwaterError
from headwater.model.problems import Problem
from headwater.model.runs import Run
from headwater.model.times import utc
from headwater.readers.dlt.pipelines import Source, job_id
from headwater.readers.dlt.schemas import schema_of
from headwater.readers.loading.runs import RECENT_RUNS
from headwater.readers.loading.systems import System
from headwater.readers.loading.tables import Tables, schemas_with
from headwater.readers.text import MEGABYTE, parse_json
from headwater.warehouses import Connection, Row, WarehouseError

VERSIONS, LOADS, STATES = "_dlt_version", "_dlt_loads", "_dlt_pipeline_state"
MAX_UNPACKED = 64 * MEGABYTE


class _State(Struct):
    schema_names: list[str] = []


def read_tables(connection: Connection, datasets: Sequence[str]) -> tuple[list[Source], list[Problem]]:
    # The staging twin that a merge leaves has versions, but no loads.
    found = schemas_with(connection, (VERSIONS, LOADS, STATES), datasets)
    found = {dataset: tables for dataset, tables in found.items() if VERSIONS in tables and LOADS in tables}
    missing = [dataset for dataset in datasets if dataset.lower() not in map(str.lower, found)]
    if missing or not found:
        subject = f'the schema "{missing[0]}" has no' if missing else "no schema has the"
        raise HeadwaterError(
            f"{connection.address.place}: {subject} {VERSIONS} and {LOADS} tables. "
            "Check that dlt loads into this database, and the role's grants."
        )
    sources: list[Source] = []
    problems = []
    for dataset, tables in found.items():
        try:
            sources += list(_sources(connection, tables))
        except HeadwaterError as error:
            if isinstance(error, WarehouseError) and not error.refused:
                raise
            problems.append(Problem("limited_access", None, dataset, str(error)))
    return sources, problems


def _sources(connection: Connection, tables: Tables) -> Iterator[Source]:
    def newest(table: str, key: str, time: str, count: int = 1) -> list[Row]:
        if table not in tables:
            return []
        rank = f"row_number() over (partition by {key} order by {time} desc) as place"
        ranked = f"select kept.*, {rank} from {connection.quote(*tables[table])} as kept"
        return connection.all(
            f"select * from ({ranked}) as ranked where place <= {count} order by {time}, {key}"
        )

    database, dataset, _ = tables[VERSIONS]
    destination = System(
        key="dlt", title="dlt", platform=connection.dialect, database=database, schema=dataset
    )
    # Where two pipelines have loaded one schema, the later one has it.
    states = newest(STATES, "pipeline_name", "created_at")
    pipelines = {
        name: str(state["pipeline_name"]) for state in states for name in _schema_names(state["state"])
    }
    loads = newest(LOADS, "schema_name", "inserted_at", RECENT_RUNS)
    for version in newest(VERSIONS, "schema_name", "inserted_at"):
        place = f"{dataset}.{VERSIONS}".lower()
        text = str(version["schema"])
        # dlt packs a schema that is too long for the column.
        text = text if text.lstrip().startswith("{") else _unpacked(text).decode(errors="replace")
        schema = schema_of(parse_json(text, Path(place), "Run the pipeline again."), place)
        pipeline = pipelines.get(schema.name, schema.name)
        runs = [_run(pipeline, load) for load in loads if load["schema_name"] == schema.name]
        yield Source(pipeline, schema, destination, place, runs)


def _unpacked(text: str) -> bytes:
    try:
        return zlib.decompressobj().decompress(base64.b64decode(text), MAX_UNPACKED)
    except (ValueError, zlib.error):
        return text.encode()


def _schema_names(state: object) -> list[str]:
    try:
        return msgspec.json.decode(_unpacked(str(state)), type=_State).schema_names
    except (ValueError, RecursionError):
        return []


def _run(pipeline: str, load: Row) -> Run:
    try:
        started = utc(datetime.fromtimestamp(float(load["load_id"]), UTC))
    except (ValueError, OverflowError, OSError):
        started = None
    return Run(
        job=job_id(pipeline),
        id=str(load["load_id"]),
        kind="build",
        status="success" if load["status"] == 0 else "unknown",
        started_at=started,
        ended_at=utc(load["inserted_at"]),
    )
