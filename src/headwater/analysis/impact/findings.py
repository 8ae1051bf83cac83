"""Collects what a change does to each asset, and keeps for each place the first effect that applies."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from headwater.analysis.impact.results import EFFECTS, Affected, Edit, Effect, Link
from headwater.analysis.unknowns import Unknown, unknown_asset, unread_code
from headwater.analysis.usage import runs_of
from headwater.link.order import components
from headwater.model.assets import Asset
from headwater.model.graph import Graph
from headwater.model.owners import distinct

Locate = Callable[[Asset, str, Sequence[str]], str]
"""Gives `file:line` for the last of some words in an asset's file, each found after the one before."""


class Outcome(NamedTuple):
    affected: list[Affected]
    owners: list[str]
    unknown: list[Unknown]
    links: list[Link]


class Findings:
    def __init__(self, graph: Graph, locate: Locate | None = None) -> None:
        self.graph = graph
        self._locate = locate
        self._assets: dict[str, Asset] = {}
        self._entries: dict[str, dict[tuple[str, str, str | None, Effect], Affected]] = {}
        """By the id of the asset, which for a test or a contract is the one that it is on."""
        self._unknown: dict[str, Unknown | None] = {}

    def add(
        self,
        asset: Asset,
        column: str | None,
        effect: Effect,
        reason: str,
        location: str | None,
        *,
        certain: bool = True,
        formula: str | None = None,
        needs_edit: bool = True,
    ) -> None:
        entry = Affected(
            id=asset.id,
            table=asset.table,
            column=column,
            kind=asset.kind,
            effect=effect,
            reason=reason,
            location=location or asset.file or asset.url,
            owners=asset.owners,
            certain=certain,
            layer=asset.layer,
            formula=formula,
        )
        self.keep(asset, entry, needs_edit=needs_edit)

    def keep(self, asset: Asset, entry: Affected, *, needs_edit: bool = True) -> None:
        self._assets[asset.id] = asset
        entries = self._entries.setdefault(asset.id, {})
        key = entry.id, entry.kind, entry.column, entry.effect
        old = entries.get(key)
        if entry.effect == "breaks":
            edits = dict.fromkeys(
                (*(old.edits if old else ()), *[Edit(entry.location, entry.reason)] * needs_edit)
            )
            entries[key] = replace(
                old or entry, edits=tuple(edits), certain=entry.certain or bool(old and old.certain)
            )
        elif old is None or (entry.certain and not old.certain):
            entries[key] = entry

    def is_broken(self, asset: Asset) -> bool:
        return (asset.id, asset.kind, None, "breaks") in self._entries.get(asset.id, ())

    def why_broken(self, asset: Asset) -> str | None:
        entry = self._entries.get(asset.id, {}).get((asset.id, asset.kind, None, "breaks"))
        return entry.reason if entry else None

    def place(self, asset: Asset, location: str | None, *words: str | None) -> str | None:
        """Add the line to a place that is only a file, as those in dbt's YAML are."""
        if self._locate and location and not location.rpartition(":")[2].isdecimal():
            return self._locate(asset, location, [word for word in words if word])
        return location

    def doubt(self, asset: Asset, reason: str | None = None) -> None:
        """Note an asset on the way. With no reason, it counts only if it could not be fully analysed."""
        self._assets[asset.id] = asset
        if reason:
            self._unknown[asset.id] = Unknown(
                id=asset.id, table=asset.table, reason=reason, location=asset.file
            )
        elif asset.coverage in ("partial", "unknown"):
            self._unknown.setdefault(asset.id, None)

    def outcome(self, starts: Iterable[str], *, with_unread: bool = True) -> Outcome:
        """`starts` are the changed assets."""
        ids = dict.fromkeys(
            [*starts, *sorted(self._assets, key=lambda each: (self._assets[each].table, each))]
        )
        links = [
            Link(edge.upstream_id or "", edge.downstream_id or "")
            for edge in self.graph.edges_into(ids, ["table"])
            if edge.upstream_id in ids
        ]
        order = in_order(ids, links)
        affected = [entry for asset_id in order for entry in self._first_effects(asset_id)]
        if used := runs_of(self.graph, (self._assets[asset_id] for asset_id in self._entries)):
            affected = [replace(e, usage=used[e.id].summary) if e.id in used else e for e in affected]
        problems = self.graph.problems([asset_id for asset_id, told in self._unknown.items() if not told])
        # An error that is reported as a break hides nothing more.
        hiding = {problem.id for problem in problems if problem.severity == "gap"}
        unknown = [
            self._unknown[asset_id]
            or unknown_asset(self._assets[asset_id], [each for each in problems if each.id == asset_id])
            for asset_id in order
            if asset_id in self._unknown
            and (self._unknown[asset_id] or asset_id in hiding or not self.is_broken(self._assets[asset_id]))
        ]
        urgent = sorted(affected, key=lambda entry: EFFECTS.index(entry.effect))
        owners = [owner for entry in urgent for owner in entry.owners]
        owners += (owner for asset_id in self._unknown for owner in self._assets[asset_id].owners)
        unread = unread_code(self.graph.problems()) if with_unread else []
        return Outcome(affected, distinct(owners), [*filter(None, unknown), *unread], links)

    def _first_effects(self, asset_id: str) -> list[Affected]:
        entries = list(self._entries.get(asset_id, {}).values())
        checks = [entry for entry in entries if entry.kind in ("test", "contract")]
        own = sorted((e for e in entries if e not in checks), key=lambda entry: EFFECTS.index(entry.effect))
        if own and own[0].effect == "breaks":
            return [own[0], *checks]
        whole = next((entry for entry in own if entry.column is None and entry.effect == "changes"), None)
        kept: dict[str | None, Affected] = {}
        for entry in own:
            # A guess about the whole asset must not hide what is known of one column.
            if whole is None or entry is whole or entry.effect != "changes" or entry.certain > whole.certain:
                kept.setdefault(entry.column, entry)
        return [*kept.values(), *checks]


def in_order(ids: Iterable[str], links: Iterable[Link]) -> list[str]:
    needs: dict[str, list[str]] = {asset_id: [] for asset_id in ids}
    for link in links:
        needs[link.downstream_id].append(link.upstream_id)
    return [asset_id for group in components(needs) for asset_id in group]
