"""The `query` command."""

from typing import Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned
from headwater.cli.options import Debug, Json, Store, open_project
from headwater.model.wording import counted


def query(
    context: typer.Context,
    sql: Annotated[
        str, typer.Argument(metavar="SQL", help="A query on assets, columns, edges or lineage_edges.")
    ],
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Run read-only SQL on the lineage views."""
    rows = open_project(context).query(sql)
    if json:
        terminal.print_json(rows)
    elif not rows:
        terminal.print_lines([[(counted(0, "row"), "dim")]])
    else:
        header = [(name, "bold") for name in rows[0]]
        body = [
            [("null", "dim") if cell is None else (str(cell), "") for cell in row.values()] for row in rows
        ]
        terminal.print_lines(aligned([header, *body]))
