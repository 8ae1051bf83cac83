"""The Markdown list items that the ticket and the comment share."""

from headwater.analysis.diff.results import Diff
from headwater.analysis.impact.results import Impact
from headwater.analysis.unknowns import Unknown
from headwater.export.findings import AffectedAsset, Finding
from headwater.export.markdown import code, codes, prose
from headwater.export.wording import NO_OWNER, caveat, tallies
from headwater.model.wording import spelled

MOST_COLUMNS = 6
MOST_OWNERS = 6
LONGEST_FORMULA = 400


def summary(answer: Impact | Diff) -> list[str]:
    """Return the blocks that follow the verdict."""
    counts = "\n".join(f"- **{effect}**: {text}" for effect, text in tallies(answer.counts).items())
    return [block for block in (caveat(answer), counts) if block]


def asset_title(asset: AffectedAsset, *, owners: bool = True) -> str:
    notes = [spelled(asset.entry.kind), *([] if asset.certain else ["uncertain"])]
    if owners:
        notes.append(codes(asset.entry.owners, MOST_OWNERS) or NO_OWNER)
    notes += filter(None, [asset.entry.usage])
    return f"{code(asset.entry.table)} ({', '.join(notes)})"


def finding_text(finding: Finding) -> str:
    columns = f" {codes(finding.columns, MOST_COLUMNS)}" if finding.columns else ""
    formula = f", in {code(finding.formula, LONGEST_FORMULA)}" if finding.formula else ""
    return f"**{finding.effect}**{columns}{at(finding.location)}: {prose(finding.reason)}{formula}"


def asset_item(asset: AffectedAsset, most: int) -> str:
    lines = [f"- {asset_title(asset)}", *(f"  - {finding_text(each)}" for each in asset.findings[:most])]
    if len(asset.findings) > most:
        lines.append(f"  - and {len(asset.findings) - most:,} more")
    return "\n".join(lines)


def unknown_text(entry: Unknown) -> str:
    name = entry.table or entry.location
    return f"{code(name) if name else 'An input'}{at(entry.table and entry.location)}: {prose(entry.reason)}"


def at(location: str | None) -> str:
    return f" at {code(location)}" if location else ""
