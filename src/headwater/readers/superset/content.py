"""Turns a Superset site's datasets, charts and dashboards into assets."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from headwater.model.errors import HeadwaterError
from headwater.model.names import GENERIC, dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.clauses import chosen
from headwater.readers.bi.content import Content, Item, dashboard_filters
from headwater.readers.bi.query import NotUnderstood, Query
from headwater.readers.loose import Data, mapping, mappings, stripped, unpacked
from headwater.readers.superset.charts import time_columns, write_chart
from headwater.readers.superset.datasets import Dataset, owners_of
from headwater.readers.superset.definitions import Database, Definition, Site

_BACKENDS = {"awsathena": "athena", "clickhousedb": "clickhouse", "cockroachdb": "postgres", "doris": "mysql"}
_NO_DATABASE = Database("")


class Builder:
    """`is_live` tells whether the numbers in the definitions are those of the server at `url`."""

    def __init__(self, content: Content, site: Site, url: str | None, *, is_live: bool) -> None:
        self._content, self._site, self._url, self._is_live = content, site, url, is_live
        self._datasets: dict[str, Dataset] = {}
        self._times: dict[str, tuple[Dataset, list[str]]] = {}

    def add_all(self, dialect: str | None) -> None:
        content, site = self._content, self._site
        for id, definition in site.datasets.items():
            with content.reading(definition.file or f"dataset {id}"):
                database = site.databases.get(definition.parent or "", _NO_DATABASE)
                own = self._dialect(database, dialect, definition)
                self._datasets[id] = Dataset(
                    content.key("dataset", id), definition, database, own, self._key_of
                )
                page = f"explore/?datasource_type=table&datasource_id={id}"
                self._datasets[id].add(content, self._page(page) if self._is_live else None)
        for id, definition in site.charts.items():
            self._add_chart(id, definition)
        for id, definition in site.dashboards.items():
            self._add_dashboard(id, definition)

    def _key_of(self, number: str) -> str | None:
        return self._content.key("dataset", number) if number in self._site.datasets else None

    def _dialect(self, database: Database, given: str | None, definition: Definition) -> str:
        with suppress(HeadwaterError):
            return dialect_named(_BACKENDS.get(database.backend, database.backend) or "?")
        if not given and not any(each.code == "unknown_dialect" for each in self._content.problems):
            cause = (
                f'no dialect is known for "{database.backend}"'
                if database.backend
                else "its database is not known"
            )
            message = f"{cause}, so its SQL is read as {GENERIC}. Give the nearest dialect with --dialect."
            self._content.problems.append(
                Problem("unknown_dialect", None, definition.file or self._url, message)
            )
        return dialect_named(given)

    def _page(self, path: str) -> str | None:
        return self._url and f"{self._url}/{path}"

    def _add_chart(self, id: str, definition: Definition) -> None:
        data, dataset = definition.data, self._datasets.get(definition.parent or "")
        pages = [self._page(path) for path in (f"explore/?slice_id={id}", f"superset/slice/{id}/")]
        item = Item(
            key=self._content.key("chart", id),
            kind="chart",
            name=str(data.get("slice_name") or id),
            within=id[:8],
            file=definition.file,
            url=pages[0] if self._is_live else None,
            aliases=tuple(filter(None, pages[1:])) if self._is_live else (),
            description=stripped(data.get("description")),
            owners=owners_of(data),
            tags=_tags(data),
            details={"type": stripped(data.get("viz_type"))},
        )
        with self._content.reading(item.place or item.name, item, [dataset.key] if dataset else []):
            if dataset is None:
                raise NotUnderstood("its dataset is not among those that were read")
            params = mapping(unpacked(data.get("params") or data.get("form_data")))
            type = str(data.get("viz_type") or params.get("viz_type"))
            self._content.add(item, write_chart(dataset, type, params), namespace=dataset.namespace)
            self._times[id] = dataset, time_columns(type, params)

    def _add_dashboard(self, id: str, definition: Definition) -> None:
        data = definition.data
        names = filter(None, (data.get("slug"), id, data.get("uuid")))
        pages = [
            page
            for name in dict.fromkeys(map(str, names))
            if (page := self._page(f"superset/dashboard/{name}/"))
        ]
        item = Item(
            key=self._content.key("dashboard", id),
            kind="dashboard",
            name=str(data.get("dashboard_title") or id),
            within=id[:8],
            file=definition.file,
            url=pages[0] if pages else None,
            aliases=tuple(pages[1:]),
            description=stripped(data.get("description")),
            owners=owners_of(data),
            tags=_tags(data),
        )
        key_of = partial(self._content.key, "chart")
        with self._content.reading(item.place or item.name, item, map(key_of, definition.charts)):
            charts, filters = [*definition.charts, *_placed(data)], dashboard_filters()
            if lost := len(set(charts) - self._site.charts.keys()):
                filters.skipped("its layout", NotUnderstood(f"{lost} of its charts are not among those read"))
            metadata = mapping(unpacked(data.get("metadata") or data.get("json_metadata")))
            self._filter(filters, metadata, charts)
            self._content.add_dashboard(item, map(key_of, charts), filters)

    def _filter(self, query: Query, metadata: Data, charts: list[str]) -> None:
        for rule in mappings(metadata.get("native_filter_configuration")):
            targets = [
                (dataset, str(name))
                for target in mappings(rule.get("targets"))
                if (dataset := self._datasets.get(str(target.get("datasetUuid") or target.get("datasetId"))))
                and (name := mapping(target.get("column")).get("name"))
            ]
            shown = [self._times[chart] for chart in charts if chart in self._times]
            # A filter takes its values from one dataset, and applies to each that has a column of that name.
            targets += [(each, name) for _, name in targets for each, _ in shown if name in each.columns]
            if rule.get("filterType") == "filter_time":
                targets += [(each, name) for each, names in shown for name in names if name in each.columns]
            for dataset, name in targets:
                with query.part(f'the filter "{rule.get("name")}"'):
                    query.filter(chosen(dataset.column(query, name)))


def _placed(dashboard: Data) -> Iterator[str]:
    for entry in map(mapping, mapping(dashboard.get("position")).values()):
        if entry.get("type") == "CHART" and (uuid := mapping(entry.get("meta")).get("uuid")):
            yield str(uuid)


def _tags(data: Data) -> tuple[str, ...]:
    """Superset makes tags of its own, for owners and types."""
    tags = data.get("tags") if isinstance(data.get("tags"), list) else None
    names = (each.get("name") if isinstance(each, dict) else each for each in tags or ())
    return tuple(name for name in names if isinstance(name, str) and ":" not in name)
