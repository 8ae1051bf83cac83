"""The `doctor` command."""

from typing import Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned, paragraph
from headwater.cli.options import Debug, Json, Store, open_project
from headwater.model.wording import counted

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(
    context: typer.Context,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="An input's name, path or URL.")
    ] = None,
    dialect: Annotated[str | None, typer.Option("--dialect", metavar="NAME", help="The SQL dialect.")] = None,
    type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Try them as this type of input.")
    ] = None,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Try each input, and name the grant, variable or extra that it lacks.

    With no argument: every input that a scan would read. Nothing is stored.
    """
    diagnosis = open_project(context).doctor(*paths or (), dialect=dialect, type=type)
    if json:
        terminal.print_json(diagnosis)
    else:
        lines: list[terminal.Line] = []
        for each in diagnosis.inputs:
            typed = each.type not in (None, "declared", each.name)
            lines += paragraph(f"{each.name} ({each.type})" if typed else each.name, "bold")
            rows = [
                [(check.status, _STYLES[check.status]), (check.subject, "dim"), (check.message, "")]
                for check in each.checks
            ]
            lines += aligned(rows, indent=2)
        statuses = [check.status for each in diagnosis.inputs for check in each.checks]
        tally = (
            f"{counted(statuses.count('failed'), 'failure')}, {counted(statuses.count('warning'), 'warning')}"
        )
        terminal.print_lines(
            [*lines, [], *paragraph(f"Tried {counted(len(diagnosis.inputs), 'input')}: {tally}")]
        )
    if not diagnosis.ok:
        raise typer.Exit(1)
