"""Finds the pull request to comment on, from arguments or the environment of GitHub Actions."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from headwater.model.errors import HeadwaterError

PUBLIC_API = "https://api.github.com"

REPOSITORY = re.compile(r"[\w-]+/(?!\.\.?\Z)[\w.-]+", re.ASCII)
_PULL_REF = re.compile(r"refs/pull/(\d+)/\w+")


@dataclass(frozen=True)
class PullRequest:
    repository: str
    number: int
    api_url: str
    token: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


class Posted(Struct, frozen=True, kw_only=True):
    id: int
    url: str | None
    updated: bool
    """It took the place of an earlier comment."""


class _Numbered(Struct):
    number: int
    pull_request: object = None


class _Event(Struct):
    pull_request: _Numbered | None = None
    issue: _Numbered | None = None
    number: int | None = None


def pull_request(
    repository: str | None = None,
    number: int | None = None,
    *,
    api_url: str | None = None,
    token: str | None = None,
) -> PullRequest:
    """Name a pull request on GitHub. What is not given comes from the environment of GitHub Actions."""
    token = (token or os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    if not token:
        raise HeadwaterError(
            "No GitHub token. Set GITHUB_TOKEN; in a workflow, to ${{ github.token }} under the step's `env`."
        )
    repository = repository or os.environ.get("GITHUB_REPOSITORY")
    if not repository:
        raise HeadwaterError("No GitHub repository. Set GITHUB_REPOSITORY, or give --github-repo OWNER/NAME.")
    if not REPOSITORY.fullmatch(repository):
        raise HeadwaterError(f'"{repository}" is no GitHub repository. Write it as OWNER/NAME.')
    if number is None:
        number = _number_in_event() or _number_in_ref()
    if number is None:
        raise HeadwaterError("No pull request. Run on a `pull_request` event, or give --github-pr NUMBER.")
    if number < 1:
        raise HeadwaterError(f"{number} is no pull request's number. They start at 1.")
    return PullRequest(repository, number, api_url or os.environ.get("GITHUB_API_URL") or PUBLIC_API, token)


def _number_in_event() -> int | None:
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        return None
    try:
        event = msgspec.json.decode(Path(path).read_bytes(), type=_Event)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise HeadwaterError(
            f"{path}: can't read the event of GITHUB_EVENT_PATH ({cause}). Give --github-pr NUMBER."
        ) from None
    if event.issue is not None and event.issue.pull_request is not None:
        return event.issue.number
    return event.pull_request.number if event.pull_request else event.number


def _number_in_ref() -> int | None:
    match = _PULL_REF.fullmatch(os.environ.get("GITHUB_REF", ""))
    return int(match[1]) if match else None
