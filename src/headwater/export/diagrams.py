"""Draws assets or their columns for Mermaid and for Graphviz."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from headwater.export.mermaid import label
from headwater.export.text import one_line, printable
from headwater.model.assets import Asset, Layer
from headwater.model.edges import CARRYING_ROLES, Edge
from headwater.model.wording import spelled

MERMAID_ARROWS = 500
MERMAID_CHARACTERS = 50_000
"""Mermaid draws no more than these, unless its settings are changed."""

_COLOURS: dict[Layer, tuple[str, str]] = {
    "source": ("#dafbe1", "#1a7f37"),
    "staging": ("#ddf4ff", "#0969da"),
    "intermediate": ("#fbefff", "#8250df"),
    "mart": ("#fff8c5", "#9a6700"),
    "consumer": ("#ffeff7", "#bf3989"),
}
_INK = "#1f2328"


class Box(NamedTuple):
    name: str
    layer: Layer
    note: str | None = None
    columns: tuple[str, ...] = ()


class Arrow(NamedTuple):
    upstream: str
    downstream: str
    upstream_column: str | None = None
    downstream_column: str | None = None
    dotted: bool = False


def drawing(assets: Sequence[Asset], edges: Iterable[Edge]) -> tuple[dict[str, Box], list[Arrow]]:
    """Draw the edges between these assets. One that is a guess, or carries no data, is dotted."""
    columns: dict[str, dict[str, None]] = {asset.id: {} for asset in assets}
    solid: dict[Arrow, bool] = {}
    for edge in edges:
        ends = Arrow(
            edge.upstream_id or "", edge.downstream_id or "", edge.upstream_column, edge.downstream_column
        )
        if ends.upstream in columns and ends.downstream in columns:
            carries = edge.kind == "table" or edge.role in CARRYING_ROLES
            solid[ends] = solid.get(ends, False) or (edge.certain and carries)
    by_column = {ends[:2] for ends in solid if ends.upstream_column is not None}
    arrows = [
        ends._replace(dotted=not is_solid)
        for ends, is_solid in solid.items()
        if ends.upstream_column is not None or ends[:2] not in by_column
    ]
    for arrow in arrows:
        for asset_id, name in zip(arrow[:2], arrow[2:4], strict=True):
            if isinstance(name, str):
                columns[str(asset_id)][name] = None
    boxes = {
        asset.id: Box(
            asset.table,
            asset.layer,
            spelled(asset.kind) if asset.layer == "consumer" else None,
            tuple(columns[asset.id]),
        )
        for asset in assets
    }
    return boxes, arrows


def _keys(boxes: Mapping[str, Box]) -> dict[tuple[str, str | None], str]:
    keys: dict[tuple[str, str | None], str] = {}
    for number, (asset_id, box) in enumerate(boxes.items()):
        keys[asset_id, None] = f"n{number}"
        keys |= {(asset_id, name): f"n{number}c{at}" for at, name in enumerate(box.columns)}
    return keys


def mermaid(boxes: Mapping[str, Box], arrows: Iterable[Arrow]) -> str:
    keys, lines = _keys(boxes), ["flowchart LR"]
    for asset_id, box in boxes.items():
        key, title = keys[asset_id, None], label(box.name) or " "
        if box.columns:
            lines.append(f'  subgraph {key}["{title}"]')
            lines += (f'    {keys[asset_id, name]}["{label(name) or " "}"]' for name in box.columns)
            lines.append("  end")
        else:
            lines.append(f'  {key}["{title}{f"<br>{label(box.note)}" if box.note else ""}"]')
    for each in arrows:
        start, end = keys[each.upstream, each.upstream_column], keys[each.downstream, each.downstream_column]
        lines.append(f"  {start} {'-.->' if each.dotted else '-->'} {end}")
    for layer, (fill, stroke) in _COLOURS.items():
        if members := [keys[asset_id, None] for asset_id, box in boxes.items() if box.layer == layer]:
            lines.append(f"  classDef {layer} fill:{fill},stroke:{stroke},color:{_INK}")
            lines.append(f"  class {','.join(members)} {layer}")
    return "\n".join(lines) + "\n"


def dot(boxes: Mapping[str, Box], arrows: Iterable[Arrow]) -> str:
    keys = {place: key.replace("c", ":c") for place, key in _keys(boxes).items()}
    lines = ["digraph lineage {", "  rankdir=LR", '  node [shape=plain, fontname="Helvetica"]']
    for asset_id, box in boxes.items():
        fill, stroke = _COLOURS[box.layer]
        note = f"<br/>{_xml(box.note)}" if box.note else ""
        rows = [f'<tr><td bgcolor="{fill}"><b>{_xml(box.name)}</b>{note}</td></tr>']
        rows += (
            f'<tr><td port="c{at}" align="left">{_xml(name)}</td></tr>' for at, name in enumerate(box.columns)
        )
        frame = f'<table border="0" cellborder="1" cellspacing="0" cellpadding="4" color="{stroke}">'
        lines.append(f"  {keys[asset_id, None]} [label=<{frame}{''.join(rows)}</table>>]")
    for each in arrows:
        start, end = keys[each.upstream, each.upstream_column], keys[each.downstream, each.downstream_column]
        lines.append(f"  {start} -> {end}{' [style=dashed]' if each.dotted else ''}")
    return "\n".join([*lines, "}"]) + "\n"


def _xml(text: str) -> str:
    """Graphviz puts the node's own name for `\\N`, and the like, even inside such a label."""
    plain = printable(one_line(text)).replace("\\", "\\\\").replace("\ufffe", "").replace("\uffff", "")
    return "".join(f"&#{ord(each)};" if each in "&<>\"'[]" else each for each in plain) or " "
