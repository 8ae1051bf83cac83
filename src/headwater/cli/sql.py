"""The `sql` command."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.formulas import clauses, remarks, steps
from headwater.cli.layout import paragraph
from headwater.cli.options import Debug, Json, Strict, UnusedStore
from headwater.cli.problems import problem_lines
from headwater.cli.terminal import Line
from headwater.cli.tree import Branch, draw
from headwater.model.wording import place_name

if TYPE_CHECKING:
    from headwater.model.edges import Edge


def sql(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A SQL script, or - for standard input.")],
    dialect: Annotated[
        str | None,
        typer.Option("--dialect", metavar="NAME", help="The SQL dialect. By default, standard SQL."),
    ] = None,
    schema: Annotated[
        str | None,
        typer.Option("--schema", metavar="FILE", help="JSON or YAML that gives each table's columns."),
    ] = None,
    strict: Strict = False,
    json: Json = False,
    store: UnusedStore = None,
    debug: Debug = False,
) -> None:
    """Give the lineage of one script, with no store."""
    from headwater.project.script import script_lineage

    source = sys.stdin.buffer if file == "-" else Path(file)
    lineage = script_lineage(source, dialect, None if schema is None else Path(schema))
    if json:
        terminal.print_json(
            {"edges": lineage.edges, "columns": lineage.columns, "problems": lineage.problems}
        )
    else:
        terminal.print_lines(
            _lines(lineage.edges, lineage.columns) + problem_lines(lineage.problems, full=True)
        )
    if strict and any(problem.severity != "note" for problem in lineage.problems):
        raise typer.Exit(1)


def _lines(edges: list["Edge"], columns: dict[str, list[str]]) -> list[Line]:
    into: dict[str, list[Edge]] = {table: [] for table in columns}
    for edge in edges:
        into.setdefault(edge.downstream_table, []).append(edge)
    lines: list[Line] = []
    for table, own in into.items():
        lines += [[], *draw(_table(table, columns.get(table, []), own))]
    return lines[1:] or paragraph("No lineage was found.")


def _table(table: str, columns: list[str], edges: list["Edge"]) -> Branch:
    values: dict[str, list[Edge]] = {column: [] for column in columns}
    for edge in edges:
        if edge.downstream_column is not None:
            values.setdefault(edge.downstream_column, []).append(edge)
    children = [
        Branch([(column, "cyan")], [(step, "") for step in steps(own)], children=_sources(own))
        for column, own in values.items()
    ]
    if rows := [edge for edge in edges if edge.kind == "rows"]:
        details = [(clause, "magenta") for clause in clauses(rows)]
        children.append(Branch([("(rows)", "dim")], details, children=_sources(rows)))
    if named := [edge for edge in edges if edge.kind == "mention"]:
        children.append(Branch([("(no effect)", "dim")], children=_sources(named)))
    read = ", ".join(dict.fromkeys(edge.upstream_table for edge in edges if edge.kind == "table"))
    return Branch([(table, "bold cyan")], [(f"reads {read}", "green")] if read else [], children=children)


def _sources(edges: list["Edge"]) -> list[Branch]:
    groups: defaultdict[str, list[Edge]] = defaultdict(list)
    for edge in edges:
        groups[place_name(edge.upstream_table, edge.upstream_column)].append(edge)
    return [
        Branch([(name, ""), (f" ({', '.join(words)})" if (words := remarks(group)) else "", "dim")])
        for name, group in groups.items()
    ]
