"""An impact as a migration ticket: the edits in dependency order, grouped by owner."""

from collections import defaultdict
from collections.abc import Iterable

from headwater.analysis.impact.results import Impact
from headwater.export.findings import AffectedAsset, by_asset, gravest_first, is_check, is_consumer
from headwater.export.items import asset_item, asset_title, at, finding_text, summary, unknown_text
from headwater.export.markdown import code, codes, folded, prose
from headwater.export.wording import NO_OWNER, VERDICTS, proposal
from headwater.model.wording import listed

MOST_FINDINGS = 3
MOST_EARLIER_STEPS = 6


def impact_ticket(impact: Impact) -> str:
    """Return a migration ticket in Markdown."""
    change = " ".join(code(part) if position % 2 else part for position, part in enumerate(proposal(impact)))
    assets = by_asset(impact.affected)
    blocks = [f"# {change}", f"**Verdict: {VERDICTS[impact.verdict].lower()}.**", *summary(impact)]
    if impact.usage:
        blocks.append(f"It was {impact.usage.summary}.")
    blocks += ["## Edits", *_edits(impact, assets, change)]
    if imprecise := [asset for asset in assets if any(f.effect == "precision" for f in asset.findings)]:
        blocks += ["## Formulas that lose precision", *_by_owner((each, _review(each)) for each in imprecise)]
    if impact.unknown:
        items = (_task(unknown_text(entry)) for entry in impact.unknown)
        blocks += ["## Not analysed: check by hand", "\n".join(items)]
    unbroken = gravest_first(
        asset for asset in assets if asset.entry.effect != "precision" and not asset.entry.edits
    )
    if consumers := [asset for asset in unbroken if is_consumer(asset.entry)]:
        blocks += ["## Consumers whose owners should know", _listing(consumers)]
    if others := [asset for asset in unbroken if not is_consumer(asset.entry)]:
        blocks.append(folded(f"Affected, with no edit needed ({len(others):,})", _listing(others)))
    return "\n\n".join(blocks) + "\n"


def _edits(impact: Impact, assets: list[AffectedAsset], change: str) -> list[str]:
    first = _task(f"**Step 1.** {change}")
    if "breaks" not in impact.counts:
        return [first, "No other edit is known." if impact.unknown else "Nothing else needs an edit."]
    upstream: defaultdict[str, list[str]] = defaultdict(list)
    for link in impact.links:
        upstream[link.downstream_id].append(link.upstream_id)
    # For each asset, the latest steps on the ways into it, itself included.
    latest: dict[str, set[int]] = {}
    steps: list[tuple[AffectedAsset, str]] = []
    for asset in assets:
        id = asset.entry.id
        earlier = {step for source in (id, *upstream[id]) for step in latest.get(source, ())}
        if asset.entry.edits:
            number = len(steps) + 2
            steps.append((asset, _step(asset, number, sorted(earlier))))
            earlier = {number}
        if not is_check(asset.entry):
            latest[id] = earlier
    order = "The steps are numbered across owners. None depends on a later one, and all depend on the first."
    return [order, first, *_by_owner(steps)]


def _step(asset: AffectedAsset, number: int, earlier: list[int]) -> str:
    numbers = listed([str(step) for step in earlier], MOST_EARLIER_STEPS)
    after = f", after step{'s' * (len(earlier) > 1)} {numbers}" if earlier else ""
    lines = [_task(f"**Step {number}.** {asset_title(asset, owners=False)}{after}")]
    for edit in (finding for finding in asset.findings if finding.effect == "breaks"):
        lines.append(_task(f"Edit{at(edit.location)}: {prose(edit.reason, None)}", indent="  "))
    return "\n".join(lines)


def _review(asset: AffectedAsset) -> str:
    findings = (f"  - {finding_text(each)}" for each in asset.findings if each.effect == "precision")
    return "\n".join([_task(asset_title(asset, owners=False)), *findings])


def _task(text: str, indent: str = "") -> str:
    # GitHub's parser ticks the box if `[x]` stands anywhere on its line, even in code.
    lead = f"To do:\n{indent}  " if "[x]" in text.lower() else ""
    return f"{indent}- [ ] {lead}{text}"


def _by_owner(items: Iterable[tuple[AffectedAsset, str]]) -> list[str]:
    """An asset with several owners is listed once, under them all, so that it has one box to tick."""
    groups: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for asset, item in items:
        groups[tuple(sorted(asset.entry.owners))].append(item)
    return [
        f"### {codes(owners) or NO_OWNER.capitalize()}\n\n" + "\n".join(group)
        for owners, group in groups.items()
    ]


def _listing(assets: list[AffectedAsset]) -> str:
    return "\n".join(asset_item(asset, MOST_FINDINGS) for asset in assets)
