"""The `ls` command."""

from functools import partial
from typing import Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import aligned
from headwater.cli.options import Debug, Exclude, Json, Store, open_project

_COVERAGE_WORDS = {"partial": "partly analysed", "unknown": "not analysed"}


def ls(
    context: typer.Context,
    selectors: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SELECTOR]...", help="Such as +orders, tag:finance,layer:mart or source:crm+2."
        ),
    ] = None,
    exclude: Exclude = None,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """List assets, by dbt's selection syntax."""
    warn = partial(terminal.report, "warning")
    assets = open_project(context).ls(*selectors or (), exclude=exclude or (), warn=warn)
    if json:
        terminal.print_json(assets)
        return
    rows = [
        [
            (asset.table, "cyan"),
            (asset.kind, ""),
            (asset.layer, ""),
            (_COVERAGE_WORDS.get(asset.coverage, ""), "yellow"),
            (", ".join(asset.owners), ""),
            (" ".join(f"#{tag}" for tag in asset.tags), "dim"),
        ]
        for asset in assets
    ]
    terminal.print_lines(aligned(rows))
