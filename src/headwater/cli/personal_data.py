"""Shows the answer of `pii`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from headwater.cli.layout import aligned, heading, paragraph
from headwater.cli.terminal import Line, Span
from headwater.export.pii_report import UNTYPED, key_text
from headwater.export.text import shorten
from headwater.export.wording import NO_OWNER
from headwater.model.times import second
from headwater.model.wording import counted, listed, place_name, spelled

if TYPE_CHECKING:
    from headwater.project import PiiHit, PiiReport, StoredCopy

LONGEST_FORMULA = 60
MOST_NAMED = 2

_STYLES = {"raw": "red", "derived": "yellow", "hashed": "blue", "aggregated": "dim"}


def pii_lines(report: "PiiReport", *, full: bool) -> list[Line]:
    if report.suggesting:
        return _suggestions(report.hits)
    if report.erasure is None:
        lines = _places(report, full)
    else:
        lines = paragraph(f"To erase {report.erasure}, clear these in order.", "bold")
        lines += (line for copy in report.copies for line in _copy(copy))
    unknown = [hit for hit in report.hits if hit.basis == "unknown"]
    if unknown or report.unknown:
        lines += heading("Lineage is unknown here, so these may hold more", "bold yellow")
        lines += _unknown(unknown)
        for each in report.unknown:
            lines += paragraph(f"{each.location or each.table}: {each.reason}", indent=2, hang="  ")
    if report.cleared:
        lines += heading("Cleared")
        lines += aligned(([(_name(hit), "cyan"), (hit.reason or "", "")] for hit in report.cleared), 2)
    if report.violations:
        lines += heading(f"Policy violations ({len(report.violations):,})", "bold red")
        lines += aligned(
            ([(place_name(e.table, e.column), "cyan"), (e.message, "")] for e in report.violations), 2
        )
    asked = f"As it was at {second(report.at)}: r" if report.at else "R"
    return lines + heading(
        f"{asked}evision {report.revision}, scanned at {second(report.scanned_at)}.", "dim"
    )


def _places(report: "PiiReport", full: bool) -> list[Line]:
    hits = [hit for hit in report.hits if hit.basis not in ("unknown", "cleared")]
    columns = {(hit.id, hit.column) for hit in hits if hit.form != "aggregated"}
    if not hits:
        scope = "the selected assets" if report.selectors else "any column"
        lines = paragraph(f"No personal data is known to be in {scope}.", "bold")
        return lines + paragraph(
            "Only marked columns are followed; `headwater pii --suggest` lists candidates."
        )
    assets = counted(len({asset_id for asset_id, _ in columns}), "asset")
    lines = paragraph(f"Personal data is in {counted(len(columns), 'column')} of {assets}.", "bold")
    for pii_type in sorted({hit.pii_type or "" for hit in hits}):
        own = [hit for hit in hits if (hit.pii_type or "") == pii_type]
        lines += heading(f"{pii_type or UNTYPED} ({len(own):,})")
        if full:
            lines += (line for hit in own for line in (*aligned([_row(hit)], 2), *_path(hit)))
        else:
            lines += aligned(map(_row, own), 2)
    return lines


def _name(hit: "PiiHit") -> str:
    return place_name(hit.table, hit.column) + (
        f" (at {listed(hit.fields, MOST_NAMED)})" if hit.fields else ""
    )


def _row(hit: "PiiHit") -> list[Span]:
    form = hit.form if hit.certain else f"{hit.form}?"
    return [(_name(hit), "cyan"), (spelled(hit.kind), "dim"), (form, _STYLES[hit.form]), (_way(hit), "")]


def _way(hit: "PiiHit") -> str:
    if hit.basis == "upstream":
        return f"not marked, but {listed(hit.origins, MOST_NAMED)} comes from it"
    if len(hit.path) < 2:
        return "marked"
    before, last = hit.path[-2:]
    is_copy = (last.formula or "").rpartition(".")[2].strip('"`').lower() in (
        "",
        (before.column or "").lower(),
    )
    formula = "" if is_copy else f": {shorten((last.formula or '').partition('; ')[0], LONGEST_FORMULA)}"
    marked = "marked, and " if hit.basis == "marked" else ""
    return f"{marked}from {place_name(before.table, before.column)}{formula}"


def _path(hit: "PiiHit") -> list[Line]:
    rows = (
        [(place_name(hop.table, hop.column), "dim"), (hop.location or "", "dim"), (hop.formula or "", "")]
        for hop in hit.path
    )
    return list(aligned(rows, 6)) if hit.path[1:] else []


def _unknown(hits: Sequence["PiiHit"]) -> list[Line]:
    by_asset: dict[str, list[PiiHit]] = {}
    for hit in hits:
        by_asset.setdefault(hit.id, []).append(hit)
    rows = (
        [
            (own[0].table, "cyan"),
            (", ".join(f"{hit.form} {hit.pii_type or 'personal data'}" for hit in own), ""),
            (own[0].reason or "", "dim"),
        ]
        for own in by_asset.values()
    )
    return list(aligned(rows, 2))


def _copy(copy: "StoredCopy") -> list[Line]:
    about = f"{spelled(copy.kind)}, {', '.join(copy.owners) or NO_OWNER}"
    columns = ", ".join(name if form == "raw" else f"{name} ({form})" for name, form in copy.columns.items())
    rows = [
        [("holds" if copy.certain else "may hold", "dim"), (columns or "it in any column", "")],
        [("do", "dim"), (copy.action, "" if copy.rebuild_clears else "yellow")],
    ]
    if not copy.rebuild_clears:
        rows.append([("find by", "dim"), ("; ".join(map(key_text, copy.keys)) or "no key is known", "")])
    return [
        [],
        [(f"{copy.step:>3}. ", ""), (copy.table, "bold cyan"), (f"  {about}", "dim")],
        *aligned(rows, 5),
    ]


def _suggestions(hits: Sequence["PiiHit"]) -> list[Line]:
    if not hits:
        return paragraph("No unmarked source column has a name that looks personal.")
    lines = paragraph(
        f"{counted(len(hits), 'unmarked source column')} may be personal, by name alone.", "bold"
    )
    lines += aligned(([(f"{_name(hit)}:", "cyan"), (hit.pii_type or "", "")] for hit in hits), 2)
    return lines + heading("Nothing is marked yet. Put the right lines under `pii:` in headwater.yml.", "dim")
