"""Sends a diff to its pull request, and events to an OpenLineage server."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from headwater.analysis.diff.results import Diff
from headwater.export.comment import diff_comment
from headwater.model.assets import Asset
from headwater.model.wording import counted
from headwater.notify.pull_request import Posted, PullRequest, pull_request
from headwater.readers.addresses import is_url, without_credentials
from headwater.store import StoredGraph


def post_diff(diff: Diff, to: PullRequest | None = None, *, key: str | None = None) -> Posted:
    """Comment on a pull request, by default the one of this GitHub Actions run.

    The comment takes the place of an earlier one with the same `key`.
    """
    from headwater.notify.github import keep_comment

    return keep_comment(to or pull_request(), diff_comment(diff, key=key))


def export_events(
    graph: StoredGraph, assets: Sequence[Asset], output: str | None, namespace: str | None = None
) -> str:
    """Return the events as text for the file `output`. If that is a URL, post them, and say how many."""
    from headwater.export.openlineage import events_of, events_text

    events = events_of(graph, assets, moment=graph.revision.created_at, namespace=namespace)
    if output and is_url(output):
        count = post_events(events, output)
        return f"Posted {counted(count, 'event')} to {without_credentials(output)}.\n"
    return events_text(events, as_array=(output or "").lower().endswith(".json"))


def post_events(events: Iterable[Mapping[str, Any]], url: str, token: str | None = None) -> int:
    """Post to an OpenLineage server, and return how many. The token defaults to OPENLINEAGE_API_KEY."""
    from headwater.notify.openlineage import post

    return post(events, url, token_for(token))


def token_for(given: str | None) -> str | None:
    return given or os.environ.get("OPENLINEAGE_API_KEY") or None
