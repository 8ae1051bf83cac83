"""Says what an answer could not see."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from headwater.model.assets import Asset
from headwater.model.problems import Problem
from headwater.model.times import minute

# With these, every column that the code may read still has an edge.
_EDGES_ARE_KEPT = frozenset({"uncertain_column", "ambiguous_column", "unknown_column", "duplicate_column"})

_REASONS = {
    "partial": "part of its column lineage is missing or guessed",
    "unknown": "its code could not be analysed, so only the tables that it reads are known",
}


class Unknown(Struct, frozen=True, kw_only=True):
    """A place where an answer may be incomplete."""

    id: str | None
    """None for a file or an input that could not be read, which may hold any lineage."""
    table: str | None
    reason: str
    location: str | None
    problems: tuple[Problem, ...] = ()


def unknown_asset(asset: Asset, problems: Sequence[Problem]) -> Unknown | None:
    """Return why the way into this asset is not wholly known, if it is not."""
    if asset.coverage not in _REASONS:
        return None
    gaps = tuple(problem for problem in problems if problem.severity != "note")
    return Unknown(
        id=asset.id,
        table=asset.table,
        reason=gaps[0].message if gaps else _REASONS[asset.coverage],
        location=(gaps[0].location if gaps else None) or asset.file,
        problems=gaps,
    )


def unlisted_column(asset: Asset, column: str) -> Unknown:
    reason = f'"{column}" is not among its known columns, which may not be all that it has'
    return Unknown(id=asset.id, table=asset.table, reason=reason, location=asset.file)


def unread_code(problems: Iterable[Problem]) -> list[Unknown]:
    """Return the gaps that belong to no asset."""
    return [
        Unknown(id=None, table=p.table, reason=p.message, location=p.location, problems=(p,))
        for p in problems
        if p.id is None and p.severity != "note"
    ]


def may_hide_edges(problems: Sequence[Problem], upstream: Asset) -> bool:
    """Tell whether a partly analysed asset may read columns of `upstream` that no edge shows."""
    codes = {problem.code for problem in problems if problem.severity != "note"}
    if not upstream.open:
        # A `*` over known columns is always expanded.
        codes.discard("unexpanded_star")
    return bool(codes - _EDGES_ARE_KEPT)


def failed_input(name: str, error: str, scanned_at: str | None) -> Unknown:
    state = f"its facts are those of {minute(scanned_at)}" if scanned_at else "none of its lineage is known"
    problem = Problem("unreadable_input", None, name, error)
    reason = f"its last scan failed, so {state}: {error}"
    return Unknown(id=None, table=None, reason=reason, location=name, problems=(problem,))
