"""Says what a scan found."""

from typing import TYPE_CHECKING

from headwater.cli.layout import paragraph
from headwater.cli.terminal import Line
from headwater.model.wording import counted

if TYPE_CHECKING:
    from headwater.project import InputStatus, ScanResult


def summary_lines(result: "ScanResult") -> list[Line]:
    scanned = ", ".join(_described(each) for each in result.inputs if each.status == "scanned")
    lines = paragraph(f"Scanned {scanned}{'' if result.changed else ': no change'}", "bold")
    facts = [f"Forgot {name}, which headwater.yml no longer gives" for name in result.forgotten]
    if kept := [each for each in result.inputs if each.status == "kept"]:
        facts.append(f"Counted with {', '.join(map(_described, kept))}, scanned earlier")
    kinds = ", ".join(counted(count, kind) for kind, count in result.assets_by_kind.items())
    facts.append(counted(result.assets, "asset") + (f": {kinds}" if kinds else ""))
    facts.append(f"{counted(result.columns, 'column')}, {counted(result.edges, 'edge')}")
    lines += (line for fact in facts for line in paragraph(fact, indent=2, hang="  "))
    return lines + _coverage(result)


def _described(entry: "InputStatus") -> str:
    name = "this project's folder" if entry.name == "." else entry.name
    if entry.type == "declared":
        return name
    stale = "last scan failed" if entry.error else None
    return f"{name} ({', '.join(filter(None, (entry.type, entry.dialect, stale)))})"


def _coverage(result: "ScanResult") -> list[Line]:
    full, partial, unknown = (
        result.assets_by_coverage.get(level, 0) for level in ("full", "partial", "unknown")
    )
    total = full + partial + unknown
    if not total:
        return paragraph("No column lineage: no asset has code", "yellow", indent=2)
    # Rounded down, so that 100% means all.
    words = [
        f"Full column lineage for {full:,} of {counted(total, 'asset')} with code ({100 * full // total}%)"
    ]
    if partial:
        words.append(f"partial for {partial:,}")
    if unknown:
        words.append(f"tables only for {unknown:,}")
    return paragraph("; ".join(words), "green" if full == total else "yellow", indent=2, hang="  ")
