"""Takes in OpenLineage events: first into the inbox, and from there into the graph."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, msgpack

from headwater.link.children import start_child
from headwater.model.errors import HeadwaterError
from headwater.model.inputs import Input
from headwater.project.collector import collector_paused
from headwater.project.home import STORE_VARIABLE
from headwater.readers.openlineage.events import MAX_EVENT_BYTES, EventError, strict_json
from headwater.readers.openlineage.records import Report, encode
from headwater.store import Store, open_store
from headwater.store.inbox import Inbox, open_inbox
from headwater.store.location import Place, spelled

__all__ = [
    "MAX_EVENT_BYTES",
    "RECEIVED",
    "Place",
    "Receipt",
    "drain",
    "keep_draining",
    "open_inbox",
    "parcel_of",
    "pending",
    "read_events",
    "receive_now",
    "split_batch",
    "start_drainer",
]

RECEIVED = Input(name="received events", type="openlineage")
MAX_BATCH = 10_000
LONGEST_KEY = 2_200
DRAINED_AT_ONCE = 32 * 2**20
SHORTEST_REST, LONGEST_REST = 0.2, 2.0

Event = Mapping[str, Any] | bytes | str

_decode = msgpack.Decoder(list[Report]).decode


class Refusal(Struct, frozen=True):
    index: int
    reason: str
    retriable: bool = False


class Summary(Struct, frozen=True):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class Receipt(Struct, frozen=True):
    """What became of some events, in the shape of OpenLineage's answer to a batch."""

    status: Literal["success", "partial_success"]
    summary: Summary
    failed_events: list[Refusal]
    warnings: list[str]
    """The facets that were malformed, and passed over."""


def split_batch(body: bytes) -> list[bytes]:
    try:
        try:
            events = msgspec.json.decode(body, type=list[Raw])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            events = msgspec.json.decode(strict_json(body), type=list[Raw])
    except (msgspec.ValidationError, RecursionError):
        raise EventError("a batch must be a JSON array. Send a single event to /api/v1/lineage.") from None
    if len(events) > MAX_BATCH:
        raise EventError(f"a batch holds at most {MAX_BATCH:,} events. Send fewer at a time.")
    return [bytes(event) for event in events]


def read_events(events: Iterable[Event]) -> tuple[list[bytes], Receipt]:
    """Return the encoded reports of the events that can be used. Nothing else of an event is ever kept."""
    from headwater.readers.openlineage.reports import read_event

    reports: list[bytes] = []
    refusals: list[Refusal] = []
    warnings: dict[str, None] = {}
    for index, event in enumerate(events):
        try:
            report, faults = read_event(_as_json(event))
            _check_keys(report)
        except EventError as error:
            refusals.append(Refusal(index, str(error)))
        else:
            reports.append(encode(report))
            warnings.update(dict.fromkeys(faults))
    summary = Summary(len(reports) + len(refusals), len(reports), len(refusals), 0, len(refusals))
    return reports, Receipt("partial_success" if refusals else "success", summary, refusals, [*warnings][:20])


def _check_keys(report: Report) -> None:
    """An event that was acknowledged and could not be stored would hold up all that follow it."""
    checks = (*report.run.results, *report.run.measures) if report.run else ()
    names = (report.job, *report.jobs, *report.datasets, *checks)
    if max(len(f"{name}{report.run_id}".encode(errors="replace")) for name in names) > LONGEST_KEY:
        raise EventError(
            f"a name, with its namespace and the run's id, is over {LONGEST_KEY:,} bytes. Shorten it."
        )


def parcel_of(reports: Sequence[bytes]) -> bytes:
    return encode([Raw(report) for report in reports])


def receive_now(store: Store, events: Iterable[Event]) -> Receipt:
    """Return once the events are in the graph."""
    reports, receipt = read_events([events] if isinstance(events, Mapping | str | bytes) else events)
    with open_inbox(store.place) as inbox:
        for start in range(0, len(reports), MAX_BATCH):
            inbox.add(parcel_of(reports[start : start + MAX_BATCH]))
    drain(store)
    return receipt


def pending(store: Place) -> bool:
    with open_inbox(store) as inbox:
        return not inbox.is_empty()


def drain(store: Store) -> int:
    """Move into the graph what is in the inbox, and return how many events that was."""
    count = 0
    with open_inbox(store.place) as inbox:
        while not inbox.is_empty():
            events, size = _drain_once(store, inbox)
            count += events
            # What has come since must wait, or a steady stream would never let this return.
            if size < DRAINED_AT_ONCE:
                break
    return count


def start_drainer(store: Place) -> "subprocess.Popen[bytes]":
    """In a session of its own, Ctrl-C doesn't reach it. It ends with its input, even if this is killed."""
    program = f"from {__name__} import keep_draining; keep_draining()"
    # Other users could read a password among its arguments.
    return start_child(program, {STORE_VARIABLE: spelled(store)}, start_new_session=True)


def keep_draining() -> None:
    """Drain for each line of standard input, and answer with a line: empty, or else the error.

    A server runs this in a process of its own, since linking would hold up its requests.
    """
    with suppress(AttributeError, OSError):
        os.nice(5)
    for _ in sys.stdin:
        started, error = time.monotonic(), ""
        try:
            with open_store(os.environ[STORE_VARIABLE], create=True) as opened:
                drain(opened)
        except HeadwaterError as cause:
            error = " ".join(str(cause).split())
        # Resting gives scans their turn, and lets the next events gather.
        time.sleep(min(max(time.monotonic() - started, SHORTEST_REST), LONGEST_REST))
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), f"{error}\n".encode(errors="backslashreplace"))


def _drain_once(store: Store, inbox: Inbox) -> tuple[int, int]:
    """Parcels go only after the commit. If they are folded in again after a crash, nothing changes."""
    from headwater.project.scanning import relink
    from headwater.readers.openlineage.facts import facts_of
    from headwater.readers.openlineage.folding import fold

    with store.scan() as scan:
        if not (parcels := inbox.oldest(DRAINED_AT_ONCE)):
            return 0, 0
        ledger = store.ledger(RECEIVED.name)
        count = fold((report for parcel in parcels.values() for report in _decode(parcel)), ledger)
        with collector_paused():
            if scan.put(RECEIVED, facts_of(ledger), ledger):
                relink(scan, lambda _: None)
    inbox.remove(parcels)
    return count, sum(map(len, parcels.values()))


def _as_json(event: Event) -> bytes:
    if isinstance(event, bytes | str):
        return event if isinstance(event, bytes) else event.encode(errors="replace")
    try:
        return msgspec.json.encode(event)
    except (TypeError, UnicodeError, RecursionError) as error:
        raise EventError(f"the event is not plain data ({error}). Give dicts, lists and text.") from None
