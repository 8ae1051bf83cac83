"""Walks from an asset or a column to its sources, or to its consumers."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from headwater.analysis.siblings import sibling_edges
from headwater.analysis.summaries import AssetSummary, summarize
from headwater.analysis.surroundings import Direction, End, Surroundings, downstream_end, upstream_end
from headwater.analysis.targets import Target
from headwater.analysis.unknowns import Unknown, unknown_asset, unlisted_column, unread_code
from headwater.analysis.writers import Writer, writers_of
from headwater.model.edges import Edge, EdgeKind
from headwater.model.errors import HeadwaterError
from headwater.model.graph import Graph

Stop = Literal["origin", "no_column", "unknown", "unread", "no_value", "depth"]
"""Why a walk ends at a place.

Going up: nothing feeds the `origin`; a constant or a row count reads `no_column`; the way on is `unknown`.
Going down: it is `unread`, or it is read but gives `no_value` to a column. Either way: the `depth` is spent.
"""


class TraceNode(Struct, frozen=True, gc=False):
    """A column that a walk reached, or an asset as a whole."""

    id: str
    table: str
    column: str | None
    hops: int
    stop: Stop | None = None
    edges: tuple[int, ...] = ()
    """The positions in `Trace.edges` of those that the walk took from here."""


class Trace(Struct, frozen=True, kw_only=True):
    target: TraceNode
    direction: Direction
    edges: list[Edge]
    """Each once, the nearest first. A table edge that stands in for column lineage is not `certain`."""
    unknown: list[Unknown]
    nodes: list[TraceNode]
    assets: list[AssetSummary]
    conditions: list[Edge]
    """The `rows` edges into the tables on the path, followed or not: their joins and filters."""
    other_uses: list[Edge]
    """Going down, the `rows` and `mention` edges from columns on the path that were not followed."""
    writers: dict[str, list[Writer]] = {}
    """The loaders and other jobs that write assets on the path, by the asset's id."""


class Place(NamedTuple):
    id: str
    column: str | None
    guessed: bool = False
    """It was reached where column lineage gave out, so the column may not go this way at all."""


def trace(
    graph: Graph, target: Target, *, down: bool = False, depth: int | None = None, rows: bool = False
) -> Trace:
    """Follow a column's `value` edges, with `rows` its `rows` edges too, or an asset's `table` edges."""
    if depth is not None and depth < 0:
        raise HeadwaterError(f"the depth is {depth}. Give a number of hops, 0 or more.")
    walk = Walk(graph, target, "down" if down else "up", rows)
    walk.run(depth)
    return walk.answer()


class Walk:
    def __init__(self, graph: Graph, target: Target, direction: Direction, rows: bool) -> None:
        self.graph = graph
        self.target = target
        self.direction: Direction = direction
        self.by_column = target.column is not None
        self.rows = rows and self.by_column
        kinds: list[EdgeKind] | None = None if self.by_column else ["table"]
        self.around = Surroundings(graph, direction, kinds)
        self.start = Place(target.asset.id, target.column.name if target.column else None)
        self.siblings: list[Edge] = []
        if direction == "down" and target.column:
            self.siblings = sibling_edges(graph, target.asset, target.column.name)
        self.nodes: dict[End, TraceNode] = {}
        self.edges: list[Edge] = []
        self.positions: dict[tuple[object, ...], int] = {}
        self.other_uses: list[Edge] = []

    def run(self, depth: int | None) -> None:
        level, seen, hops = [self.start], {self.start}, 0
        while level:
            self.around.load(place.id for place in level)
            following = []
            for place in level:
                steps = list(self._steps(place))
                stop = self._stop(place, steps)
                if steps and hops == depth:
                    steps, stop = [], "depth"
                self._record(place, hops, stop, [self._keep(edge) for edge, _ in steps])
                for _, reached in steps:
                    if reached not in seen:
                        seen.add(reached)
                        following.append(reached)
            level, hops = following, hops + 1

    def _keep(self, edge: Edge) -> int:
        key = (upstream_end(edge), downstream_end(edge), edge.kind, edge.role)
        position = self.positions.setdefault(key, len(self.edges))
        if position == len(self.edges):
            self.edges.append(edge)
        elif edge.certain:
            self.edges[position] = edge
        return position

    def _record(self, place: Place, hops: int, stop: Stop | None, taken: list[int]) -> None:
        if earlier := self.nodes.get(place[:2]):
            # An asset can be reached both for certain and by a guess.
            hops, taken = earlier.hops, sorted({*earlier.edges, *taken})
            stop = earlier.stop and stop
        table = self.around.assets[place.id].table
        self.nodes[place[:2]] = TraceNode(place.id, table, place.column, hops, stop, tuple(taken))
        if self.direction == "down" and place.column is not None:
            self.other_uses += self._unfollowed(place)

    def _steps(self, place: Place) -> Iterator[tuple[Edge, Place]]:
        far, up = self.around.far, self.direction == "up"
        tables = self.around.edges(place.id, None, "table")
        # Going up by rows, a table matters through its own joins and filters, not through all that it reads.
        if place.column is None and (place.guessed or not self.rows or not up):
            for edge in tables:
                edge = replace(edge, certain=False) if place.guessed else edge
                yield edge, Place(far(edge)[0], None, place.guessed)
            return
        known = self._column_edges(place)
        for edge in known:
            yield edge, Place(*far(edge))
        linked = {far(edge)[0] for edge in known if edge.kind == "value" or not up}
        # Going up, a column that has edges is explained by them, and `unknown` tells of any doubt.
        explained = up and bool(linked)
        for edge in tables:
            other = far(edge)[0]
            if other in linked or other == place.id:
                continue
            if not explained and self.around.may_carry_any_column(edge):
                yield replace(edge, certain=False), Place(other, None, guessed=True)
            elif up and self.rows and not self.around.kinds_beside(edge) & {"value", "rows"}:
                # It is read for its rows alone, as by `count(*)`.
                yield edge, Place(other, None)

    def _column_edges(self, place: Place) -> list[Edge]:
        edges = list(self.around.edges(place.id, place.column, "value")) if place.column is not None else []
        if self.rows:
            edges += self.around.edges(place.id, place.column if self.direction == "down" else None, "rows")
        if place == self.start:
            edges += (edge for edge in self.siblings if self.rows or edge.kind == "value")
        return edges

    def _unfollowed(self, place: Place) -> list[Edge]:
        edges = list(self.around.edges(place.id, place.column, "mention"))
        if not self.rows:
            edges += self.around.edges(place.id, place.column, "rows")
            edges += (edge for edge in self.siblings if place == self.start and edge.kind == "rows")
        return edges

    def _stop(self, place: Place, steps: list[tuple[Edge, Place]]) -> Stop | None:
        if self.direction == "down":
            return None if steps else "no_value" if place.column and self._unfollowed(place) else "unread"
        asset = self.around.assets[place.id]
        onward = [e for e, _ in steps if place.column is None or e.kind == "value" or not e.certain]
        if onward:
            return None
        if asset.coverage in ("partial", "unknown"):
            return "unknown"
        if asset.coverage == "full" and (place.column is not None or self.rows):
            return "no_column"
        return "origin"

    def answer(self) -> Trace:
        ids = list(dict.fromkeys(node.id for node in self.nodes.values()))
        return Trace(
            target=self.nodes[self.start[:2]],
            direction=self.direction,
            edges=self.edges,
            unknown=self._unknown(ids),
            nodes=list(self.nodes.values()),
            assets=[summarize(self.around.assets[asset_id]) for asset_id in ids],
            conditions=self._conditions(),
            other_uses=self.other_uses,
            writers=writers_of(self.graph, [self.around.assets[asset_id] for asset_id in ids]),
        )

    def _conditions(self) -> list[Edge]:
        ids = list(dict.fromkeys(node.id for node in self.nodes.values() if node.column is not None))
        if self.direction == "up":
            return [edge for asset_id in ids for edge in self.around.edges(asset_id, None, "rows")]
        return self.graph.edges_into(ids[1:], ["rows"]) if ids[1:] else []

    def _unknown(self, ids: list[str]) -> list[Unknown]:
        assets = [self.around.assets[asset_id] for asset_id in ids]
        entries = [unknown_asset(asset, self.around.problems[asset.id]) for asset in assets]
        unknown = [entry for entry in entries if entry]
        if self.target.column and not self.target.known:
            unknown.insert(0, unlisted_column(self.target.asset, self.target.column.name))
        # Code that was not read may read anything, and may write any table that nothing else describes.
        if self.direction == "down" or any(asset.kind in ("table", "view") for asset in assets):
            unknown += unread_code(self.graph.problems())
        return unknown
