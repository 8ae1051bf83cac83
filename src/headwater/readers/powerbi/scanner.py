"""Fetches a tenant's workspaces and the views of their reports from the admin API."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import quote, unquote

from headwater.http import Client, HttpError, Login
from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.names import dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.loose import mapping, mappings
from headwater.readers.powerbi.project import SERVICE, SYSTEM
from headwater.readers.powerbi.reader import Settings
from headwater.readers.powerbi.workspaces import Tenant, Views
from headwater.readers.service import Credentials, is_saved, public_url, service, token
from headwater.readers.text import read_data

BATCH = 100
MOST_POLLS = 120
LONGEST_PAUSE = 30
MOST_EVENT_PAGES = 150
"""The service allows 200 such requests an hour."""

_SCOPE = "https://analysis.windows.net/powerbi/api/.default"
_DETAILS = dict.fromkeys(
    ("lineage", "datasourceDetails", "datasetSchema", "datasetExpressions", "getArtifactUsers"), "true"
)
_VIEWED = {"ViewReport": "ReportId", "ViewDashboard": "DashboardId"}


def read_tenant(input: Input, settings: Settings) -> Facts:
    content, views = Content(SYSTEM, SERVICE), None
    saved = mapping(read_data(Path(input.path))) if is_saved(input) else {}
    if "workspaces" in saved:
        workspaces = mappings(saved["workspaces"])
    else:
        needs = '"tenant", "client_id" and "client_secret"'
        address = "https://api.powerbi.com"
        with service(
            input, settings, _credentials(settings), needs=needs, api="/v1.0/myorg", default_url=address
        ) as client:
            workspaces = list(_scanned(client, settings))
            try:
                views = _views(client, settings.usage_days) if settings.usage_days and not saved else None
            except HttpError as error:
                message = f'views are not counted: {error} Set "usage_days" to 0 to do without them.'
                content.problems.append(Problem("no_usage", None, None, message))
    Tenant(content, dialect_named(input.dialect), public_url(settings.app_url) or "", views).add(workspaces)
    return content.facts()


def _credentials(settings: Settings) -> Credentials | None:
    if not (settings.tenant and settings.client_id and settings.client_secret):
        return token(settings.token)
    form = {
        "grant_type": "client_credentials",
        "client_id": settings.client_id,
        "client_secret": settings.client_secret,
        "scope": _SCOPE,
    }
    address = f"{settings.login_url.rstrip('/')}/{quote(settings.tenant, safe='')}/oauth2/v2.0/token"
    return Credentials(secrets=(settings.client_secret,), login=Login(address, form=form))


def _scanned(client: Client, settings: Settings) -> Iterator[Mapping[str, Any]]:
    ids = list(settings.workspaces)
    if not ids:
        query = {"excludePersonalWorkspaces": "true", "excludeInActiveWorkspaces": "true"}
        listed = client.get("admin/workspaces/modified", list[dict[str, Any]], query=query)
        ids = sorted(str(each.get("id") or each.get("Id")) for each in listed)
    for start in range(0, len(ids), BATCH):
        body = {"workspaces": ids[start : start + BATCH]}
        scan = client.request(
            "POST", "admin/workspaces/getInfo", dict[str, Any], query=_DETAILS, json=body, repeatable=True
        )
        _wait(client, scan_id := quote(str(scan.get("id")), safe=""))
        yield from mappings(
            client.get(f"admin/workspaces/scanResult/{scan_id}", dict[str, Any]).get("workspaces")
        )


def _wait(client: Client, scan_id: str) -> None:
    for turn in range(MOST_POLLS):
        status = client.get(f"admin/workspaces/scanStatus/{scan_id}", dict[str, Any]).get("status")
        if status == "Succeeded":
            return
        if status == "Failed":
            raise HeadwaterError('Power BI\'s scan failed. Scan again, or list fewer under "workspaces".')
        sleep(min(1 + turn, LONGEST_PAUSE))
    raise HeadwaterError('Power BI\'s scan does not end. Scan again, or list fewer under "workspaces".')


def _views(client: Client, days: int) -> Views:
    views, pages = Views(days, Counter(), {}), 0
    for back in range(1, days + 1):
        day = datetime.now(UTC).date() - timedelta(back)
        for activity, field in _VIEWED.items():
            query = {
                "startDateTime": f"'{day}T00:00:00.000Z'",
                "endDateTime": f"'{day}T23:59:59.999Z'",
                "$filter": f"Activity eq '{activity}'",
            }
            while query:
                if (pages := pages + 1) > MOST_EVENT_PAGES:
                    raise HttpError(f"they take over {MOST_EVENT_PAGES} requests.")
                page = client.get("admin/activityevents", dict[str, Any], query=query)
                for event in mappings(page.get("activityEventEntities")):
                    if event.get("Activity") == activity and (viewed := str(event.get(field) or "").lower()):
                        views.counts[viewed] += 1
                        moment = str(event.get("CreationTime") or day).removesuffix("Z") + "Z"
                        views.last[viewed] = max(views.last.get(viewed, ""), moment)
                more = not page.get("lastResultSet") and page.get("continuationToken")
                query = {"continuationToken": f"'{unquote(str(more))}'"} if more else {}
    return views
