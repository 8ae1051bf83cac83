"""Turns what is known of each pipeline into facts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.errors import did_you_mean
from headwater.model.facts import AssetFact, Facts
from headwater.model.jobs import Job
from headwater.model.names import GENERIC
from headwater.model.problems import Problem
from headwater.model.runs import Run
from headwater.readers.addresses import is_url
from headwater.readers.dlt.schemas import Schema, loaded_tables
from headwater.readers.loading.loads import Loads
from headwater.readers.loading.systems import (
    System,
    configured,
    database_of_file,
    destination_in,
    platform_of,
    source_in,
    title_of,
)


class Location(Struct, frozen=True, omit_defaults=True):
    """Where a resource read or wrote, as a trace says it. dlt leaves credentials out of it."""

    kind: str = ""
    resource_name: str = ""
    location: str | None = None
    database: str | None = None
    db_schema: str | None = None
    tables: list[str] | None = None
    endpoints: list[str] | None = None
    glob: str | None = None
    destination_type: str | None = None
    physical_dataset_name: str | None = None


class Source(NamedTuple):
    """One of a pipeline's schemas, and where it is loaded."""

    pipeline: str
    schema: Schema
    destination: System
    place: str
    runs: list[Run]
    inputs: Mapping[str, list[Location]] = {}
    """By resource."""


def job_id(pipeline: str) -> str:
    return f"dlt:{pipeline}"


def facts_of(sources: Iterable[Source], problems: list[Problem], code: Mapping[str, str]) -> Facts:
    loads = Loads("dlt")
    names = set()
    for source in sources:
        names.add(source.pipeline)
        job = Job(id=job_id(source.pipeline), name=source.pipeline, system="dlt", kind="pipeline")
        if place := code.get(source.pipeline):
            job = replace(job, url=place) if is_url(place) else replace(job, file=place)
        loads.add_job(job, source.runs)
        for table, resource, copies in loaded_tables(source.schema):
            target = destination_in(source.destination, None, table)
            origins, is_copy = _origins(source, resource)
            for origin in origins:
                loads.add(job, origin, target, copies if is_copy else (), location=source.place)
    for name in sorted(code.keys() - names):
        message = f'dlt has no pipeline "{name}"{did_you_mean(name, names) or "."} Correct "code".'
        loads.problems.append(Problem("unknown_target", None, None, message))
    loads.problems += problems
    return loads.facts()


def destination_of(pipeline: str, output: Location, fallback: str) -> System:
    """`fallback` is the platform to assume where no destination is named."""
    type = (output.destination_type or "").rpartition(".")[2]
    key, dataset = f"dlt/{pipeline}/{type}", output.physical_dataset_name
    if type == "filesystem" and output.location:
        folder = "/".join(filter(None, (_path(output.location), dataset)))
        return System(key=key, title="Files", bucket=folder)
    # What SQLAlchemy reaches is a database, of a kind that only its address tells.
    is_database = type in ("", "sqlalchemy")
    platform = platform_of(type) or platform_of(_scheme(output.location) if is_database else "")
    database = database_of_file(output.location or "") if type == "duckdb" else None
    return System(
        key=key,
        title=title_of(type),
        platform=platform or (fallback if is_database else None),
        database=database,
        schema=dataset,
    )


def _origins(source: Source, resource: str) -> tuple[list[AssetFact], bool]:
    """Return what a resource reads, and whether its columns are those of that one asset."""
    key = f"dlt/{source.pipeline}/{source.schema.name}"
    inputs = source.inputs.get(resource, [])
    found = [asset for each in inputs for asset in _assets(each, key)]
    if found:
        return found, len(found) == 1 and inputs[0].kind != "dataset"
    api = source_in(System(key=key, title=title_of(source.schema.name)), None, resource)
    rest = next(
        (each for each in inputs if each.kind == "rest_api" and each.location and each.endpoints), None
    )
    if rest and rest.location and rest.endpoints:
        api = replace(
            api, details={"endpoint": f"{rest.location.rstrip('/')}/{rest.endpoints[0].lstrip('/')}"}
        )
    return [api], True


def _assets(input: Location, key: str) -> list[AssetFact]:
    if input.kind == "filesystem" and input.location:
        path = "/".join(filter(None, (_path(input.location), input.glob)))
        return [AssetFact(key=path, kind="file", name=path)]
    if input.kind == "dataset":
        return [
            destination_in(destination_of(key, input, GENERIC), None, table) for table in input.tables or ()
        ]
    if input.kind != "sql_database":
        return []
    host, _, port = (input.location or "").partition("://")[2].partition("/")[0].partition(":")
    config = {"host": host, "port": port, "database": input.database, "path": input.database}
    system = configured(key, _scheme(input.location) or "sql", config)
    if system.platform == "sqlite":
        system = replace(system, database=None, server=None, schema=database_of_file(input.database or ""))
    elif system.platform == "postgres":
        system = replace(system, schema="public")
    return [source_in(system, input.db_schema, table) for table in input.tables or ()]


def _scheme(location: str | None) -> str:
    try:
        return urlsplit(location or "").scheme.partition("+")[0]
    except ValueError:
        return ""


def _path(location: str) -> str:
    return location.removeprefix("file://").rstrip("/")
