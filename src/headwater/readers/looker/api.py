"""Fetches an instance's dashboards and Looks, and the explores that no LookML file gave."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from headwater.http import Client, HttpError, Login, Offset
from headwater.model.assets import AssetKind
from headwater.model.inputs import Input
from headwater.model.problems import Problem
from headwater.readers.bi.content import Item, person
from headwater.readers.bi.query import NotUnderstood
from headwater.readers.looker.described import described_model
from headwater.readers.looker.reader import Settings
from headwater.readers.looker.semantics import Asked, Semantics, explore_of
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.service import Credentials, public_url, service

PAGE = 200

_LOOK = "id,title,description,deleted,user_id,view_count,last_viewed_at,folder(name),short_url,query"


def read_instance(input: Input, settings: Settings, semantics: Semantics) -> None:
    credentials = None
    if settings.client_id and settings.client_secret:
        form = {"client_id": settings.client_id, "client_secret": settings.client_secret}
        credentials = Credentials(secrets=(settings.client_secret,), login=Login("login", form=form))
    with service(
        input, settings, credentials, needs='"client_id" and "client_secret"', api="/api/4.0"
    ) as client:
        server = public_url(settings.url)
        _Instance(client, semantics, server and server.removesuffix("/api/4.0").removesuffix(":19999")).read(
            input.dialect
        )


class _Instance:
    def __init__(self, client: Client, semantics: Semantics, server: str | None) -> None:
        self._client, self._semantics, self._content, self._server = (
            client,
            semantics,
            semantics.content,
            server,
        )
        self._answers: dict[str, Data] = {}
        self._charts: dict[str, tuple[Item, list[Asked]]] = {}

    def read(self, dialect: str | None) -> None:
        for look in self._listed("looks", _LOOK):
            item = self._item(look, "chart", "looks")
            self._charts[item.key] = item, self._asked(look)
        dashboards = []
        for listed in self._listed("dashboards", "id,deleted"):
            if data := self._get("dashboards", listed.get("id")):
                item = self._item(data, "dashboard", "dashboards")
                dashboards.append((item, list(self._tiles(data, item))))
        self._add_explores(dialect)
        for item, asked in self._charts.values():
            if asked:
                self._semantics.add_chart(item, asked)
            else:
                self._content.add_by_table(item, (), NotUnderstood("the API does not give its query"))
        for item, charts in dashboards:
            self._content.add_dashboard(item, charts)

    def _listed(self, kind: str, fields: str) -> list[Data]:
        found = self._client.items(
            f"{kind}/search", dict[str, Any], Offset("", PAGE), query={"fields": fields, "sorts": "id"}
        )
        return [each for each in found if not each.get("deleted")]

    def _get(self, *parts: object, is_needed: bool = True) -> Data:
        """What is refused or gone costs only itself. Any other failure fails the input."""
        path = "/".join(quote(str(part), safe="") for part in parts)
        if path not in self._answers:
            try:
                self._answers[path] = mapping(self._client.get(path, object))
            except HttpError as error:
                if error.status not in (403, 404, 422) or error.in_login:
                    raise
                self._answers[path] = {}
                message = f"{error} Let the API key's user see it, or remove what refers to it."
                self._content.problems += [Problem("limited_access", None, None, message)] * is_needed
        return self._answers[path]

    def _item(self, data: Data, kind: AssetKind, path: str) -> Item:
        user = self._get("users", data["user_id"], is_needed=False) if data.get("user_id") else {}
        urls = [
            f"{self._server}/{path}/{data[key]}" for key in ("id", "slug") if self._server and data.get(key)
        ]
        views = data.get("view_count")
        return Item(
            key=self._content.key(path, data.get("id")),
            kind=kind,
            name=str(data.get("title") or data.get("id")),
            within=str(mapping(data.get("folder")).get("name") or ""),
            url=next(iter(urls), None),
            aliases=tuple(urls[1:]),
            description=str(data.get("description") or ""),
            owners=person(user.get("display_name"), user.get("email")),
            views=views if isinstance(views, int) else None,
            last_viewed=data.get("last_viewed_at") or None,
        )

    def _tiles(self, data: Data, dashboard: Item) -> Iterator[str]:
        for tile in mappings(data.get("dashboard_elements")):
            asked, look = self._asked(tile), self._content.key("looks", tile.get("look_id"))
            if look in self._charts and not any(listened for _, listened in asked):
                yield look
            elif asked or tile.get("type") == "vis":
                title = (
                    tile.get("title") or mapping(tile.get("look")).get("title") or f"tile {tile.get('id')}"
                )
                key = f"{dashboard.key}/{tile.get('id')}"
                item = Item(
                    key=key, kind="chart", name=str(title), within=dashboard.name, owners=dashboard.owners
                )
                self._charts[key] = item, asked
                yield key

    def _asked(self, tile: Data) -> list[Asked]:
        maker = mapping(tile.get("result_maker"))
        specs: Sequence[Mapping[str, Any]] = [
            mapping(each.get("query"))
            for each in (tile, mapping(tile.get("look")), maker)
            if each.get("query")
        ][:1]
        if not specs and (merge := tile.get("merge_result_id") or maker.get("merge_result_id")):
            parts = mappings(self._get("merge_queries", merge).get("source_queries"))
            specs = [self._get("queries", each.get("query_id")) for each in parts]
        listeners = mappings(maker.get("filterables"))
        return [(spec, _listened(spec, listeners)) for spec in specs if spec]

    def _add_explores(self, dialect: str | None) -> None:
        wanted: dict[str, set[str]] = {}
        for spec, _ in (each for _, asked in self._charts.values() for each in asked):
            if (model := str(spec.get("model") or "")) and model not in self._semantics.models:
                wanted.setdefault(model, set()).add(explore_of(spec))
        for model, names in sorted(wanted.items()):
            explores = {name: self._get("lookml_models", model, "explores", name) for name in sorted(names)}
            with self._content.reading(f"the model {model}"):
                self._semantics.add_model(described_model(model, explores, dialect))


def _listened(spec: Data, listeners: list[Data]) -> list[str]:
    own = (each for each in listeners if each.get("view") in (None, explore_of(spec)))
    return [
        str(listen["field"]) for each in own for listen in mappings(each.get("listen")) if listen.get("field")
    ]
