"""Reports a diff: its verdict and effects, then each change with its before and after."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from headwater.cli.effects import LONGEST_TEXT, affected_lines, verdict_lines
from headwater.cli.layout import heading, paragraph, the_rest
from headwater.cli.terminal import Line
from headwater.cli.trace import unknown_lines
from headwater.export.changes import ToldChange, told_changes, versions
from headwater.export.excerpts import excerpts
from headwater.export.text import shorten
from headwater.export.wording import WARNINGS, what_changed
from headwater.model.wording import counted, listed, place_name, spelled
from headwater.project import Caution, Change, Diff

MOST_ASSETS = 40
MOST_CHANGES = 12
MOST_NAMES = 5
MOST_ELSEWHERE = 2


def diff_lines(diff: Diff, *, full: bool) -> list[Line]:
    own = [change for change in diff.changes if not change.inherited]
    inherited = [change for change in diff.changes if change.inherited]
    lines = verdict_lines(diff, f"from {diff.base} to {diff.head}")
    lines += affected_lines(diff, full=full) + _warning_lines(diff.warnings, full)
    if own:
        kinds = Counter(change.change for change in own).most_common()
        lines += heading(f"What changed ({', '.join(f'{kind}: {count:,}' for kind, count in kinds)})")
        lines += _change_lines(own, full)
    if inherited:
        lines += heading("Inherited from upstream, with no edit of their own")
        lines += _change_lines(inherited, full) if full else _folded(inherited)
    return lines + unknown_lines(diff.unknown, full=full)


def _warning_lines(warnings: Sequence[Caution], full: bool) -> list[Line]:
    lines = heading("Warnings", "bold yellow") if warnings else []
    for warning in warnings:
        name = place_name(warning.table, warning.column)
        lines.append([(f"  {WARNINGS[warning.code]}: ", "yellow"), (name, "bold cyan")])
        message = shorten(warning.message, None if full else LONGEST_TEXT)
        lines += paragraph(": ".join(filter(None, (warning.location, message))), indent=4, hang="  ")
    return lines


def _change_lines(changes: Sequence[Change], full: bool) -> list[Line]:
    by_asset: defaultdict[str, list[ToldChange]] = defaultdict(list)
    for told in [ToldChange(change, []) for change in changes] if full else told_changes(changes):
        by_asset[told.change.id].append(told)
    groups = list(by_asset.values())[: None if full else MOST_ASSETS]
    lines: list[Line] = []
    for group in groups:
        first, shown = group[0].change, group[: None if full else MOST_CHANGES]
        kind = "" if first.kind == "model" else spelled(first.kind)
        lines.append([("  ", ""), (first.table, "bold cyan"), (f"  {kind}", "dim")])
        for change, elsewhere in shown:
            lines += _before_and_after(change, full)
            if elsewhere:
                lines += paragraph(f"the same in {listed(elsewhere, MOST_ELSEWHERE)}", "dim", indent=6)
        lines += the_rest(len(group) - len(shown), indent=4)
    return lines + the_rest(len(by_asset) - len(groups))


def _before_and_after(change: Change, full: bool) -> list[Line]:
    line: Line = [
        (f"    {what_changed(change)}", "bold"),
        (f" {change.column}" if change.column else "", "cyan"),
    ]
    place = (f"  {change.location or ''}", "dim")
    if change.change in ("renamed", "retyped") and change.before and change.after:
        old = f" from {change.before}" if change.change == "retyped" else ""
        return [[*line, (f"{old} to {change.after}", ""), place]]
    lines = [[*line, place]]
    sides = excerpts(*versions(change), None if full else LONGEST_TEXT)
    for sign, colour, pieces in zip("-+", ("red", "green"), sides, strict=True):
        if pieces:
            spans = ((text, f"bold {colour}" if differs else "") for text, differs in pieces)
            lines.append([(f"      {sign} ", colour), *spans])
    return lines


def _folded(inherited: Sequence[Change]) -> list[Line]:
    tables = list(dict.fromkeys(change.table for change in inherited))
    words = f"{counted(len(inherited), 'change')} in {listed(tables, MOST_NAMES)}; --full lists them"
    return paragraph(words, "dim", indent=2)
