"""Fetches a site's content from the Metadata API, and its views' usage from the REST API."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from headwater.http import Client, HttpError, Login
from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.names import dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.loose import mapping, mappings
from headwater.readers.service import Credentials, public_url, service
from headwater.readers.tableau.metadata import Site
from headwater.readers.tableau.reader import SYSTEM, Settings

PAGE = 100
MOST_PAGES = 20_000

_OWNER = "owner { name username email }"
_WORKBOOK = f"workbook {{ name projectName {_OWNER} }}"
_TABLE = "schema fullName connectionType database { name }"
_COLUMNS = f"{{ name table {{ __typename id name ... on DatabaseTable {{ {_TABLE} }} }} }}"
_FIELDS = f"""upstreamTables {{ id name {_TABLE} }}
    fields {{ __typename id name description upstreamFields {{ id }} upstreamColumns {_COLUMNS}
    ... on ColumnField {{ columns {_COLUMNS} }}
    ... on CalculatedField {{ formula }}
    ... on DatasourceField {{ remoteField {{ id }} }} }}"""
_LISTINGS = {
    "customSQLTables": "id name query connectionType database { name }",
    "publishedDatasources": f"id luid name description projectName vizportalUrlId {_OWNER} {_FIELDS}",
    "embeddedDatasources": f"id name {_WORKBOOK} {_FIELDS}",
    "sheets": f"id luid name path {_WORKBOOK} datasourceFields {{ id name }}",
    "dashboards": f"id luid name path {_WORKBOOK} sheets {{ id }}",
}


def read_site(input: Input, settings: Settings) -> Facts:
    server = public_url(settings.url)
    content = Content(
        SYSTEM, "/".join(filter(None, (urlsplit(server or "").hostname or input.name, settings.site)))
    )
    with service(
        input, settings, _credentials(settings), needs='"token_name" and "token"', api="/api"
    ) as client:
        listings = {name: _listing(client, name, content) for name in _LISTINGS}
        try:
            views = _view_counts(client, settings)
        except HttpError as error:
            views = {}
            content.problems.append(
                Problem("no_usage", None, None, f"views are not counted: {error} Check the token's rights.")
            )
    Site(content, dialect_named(input.dialect), server, settings.site, views).add(listings)
    return content.facts()


def _credentials(settings: Settings) -> Credentials | None:
    if not (settings.token_name and settings.token):
        return None
    said = {
        "personalAccessTokenName": settings.token_name,
        "personalAccessTokenSecret": settings.token,
        "site": {"contentUrl": settings.site},
    }
    path = f"{settings.api_version}/auth/signin"
    login = Login(
        path, json={"credentials": said}, token="credentials.token", header="X-Tableau-Auth", prefix=""
    )
    return Credentials(secrets=(settings.token,), login=login)


def _listing(client: Client, name: str, content: Content) -> list[Mapping[str, Any]]:
    """An answer that meets a limit holds some of the data, so it is asked for again in smaller pages."""
    query = f"""query {name}($first: Int, $after: String) {{ {name}Connection(first: $first, after: $after) {{
        nodes {{ {_LISTINGS[name]} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    nodes: list[Mapping[str, Any]] = []
    size, cursors = PAGE, [None]
    for _ in range(MOST_PAGES):
        body = {"operationName": name, "query": query, "variables": {"first": size, "after": cursors[-1]}}
        answer = client.request("POST", "metadata/graphql", dict[str, Any], json=body, repeatable=True)
        errors = mappings(answer.get("errors"))
        if size > 1 and any(map(_is_limit, errors)):
            size = max(size // 4, 1)
            continue
        said = " ".join("; ".join(str(each.get("message")).rstrip(".") for each in errors[:3]).split())[:300]
        if not (page := mapping(mapping(answer.get("data")).get(f"{name}Connection"))):
            raise HeadwaterError(
                f"the Metadata API gives no {name} ({said or 'no reason'}). Check that it is turned on."
            )
        problem = Problem(
            "limited_access",
            None,
            None,
            f"the Metadata API gives {name} only in part ({said}). Use an administrator's token.",
        )
        content.problems += [problem] * (bool(errors) and problem not in content.problems)
        nodes += mappings(page.get("nodes"))
        paging = mapping(page.get("pageInfo"))
        if not paging.get("hasNextPage"):
            return nodes
        if paging.get("endCursor") in cursors:
            break
        cursors.append(paging.get("endCursor"))
    raise HeadwaterError(f"the Metadata API's pages of {name} do not end. Scan again later.")


def _is_limit(error: Mapping[str, Any]) -> bool:
    code = str(mapping(error.get("extensions")).get("code"))
    return code.endswith("LIMIT_EXCEEDED") or "time limit" in str(error.get("message"))


def _view_counts(client: Client, settings: Settings) -> dict[str, int]:
    """The REST API gives its numbers as texts, and refuses a page past the last."""
    site = mapping(mapping(mapping(client.signed_in()).get("credentials")).get("site")).get("id")
    path, counts = f"{settings.api_version}/sites/{quote(str(site), safe='')}/views", dict[str, int]()
    for number in range(1, MOST_PAGES if site else 0):
        page = client.get(
            path,
            dict[str, Any],
            query={"includeUsageStatistics": "true", "pageSize": 1000, "pageNumber": number},
        )
        before = len(counts)
        for view in mappings(mapping(page.get("views")).get("view")):
            counts[str(view.get("id"))] = _number(mapping(view.get("usage")).get("totalViewCount"))
        if not before < len(counts) < _number(mapping(page.get("pagination")).get("totalAvailable")):
            break
    return counts


def _number(value: object) -> int:
    return int(text) if (text := str(value)).isdecimal() else 0
