"""Follows a finding downstream, column by column where it concerns only some."""

from collections.abc import Iterable, Sequence
from typing import get_args

from headwater.analysis.impact.findings import Findings
from headwater.analysis.impact.readers import Readers
from headwater.analysis.impact.results import Affected
from headwater.analysis.impact.values import Changed, follow_values, reason_of
from headwater.model.assets import Asset, Layer
from headwater.model.graph import Graph
from headwater.model.incidents import Exposed, Finding
from headwater.model.owners import distinct

_LAYERS = get_args(Layer)[::-1]
_KINDS = ("dashboard", "sync", "export", "application", "ml", "notebook", "query", "chart", "metric")


class Exposure:
    def __init__(self, graph: Graph, assets: Iterable[Asset]) -> None:
        self.graph = graph
        self.assets = {asset.id: asset for asset in assets}
        self._readers = Readers(graph)
        self._reached: dict[tuple[str, tuple[str, ...], bool], dict[str, list[Affected]]] = {}

    def reached(self, finding: Finding) -> dict[str, list[Affected]]:
        """Return what it spoils, by asset."""
        if finding.asset_id not in self.assets or not finding.asset_id:
            return {}
        key = finding.asset_id, finding.columns, finding.check == "schema"
        if key not in self._reached:
            self._reached[key] = self._follow(*key)
        return self._reached[key]

    def affected(self, findings: Sequence[Finding]) -> list[Exposed]:
        """Return one entry for each asset, those that people look at first."""
        found: dict[str, Exposed] = {}
        for finding in findings:
            for asset_id, entries in self.reached(finding).items():
                entry, asset = max(entries, key=lambda each: each.certain), self.assets[asset_id]
                if asset_id != findings[0].asset_id and asset_id not in found:
                    found[asset_id] = Exposed(
                        id=asset_id,
                        table=asset.table,
                        column=entry.column if len(entries) == 1 else None,
                        kind=asset.kind,
                        reason=entry.reason,
                        location=entry.location,
                        owners=asset.owners,
                        certain=entry.certain,
                        layer=asset.layer,
                        url=asset.url,
                    )
        return sorted(found.values(), key=_prominence)

    def owners(self, findings: Sequence[Finding], affected: Sequence[Exposed]) -> tuple[str, ...]:
        faulty = (
            self.assets[each.asset_id] for each in findings if each.asset_id in self.assets and each.asset_id
        )
        owners = [owner for asset in faulty for owner in asset.owners]
        owners += (owner for entry in affected if entry.layer == "consumer" for owner in entry.owners)
        return tuple(distinct(owners))

    def _follow(self, asset_id: str, columns: tuple[str, ...], breaks: bool) -> dict[str, list[Affected]]:
        findings = Findings(self.graph)
        starts = [Changed(asset_id, column) for column in columns] or [Changed(asset_id, None)]
        # A reader that names a lost column fails as a whole.
        for column in columns if breaks else ():
            for edge in self._readers.column_edges(asset_id, column):
                reader = self.assets[edge.downstream_id or ""]
                reason = (
                    reason_of(edge) if edge.kind != "mention" else f"names {edge.upstream_table}.{column}"
                )
                findings.add(reader, None, "changes", reason, edge.location, certain=edge.certain)
                starts.append(Changed(reader.id, None, edge.certain))
        follow_values(starts, self._readers, findings)
        reached: dict[str, list[Affected]] = {}
        for entry in findings.outcome([asset_id], with_unread=False).affected:
            reached.setdefault(entry.id, []).append(entry)
        return reached


def _prominence(entry: Exposed) -> tuple[int, int, str]:
    kind = _KINDS.index(entry.kind) if entry.kind in _KINDS else len(_KINDS)
    return _LAYERS.index(entry.layer), kind, entry.table.lower()
