"""The `store` commands."""

from typing import Annotated

import typer

from headwater.cli import terminal
from headwater.cli.layout import paragraph
from headwater.cli.options import Debug, Json, Settings, Store, open_project
from headwater.model.wording import counted

store = typer.Typer(
    name="store", help="Copy a store, or trim it.", rich_markup_mode=None, no_args_is_help=True
)


def _age(name: str, what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        f"--{name}", metavar="DURATION", help=f"How long to keep {what}."
    )
    return option


@store.command()
def copy(
    context: typer.Context,
    places: Annotated[
        list[str],
        typer.Argument(
            metavar="[FROM] TO", help="Each is a path or a postgresql:// URL. FROM is by default the store."
        ),
    ],
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Copy a whole store into a new one, as a backup or to move it. It may be in use meanwhile."""
    if len(places) > 2:
        raise typer.BadParameter("give one store to copy to, or one to copy from and one to copy to.")
    if len(places) == 2:
        context.ensure_object(Settings).store = places[0]
    done = open_project(context).copy_store(places[-1])
    if json:
        terminal.print_json(done)
    else:
        held = f"{counted(done.assets, 'asset')} and {counted(done.revisions, 'revision')}"
        terminal.print_lines(paragraph(f"Copied {done.source} to {done.target}, with {held}."))


@store.command()
def prune(
    context: typer.Context,
    older_than: Annotated[str | None, _age("older-than", "all three, as in 30d. With no option, 90d")] = None,
    runs: Annotated[str | None, _age("runs", "runs and test results")] = None,
    events: Annotated[str | None, _age("events", "what OpenLineage events said of each run")] = None,
    measurements: Annotated[str | None, _age("measurements", "the monitor's measurements")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and remove nothing.")] = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Remove old runs, events and measurements. The graph and its history stay as they are."""
    done = open_project(context).prune_store(
        older_than=older_than, runs=runs, events=events, measurements=measurements, dry_run=dry_run
    )
    if json:
        terminal.print_json(done)
    else:
        gone = (
            f"{counted(done.runs, 'run')}, the events of {counted(done.events, 'run')}, "
            f"and {counted(done.measurements, 'measurement')}"
        )
        terminal.print_lines(paragraph(f"{'Would remove' if dry_run else 'Removed'} {gone}."))
