"""The `unused` command."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned, heading, paragraph
from headwater.cli.options import Debug, Exclude, Full, Json, Store, open_project
from headwater.cli.terminal import Line, Span
from headwater.model.wording import counted, listed, place_name, spelled

if TYPE_CHECKING:
    from headwater.project import Idle, LogSpan, UnusedReport

MOST_COLUMNS = 6


def unused(
    context: typer.Context,
    selectors: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SELECTOR]...", help="List only these assets, such as layer:staging."),
    ] = None,
    exclude: Exclude = None,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """List the columns and assets that reach no consumer."""
    warn = partial(terminal.report, "warning")
    report = open_project(context).unused(*selectors or (), exclude=exclude or (), warn=warn)
    if json:
        terminal.print_json(report.entries)
    else:
        terminal.print_lines(_lines(report, full))


def _lines(report: "UnusedReport", full: bool) -> list[Line]:
    dead = [entry for entry in report.entries if entry.status == "unused"]
    unheard = [entry for entry in report.entries if entry.status != "unused"]
    assets, columns = ([e for e in dead if (e.column is None) == is_whole] for is_whole in (True, False))
    found = f"{counted(len(assets), 'asset')} and {counted(len(columns), 'column')} reach no consumer."
    lines = paragraph(found if dead else "Nothing is unused.", "bold") + _evidence(report)
    if assets:
        lines += heading(f"Unused assets ({len(assets):,}), readers first")
        lines += aligned(([(e.table, "cyan"), (spelled(e.kind), "dim"), (e.reason, "")] for e in assets), 2)
    if columns:
        lines += heading(f"Unused columns ({len(columns):,})") + _by_table(columns, full)
    if unheard:
        lines += heading("No known reader")
        lines += paragraph(
            "Something unseen may read these marts, so what they need counts as used.", "dim", 2
        )
        lines += _by_table(unheard, full)
    if report.unknown:
        lines += heading("Lineage is unknown here", "bold yellow")
        for each in report.unknown:
            outcome = "all that it reads counts as used" if each.id else "it may read anything above"
            place = each.table if each.id else each.location or each.table
            lines += paragraph(f"{place}: {each.reason.rstrip('.')}; {outcome}.", indent=2, hang="  ")
    if not full and any(entry.column for entry in report.entries):
        lines += heading("--full gives every column with its reason.", "dim")
    return lines


def _evidence(report: "UnusedReport") -> list[Line]:
    counts = ", ".join(counted(count, kind) for kind, count in report.consumers.items())
    lines = paragraph(
        f"Consumers counted: {counts}." if counts else "No consumer is known: only marts count as uses."
    )
    for log in report.logs:
        lines += paragraph(_span(log))
    if not report.logs:
        lines += paragraph(
            "No query log was scanned, so queries that people run by hand are not seen.", "yellow"
        )
    return lines


def _span(log: "LogSpan") -> str:
    days = f"{counted(log.days, 'day')}, from {log.first_day} to {log.last_day}" if log.days else "no times"
    return f"The query log {log.input} ({', '.join(log.platforms)}) has {days}."


def _by_table(entries: Sequence["Idle"], full: bool) -> list[Line]:
    rows: list[list[Span]] = []
    for _, group in groupby(entries, lambda entry: entry.id):
        own = list(group)
        if full:
            rows += ([(place_name(e.table, e.column), "cyan"), (e.reason, "")] for e in own)
        else:
            names = [entry.column for entry in own if entry.column]
            rows.append([(own[0].table, "cyan"), (listed(names, MOST_COLUMNS) or "all of it", "")])
    return list(aligned(rows, 2))
