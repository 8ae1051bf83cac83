"""Finds what fails with a broken asset though its own code is sound: charts, dashboards and syncs."""

from collections.abc import Iterator
from typing import NamedTuple

from headwater.analysis.impact.findings import Findings
from headwater.analysis.impact.readers import Readers
from headwater.model.assets import FIELDED, Asset
from headwater.model.edges import Edge

_SHOWN = frozenset({"chart", "query", "metric"})


class Fault(NamedTuple):
    asset: Asset
    field: str | None
    """With None, nothing can read the asset."""
    cause: str
    certain: bool = True


def break_users(first: Fault, readers: Readers, findings: Findings) -> None:
    """Report the fields and charts that are built on a broken field, and what holds them."""
    waiting, seen = [first], {(first.asset.id, first.field)}
    for fault in waiting:
        for edge, reader in _users(fault, readers):
            used = f'"{fault.field}" of {fault.asset.table}' if fault.field else fault.asset.table
            why = f"and {fault.cause}"
            if fault.cause.startswith(f"{fault.asset.table} "):
                why = f"which{fault.cause.removeprefix(fault.asset.table)}"
            certain = fault.certain and edge.certain
            if reader.kind == "dashboard" and edge.kind == "rows":
                reason = f"filters on {used}, {why}"
                findings.add(reader, None, "breaks", reason, None, certain=certain, needs_edit=False)
            elif is_of_tool(reader):
                reason = f"uses {used}, {why}"
                findings.add(reader, None, "breaks", reason, None, certain=certain, needs_edit=False)
                break_frames(reader, readers, findings, certain=certain)
                field = None if reader.kind == "metric" else edge.downstream_column
                if (reader.id, field) not in seen and (
                    field or decides_rows(edge) or reader.kind == "metric"
                ):
                    seen.add((reader.id, field))
                    waiting.append(Fault(reader, field, fault.cause, certain))


def break_with(asset: Asset, reason: str, readers: Readers, findings: Findings, *, certain: bool) -> None:
    """Report what fails with an asset that is broken as a whole."""
    break_frames(asset, readers, findings, certain=certain)
    if is_of_tool(asset):
        break_users(Fault(asset, None, f"{asset.table} {reason}", certain), readers, findings)


def break_frames(asset: Asset, readers: Readers, findings: Findings, *, certain: bool = True) -> None:
    """Report the dashboards that show a broken asset, and the syncs that send it."""
    for edge, reader in readers.of(asset.id):
        if asset.kind in _SHOWN and reader.kind == "dashboard":
            verb, is_sure = "shows", asset.kind != "metric" or reader.coverage != "table"
        elif asset.kind == "query" and reader.kind == "sync":
            verb, is_sure = "sends", True
        else:
            continue
        reason = f"{verb} {asset.table}, which breaks"
        is_sure = is_sure and certain and edge.certain
        findings.add(reader, None, "breaks", reason, None, certain=is_sure, needs_edit=False)


def is_of_tool(asset: Asset) -> bool:
    """Tell a BI tool's fielded asset from dbt's own, and from a chart that an exposure only describes."""
    return asset.kind in FIELDED and (not asset.dbt or "system" in asset.details)


def decides_rows(edge: Edge) -> bool:
    """A grouping is left to the column that shows it, so that it does not take all the others along."""
    return edge.kind == "table" or (edge.kind == "rows" and edge.role != "group")


def _users(fault: Fault, readers: Readers) -> Iterator[tuple[Edge, Asset]]:
    if fault.field is None:
        yield from readers.of(fault.asset.id)
    else:
        for edge in readers.column_edges(fault.asset.id, fault.field):
            yield edge, readers.columns.assets[edge.downstream_id or ""]
