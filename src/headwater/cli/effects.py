"""Reports a verdict and all that is affected: consumers, then models, then their tests."""

from headwater.cli.layout import aligned, heading, paragraph, the_rest
from headwater.cli.terminal import Line
from headwater.cli.trace import unknown_lines
from headwater.export.findings import AffectedAsset, Finding, by_asset, gravest_first, is_check, is_consumer
from headwater.export.text import one_line, shorten
from headwater.export.wording import NO_OWNER, VERDICTS, caveat, proposal, tallies
from headwater.model.wording import listed, spelled
from headwater.project import Diff, Impact

MOST_ASSETS = 25
MOST_FINDINGS = 3
MOST_COLUMNS = 5
MOST_READERS = 5
LONGEST_TEXT = 240
INDENT = 13

_STYLES = {
    "breaks": "bold red",
    "follows": "blue",
    "precision": "magenta",
    "changes": "yellow",
    "unknown": "bold yellow",
    "safe": "green",
}


def impact_lines(impact: Impact, *, full: bool) -> list[Line]:
    verb, *rest = proposal(impact)
    lines = verdict_lines(impact, " ".join([verb.lower(), *rest]))
    if impact.usage:
        last = f", last on {impact.usage.last_at[:10]}" if impact.usage.last_at else ""
        people = list(dict.fromkeys(each.user for each in impact.usage.readers if each.user))
        names = f": {listed(people, MOST_READERS)}" if people else ""
        lines += paragraph(f"It was {impact.usage.summary}{last}{names}.", indent=2)
    return lines + affected_lines(impact, full=full) + unknown_lines(impact.unknown, full=full)


def verdict_lines(answer: Impact | Diff, subject: str) -> list[Line]:
    verdict = (VERDICTS[answer.verdict].upper(), f"bold {_STYLES[answer.verdict]}")
    lines: list[Line] = [[verdict, (f": {subject}", "bold")]]
    counts = ([(effect, _STYLES[effect]), (text, "")] for effect, text in tallies(answer.counts).items())
    lines += aligned(counts, indent=2)
    if words := caveat(answer):
        lines += paragraph(words, "yellow" if answer.unknown else "", indent=2)
    return lines


def affected_lines(answer: Impact | Diff, *, full: bool) -> list[Line]:
    sections: dict[str, list[AffectedAsset]] = {"Consumers": [], "Models": [], "Tests and contracts": []}
    for asset in gravest_first(by_asset(answer.affected)):
        entry = asset.entry
        title = "Consumers" if is_consumer(entry) else "Tests and contracts" if is_check(entry) else "Models"
        sections[title].append(asset)
    lines: list[Line] = []
    for title, assets in sections.items():
        broken = sum(asset.entry.effect == "breaks" for asset in assets)
        shown = assets if full else assets[: broken + MOST_ASSETS]
        lines += heading(title) if assets else []
        lines += (line for asset in shown for line in _asset_lines(asset, full))
        lines += the_rest(len(assets) - len(shown))
    if not all(asset.certain for assets in sections.values() for asset in assets):
        lines += heading(
            "An uncertain asset is linked by table or by a guess, so it may be untouched.", "dim"
        )
    if answer.owners:
        lines += heading("Owners to tell") + paragraph(", ".join(answer.owners), indent=2)
    return lines


def _asset_lines(asset: AffectedAsset, full: bool) -> list[Line]:
    entry = asset.entry
    notes = [] if entry.kind == "model" else [spelled(entry.kind)]
    notes += [] if asset.certain else ["uncertain"]
    if not is_check(entry):
        notes += entry.owners or ([NO_OWNER] if is_consumer(entry) else [])
    notes += filter(None, [entry.usage])
    effect = (f"  {entry.effect}".ljust(INDENT), _STYLES[entry.effect])
    lines: list[Line] = [[effect, (entry.table, "bold cyan"), (f"  {', '.join(notes)}", "dim")]]
    urgent = sum(finding.effect in ("breaks", "precision") for finding in asset.findings)
    shown = asset.findings if full else asset.findings[: max(urgent, MOST_FINDINGS)]
    for finding in shown:
        lines += _finding_lines(finding, finding.effect != entry.effect, full)
    return lines + the_rest(len(asset.findings) - len(shown), INDENT + 2)


def _finding_lines(finding: Finding, name_effect: bool, full: bool) -> list[Line]:
    most = None if full or finding.effect == "breaks" else LONGEST_TEXT
    columns = listed(finding.columns, None if full else MOST_COLUMNS)
    reason = shorten(one_line(finding.reason), most)
    if finding.effect == "breaks":
        text = ": ".join(filter(None, (finding.location, reason)))
    else:
        subject = " ".join(filter(None, (finding.effect if name_effect else "", columns)))
        place = finding.location if finding.effect == "precision" else None
        text = ": ".join(filter(None, (place, subject, reason)))
    lines = paragraph(text, indent=INDENT + 2, hang="  ")
    if finding.formula:
        lines += paragraph(shorten(one_line(finding.formula), most), "magenta", INDENT + 4)
    return lines
