"""The `scan` and `forget` commands."""

from typing import Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import heading, paragraph
from headwater.cli.options import Debug, Full, Json, Store, Strict, command_line, open_project
from headwater.cli.problems import problem_lines, uncompiled_warning
from headwater.cli.progress import shown_progress
from headwater.cli.summary import summary_lines
from headwater.model.times import minute
from headwater.model.wording import counted


def scan(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH|URL]...",
            help="A dbt project, SQL, a query log, a tool's files, or a warehouse's URL.",
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option("--dialect", metavar="NAME", help="The SQL dialect. It is remembered for these inputs."),
    ] = None,
    type: Annotated[
        str | None,
        typer.Option("--type", metavar="TYPE", help="Read them as this type of input, without guessing."),
    ] = None,
    compile: Annotated[bool, typer.Option("--compile", help="Run your own `dbt compile` first.")] = False,
    executor: Annotated[
        str | None,
        typer.Option(
            "--executor", metavar="WHERE", help="Where to bind SQL: local, local:N or dask://HOST:PORT."
        ),
    ] = None,
    strict: Strict = False,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Add or refresh inputs.

    With no path: every input of headwater.yml and of earlier scans, or else the current folder.
    """
    project = open_project(context)
    with shown_progress() as progress:
        result = project.scan(
            *paths or (), dialect=dialect, type=type, compile=compile, executor=executor, progress=progress
        )
    if json:
        terminal.print_json(result)
        if warning := uncompiled_warning(result.problems):
            terminal.report("warning", warning)
    else:
        problems = [problem for problem in result.problems if problem.code != "unreadable_input"]
        lines = summary_lines(result) + problem_lines(problems, full=full)
        guessed = any(each.type == "sql" and each.dialect is None for each in result.inputs)
        if guessed and any(problem.code == "parse_error" for problem in problems):
            lines += heading(
                "SQL files were read as standard SQL. Name their dialect with --dialect.", "yellow"
            )
        if result.sample:
            lines += [[], [("Next: ", "bold"), (command_line(context, "trace", result.sample), "")]]
        elif result.assets:
            lines += [[], [("Next: ", "bold"), (command_line(context, "ls"), "")]]
        terminal.print_lines(lines)
    for failure in result.failed:
        kept = f"\nIts facts from {minute(failure.scanned_at)} are kept." if failure.scanned_at else ""
        terminal.report("error", f"{failure.error}{kept}")
    if strict and result.gaps:
        terminal.report("error", f"--strict is set, and the scan has {counted(len(result.gaps), 'problem')}.")
    if result.failed or (strict and result.gaps):
        raise typer.Exit(1)


def forget(
    context: typer.Context,
    input: Annotated[str, typer.Argument(metavar="INPUT", help="The input's name or path.")],
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Remove an input, and the lineage that only it stated."""
    result = open_project(context).forget(input)
    if json:
        terminal.print_json(result)
    else:
        terminal.print_lines(
            paragraph(f"Forgot {result.input}. The store has {counted(result.assets, 'asset')}.")
        )
    if result.listed_in:
        terminal.report("warning", f"the next scan brings it back, unless you change {result.listed_in}.")
