"""How a scan, a trace, search and the auditor's query grow with the store: `make bench-scale`."""

import argparse
import json
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import headwater
from benchmarks.artifacts import BenchmarkError, read_artifacts
from benchmarks.processes import HEADWATER, Run, measure
from benchmarks.report import print_table, verdict
from benchmarks.scan import COPIES, final_columns
from headwater.project.site import Editions

HUGE_COPIES = 169
MOST_TIMES_THE_SCAN = 12
MOST_BYTES = 4 * 10**9
MOST_TIMES_AS_SLOW = 2
ROUNDS = 7
SEARCHES = (
    *("claim", "patient_id", "encounter paid amount", "eligibility", "no such thing"),
    *("laim", "core.patient.id", "medical claim id"),
)

AUDIT = """\
SELECT downstream_table, downstream_column FROM lineage_edges
WHERE upstream_table = 'hubspot.contacts' AND upstream_column IN ('email', 'phone', 'address')
  AND downstream_table LIKE 'marts.%'"""


class Size(NamedTuple):
    scan: Run
    trace: float
    search: float


def _audit(example: Path) -> tuple[float, float, list[str]]:
    """Return the seconds of the whole command and of the query alone, and its rows."""
    runs = [measure([HEADWATER, "query", AUDIT, "--json"], example) for _ in range(ROUNDS)]
    with headwater.open(example / ".headwater" / "lineage.db") as project:
        alone = []
        for _ in range(5 * ROUNDS):
            started = time.perf_counter()
            project.query(AUDIT)
            alone.append(time.perf_counter() - started)
    return median(run.seconds for run in runs), median(alone), sorted(map(str, json.loads(runs[0].output)))


def audit(large: Path, folder: Path) -> bool:
    measure([HEADWATER, "demo", "example", "--no-serve"], folder)
    before = _audit(folder / "example")
    measure([HEADWATER, "scan", large / "target"], folder / "example")
    after = _audit(folder / "example")
    if not before[2] or before[2] != after[2]:
        raise BenchmarkError(f"the auditor's query gave {len(before[2])} rows, and then {len(after[2])}")
    times = {"The command": (before[0], after[0]), "The query alone": (before[1], after[1])}
    rows = [
        [
            name,
            f"{1000 * a:.1f} ms",
            f"{1000 * b:.1f} ms",
            f"{b / a:.2f}x",
            verdict(b <= MOST_TIMES_AS_SLOW * a),
        ]
        for name, (a, b) in times.items()
    ]
    print_table(
        f"The auditor's query, {len(after[2])} rows", ["", "Example", "With 5,049 models", "", ""], rows
    )
    return all(row[-1] == verdict(True) for row in rows)


def size_of(project: Path, targets: list[str], rounds: int) -> Size:
    scans = []
    for _ in range(rounds):
        shutil.rmtree(project / ".headwater", ignore_errors=True)
        scans.append(measure([HEADWATER, "scan", "target"], project))
    traces = [
        median(measure([HEADWATER, "trace", target], project).seconds for _ in range(ROUNDS))
        for target in targets
    ]
    with headwater.open(project / ".headwater" / "lineage.db") as opened:
        editions, searches = Editions(opened), dict[str, list[float]]()
        editions.current().search("warm", 1)
        for text in SEARCHES * ROUNDS:
            started = time.perf_counter()
            editions.current().search(text, 20)
            searches.setdefault(text, []).append(time.perf_counter() - started)
    return Size(
        sorted(scans, key=lambda run: run.seconds)[rounds // 2],
        max(traces),
        max(map(median, searches.values())),
    )


def growth(large: Path, huge: Path) -> bool:
    # The larger project holds the same first copies, so the same columns are traced in both.
    targets = final_columns(read_artifacts(large / "target"))
    small, big = size_of(large, targets, 3), size_of(huge, targets, 1)
    rows = [
        [name, f"{a:.3f} s", f"{b:.3f} s", f"{b / a:.2f}x", verdict(b <= most * a)]
        for name, a, b, most in (
            ("Cold scan", small.scan.seconds, big.scan.seconds, MOST_TIMES_THE_SCAN),
            ("Slowest trace", small.trace, big.trace, MOST_TIMES_AS_SLOW),
            ("Slowest search", small.search, big.search, MOST_TIMES_AS_SLOW),
        )
    ]
    peaks = [f"{each.scan.peak_bytes // 10**6} MB" for each in (small, big)]
    rows.append(["Memory of the scan", *peaks, "", verdict(big.scan.peak_bytes <= MOST_BYTES)])
    stores = [f"{(each / '.headwater' / 'lineage.db').stat().st_size // 10**6} MB" for each in (large, huge)]
    print_table(
        "Growth", ["", "5,049 models", "50,193 models", "", ""], [*rows, ["The store", *stores, "", ""]]
    )
    return all(row[-1] == verdict(True) for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--parts", nargs="+", choices=["audit", "growth"], default=["audit", "growth"])
    arguments = parser.parse_args()
    shared = arguments.shared.resolve()
    with TemporaryDirectory() as name:
        folder = Path(name)

        def multiplied(copies: int) -> Path:
            source, place = shared / "corpus/dbt/tuva_snowflake", folder / f"times{copies}"
            measure(
                [sys.executable, shared / "bin/multiply-dbt", source, str(copies), place / "target"], folder
            )
            return place

        large = multiplied(COPIES)
        met = ["audit" not in arguments.parts or audit(large, folder)]
        met.append("growth" not in arguments.parts or growth(large, multiplied(HUGE_COPIES)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
