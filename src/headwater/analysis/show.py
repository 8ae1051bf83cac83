"""All that is known of one asset or column."""

from typing import Any

from msgspec import Struct

from headwater.analysis.targets import Target
from headwater.analysis.trace import trace
from headwater.analysis.unknowns import Unknown
from headwater.analysis.usage import Use, reads_of
from headwater.analysis.writers import Writer, writers_of
from headwater.model.assets import Asset, AssetKind, Column, Coverage, Layer
from headwater.model.edges import Edge
from headwater.model.graph import Graph
from headwater.model.names import TableName
from headwater.model.problems import Problem
from headwater.model.runs import Run, Status

MOST_RUNS = 20


class Code(Struct, frozen=True, kw_only=True):
    """SQL that writes an asset."""

    input: str
    file: str | None
    dialect: str
    sql: str
    template: str | None
    """The text of `file`, where `sql` was compiled from it."""
    stands_in: bool = False
    """headwater wrote it for a definition in another language. Only the columns that it reads are true."""


class TestResult(Struct, frozen=True, kw_only=True):
    """A test, and how its latest run went."""

    __test__ = False  # Not a pytest class.

    name: str
    type: str
    columns: tuple[str, ...]
    severity: str
    file: str | None
    status: Status | None
    failures: int | None
    ran_at: str | None


class Deprecation(Struct, frozen=True, kw_only=True):
    """A column that nothing new should read, and the edges of those that still do."""

    column: str
    note: str | None
    readers: list[Edge]


class AssetDetails(Struct, frozen=True, kw_only=True):
    """For a column, `columns`, `tests`, `upstream` and `downstream` hold only what concerns it."""

    id: str
    table: str
    column: str | None
    kind: AssetKind
    layer: Layer
    coverage: Coverage
    columns: list[Column]
    open: bool
    description: str | None
    owners: tuple[str, ...]
    tags: tuple[str, ...]
    relation: TableName
    platform: str | None
    aliases: tuple[str, ...]
    file: str | None
    url: str | None
    loader: str | None
    materialization: str | None
    meta: dict[str, Any]
    details: dict[str, Any]
    inputs: tuple[str, ...]
    code: list[Code]
    tests: list[TestResult]
    runs: list[Run]
    """The latest builds and freshness checks, the newest first."""
    upstream: list[Edge]
    downstream: list[Edge]
    problems: list[Problem]
    unknown: list[Unknown]
    deprecated: list[Deprecation] = []
    server: str | None = None
    writers: list[Writer] = []
    usage: list[Use] = []
    """That of the asset as a whole, then of each column. It is empty where no log or tool shows any."""


def show(graph: Graph, target: Target) -> AssetDetails:
    asset, column, _ = target
    runs = graph.runs(asset)
    up, down = trace(graph, target, depth=1), trace(graph, target, down=True, depth=1)
    start = (asset.id, down.target.column)
    uses = [edge for edge in down.other_uses if (edge.upstream_id, edge.upstream_column) == start]
    shared = set(AssetDetails.__struct_fields__) & set(Asset.__struct_fields__) - {"tests"}
    columns = [column] if column else graph.columns([asset.id]).get(asset.id, [])
    usage = reads_of(graph, asset, [each.name for each in columns])
    return AssetDetails(
        **{field: getattr(asset, field) for field in shared},
        column=column.name if column else None,
        columns=columns,
        code=_code(graph, asset),
        tests=_tests(asset, column, runs),
        runs=[run for run in runs if run.kind != "test"][:MOST_RUNS],
        upstream=up.edges,
        downstream=down.edges + uses,
        problems=graph.problems([asset.id]),
        # A neighbour upstream can't hide an edge into this asset, so only the walk down counts.
        unknown=down.unknown,
        deprecated=_deprecated(graph, asset, columns),
        writers=writers_of(graph, [asset]).get(asset.id, []),
        usage=[use for use in usage if use.column or not column],
    )


def _deprecated(graph: Graph, asset: Asset, columns: list[Column]) -> list[Deprecation]:
    notes = {column.name: note for column in columns if (note := column.deprecation) is not None}
    edges = graph.edges_from([asset.id], ["value", "rows", "mention"]) if notes else []
    return [
        Deprecation(column=name, note=note or None, readers=[e for e in edges if e.upstream_column == name])
        for name, note in notes.items()
    ]


def _code(graph: Graph, asset: Asset) -> list[Code]:
    facts = ((script.input, graph.script(script)) for script in asset.scripts)
    return [
        Code(
            input=name,
            file=fact.file,
            dialect=fact.dialect,
            sql=fact.sql,
            template=fact.template,
            stands_in=fact.generated and (bool(fact.lines) or not asset.relation),
        )
        for name, fact in facts
        if fact is not None
    ]


def _tests(asset: Asset, column: Column | None, runs: list[Run]) -> list[TestResult]:
    latest = {run.job: run for run in reversed(runs)}
    results: dict[tuple[str, tuple[str, ...]], TestResult] = {}
    for test in asset.tests:
        if column and column.name.lower() not in (name.lower() for name in test.columns):
            continue
        run = latest.get(test.job)
        # An event may report a test that dbt's manifest has too.
        first = results.get((test.name, test.columns))
        ran_at = (run.ended_at or run.started_at) if run else None
        if first is None or (ran_at or "") > (first.ran_at or ""):
            stated = first or test
            results[test.name, test.columns] = TestResult(
                name=test.name,
                type=stated.type,
                columns=test.columns,
                severity=stated.severity,
                file=stated.file,
                status=run.status if run else None,
                failures=run.failures if run else None,
                ran_at=ran_at,
            )
    return list(results.values())
