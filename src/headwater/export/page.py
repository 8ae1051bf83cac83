"""The lineage page: three tables and a graph, for a wiki or a README."""

from collections import Counter

from headwater.analysis.outline import Entry, Origin, Outline
from headwater.export.diagrams import Arrow, Box, mermaid
from headwater.export.links import app_link, link
from headwater.export.markdown import code, codes, fenced, prose, table
from headwater.export.wording import NO_OWNER
from headwater.model.assets import Asset
from headwater.model.wording import counted, listed, spelled

REVIEWED = "Last reviewed:"
MOST_NAMED = 5
MOST_DRAWN = 8
"""Sources, and as many consumers."""
MOST_ARROWS = 200


def page(outline: Outline, *, app_url: str, owner: str | None, review: str) -> str:
    """`review` is Markdown, and is kept as it stands."""
    entries = outline.entries
    names = {
        entry.asset.id: link(code(entry.asset.table), app_link(app_url, entry.asset)) for entry in entries
    }
    sources = [(names[e.asset.id], _sources(e), _vias(e)) for e in entries]
    transforms = [(names[e.asset.id], _transform(e), _code(e.asset)) for e in entries]
    readers = [(names[e.asset.id], _consumers(e, app_url), _owners(e)) for e in entries]
    blocks = [
        "## Data lineage",
        f"Page owner: {code(owner) if owner else 'nobody yet'}",
        f"{REVIEWED} {review}",
        f"{counted(len(entries), 'table')}, the most critical first. {link('The app', app_url)} has every "
        "column. `headwater export markdown` writes this part of the page, and overwrites edits to it.",
        *_graph(outline),
        "### Where it comes from",
        table(("Table", "Source", "Via"), sources),
        "### How it is built",
        table(("Table", "Transform", "Code"), transforms),
        "### Who reads it",
        table(("Table", "Consumers", "Owners"), readers),
    ]
    if gaps := list({gap.id: gap.table for entry in entries for gap in entry.gaps}.values()):
        blocks.append(f"Lineage is not whole in {codes(gaps, MOST_NAMED)}, so sources may be missing above.")
    return "\n\n".join(blocks) + "\n"


def _sources(entry: Entry) -> str:
    tables: dict[str, list[Asset]] = {}
    for origin in entry.origins:
        tables.setdefault(origin.name, []).extend(origin.tables)
    named = [
        codes([each.table for each in own]) if len(own) < 3 else f"{code(name)} ({len(own):,} tables)"
        for name, own in tables.items()
    ]
    return listed(named, MOST_NAMED) or "not known"


def _vias(entry: Entry) -> str:
    names: dict[str | None, dict[str, None]] = {}
    for origin in entry.origins:
        names.setdefault(origin.via, {})[origin.name] = None
    if len(names) < 2:
        return prose(next(iter(names), None) or "not known")
    return "; ".join(f"{prose(via or 'not known')} for {codes(list(own), 2)}" for via, own in names.items())


def _transform(entry: Entry) -> str:
    asset = entry.asset
    if asset.layer == "source" or not entry.reads:
        return "none" if asset.layer == "source" else "reads no known table"
    kind = f"dbt {asset.kind}" if asset.dbt else spelled(asset.kind)
    how = (
        f" ({prose(asset.materialization)})"
        if asset.materialization not in (None, asset.kind) and asset.materialization
        else ""
    )
    return f"{kind}{how} of {codes([each.table for each in entry.reads], MOST_NAMED)}"


def _code(asset: Asset) -> str:
    return code(asset.file) if asset.file else "not in a file"


def _consumers(entry: Entry, app_url: str) -> str:
    named = [
        f"{link(code(each.table), app_link(app_url, each))} ({spelled(each.kind)})"
        for each in entry.consumers
    ]
    tables = f"{counted(entry.tables_below, 'table')} built on it" if entry.tables_below else ""
    return "; ".join(filter(None, (listed(named, MOST_NAMED), tables))) or "none is known"


def _owners(entry: Entry) -> str:
    own = entry.asset.owners
    others = list(dict.fromkeys(o for each in entry.consumers for o in each.owners if o not in own))
    return (codes(own) or NO_OWNER) + (f"; of its consumers: {codes(others, MOST_NAMED)}" if others else "")


def _key(end: Asset | Origin) -> str:
    return end.id if isinstance(end, Asset) else f"\0{end.name}\0{end.via}"


def _graph(outline: Outline) -> list[str]:
    boxes = {e.asset.id: Box(e.asset.table, e.asset.layer) for e in outline.entries}
    origins, consumers = Counter[str](), Counter[str]()
    others = {}
    for upstream, downstream, _ in outline.arrows:
        if isinstance(upstream, Origin):
            others[_key(upstream)] = Box(upstream.name, "source", upstream.via and f"via {upstream.via}")
            origins[_key(upstream)] += 1
        elif downstream.id not in boxes:
            others[downstream.id] = Box(downstream.table, "consumer", spelled(downstream.kind))
            consumers[downstream.id] += 1
    drawn = [key for side in (origins, consumers) for key, _ in side.most_common(MOST_DRAWN)]
    boxes |= {key: others[key] for key in drawn}
    arrows = [
        Arrow(_key(up), down.id, dotted=not direct)
        for up, down, direct in outline.arrows
        if _key(up) in boxes and down.id in boxes
    ]
    if not arrows or len(arrows) > MOST_ARROWS:
        return ["These are too many tables to draw here."] if arrows else []
    notes = ["A dotted arrow passes through other assets."] * any(each.dotted for each in arrows)
    if left := len(others) - len(drawn):
        notes.append(f"Not drawn: {left:,} of the sources and consumers.")
    return [fenced(mermaid(boxes, arrows).splitlines(), "mermaid"), *filter(None, [" ".join(notes)])]
