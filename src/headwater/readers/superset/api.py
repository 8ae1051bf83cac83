"""Reads datasets, charts and dashboards from Superset's API."""

from collections import defaultdict
from typing import Any

from headwater.http import Client, HttpError
from headwater.http.paging import Numbered, Parameters
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.superset.definitions import Database, Definition, Site


def _rison(page: Parameters) -> Parameters:
    return {"q": f"({','.join(f'{name}:{value}' for name, value in sorted(page.items()))})"}


_PAGES = Numbered("result", 100, limit="page_size", start=0, total="count", spelled=_rison)


def read_site(client: Client, content: Content) -> Site:
    site = Site()
    for id, summary in _listed(client, "dataset"):
        if data := _details(client, "dataset", id, content):
            database = mapping(data.get("database"))
            parent = str(database.get("id"))
            site.databases[parent] = Database(str(database.get("backend") or ""))
            site.datasets[id] = Definition({**summary, **data}, None, parent)
    if not all(database.backend for database in site.databases.values()):
        _add_backends(client, site)
    held: defaultdict[str, list[str]] = defaultdict(list)
    for id, data in _listed(client, "chart"):
        is_table = data.get("datasource_type") in (None, "table")
        site.charts[id] = Definition(data, None, str(data.get("datasource_id")) if is_table else None)
        for dashboard in mappings(data.get("dashboards")):
            held[str(dashboard.get("id"))].append(id)
    for id, summary in _listed(client, "dashboard"):
        # Only the list gives the owners' addresses.
        data = {**(_details(client, "dashboard", id, content) or {}), **summary}
        site.dashboards[id] = Definition(data, None, None, tuple(held[id]))
    return site


def _listed(client: Client, type: str) -> list[tuple[str, Data]]:
    """Superset lists by the time of the last change, which must not decide the order of the facts."""
    found = {str(each.get("id")): each for each in mappings(list(client.items(f"{type}/", object, _PAGES)))}
    return sorted(found.items(), key=lambda each: (len(each[0]), each[0]))


def _details(client: Client, type: str, id: str, content: Content) -> Data | None:
    try:
        return mapping(client.get(f"{type}/{id}", dict[str, Any]).get("result"))
    except HttpError as error:
        if error.status not in (400, 403, 404, 422, 500):
            raise
        message = (
            f"Superset answers {error.status} for it, so its lineage is missing. Check that it opens there."
        )
        code = "limited_access" if error.status == 403 else "unreadable_file"
        content.problems.append(Problem(code, None, f"{type} {id}", message))
        return None


def _add_backends(client: Client, site: Site) -> None:
    try:
        site.databases.update(
            (id, Database(str(data.get("backend") or ""))) for id, data in _listed(client, "database")
        )
    except HttpError as error:
        if error.status not in (403, 404):
            raise
