"""A diff as a pull-request comment, of a length that GitHub accepts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import quote

from headwater.analysis.diff.results import Caution, Diff
from headwater.export.changes import ToldChange, told_changes, versions
from headwater.export.excerpts import excerpts, joined
from headwater.export.findings import by_asset, gravest_first, is_consumer
from headwater.export.items import LONGEST_FORMULA, asset_item, at, summary, unknown_text
from headwater.export.markdown import code, codes, fenced, folded, prose
from headwater.export.mermaid import flowchart
from headwater.export.wording import VERDICTS, WARNINGS, what_changed
from headwater.model.wording import place_name

# GitHub takes 65,536 characters. No way of counting them gives more than the bytes.
MOST_BYTES = 60_000
LONGEST_KEY = 100
LONGEST_SELECTOR = 2000
MOST_OPEN_ROWS = 12
MOST_FINDINGS = 3
MOST_EDITS = 10
MOST_ELSEWHERE = 3


@dataclass
class _Section:
    title: str
    rows: Sequence[str]
    open: bool = False
    """A short one is not folded."""
    kept: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        title, blocks = f"{self.title} ({len(self.rows):,})", ["\n".join(self.kept)]
        if left_out := len(self.rows) - len(self.kept):
            blocks.append(f"{left_out:,} more left out for length. `headwater diff --full` lists them.")
        if not self.open:
            return folded(title, "\n\n".join(blocks))
        if len(self.kept) > MOST_OPEN_ROWS:
            rest = folded(f"{len(self.kept) - MOST_OPEN_ROWS:,} more", "\n".join(self.kept[MOST_OPEN_ROWS:]))
            blocks[:1] = ["\n".join(self.kept[:MOST_OPEN_ROWS]), rest]
        return "\n\n".join([f"### {title}", *blocks])


def diff_comment(diff: Diff, *, key: str | None = None) -> str:
    """Return a pull-request comment in Markdown. Its first line is a hidden marker, one for each `key`."""
    title = f"## headwater{f' ({code(key)})' if key else ''}: {VERDICTS[diff.verdict].lower()}"
    head = [_marker(key), title, *summary(diff)]
    foot = [f"<sub>Compared {code(diff.base)} with {code(diff.head)}.</sub>"]
    if diff.selector:
        foot.insert(0, _selector(diff.selector))
    urgent, detail = _sections(diff)
    graph = _graph(diff)

    def written() -> str:
        return "\n\n".join([*head, *map(str, urgent), *graph, *map(str, detail), *foot]) + "\n"

    # The margin below GitHub's limit covers the folds that rows bring with them.
    room = MOST_BYTES - _size(written())
    # Each in turn may take two thirds of what is left, so that the last still get some.
    for sections in (urgent, detail[:1], detail):
        room = _fill(sections, room * 2 // 3) + room // 3
    _fill(detail, _fill(urgent, room))
    return written()


def _marker(key: str | None) -> str:
    if not key:
        return "<!-- headwater diff -->"
    # Two dashes may not stand inside an HTML comment.
    spelled = quote(key, errors="backslashreplace").replace("--", "%2D%2D")
    if len(spelled) > LONGEST_KEY:
        spelled = sha256(spelled.encode()).hexdigest()
    return f"<!-- headwater diff {spelled} -->"


def _sections(diff: Diff) -> tuple[list[_Section], list[_Section]]:
    assets = gravest_first(by_asset(diff.affected))
    consumers = [asset for asset in assets if is_consumer(asset.entry)]
    models = [asset for asset in assets if not is_consumer(asset.entry)]
    broken = [asset for asset in models if asset.entry.effect == "breaks"]
    own = told_changes(change for change in diff.changes if not change.inherited)
    inherited = told_changes(change for change in diff.changes if change.inherited)
    urgent = [
        _Section("Consumers", [asset_item(asset, MOST_FINDINGS) for asset in consumers], open=True),
        _Section("Broken", [asset_item(asset, MOST_EDITS) for asset in broken], open=True),
        _Section("Warnings", [_warning_item(warning) for warning in diff.warnings], open=True),
        _Section("Not analysed", [f"- {unknown_text(entry)}" for entry in diff.unknown], open=True),
    ]
    detail = [
        _Section("What changed", [_change_item(each) for each in own]),
        _Section("Inherited from upstream", [_change_item(each) for each in inherited]),
        _Section("Affected models", [asset_item(asset, MOST_FINDINGS) for asset in models[len(broken) :]]),
    ]
    return [each for each in urgent if each.rows], [each for each in detail if each.rows]


def _fill(sections: list[_Section], room: int) -> int:
    """Give each section a row in turn, so that a long one crowds out no other. Return the room left."""
    while sections := [each for each in sections if len(each.kept) < len(each.rows)]:
        for section in list(sections):
            row = section.rows[len(section.kept)]
            if _size(row) < room:
                room -= _size(row) + 1
                section.kept.append(row)
            else:
                sections.remove(section)
    return room


def _warning_item(warning: Caution) -> str:
    name = code(place_name(warning.table, warning.column))
    return f"- **{WARNINGS[warning.code]}** {name}{at(warning.location)}: {prose(warning.message)}"


def _change_item(told: ToldChange) -> str:
    change = told.change
    item = f"- **{what_changed(change)}** {code(place_name(change.table, change.column))}"
    place = at(change.location)
    if told.elsewhere:
        place += f", and the same in {codes(told.elsewhere, MOST_ELSEWHERE)}"
    if change.change in ("renamed", "retyped") and change.before and change.after:
        old = f" from {code(change.before)}" if change.change == "retyped" else ""
        return f"{item}{old} to {code(change.after)}{place}"
    if change.inherited:
        return item + place
    sides = zip("-+", excerpts(*versions(change), LONGEST_FORMULA), strict=True)
    lines = [f"{sign} {joined(pieces)}" for sign, pieces in sides if pieces]
    return f"{item}{place}\n{fenced(lines, 'diff', '  ')}" if lines else item + place


def _graph(diff: Diff) -> list[str]:
    if (chart := flowchart(diff)) is None:
        return []
    note = f"The graph shows {chart.drawn} of {chart.assets:,} assets."
    if any("-.->" in line for line in chart.lines):
        note += " A dotted arrow passes through others."
    return [fenced(chart.lines, "mermaid"), *([note] if chart.drawn < chart.assets else [])]


def _selector(selector: str) -> str:
    body = "It is left out for length. `headwater diff --select-out` prints it."
    return folded("dbt selector", body if len(selector) > LONGEST_SELECTOR else fenced([selector], "text"))


def _size(text: str) -> int:
    return len(text.encode())
