"""The formats that a store can be exported in."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from headwater.analysis.selection import one_or_more, select
from headwater.analysis.targets import resolve
from headwater.analysis.trace import trace
from headwater.model.assets import Asset
from headwater.model.edges import Edge
from headwater.model.errors import HeadwaterError, NotFoundError, did_you_mean
from headwater.model.graph import Graph
from headwater.project.home import Location, real
from headwater.project.saving import save
from headwater.readers.addresses import is_url

if TYPE_CHECKING:
    from headwater.project.project import Project
    from headwater.project.publishing import Published
    from headwater.readers.config_file import CheckedConfig

__all__ = ["FORMATS", "export", "is_url"]

FORMATS = ("markdown", "links", "mermaid", "dot", "csv", "json", "exposures", "openlineage", "site")
LOCAL_APP = "http://127.0.0.1:8484/"

Tell = Callable[[str], None] | None


def export(
    project: "Project",
    format: str,
    *selectors: str,
    output: Location | None = None,
    exclude: str | Sequence[str] = (),
    columns: bool = False,
    assets: bool = False,
    check: bool = False,
    owner: str | None = None,
    app_url: str | None = None,
    single_file: bool = False,
    drop_seconds: float | None = None,
    namespace: str | None = None,
    warn: Tell = None,
    tell: Tell = None,
) -> "str | Published":
    """Return the text, which also goes to any `output`. For the site or a URL, return what was done."""
    if format not in FORMATS:
        hint = did_you_mean(format, FORMATS) or "."
        raise HeadwaterError(f'no format "{format}"{hint} The formats are: {", ".join(FORMATS)}.')
    place = None if output is None else os.fspath(output)
    if place == "":
        raise HeadwaterError("the path after -o is empty. Give one, or leave -o out.")
    is_posted = place is not None and is_url(place)
    for option, is_given, *takers in (
        ("--columns", columns, "mermaid", "dot"),
        ("--assets", assets, "csv"),
        ("--check", check, "markdown"),
        ("--owner", owner is not None, "markdown"),
        ("--app-url", app_url is not None, "markdown", "links"),
        ("--single-file", single_file, "site"),
        ("--drop-seconds", drop_seconds is not None, "site"),
        ("--namespace", namespace is not None, "openlineage"),
        ("a URL after -o", is_posted, "openlineage"),
    ):
        if is_given and format not in takers:
            meant = " or ".join(map(str, takers))
            raise HeadwaterError(f"{option} is for the {meant} format, not for {format}. Leave it out.")
    path = None if place is None or is_posted else Path(place)
    excluded = one_or_more(exclude)
    if format == "site":
        from headwater.project.publishing import DROP_SECONDS, publish

        if selectors or excluded:
            raise HeadwaterError(
                "the site takes no selectors: a part of the graph would show paths that end too soon. "
                "Leave them out, or scan that part into a store of its own."
            )
        seconds = DROP_SECONDS if drop_seconds is None else drop_seconds
        return publish(project, path, single_file=single_file, drop_seconds=seconds, tell=tell)
    if path and isinstance(project.store, Path) and real(path) == real(project.store):
        raise HeadwaterError(f"{path}: this is the store. Give another path with -o.")
    graph = project._store().graph()
    if format == "markdown":
        return _page(project, graph, selectors, excluded, path, app_url, owner, check, warn)
    if format in ("mermaid", "dot"):
        text = _diagram(graph, format, selectors, excluded, columns, warn)
    else:
        chosen = select(graph, selectors, excluded, warn)
        if format == "openlineage":
            from headwater.project.posting import export_events

            text = export_events(graph, chosen, place, namespace)
        elif format == "links":
            from headwater.export.links import links

            text = links(graph, chosen, _app_url(project._home.read_config(), app_url, warn))
        else:
            text = _writer("assets" if assets else format)(graph, chosen)
    if path:
        save(path, text.encode())
    return text


def _writer(name: str) -> Callable[[Graph, Sequence[Asset]], str]:
    from headwater.export.csv import assets_csv, edges_csv
    from headwater.export.exposures import exposures
    from headwater.export.graph_json import graph_json

    return {"csv": edges_csv, "assets": assets_csv, "json": graph_json, "exposures": exposures}[name]


def _page(
    project: "Project",
    graph: Graph,
    selectors: Sequence[str],
    exclude: Sequence[str],
    path: Path | None,
    app_url: str | None,
    owner: str | None,
    check: bool,
    warn: Tell,
) -> str:
    from headwater.project import pages
    from headwater.readers.config_lint import PageEntry
    from headwater.readers.loose import words

    config = project._home.read_config()
    entry = (config and config.content.page) or PageEntry()
    if not (selectors := selectors or words(entry.select)) and exclude:
        raise HeadwaterError("--exclude needs tables to choose from. Give a selector, such as layer:mart.")
    chosen = select(graph, selectors, exclude, warn) if selectors else None
    if chosen == []:
        raise HeadwaterError(f"{' '.join(selectors)} selects nothing. Check it with `headwater ls`.")
    path = path or (pages.configured(config) if check else None)
    return pages.write_page(graph, chosen, path, _app_url(config, app_url, warn), owner or entry.owner, check)


def _app_url(config: "CheckedConfig | None", given: str | None, warn: Tell) -> str:
    place = "--app-url"
    if given is None and config and config.content.app_url:
        given, place = config.expanded(config.content.app_url, "app_url"), config.place("app_url")
    if given is None:
        if warn:
            warn(f"links lead to {LOCAL_APP}. For others to follow them, set app_url in headwater.yml.")
        return LOCAL_APP
    with suppress(ValueError):
        url = urlsplit(given)
        if url.scheme in ("http", "https") and url.hostname and not url.username and given.split() == [given]:
            is_page = url.path.endswith(("/", ".html", ".htm"))
            return url._replace(path=url.path if is_page else f"{url.path}/", fragment="").geturl()
    raise HeadwaterError(f"{place}: this is no address of the app. Write it as https://HOST/PATH/.")


def _diagram(
    graph: Graph, format: str, selectors: Sequence[str], exclude: Sequence[str], columns: bool, warn: Tell
) -> str:
    from headwater.export import diagrams

    if (edges := _path_of(graph, selectors)) is not None:
        ids = {end for edge in edges for end in (edge.upstream_id, edge.downstream_id)}
        chosen = [asset for asset in select(graph, (), exclude, warn) if asset.id in ids]
    else:
        chosen = select(graph, selectors, exclude, warn)
        edges = graph.edges_into((asset.id for asset in chosen), ["table", "value"] if columns else ["table"])
    boxes, arrows = diagrams.drawing(chosen, edges)
    if format == "dot":
        return diagrams.dot(boxes, arrows)
    text = diagrams.mermaid(boxes, arrows)
    if warn and (len(arrows) > diagrams.MERMAID_ARROWS or len(text) > diagrams.MERMAID_CHARACTERS):
        warn(
            f"Mermaid draws at most {diagrams.MERMAID_ARROWS} arrows and {diagrams.MERMAID_CHARACTERS:,} "
            f"characters, and this has {len(arrows):,} and {len(text):,}. Select less, or export dot."
        )
    return text


def _path_of(graph: Graph, selectors: Sequence[str]) -> list[Edge] | None:
    """Return the whole path of a column, if that is what the one selector names."""
    if len(selectors) == 1 and "." in selectors[0] and not select(graph, selectors):
        with suppress(NotFoundError):
            if (target := resolve(graph, selectors[0])).column:
                walks = (trace(graph, target, down=down, depth=None, rows=False) for down in (False, True))
                return [edge for walk in walks for edge in walk.edges if edge.kind in ("value", "table")]
    return None
