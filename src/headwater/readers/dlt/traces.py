"""Reads the trace of a pipeline's last run, from the JSON that the pipeline saved."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from headwater.model.errors import HeadwaterError
from headwater.model.runs import Run
from headwater.model.times import utc
from headwater.readers.dlt.pipelines import Location, job_id
from headwater.readers.loading.runs import message_of
from headwater.readers.text import read_data

_REMEDY = "Save pipeline.last_trace.asdict() as JSON."


class _Count(Struct):
    table_name: str = ""
    items_count: int = 0


class _Dependency(Struct):
    resource_name: str = ""
    parent_name: str = ""


class _Details(Struct):
    inputs: list[Location] | None = None
    dag: list[_Dependency] | None = None
    table_metrics: list[_Count] | None = None
    outputs: list[dict[str, Any]] | None = None
    destination_type: str | None = None
    dataset_name: str | None = None


class _Package(Struct):
    load_id: str = ""
    schema_name: str = ""
    jobs: list[dict[str, Any]] | None = None


class _Packages(Struct):
    load_packages: list[_Package] | None = None


class _Exception(Struct):
    message: str | None = None


class _Step(Struct):
    step: str
    step_exception: str | None = None
    exception_traces: list[_Exception] | None = None
    """From dlt's own exception inwards to its cause."""
    step_info: _Packages | None = None
    extract_info: _Details | None = None
    normalize_info: _Details | None = None
    load_info: _Details | None = None


class Trace(Struct):
    pipeline_name: str
    steps: list[_Step]
    transaction_id: str = ""
    started_at: str | None = None
    finished_at: str | None = None


def read_trace(path: Path) -> Trace:
    try:
        return msgspec.convert(read_data(path), Trace, strict=False)
    except msgspec.ValidationError as error:
        raise HeadwaterError(f"{path}: not a dlt trace ({error}). {_REMEDY}") from None


def run_of(trace: Trace) -> Run:
    loaded = [package for step in trace.steps if step.step == "load" for package in _packages(step)]
    # A pipeline can be told to go on when a file fails to load.
    failures = [job.get("failed_message") for package in loaded for job in package.jobs or ()]
    failure = next(filter(None, [*map(_cause, trace.steps), *failures]), None)
    counts = [
        count.items_count
        for step in trace.steps
        for count in (step.normalize_info and step.normalize_info.table_metrics) or ()
        if not count.table_name.startswith("_dlt_")
    ]
    is_loaded = any(step.step in ("load", "run") for step in trace.steps)
    return Run(
        job=job_id(trace.pipeline_name),
        id=loaded[-1].load_id if loaded else trace.transaction_id or str(trace.started_at),
        kind="build",
        status="failed" if failure else "success" if is_loaded else "running",
        started_at=utc(trace.started_at),
        ended_at=utc(trace.finished_at),
        message=message_of(failure),
        rows=sum(counts) if is_loaded and not failure else None,
    )


def inputs_of(trace: Trace, schema: str) -> dict[str, list[Location]]:
    """Return what each resource read. One that parses files has those of the resource that lists them."""
    found: dict[str, list[Location]] = {}
    for step in trace.steps:
        if step.extract_info and any(package.schema_name == schema for package in _packages(step)):
            for input in step.extract_info.inputs or ():
                if input not in found.setdefault(input.resource_name, []):
                    found[input.resource_name].append(input)
            for each in step.extract_info.dag or ():
                files = [input for input in found.get(each.parent_name, ()) if input.kind == "filesystem"]
                if files:
                    found.setdefault(each.resource_name, files)
    return found


def output_of(trace: Trace, schema: str) -> Location | None:
    for step in reversed(trace.steps):
        if step.load_info and any(package.schema_name == schema for package in _packages(step)):
            # Older versions of dlt list no outputs.
            stated = {"physical_dataset_name": step.load_info.dataset_name}
            stated["destination_type"] = step.load_info.destination_type
            fits = (each for each in step.load_info.outputs or () if schema in _schemas(each))
            output = next(fits, stated)
            keys = ("location", "destination_type", "physical_dataset_name")
            location, type, dataset = (str(output.get(key) or "") or None for key in keys)
            return Location(location=location, destination_type=type, physical_dataset_name=dataset)
    return None


def _cause(step: _Step) -> str | None:
    messages = [each.message for each in step.exception_traces or () if each.message]
    return messages[-1] if messages else step.step_exception


def _packages(step: _Step) -> list[_Package]:
    return (step.step_info and step.step_info.load_packages) or []


def _schemas(output: dict[str, Any]) -> list[object]:
    return [each.get("name") for each in output.get("schemas") or () if isinstance(each, dict)]
