"""The graph's assets as tables that can be probed, with what their tests declare about them."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from headwater.link.rebinding import Rebinder
from headwater.model.assets import KEY_TESTS, Asset, Column, Script, Test
from headwater.model.edges import CARRYING_ROLES, Edge
from headwater.model.errors import HeadwaterError
from headwater.model.facts import SqlFact
from headwater.model.graph import Graph
from headwater.model.names import GENERIC, TableName
from headwater.monitor.causes import naming
from headwater.monitor.connections import Warehouses, exact_column, exact_relation
from headwater.sql.probes import reading
from headwater.sql.probes.keys import Stage, way_from
from headwater.sql.probes.relations import Block, Table
from headwater.warehouses import Address
from headwater.warehouses.address import ENGINES

Identity = Literal["declared", "named"]
"""Why a key is taken to identify rows: a test says so, or its name does."""

_STORED_KINDS = ("source", "seed", "model", "snapshot", "table", "view")


class Pipeline:
    def __init__(self, graph: Graph, warehouses: Warehouses | None) -> None:
        self.graph = graph
        self.unusable: dict[str, None] = {}
        """The errors of warehouses' entries."""
        self._warehouses = warehouses
        self._rebinder = Rebinder(graph)
        self._assets: dict[str, Asset] = {}
        self._tables: dict[str, Table] = {}
        self._addresses: dict[str, Address | None] = {}
        self._columns: dict[str, dict[str, Column]] = {}
        self._edges: dict[str, list[Edge]] = {}

    def asset(self, asset_id: str) -> Asset:
        if asset_id not in self._assets:
            self._assets[asset_id] = self.graph.assets([asset_id])[0]
        return self._assets[asset_id]

    def columns(self, asset_id: str) -> dict[str, Column]:
        """By their names in lower case."""
        if asset_id not in self._columns:
            found = self.graph.columns([asset_id]).get(asset_id, [])
            self._columns[asset_id] = {column.name.lower(): column for column in found if column.certain}
        return self._columns[asset_id]

    def edges_into(self, asset_id: str, column: str | None) -> list[Edge]:
        """Return the edges that carry a column's data, or with None the asset's table edges."""
        if asset_id not in self._edges:
            self._edges[asset_id] = self.graph.edges_into([asset_id], ["value", "table"])
        edges = [edge for edge in self._edges[asset_id] if edge.upstream_id != asset_id]
        if column is None:
            return [edge for edge in edges if edge.kind == "table"]
        return [
            e for e in edges if e.role in CARRYING_ROLES and (e.downstream_column or "").lower() == column
        ]

    def carriers(self, asset_id: str, column: str) -> set[str]:
        """Return an asset and all those upstream whose data reaches its column."""
        places = [(asset_id, column)]
        for place in places:
            edges = self.edges_into(*place)
            above = {(edge.upstream_id or "", (edge.upstream_column or "").lower()) for edge in edges}
            places += above.difference(places)
        return {each for each, _ in places}

    def table(self, asset: Asset) -> Table:
        if asset.id not in self._tables:
            self._assets.setdefault(asset.id, asset)
            address = self.address(asset.id)
            dialect = address.engine if address else asset.platform or GENERIC
            name = () if self._is_query(asset) else _reachable(exact_relation(asset, dialect), address)
            columns = [exact_column(each.name, dialect) for each in self.columns(asset.id).values()]
            define = partial(self.definition, self._rebinder, asset)
            self._tables[asset.id] = Table(asset.id, asset.table, dialect, name, columns, asset.open, define)
        return self._tables[asset.id]

    def is_in_warehouse(self, asset: Asset) -> bool:
        """Tell a table, or a query that a warehouse could run, from a chart, a file or an API."""
        return (bool(asset.relation) and asset.kind in _STORED_KINDS) or self._is_query(asset)

    def address(self, asset_id: str) -> Address | None:
        if asset_id not in self._addresses and self._warehouses:
            asset, self._addresses[asset_id] = self.asset(asset_id), None
            try:
                self._addresses[asset_id] = self._warehouses.address_for(asset)
            except HeadwaterError as error:
                self.unusable[str(error)] = None
            if self._is_query(asset):
                above = (self.address(edge.upstream_id or "") for edge in self.edges_into(asset_id, None))
                self._addresses[asset_id] = next(filter(None, above), self._addresses[asset_id])
        return self._addresses.get(asset_id)

    def upstream_tables(self, table: Table, column: str | None) -> list[tuple[Table, Edge]]:
        """Return what feeds a table by its edges, within its own warehouse."""
        found = []
        for edge in self.edges_into(table.id, column):
            asset = self.asset(edge.upstream_id or "")
            if self.is_in_warehouse(asset) and self.address(asset.id) == self.address(table.id):
                found.append((self.table(asset), edge))
        return [(each, edge) for each, edge in found if each.dialect == table.dialect]

    def definition(self, rebinder: Rebinder, asset: Asset, table: Table) -> Block | None:
        """A snapshot holds history that its query does not give. `rebinder` may be of an earlier graph."""
        scripts = [] if asset.kind == "snapshot" else _own_scripts(rebinder, asset)
        found = [block for script in scripts if (block := self._read(rebinder, asset, script, table))]
        if len(found) != 1:
            return None
        found[0].accumulates |= len(scripts) > 1 or asset.materialization == "incremental"
        return found[0]

    def type_of(self, table: Table, column: str) -> str | None:
        known = self.columns(table.id).get(column)
        return known.type if known else None

    def tests(self, table: Table, *types: str) -> Iterator[tuple[Test, tuple[str, ...]]]:
        for test in self.asset(table.id).tests:
            if test.type in types and test.columns:
                yield test, tuple(name.lower() for name in test.columns)

    def declared_keys(self, table: Table) -> list[tuple[str, ...]]:
        return sorted((columns for _, columns in self.tests(table, *KEY_TESTS)), key=len)

    def key_of(self, table: Table) -> tuple[str, ...]:
        """Return the columns that should identify a table's rows, if there are any."""
        named = [(name,) for name in table.outputs if naming.is_own_id(table.label, name)]
        merged = [tuple(name.lower() for name in self.asset(table.id).details.get("unique_key", ()))]
        keys = [*self.declared_keys(table), *named, *merged]
        return next((key for key in keys if key and set(key) <= table.outputs.keys()), ())

    def is_required(self, table: Table, column: str) -> bool:
        return any(columns == (column,) for _, columns in self.tests(table, "not_null"))

    def identity(self, way: Sequence[Stage]) -> Identity | None:
        """Say why a key should have one row where its way starts."""
        direct = [stage for stage in way if stage.is_direct]
        return (
            "declared"
            if any(map(self._is_declared, direct))
            else "named"
            if any(map(_is_named, direct))
            else None
        )

    def is_parent(self, way: Sequence[Stage]) -> bool:
        """Tell whether a key names this side's own things. One that is unique by grouping names another's."""
        return any(
            _is_named(stage)
            or (self._is_declared(stage) and way_from(stage._replace(is_direct=True))[-1].is_direct)
            for stage in way
        )

    def must_match(self, near: Sequence[Stage], far: Sequence[Stage]) -> bool:
        """Tell whether a test demands that each key of one side is in the other."""
        seeking, known = (
            {
                test.job
                for stage in way
                if isinstance(stage.relation, Table)
                for test, columns in self.tests(stage.relation, "relationships")
                if columns == stage.columns and test.names_asset == is_far
            }
            for way, is_far in ((near, False), (far, True))
        )
        return bool(seeking & known)

    def is_personal(self, asset_id: str, column: str) -> bool:
        """Tell whether a column is personal data, or is computed from any other than by counting it."""
        pending = [(asset_id, column)]
        for at, name in pending:
            known = self.columns(at).get(name)
            if known and (known.pii or known.pii_type or "pii" in map(str.lower, known.tags)):
                return True
            for edge in self.edges_into(at, name):
                place = (edge.upstream_id or "", (edge.upstream_column or "").lower())
                if place not in pending and not _only_counts(edge):
                    pending.append(place)
        return False

    def _is_declared(self, stage: Stage) -> bool:
        keys = self.declared_keys(stage.relation) if isinstance(stage.relation, Table) else []
        return any(set(key) <= set(stage.columns) for key in keys)

    def _is_query(self, asset: Asset) -> bool:
        """Tell whether an asset is only its SQL: an ephemeral model, or a bare query that nothing stores."""
        fact = self._rebinder.script(asset.scripts[0]) if len(asset.scripts) == 1 else None
        if asset.dbt or fact is None:
            return bool(asset.dbt) and asset.materialization == "ephemeral"
        if fact.stored or fact.generated or len(asset.inputs) > 1 or not _can_run(fact, asset):
            return False
        return fact.dialect in (GENERIC, *ENGINES) and self._is_bare(self._rebinder, asset, asset.scripts[0])

    def _is_bare(self, rebinder: Rebinder, asset: Asset, script: Script) -> bool:
        rebound = rebinder.bind(script, asset, {})
        written = rebound and rebound.written(asset)
        return bool(written and written.kind == "result")

    def _read(self, rebinder: Rebinder, asset: Asset, script: Script, table: Table) -> Block | None:
        if not (rebound := rebinder.bind(script, asset, {})):
            return None

        def find(name: TableName) -> Table | None:
            found = rebound.asset_named(name)
            return self.table(found) if found and self.is_in_warehouse(found) else None

        fact, is_bare = rebound.script, self._is_bare(rebinder, asset, script)
        return reading.read_definition(
            table, reading.Script(fact.sql, find, rebound.place, fact.stand_ins, is_bare)
        )


def _own_scripts(rebinder: Rebinder, asset: Asset) -> list[Script]:
    """Prefer the code that people edit to a catalog's copy of it. Logged SQL is masked, and can't run."""
    facts = {script: fact for script in asset.scripts if (fact := rebinder.script(script))}
    runnable = [script for script, fact in facts.items() if _can_run(fact, asset)]
    best = max(
        runnable, key=lambda script: (bool(facts[script].template), bool(facts[script].file)), default=None
    )
    return [script for script in runnable if best and script.input == best.input]


def _can_run(fact: SqlFact, asset: Asset) -> bool:
    is_python = (fact.file or "").endswith((".py", ".ipynb"))
    return fact.evidence == "parsed" and not (
        is_python or fact.lines or (fact.generated and not asset.relation)
    )


def _reachable(name: tuple[str, ...], address: Address | None) -> tuple[str, ...]:
    """These two see one database, which in a copy of the warehouse may have another name."""
    if address is None or len(name) < 3 or address.engine not in ("duckdb", "postgres"):
        return name
    is_same = address.engine == "duckdb" and Path(address.host).name.partition(".")[0].lower() == name[0]
    return name if is_same else name[-2:]


def _is_named(stage: Stage) -> bool:
    return any(naming.is_own_id(stage.relation.label, name) for name in stage.columns)


def _only_counts(edge: Edge) -> bool:
    formula = (edge.formula or "").lower()
    return formula.startswith("count(") and not any(
        each in formula for each in ("sum(", "max(", "min(", "avg(")
    )
