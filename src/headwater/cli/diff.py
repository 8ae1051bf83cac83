"""The `diff` command."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from headwater.cli import terminal
from headwater.cli.gates import AllowUnknown, FailOn, Form, Format, enforce
from headwater.cli.options import Debug, Full, Json, Store, chosen_form, open_project
from headwater.model.errors import HeadwaterError
from headwater.model.wording import counted

if TYPE_CHECKING:
    from headwater.project import Diff, PullRequest


def diff(
    context: typer.Context,
    base: Annotated[
        str,
        typer.Argument(
            metavar="BASE",
            help="The old version: a dbt project or target, a SQL folder, a store, a date or a git ref.",
        ),
    ],
    head: Annotated[str, typer.Argument(metavar="HEAD", help="The new version, in any of those forms.")],
    fail_on: FailOn = None,
    allow_unknown: AllowUnknown = False,
    dialect: Annotated[
        str | None, typer.Option("--dialect", metavar="NAME", help="The dialect of SQL folders.")
    ] = None,
    compile: Annotated[
        bool, typer.Option("--compile", help="Run your own `dbt compile` on each side first.")
    ] = False,
    select_out: Annotated[
        bool, typer.Option("--select-out", help="Print only the dbt selector of what must be rebuilt.")
    ] = False,
    github: Annotated[
        bool, typer.Option("--github", help="Comment on the pull request, or update the earlier comment.")
    ] = False,
    github_repo: Annotated[
        str | None, typer.Option("--github-repo", metavar="OWNER/NAME", help="By default $GITHUB_REPOSITORY.")
    ] = None,
    github_pr: Annotated[
        int | None, typer.Option("--github-pr", metavar="NUMBER", help="By default that of the Actions run.")
    ] = None,
    github_api_url: Annotated[
        str | None,
        typer.Option("--github-api-url", metavar="URL", help="By default $GITHUB_API_URL, or github.com's."),
    ] = None,
    github_token_env: Annotated[
        str | None,
        typer.Option(
            "--github-token-env", metavar="NAME", help="The token's variable, if it is not GITHUB_TOKEN."
        ),
    ] = None,
    comment_key: Annotated[
        str | None,
        typer.Option(
            "--comment-key", metavar="KEY", help="Keeps one comment for each project of a repository."
        ),
    ] = None,
    format: Format = None,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Say what differs between two versions, and what that breaks.

    --format markdown gives a pull-request comment.
    """
    from headwater.project import pull_request

    form = Form(chosen_form(format, json))
    if select_out and (json or format):
        raise HeadwaterError("--select-out prints only the selector. Leave out --json and --format.")
    pull = None
    if github:
        pull = pull_request(github_repo, github_pr, api_url=github_api_url, token=_token(github_token_env))
    elif any(option is not None for option in (github_repo, github_pr, github_api_url, github_token_env)):
        raise HeadwaterError("The --github-... options only say where to comment. Add --github to do it.")
    answer = open_project(context).diff(base, head, dialect=dialect, compile=compile)
    if select_out:
        _print_selector(answer)
    else:
        _print_report(answer, form, comment_key, full)
    if pull is not None and not _post(answer, pull, comment_key) and select_out:
        from headwater.cli.changes import diff_lines

        terminal.remark_lines(diff_lines(answer, full=full))
    enforce(answer, fail_on, allow_unknown)


def _token(variable: str | None) -> str | None:
    if variable is not None and not os.environ.get(variable):
        # The name is not repeated, in case it is the token itself.
        raise HeadwaterError("--github-token-env names a variable that is not set. Give its name, with no $.")
    return variable and os.environ[variable]


def _print_report(answer: "Diff", form: Form, key: str | None, full: bool) -> None:
    from headwater.cli.changes import diff_lines
    from headwater.project import diff_comment

    if form == Form.json:
        terminal.print_json(answer)
    elif form == Form.markdown:
        terminal.write(diff_comment(answer, key=key))
    else:
        terminal.print_lines(diff_lines(answer, full=full))


def _print_selector(answer: "Diff") -> None:
    terminal.print_lines([[(answer.selection, "")]])
    if not answer.selector:
        terminal.remark("No dbt model needs rebuilding, so this selector matches none.")
    if answer.unknown:
        places = counted(len(answer.unknown), "place")
        terminal.report("warning", f"{places} could not be analysed, so the selector may miss models.")


def _post(answer: "Diff", pull: "PullRequest", key: str | None) -> bool:
    """A refusal is only a warning: a fork's pull request must be able to pass its gate."""
    from headwater.project import post_diff

    try:
        posted = post_diff(answer, pull, key=key)
    except HeadwaterError as error:
        terminal.report("warning", str(error))
        return False
    link = f": {posted.url}" if posted.url else "."
    terminal.remark(f"{'Updated the comment' if posted.updated else 'Commented'} on {pull}{link}")
    return True
