"""Keeps the assets and edges that are declared through the API, as an input of their own."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from headwater.link import link
from headwater.model.declarations import Declarations, DeclaredAsset, DeclaredEdge
from headwater.model.errors import HeadwaterError, NotFoundError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.problems import Problem
from headwater.model.targets import lookup_key
from headwater.project.project import Project
from headwater.readers.config_schema import AssetEntry, EdgeEntry
from headwater.readers.declared import asset_of, check_role, edge_of
from headwater.store.history import Past

__all__ = ["AssetEntry", "EdgeEntry"]

INPUT = Input(name="api:declared", type="api")
"""It has no path, so scans leave it as it is."""
MOST_DECLARED = 10_000
LONGEST_NAME = 1_000


class Declared(Struct, frozen=True, kw_only=True):
    """All that has been declared through the API."""

    assets: tuple[DeclaredAsset, ...]
    edges: tuple[DeclaredEdge, ...]


def declared(project: Project) -> Declared:
    said = Past(project._store().graph()).declarations(INPUT.name)
    return Declared(assets=said.assets, edges=said.edges)


def declare_asset(project: Project, entry: AssetEntry) -> DeclaredAsset:
    """It takes the place of an earlier declaration of that name."""
    asset = asset_of(entry, f"{INPUT.name} {entry.name}")
    _check_names(asset.name, *asset.reads, *(column.name for column in asset.columns))
    if asset.url is not None and not re.match(r"https?://[^\s/@]+(/|$)", asset.url, re.IGNORECASE):
        raise HeadwaterError("the url is no plain web address. Give an http(s) one, without a password.")
    _change(
        project, lambda said: replace(said, assets=(*_other_assets(said, asset.name), asset)), asset.location
    )
    return asset


def declare_edge(project: Project, entry: EdgeEntry) -> DeclaredEdge:
    """It takes the place of an earlier one with those ends, kind and role."""
    _check_names(entry.upstream, entry.downstream)
    edge = edge_of(entry, f"{INPUT.name} {entry.upstream} -> {entry.downstream}")
    check_role(entry, edge.location)

    def add(said: Declarations) -> Declarations:
        rivals = _between(said, edge.upstream, edge.downstream)
        rivals = [each for each in rivals if (each.kind, each.role) == (edge.kind, edge.role)]
        return replace(said, edges=(*(each for each in said.edges if each not in rivals), edge))

    _change(project, add, edge.location)
    return edge


def remove_asset(project: Project, name: str) -> Declared:
    def remove(said: Declarations) -> Declarations:
        if len(kept := _other_assets(said, name)) == len(said.assets):
            raise NotFoundError(
                f'no asset "{name}" was declared through the API. Give the name that it was given.'
            )
        return replace(said, assets=kept)

    return _change(project, remove)


def remove_edges(project: Project, upstream: str, downstream: str) -> Declared:
    def remove(said: Declarations) -> Declarations:
        if not (gone := _between(said, upstream, downstream)):
            raise NotFoundError(
                f'no edge from "{upstream}" to "{downstream}" was declared through the API. '
                "Give the ends as they were given."
            )
        return replace(said, edges=tuple(each for each in said.edges if each not in gone))

    return _change(project, remove)


def _change(
    project: Project, edit: Callable[[Declarations], Declarations], added: str | None = None
) -> Declared:
    """A change that leaves a declaration naming nothing is refused whole. `added` is a new one's place."""
    store = project._store(create=True)
    with store.scan() as scan:
        graph = store.graph()
        said = edit(Past(graph).declarations(INPUT.name))
        if len(said.assets) + len(said.edges) > MOST_DECLARED:
            raise HeadwaterError(f"{MOST_DECLARED:,} declarations is the limit. Put them in headwater.yml.")
        if said.assets or said.edges:
            scan.put(INPUT, Facts(declarations=said))
        else:
            scan.forget(INPUT.name)
        change = link(scan.facts(), scan.memory(), digests=scan.digests)
        earlier = _unresolved(graph.problems())
        now = _unresolved([*change.problems, *(p for each in change.assets for p in each.problems or ())])
        if added in now:
            raise HeadwaterError(now[added])
        for location in now.keys() - earlier.keys():
            raise HeadwaterError(
                f"the declaration of {location.partition(' ')[2]} would no longer hold: {now[location]} "
                "Remove or change it first."
            )
        scan.apply(change)
    return Declared(assets=said.assets, edges=said.edges)


def _unresolved(problems: Iterable[Problem]) -> dict[str, str]:
    return {
        problem.location: problem.message
        for problem in problems
        if problem.code == "unknown_target" and problem.location and problem.location.startswith(INPUT.name)
    }


def _check_names(*names: str) -> None:
    if not all(name.strip() and len(name) <= LONGEST_NAME and "\0" not in name for name in names):
        raise HeadwaterError(f"a name is empty, or no plain text. Give 1 to {LONGEST_NAME:,} characters.")


def _other_assets(said: Declarations, name: str) -> tuple[DeclaredAsset, ...]:
    return tuple(each for each in said.assets if lookup_key(each.name) != lookup_key(name))


def _between(said: Declarations, upstream: str, downstream: str) -> list[DeclaredEdge]:
    ends = lookup_key(upstream), lookup_key(downstream)
    return [each for each in said.edges if (lookup_key(each.upstream), lookup_key(each.downstream)) == ends]
