"""The `lint` and `review` commands."""

import os
from enum import StrEnum
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned, heading, paragraph, the_rest
from headwater.cli.options import Debug, Exclude, Full, Json, Store, chosen_form, open_project
from headwater.cli.terminal import Line
from headwater.model.wording import counted, listed

if TYPE_CHECKING:
    from headwater.project import LintReport

MOST_FINDINGS = 20
MOST_UNKNOWN = 5


class Output(StrEnum):
    text = "text"
    json = "json"
    github = "github"


def lint(
    context: typer.Context,
    selectors: Annotated[
        list[str] | None, typer.Argument(metavar="[SELECTOR]...", help="Check only these assets.")
    ] = None,
    exclude: Exclude = None,
    rule: Annotated[
        list[str] | None, typer.Option("--rule", metavar="NAME", help="Run only this rule. May be repeated.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option("--baseline", metavar="FILE", help="The file of accepted findings.")
    ] = None,
    write_baseline: Annotated[
        bool,
        typer.Option("--write-baseline", help="Accept all that is found now, so that only new ones fail."),
    ] = False,
    check_urls: Annotated[bool, typer.Option("--check-urls", help="Also try each exposure's link.")] = False,
    format: Annotated[
        Output | None,
        typer.Option(
            "--format", metavar="FORMAT", help="text (the default), json, or github for annotations."
        ),
    ] = None,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Check that the lineage is healthy. The exit status is 1 if a rule finds an error."""
    form = Output(chosen_form(format, json))
    project = open_project(context)
    report = project.lint(
        *selectors or (),
        exclude=exclude or (),
        rules=rule or (),
        baseline=baseline,
        write_baseline=write_baseline,
        check_urls=check_urls,
        warn=partial(terminal.report, "warning"),
    )
    if form == Output.json:
        terminal.print_json(report.findings)
        terminal.remark_lines(_gaps(report, full))
    elif form == Output.github:
        from headwater.export.annotations import annotations

        top = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
        terminal.write(
            annotations(
                report.findings, lambda path: Path(os.path.relpath(project.folder / path, top)).as_posix()
            )
        )
        terminal.remark_lines(_summary(report) + _gaps(report, full))
    else:
        terminal.print_lines(_findings(report, full) + _summary(report) + _gaps(report, full))
    if report.failed:
        raise typer.Exit(1)


def review(
    context: typer.Context,
    page: Annotated[
        str | None, typer.Argument(metavar="[PAGE]", help="The Markdown file. By default, the project's one.")
    ] = None,
    by: Annotated[
        str | None, typer.Option("--by", metavar="NAME", help="Who read it. By default, git's user.name.")
    ] = None,
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="By default, today.")] = None,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Record in the lineage page that you have read it, and that it is true."""
    done = open_project(context).review(page, by=by, date=date)
    terminal.print_lines(paragraph(f"{done.file}:{done.line}: Last reviewed: {done.text}"))


def _findings(report: "LintReport", full: bool) -> list[Line]:
    lines: list[Line] = []
    for rule, group in groupby(report.findings, lambda finding: finding.rule):
        own = list(group)
        style = "bold red" if own[0].severity == "error" else "bold yellow"
        lines += paragraph(f"{rule}: {counted(len(own), own[0].severity)}", style)
        shown = own if full or len(own) <= MOST_FINDINGS + 1 else own[:MOST_FINDINGS]
        for each in shown:
            name = [(each.table, "cyan")] if each.table else []
            lines += aligned([[*name, (each.location or "", "dim")]], 2)
            lines += paragraph(each.message, indent=4)
        lines += [*the_rest(len(own) - len(shown)), []]
    return lines


def _summary(report: "LintReport") -> list[Line]:
    errors = sum(each.severity == "error" for each in report.findings)
    counts = {"error": errors, "warning": len(report.findings) - errors}
    found = " and ".join(counted(count, noun) for noun, count in counts.items() if count) or "No findings"
    scope = f"{counted(len(report.rules), 'rule')} on {counted(report.assets, 'asset')}"
    lines = paragraph(f"{found}, from {scope}.", "bold")
    if report.baseline:
        lines += paragraph(f"{report.baseline} accepts {counted(report.accepted, 'finding')}.")
    elif errors:
        lines += paragraph("--write-baseline accepts these, so that only new ones fail.", "dim")
    if report.mended:
        lines += paragraph(f"{report.mended:,} of its lines no longer apply; --write-baseline removes them.")
    if report.in_packages:
        left_out = counted(report.in_packages, "finding")
        lines += paragraph(f"Left out: {left_out} in installed dbt packages (see lint.packages).", "dim")
    return lines


def _gaps(report: "LintReport", full: bool) -> list[Line]:
    places = list(
        dict.fromkeys(each.table if each.id else each.location or each.table for each in report.unknown)
    )
    if not places:
        return []
    names = listed([place or "" for place in places], None if full else MOST_UNKNOWN)
    return heading(f"Lineage is not whole, so a rule may have missed something, in: {names}", "yellow")
