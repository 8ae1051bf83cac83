"""A column trace cut into single hops, so that a client can walk it and know none of its rules."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from headwater.analysis.siblings import sibling_edges
from headwater.analysis.surroundings import Direction
from headwater.analysis.targets import Target
from headwater.analysis.trace import Place, Stop, Walk
from headwater.analysis.unknowns import Unknown, unknown_asset
from headwater.analysis.writers import Writer, writers_of
from headwater.model.assets import Asset, Column
from headwater.model.edges import Edge
from headwater.model.graph import Graph


class Way(Struct, frozen=True, omit_defaults=True):
    """The hops that a trace takes from one place, in one direction."""

    edges: tuple[Edge, ...] = ()
    """Each leads to the place at its far end. A null column there means that asset's `whole`."""
    stop: Stop | None = None
    """Why the walk ends here."""
    other_uses: tuple[Edge, ...] = ()
    """Going down, the joins, filters and mentions that name the column. They are shown, not followed."""


class Side(Struct, frozen=True, kw_only=True):
    """The ways out of an asset in one direction."""

    columns: dict[str, Way]
    starts: dict[str, Way]
    """Takes the place of a column's entry in `columns` for a walk that starts at it."""
    whole: Way
    """For a walk that arrives by a table edge, where column lineage gave out."""


class Ways(Struct, frozen=True, kw_only=True):
    id: str
    up: Side
    down: Side
    conditions: list[Edge]
    """The `rows` edges into the asset: its joins and filters."""
    unknown: Unknown | None
    """Why a trace that reaches this asset may be incomplete."""
    writers: list[Writer]
    """The loaders and other jobs that write it."""
    open_above: bool
    """Code that was not read may write this asset, so a walk up that reaches it is in doubt of all such."""


def ways(graph: Graph, asset: Asset) -> Ways:
    into = graph.edges_into([asset.id])
    names = [column.name for column in graph.columns([asset.id]).get(asset.id, [])]
    # An edge may name a column that its asset is not known to have, and a walk follows it there.
    names += (edge.downstream_column for edge in into if edge.downstream_column)
    names += (edge.upstream_column for edge in graph.edges_from([asset.id]) if edge.upstream_column)
    names = list(dict.fromkeys(names))
    passed = {name for edge in into for name in edge.siblings}
    return Ways(
        id=asset.id,
        up=_Hops(graph, asset, "up").side(names, ()),
        down=_Hops(graph, asset, "down").side(names, [name for name in names if name in passed]),
        conditions=list(_light(edge for edge in into if edge.kind == "rows")),
        unknown=unknown_asset(asset, graph.problems([asset.id])),
        writers=writers_of(graph, [asset]).get(asset.id, []),
        open_above=asset.kind in ("table", "view"),
    )


class _Hops(Walk):
    """Asks the walk itself for each hop, so that the two can't come to differ."""

    def __init__(self, graph: Graph, asset: Asset, direction: Direction) -> None:
        super().__init__(graph, Target(asset, Column("")), direction, rows=False)
        self.around.load([asset.id])

    def side(self, names: Iterable[str], with_siblings: Iterable[str]) -> Side:
        asset = self.target.asset
        columns = {name: self._way(Place(asset.id, name)) for name in names}
        whole = self._way(Place(asset.id, None, guessed=True))
        starts = {}
        for name in with_siblings:
            self.start, self.siblings = Place(asset.id, name), sibling_edges(self.graph, asset, name)
            starts[name] = self._way(self.start)
        return Side(columns=columns, starts=starts, whole=whole)

    def _way(self, place: Place) -> Way:
        steps = list(self._steps(place))
        unfollowed = self._unfollowed(place) if self.direction == "down" and place.column is not None else []
        return Way(_light(edge for edge, _ in steps), self._stop(place, steps), _light(unfollowed))


def _light(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    """A lone witness in code says little that its edge doesn't, and would double the size."""
    return tuple(
        replace(edge, witnesses=()) if len(edge.witnesses) == 1 and "observed" not in edge.evidence else edge
        for edge in edges
    )
