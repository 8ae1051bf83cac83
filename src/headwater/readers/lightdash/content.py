"""Turns a Lightdash project's charts and dashboards into assets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from headwater.model.assets import AssetKind
from headwater.readers.bi.clauses import chosen
from headwater.readers.bi.content import Content, Item, dashboard_filters, person
from headwater.readers.bi.query import Missing, NotUnderstood, Query
from headwater.readers.lightdash.charts import Chart, Scope
from headwater.readers.lightdash.definitions import Project, text
from headwater.readers.lightdash.layer import Layer
from headwater.readers.lightdash.references import resolved
from headwater.readers.loose import Data, mapping, mappings, number

CHART, SQL_CHART, DASHBOARD = "chart", "sql_chart", "dashboard"

_PAGES = {CHART: "saved", SQL_CHART: "sql-runner", DASHBOARD: "dashboards"}
_TILES = {"saved_chart": CHART, "sql_chart": SQL_CHART}


class Definition(NamedTuple):
    """A chart or a dashboard as code."""

    type: str
    data: Data
    file: str | None = None
    summary: Data | None = None
    """What only the API tells: its uuid, its views and who made it."""

    @property
    def slug(self) -> str:
        return str(self.data.get("slug") or self.file or self.data.get("name"))


def add_project(
    content: Content, project: Project, definitions: Iterable[Definition], url: str | None
) -> None:
    """`url` is the project's, where it is known."""
    layer = Layer(project, content)
    scopes: dict[str, Scope] = {}
    for definition in sorted(definitions, key=lambda each: each.type == DASHBOARD):
        item = _item(content, definition, url)
        with content.reading(item.place or item.name, item):
            if definition.type == DASHBOARD:
                _add_dashboard(content, layer, item, definition.data, scopes)
            elif definition.type == SQL_CHART:
                typed = str(definition.data.get("sql") or "")
                sql = resolved(typed, lambda reference: "null")
                content.add_sql(item, sql, Query(project.dialect), template=typed)
            else:
                query = definition.data["metricQuery"]
                name = str(definition.data.get("tableName") or query["exploreName"])
                if name in project.explores:
                    scopes[item.key] = Scope(layer, project.explores[name])
                    content.add(item, Chart(layer, scopes[item.key], query).write())
                elif project.is_known and name not in project.failed:
                    content.add_by_table(item, [], Missing(f'the project has no explore "{name}"'))
                else:
                    cause = project.failed.get(name, "no dbt project was found")
                    reason = NotUnderstood(f'the fields of "{name}" are not known ({cause})')
                    content.add_by_table(item, [content.table((name.lower(),), project.dialect)], reason)
    layer.add_models()


def _item(content: Content, definition: Definition, url: str | None) -> Item:
    data, summary = definition.data, definition.summary or {}
    names = filter(None, (text(summary.get("uuid")), text(data.get("slug"))))
    pages = [f"{url}/{_PAGES[definition.type]}/{name}" for name in names] if url else []
    author = mapping(summary.get("createdBy") or summary.get("lastUpdatedBy") or summary.get("updatedByUser"))
    kind: AssetKind = "dashboard" if definition.type == DASHBOARD else "chart"
    return Item(
        key=content.key(definition.type, definition.slug),
        kind=kind,
        name=text(data.get("name")) or definition.slug,
        within=definition.slug,
        file=definition.file,
        url=pages[0] if pages else None,
        aliases=(*pages[1:], *(f"{page}/view" for page in pages)),
        description=text(data.get("description")),
        owners=person(" ".join(filter(None, map(text, (author.get("firstName"), author.get("lastName")))))),
        views=number(summary.get("views")),
        details={"space": space} if (space := text(data.get("spaceSlug"))) else {},
    )


def _add_dashboard(content: Content, layer: Layer, item: Item, data: Data, scopes: dict[str, Scope]) -> None:
    tiles = []
    filters = dashboard_filters()
    for tile in mappings(data.get("tiles")):
        slug = text(mapping(tile.get("properties")).get("chartSlug"))
        if slug and (type := _TILES.get(str(tile.get("type")))):
            tiles.append((text(tile.get("tileSlug")) or slug, key := content.key(type, slug)))
            if key not in content:
                filters.skipped(
                    "a tile", NotUnderstood(f'its chart "{slug}" is not among those that were read')
                )
    for rule in (rule for rules in mapping(data.get("filters")).values() for rule in mappings(rules)):
        own = mapping(rule.get("target"))
        holders = [
            scopes[key] for _, key in tiles if key in scopes and own.get("tableName") in scopes[key].tables
        ]
        if holders and not any(scope.field(str(own.get("fieldId"))) for scope in holders):
            filters.skipped("a filter", Missing(f'{own["tableName"]} has no field "{own.get("fieldId")}"'))
        for key, target in _targets(rule, tiles):
            name = str(target.get("fieldId"))
            # A filter applies only to the tiles whose explores have its field.
            if key in scopes and (field := scopes[key].field(name)):
                filters.filter(chosen(layer.sql(filters, field._replace(interval=None))))
            elif target.get("isSqlColumn") and key in content:
                filters.filter(chosen(filters.field(key, "tile", name)))
    content.add_dashboard(item, [key for _, key in tiles], filters)


def _targets(rule: Data, tiles: list[tuple[str, str]]) -> Iterator[tuple[str, Data]]:
    for slug, key in tiles:
        if target := mapping(mapping(rule.get("tileTargets")).get(slug, rule.get("target"))):
            yield key, target
