"""Tries each input, without changing the store, and says what it lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.checks import Check
from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.runs import Run
from headwater.model.wording import counted
from headwater.project.home import Home, Location
from headwater.project.plan import DECLARED, plan_scan
from headwater.project.scanning import read_input
from headwater.readers.registry import reader_for


class InputChecks(Struct, frozen=True):
    name: str
    type: str | None
    """None for a path that is no input."""
    checks: tuple[Check, ...]


class Diagnosis(Struct, frozen=True):
    ok: bool
    """No check failed. There may be warnings."""
    inputs: tuple[InputChecks, ...]


def diagnose(
    home: Home, known: Mapping[str, Input], paths: Sequence[Location], dialect: str | None, type: str | None
) -> Diagnosis:
    """Try the inputs that a scan with these arguments would read."""
    plan = plan_scan(home, known, paths, dialect, type)
    inputs = [
        InputChecks(name, planned.type, tuple(_checks(home, planned)))
        for name, planned in plan.read.items()
        if not (paths and planned.type == DECLARED and len(plan.read) + len(plan.unrecognised) > 1)
    ]
    inputs += (
        InputChecks(name, None, (Check("input", "failed", reason),))
        for name, reason in plan.unrecognised.items()
    )
    return Diagnosis(all(check.status != "failed" for each in inputs for check in each.checks), tuple(inputs))


def _checks(home: Home, planned: Input) -> list[Check]:
    try:
        path = home.path_of(planned.path)
        if planned.path and not path.exists():
            raise HeadwaterError(f"{path}: no such file or folder. Check the path.")
        reader: Any = reader_for(planned.type)
        if hasattr(reader, "check"):
            return list(reader.check(replace(planned, path=str(path)) if planned.path else planned))
        return _of_facts(read_input(home, planned, lambda _: _ScratchLedger()))
    except HeadwaterError as error:
        return [Check("input", "failed", str(error))]


def _of_facts(facts: Facts) -> list[Check]:
    if facts.interrupted:
        return [Check("input", "failed", facts.interrupted)]
    sizes = {"asset": len(facts.assets), "script": len(facts.scripts), "job": len(facts.jobs)}
    found = ", ".join(counted(size, noun) for noun, size in sizes.items() if size)
    gaps = [problem for problem in facts.problems if problem.severity != "note"]
    more = f" A scan lists {len(gaps) - 1:,} more." if len(gaps) > 1 else ""
    warnings = [Check("input", "warning", f"{gap}{more}") for gap in gaps[:1]]
    return [Check("input", "ok", found or "it can be read"), *warnings]


class _ScratchLedger:
    """Lets a stream be read without moving its real position."""

    def __init__(self) -> None:
        self._records: defaultdict[str, dict[str, bytes]] = defaultdict(dict)

    def get(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        return {key: self._records[kind][key] for key in keys if key in self._records[kind]}

    def items(self, kind: str) -> Iterator[tuple[str, bytes]]:
        return iter(sorted(self._records[kind].items()))

    def put(self, kind: str, records: Mapping[str, bytes]) -> None:
        self._records[kind].update(records)

    def delete(self, kind: str, keys: Iterable[str]) -> None:
        for key in keys:
            self._records[kind].pop(key, None)

    def add_runs(self, runs: Iterable[Run]) -> None:
        return

    def commit(self) -> None:
        return
