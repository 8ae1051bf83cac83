"""Plants faults, and counts how often `why` names the planted one first: `python -m benchmarks.faults`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import headwater
from benchmarks import faults_generated
from benchmarks.faults_generated import Planted
from benchmarks.report import print_table, verdict

LEAST_SHARE = 0.9
FIRST_SEED = 10_000
"""The rules were worked out on seeds below 1,000."""


class Outcome(NamedTuple):
    case: str
    planted: Planted
    answer: headwater.Why

    @property
    def is_right(self) -> bool:
        """The kind and the model must be right, and for a join or a filter that very clause."""
        first = next(iter(self.answer.causes), None)
        if first is None or (first.cause, first.table) != (self.planted.cause, self.planted.table):
            return False
        # Where the lookup stands in `from`, the clause names the other side.
        return self.planted.clause in (
            f"{first.join.clause} {first.join.table}" if first.join else first.detail
        )

    @property
    def misleads(self) -> bool:
        return not self.is_right and any(first.certain for first in self.answer.causes[:1])


def generated_fault(seed: int) -> Outcome:
    with TemporaryDirectory() as name, headwater.open(Path(name, ".headwater", "lineage.db")) as project:
        pipeline, planted, right = faults_generated.faulty(seed, Path(name))
        for version in [faults_generated.healthy(seed)] * pipeline.has_history + [pipeline]:
            version.build(Path(name))
            project.scan()
        expected = round(right, 2) if pipeline.gives_expected else None
        return Outcome(f"seed {seed}", planted, project.why(f"{pipeline.mart}.result", expected=expected))


def generated_health(seed: int) -> list[headwater.Why]:
    with TemporaryDirectory() as name, headwater.open(Path(name, ".headwater", "lineage.db")) as project:
        pipeline = faults_generated.healthy(seed)
        pipeline.build(Path(name))
        project.scan()
        return list(every_column(project, [pipeline.mart]))


def every_column(project: headwater.Project, tables: Iterable[str]) -> Iterator[headwater.Why]:
    return (
        project.why(f"{table}.{column.name}") for table in tables for column in project.show(table).columns
    )


def _row(title: str, outcomes: list[Outcome], healthy: list[headwater.Why]) -> tuple[object, ...]:
    for each in (each for each in outcomes if not each.is_right):
        print(f"{title}, {each.case}: planted {each.planted}\n  got {each.answer.summary}", file=sys.stderr)
    alarms = [each for each in healthy if each.causes or each.unknown]
    for answer in alarms:
        print(f"{title}, healthy: {answer.summary} {answer.unknown}", file=sys.stderr)
    right, queries = sum(each.is_right for each in outcomes), max(each.answer.queries for each in outcomes)
    return (
        title,
        f"{right} of {len(outcomes)}",
        sum(each.misleads for each in outcomes),
        f"{len(alarms)} of {len(healthy)}",
        queries,
        verdict(right >= LEAST_SHARE * len(outcomes) and not alarms),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", help="Not used.")
    parser.add_argument("--parts", nargs="+", default=["duckdb", "postgres", "generated"])
    parser.add_argument("--pipelines", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    rows = []
    for engine in (each for each in ("duckdb", "postgres") if each in arguments.parts):
        from benchmarks.faults_example import CASES
        from benchmarks.faults_shop import company

        with company(engine) as shop:
            with shop.project(None) as project:
                healthy = list(every_column(project, (each.id for each in project.ls("layer:mart"))))
            outcomes = [Outcome(case.target, case.planted, shop.ask(case)) for case in CASES]
        rows.append(_row(f"the example on {engine}", outcomes, healthy))
    if "generated" in arguments.parts:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.pipelines)
        outcomes = list(map(generated_fault, seeds))
        rows.append(_row("generated", outcomes, [each for seed in seeds for each in generated_health(seed)]))
        planted, found = (
            Counter(o.planted.name for o in outcomes if is_any or o.is_right) for is_any in (True, False)
        )
        print_table(
            "Generated faults",
            ["Fault", "Named first"],
            [(n, f"{found[n]} of {planted[n]}") for n in sorted(planted)],
        )
    header = [
        "Faults in",
        "Named first",
        "Wrong and certain",
        "Healthy columns with a cause",
        "Most queries",
        "",
    ]
    print_table("Why", header, rows)
    return int(any(row[-1] != verdict(True) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
