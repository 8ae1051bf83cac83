"""The `trace` command."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import heading, paragraph, the_rest
from headwater.cli.options import Debug, Full, Json, Store, Target, open_project
from headwater.cli.terminal import Line

if TYPE_CHECKING:
    from headwater.project import Trace, Unknown

MOST_UNKNOWN = 8


def trace(
    context: typer.Context,
    target: Target,
    down: Annotated[bool, typer.Option("--down", help="Walk to the consumers, not to the sources.")] = False,
    depth: Annotated[int | None, typer.Option("--depth", metavar="N", help="Stop after N hops.")] = None,
    rows: Annotated[
        bool, typer.Option("--rows", help="Also follow the columns that join, filter and group.")
    ] = False,
    at: Annotated[
        str | None,
        typer.Option("--at", metavar="DATE", help="Use the graph as it was at this ISO date or time."),
    ] = None,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Walk from a column or an asset to its sources or consumers."""
    answer = open_project(context).trace(target, down=down, depth=depth, rows=rows, at=at)
    if json:
        terminal.print_json(answer)
    else:
        terminal.print_lines(trace_lines(answer, full=full))


def trace_lines(answer: "Trace", *, full: bool) -> list[Line]:
    from headwater.cli.trace_tree import trace_tree
    from headwater.cli.tree import draw

    lines = list(draw(trace_tree(answer, full=full)))
    hints = []
    if any(edge.kind == "table" and not edge.certain for edge in answer.edges):
        hints.append("An uncertain asset is linked by table only, so it may not touch this column.")
    if any(edge.kind == "rows" for edge in answer.other_uses):
        hints.append("--rows follows the tables whose rows a column decides.")
    if hints:
        lines += [[], *(line for hint in hints for line in paragraph(hint, "dim"))]
    return lines + unknown_lines(answer.unknown, full=full)


def unknown_lines(unknown: Sequence["Unknown"], *, full: bool) -> list[Line]:
    if not unknown:
        return []
    lines = heading("This answer may be incomplete. Not fully analysed:", "bold yellow")
    shown = unknown if full else unknown[:MOST_UNKNOWN]
    by_reason: dict[str, list[Unknown]] = {}
    for entry in shown:
        by_reason.setdefault(entry.reason, []).append(entry)
    for reason, entries in by_reason.items():
        for entry in entries:
            if not (name := entry.table or entry.location):
                continue
            place = f"   {entry.location}" if entry.table and entry.location else ""
            lines.append([("  ", ""), (name, "cyan"), (place, "dim")])
        lines += paragraph(reason, indent=4 if any(each.table or each.location for each in entries) else 2)
    return lines + the_rest(len(unknown) - len(shown))
