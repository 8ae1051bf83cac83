"""Adds what the scanner tells of workspaces: models by column, and reports and dashboards by model."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from headwater.model.assets import AssetKind
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content, Item, person
from headwater.readers.bi.query import NotUnderstood
from headwater.readers.loose import Data, mappings
from headwater.readers.powerbi.model import json_model
from headwater.readers.powerbi.names import Names
from headwater.readers.powerbi.semantics import Semantics

_NO_SCHEMA = (
    "the scanner gives no tables for this model. Turn on the tenant's settings that enhance admin API "
    "responses with metadata and with expressions, and refresh the model."
)


class Views(NamedTuple):
    days: int
    counts: Counter[str]
    last: dict[str, str]


class Tenant:
    def __init__(self, content: Content, dialect: str, app: str, views: Views | None) -> None:
        self._content, self._dialect, self._app, self._views = content, dialect, app, views
        self._parts: dict[str, list[str]] = {}
        """The keys of each model's tables and measures."""

    def add(self, workspaces: Sequence[Data]) -> None:
        """All models come first, since a report may read that of another workspace."""
        active = sorted((w for w in workspaces if w.get("state") in (None, "Active")), key=_id)
        for kind, add in (
            ("datasets", self._model),
            ("reports", self._report),
            ("dashboards", self._dashboard),
        ):
            for workspace in active:
                # An app holds a copy of each report that it publishes.
                for data in sorted(
                    (each for each in mappings(workspace.get(kind)) if not each.get("appId")), key=_id
                ):
                    url = f"{self._app}/groups/{_id(workspace)}/{kind}/{_id(data)}"
                    with self._content.reading(url):
                        add(
                            data,
                            self._item(
                                data, workspace, url, "semantic_model" if kind == "datasets" else "dashboard"
                            ),
                        )

    def _item(self, data: Data, workspace: Data, url: str, kind: AssetKind) -> Item:
        owners = [
            owner
            for user in mappings(data.get("users"))
            if any(key.endswith("AccessRight") and right == "Owner" for key, right in user.items())
            for owner in person(user.get("displayName"), user.get("emailAddress"))
        ]
        maker = data.get("configuredBy") or data.get("createdBy") or data.get("modifiedBy")
        item = Item(
            key=self._content.key(_id(data)),
            kind=kind,
            name=str(data.get("name") or data.get("displayName") or data["id"]),
            within=str(workspace.get("name") or ""),
            url=url,
            description=str(data.get("description") or ""),
            owners=person(maker) if kind == "semantic_model" and maker else tuple(owners) or person(maker),
        )
        if self._views is None or kind != "dashboard":
            return item
        days, counts, last = self._views
        return replace(item, views=counts[_id(data)], last_viewed=last.get(_id(data)), viewed_days=days)

    def _model(self, data: Data, item: Item) -> None:
        names = Names(json_model(item.name, data, None), item.key)
        if not names.model.tables:
            self._content.problems.append(Problem("limited_access", None, item.url, _NO_SCHEMA))
            self._content.add_by_table(item, ())
        Semantics(self._content, names, replace(item, description=None)).add(self._dialect)
        sources = [
            *map(names.source, names.model.tables.values()),
            *(use.source for use in names.measures.values()),
        ]
        self._parts[_id(data)] = [source.key or "" for source in sources] or [item.key]

    def _by_model(self, item: Item, data: Data) -> None:
        model = str(data.get("datasetId") or "").lower()
        reason = None
        if model not in self._parts:
            reason = NotUnderstood(
                "its model is in no workspace that was read" if model else "it names no model"
            )
        self._content.add_by_table(item, self._parts.get(model, ()), reason)

    def _report(self, data: Data, item: Item) -> None:
        if data.get("reportType") == "PaginatedReport":
            item = replace(item, url=(item.url or "").replace("/reports/", "/rdlreports/"))
        self._by_model(replace(item, aliases=(f"{self._app}/groups/me/reports/{_id(data)}",)), data)

    def _dashboard(self, data: Data, item: Item) -> None:
        tiles = []
        for tile in mappings(data.get("tiles")):
            if tile.get("datasetId"):
                name = str(tile.get("title") or "Tile")
                tiles.append(key := self._content.key(_id(tile)))
                self._by_model(
                    Item(key=key, kind="chart", name=name, within=item.name, owners=item.owners), tile
                )
        self._content.add_dashboard(item, tiles)


def _id(data: Data) -> str:
    return str(data.get("id")).lower()
