"""Decodes one OpenLineage event, asking only for what lineage can't do without."""

import json
import re

import msgspec
from msgspec import Raw, Struct

from headwater.model.errors import HeadwaterError
from headwater.model.times import utc

MAX_EVENT_BYTES = 16 * 2**20
MAX_NAME = 2000
MAX_PAIRS = 250_000
"""Inputs times outputs, since each pair may become an edge."""

PHASES = ("START", "RUNNING", "OTHER", "COMPLETE", "ABORT", "FAIL")
"""The types of event, in the order that they take where their times are equal."""

Facets = dict[str, Raw] | None

_PLACED = re.compile(r"(.*?)(?: - at `\$\.?(.*)`)?", re.DOTALL)
_MISSING = re.compile(r"Object missing required field `(\w+)`")


class EventError(HeadwaterError):
    """An event that can't be used. The message names the field, and never repeats a value."""


class Dataset(Struct, rename="camel"):
    name: str
    namespace: str | None = None
    facets: Facets = None
    input_facets: Facets = None
    output_facets: Facets = None


class EventJob(Struct):
    name: str
    namespace: str | None = None
    facets: Facets = None


class EventRun(Struct, rename="camel"):
    run_id: str | None = None
    facets: Facets = None


class Event(Struct, rename="camel"):
    event_type: str | None = None
    event_time: str | None = None
    """After decoding: in UTC to the microsecond, so that times compare as text."""
    producer: str | None = None
    run: EventRun | None = None
    job: EventJob | None = None
    inputs: list[Dataset] | None = None
    outputs: list[Dataset] | None = None
    dataset: Dataset | None = None


_decode = msgspec.json.Decoder(Event).decode


def decode_event(data: bytes) -> Event:
    if len(data) > MAX_EVENT_BYTES:
        raise EventError(
            f"the event is larger than the limit of {MAX_EVENT_BYTES >> 20} MB. "
            "Switch off the producer's large facets, such as spark.logicalPlan."
        )
    try:
        try:
            event = _decode(data)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeDecodeError):
            event = _decode(strict_json(data))
    except msgspec.ValidationError as error:
        raise EventError(f"{explained(error)}. Correct it in the producer.") from None
    except RecursionError:
        raise EventError("the JSON nests too deep. Send an OpenLineage event.") from None
    _check(event)
    event.event_time = utc(event.event_time, "microseconds")
    return event


def strict_json(data: bytes) -> bytes:
    """Write again what only a lenient parser takes, such as the NaN that Python puts among metrics."""
    try:
        value = json.loads(data, parse_constant=lambda _: None)
        return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = (
            "it ends too early" if cut_short else f"{error.msg.removesuffix(' at')} at character {error.pos}"
        )
    except ValueError:
        cause = "it is not UTF-8, or holds too large a number"
    except RecursionError:
        cause = "it nests too deep"
    raise EventError(f"not valid JSON: {cause}. Send whole events, as JSON.")


def explained(error: msgspec.ValidationError, within: str = "") -> str:
    """Say which field is at fault, as in `"inputs[0].name" is missing`."""
    placed = _PLACED.fullmatch(str(error))
    cause, path = (placed[1], placed[2]) if placed else (str(error), None)
    missing = _MISSING.fullmatch(cause)
    field = ".".join(filter(None, (within, path, missing and missing[1])))
    if missing:
        return f'"{field}" is missing'
    cause = cause.replace("`", "").replace(" | null", "").replace("Expected", "expected")
    return f'"{field}" is not valid ({cause})' if field else f"an event must be a JSON object ({cause})"


def _check(event: Event) -> None:
    if event.job is None and event.dataset is None:
        raise EventError('"job" is missing. An event needs a "job", or else a "dataset".')
    event.event_type = (event.event_type or "").upper() or None
    if event.event_type and event.event_type not in PHASES:
        raise EventError(f'"eventType" is not valid. Use one of: {", ".join(PHASES)}.')
    if event.event_time and utc(event.event_time) is None:
        raise EventError('"eventTime" is no time. Write it as in 2026-03-01T09:30:00Z.')
    if event.run and len(event.run.run_id or "") > MAX_NAME:
        raise EventError(f'"run.runId" is longer than {MAX_NAME:,} characters. Give a UUID.')
    inputs, outputs = event.inputs or [], event.outputs or []
    if max(len(inputs), 1) * max(len(outputs), 1) > MAX_PAIRS:
        raise EventError(f'"inputs" and "outputs" make more than {MAX_PAIRS:,} pairs. Split the job.')
    named: dict[str, EventJob | Dataset | None] = {"job": event.job, "dataset": event.dataset}
    named |= {f"inputs[{at}]": each for at, each in enumerate(inputs)}
    named |= {f"outputs[{at}]": each for at, each in enumerate(outputs)}
    for field, each in named.items():
        if each is None:
            continue
        if not each.name.strip():
            raise EventError(f'"{field}.name" is empty. Give it a name.')
        if max(len(each.name), len(each.namespace or "")) > MAX_NAME:
            raise EventError(f'"{field}.name" or its namespace is over {MAX_NAME:,} characters. Shorten it.')
