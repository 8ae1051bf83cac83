"""The `history` command."""

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned, heading, paragraph, the_rest
from headwater.cli.options import Debug, Full, Json, Store, open_project
from headwater.cli.terminal import Line
from headwater.export.text import one_line, shorten
from headwater.model.times import second
from headwater.model.wording import counted, listed, place_name, spelled

if TYPE_CHECKING:
    from headwater.project import HistoryEvent

MOST_REVISIONS = 20
MOST_EVENTS = 25
MOST_INPUTS = 3
LONGEST_TEXT = 70

_WORDS = {
    "column_added": "added",
    "column_removed": "removed",
    "column_retyped": "retyped",
    "rows": "joins or filters",
    "read_added": "now reads",
    "read_removed": "no longer reads",
    "code": "code edited",
}


def history(
    context: typer.Context,
    target: Annotated[
        str | None,
        typer.Argument(metavar="[TARGET]", help="An asset or asset.column, even one that is gone."),
    ] = None,
    since: Annotated[
        str | None, typer.Option("--since", metavar="DATE", help="Leave out what changed before then.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", metavar="N", min=1, help="The newest N revisions that changed something."),
    ] = None,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """List what changed and when, the newest first."""
    is_cut = limit is None and not (full or json or since)
    events = open_project(context).history(target, since=since, limit=MOST_REVISIONS + 1 if is_cut else limit)
    if json:
        terminal.print_json(events)
        return
    revisions = [list(own) for _, own in groupby(events, lambda event: event.revision)]
    lines = [line for own in revisions[: MOST_REVISIONS if is_cut else None] for line in _revision(own, full)]
    if is_cut and len(revisions) > MOST_REVISIONS:
        lines += heading("There are earlier changes; --since or --full lists them.", "dim")
    terminal.print_lines(lines[1:] or paragraph(f"Nothing has changed{f' since {since}' if since else ''}."))


def _revision(events: "list[HistoryEvent]", full: bool) -> list[Line]:
    first = events[0]
    inputs = f", from {listed(first.inputs, None if full else MOST_INPUTS)}" if first.inputs else ""
    lines = heading(f"{second(first.at)}  revision {first.revision}{inputs}")
    created = Counter(event.kind for event in events if event.change == "created")
    if not full and created.total() > MOST_EVENTS:
        kinds = ", ".join(counted(count, kind) for kind, count in created.most_common())
        lines += paragraph(f"first seen: {kinds}", indent=2, hang="  ")
        events = [event for event in events if event.change != "created"]
    shown = events if full else events[:MOST_EVENTS]
    rows = (
        [(place_name(e.table, e.column), "cyan"), (_change(e), ""), (_detail(e, full), "dim")] for e in shown
    )
    return [*lines, *aligned(rows, 2), *the_rest(len(events) - len(shown))]


def _change(event: "HistoryEvent") -> str:
    if event.change in ("created", "removed"):
        return f"{spelled(event.kind)} {'first seen' if event.change == 'created' else 'removed'}"
    return (event.subject or "") if event.change == "property" else _WORDS.get(event.change, event.change)


def _detail(event: "HistoryEvent", full: bool) -> str:
    before, after = (one_line(text or "") for text in (event.before, event.after))
    if event.change in ("column_added", "column_removed") or not (before or after):
        return before or after or event.subject or ""
    if not full:
        before, after = _differing(before, after)
    return f"{before or 'none'} -> {after or 'none'}"


def _differing(before: str, after: str) -> tuple[str, str]:
    """Cut two long texts so that the place where they part is still in sight."""
    same = next((at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    start = (min(len(before), len(after)) if same is None else same) - LONGEST_TEXT // 3
    if start > 0 and max(len(before), len(after)) > LONGEST_TEXT:
        before, after = f"... {before[start:]}", f"... {after[start:]}"
    return shorten(before, LONGEST_TEXT), shorten(after, LONGEST_TEXT)
