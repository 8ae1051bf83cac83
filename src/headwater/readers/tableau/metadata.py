"""Turns what the Metadata API lists into semantic models, metrics, charts and dashboards."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from headwater.model.assets import AssetKind
from headwater.readers.bi.content import Content, Item, person
from headwater.readers.bi.query import NotUnderstood
from headwater.readers.bi.sketches import Formula, Sketch, Source, Use, under
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.tableau.connections import FILE_CLASSES, custom_sql, dialect_of, table_name
from headwater.readers.tableau.formulas import names_in
from headwater.readers.tableau.sources import DataSource, Field
from headwater.readers.tableau.workbooks import view_links

_GENERATED = frozenset({"Measure Names", "Measure Values", "Number of Records"})
_HIDDEN = NotUnderstood("the Metadata API does not say what it rests on")
_JOINED = NotUnderstood("the Metadata API does not say how its tables are joined")


class Site:
    def __init__(
        self, content: Content, dialect: str, server: str | None, site: str, views: Mapping[str, int]
    ) -> None:
        self._content, self._dialect, self._server, self._site, self._views = (
            content,
            dialect,
            server,
            site,
            views,
        )
        self._queries: dict[str, Data] = {}
        self._fields: dict[str, tuple[DataSource, str]] = {}
        """The data source and the name of each field, by its id."""

    def add(self, listings: Mapping[str, Sequence[Data]]) -> None:
        nodes = {name: sorted(each, key=lambda node: str(node.get("id"))) for name, each in listings.items()}
        self._queries = {str(each.get("id")): each for each in nodes["customSQLTables"]}
        sources = [
            (self._declared(each), each)
            for each in (*nodes["publishedDatasources"], *nodes["embeddedDatasources"])
        ]
        for source, node in sources:
            with self._content.reading(source.item.name, source.item):
                for each in mappings(node.get("fields")):
                    if known := self._fields.get(str(each.get("id"))):
                        source.fields[known[1]].loaded = self._loaded(each, source)
                self._add_untold(source, node)
                source.add_to(self._content)
        for node in nodes["sheets"]:
            with self._content.reading((item := self._item(node, "chart")).name, item):
                self._sheet(node).add_to(self._content, item)
        for node in nodes["dashboards"]:
            charts = [self._content.key(each.get("id")) for each in mappings(node.get("sheets"))]
            self._content.add_dashboard(self._item(node, "dashboard"), charts)

    def _item(self, node: Data, kind: AssetKind) -> Item:
        workbook = mapping(node.get("workbook"))
        owner = mapping((workbook or node).get("owner"))
        links = (
            view_links(self._server, self._site, str(node["path"]))
            if self._server and node.get("path")
            else []
        )
        item = Item(
            key=self._content.key(node.get("id")),
            kind=kind,
            name=str(node.get("name") or node.get("id")),
            within=str(workbook.get("name") or node.get("projectName") or ""),
            url=next(iter(links), None),
            aliases=tuple(links[1:]),
            description=str(node.get("description") or ""),
            owners=person(owner.get("name") or owner.get("username"), owner.get("email")),
            views=self._views.get(str(node.get("luid"))),
        )
        if self._server and (number := node.get("vizportalUrlId")):
            url = view_links(self._server, self._site, "")[0].removesuffix("views/")
            return replace(item, url=f"{url}datasources/{number}")
        return item

    def _declared(self, node: Data) -> DataSource:
        source = DataSource(self._item(node, "semantic_model"), is_whole=False)
        for each in mappings(node.get("fields")):
            name, formula = str(each.get("name") or each.get("id")), each.get("formula")
            if each.get("__typename") != "HierarchyField" and not (_is_generated(name) and not formula):
                text = formula if isinstance(formula, str) else None
                source.put(name, Field(name, formula=text, description=str(each.get("description") or "")))
                self._fields[str(each.get("id"))] = source, name
        return source

    def _loaded(self, field: Data, source: DataSource) -> Formula:
        if remote := self._fields.get(str(mapping(field.get("remoteField")).get("id"))):
            return Formula("", (remote[0].use(remote[1]),))
        known = filter(
            None, (self._fields.get(str(each.get("id"))) for each in mappings(field.get("upstreamFields")))
        )
        if isinstance(formula := field.get("formula"), str):
            # Its formula tells the rest, and with what role.
            blended = (
                owner.use(name) for owner, name in known if owner is not source and f"].[{name}]" in formula
            )
            return Formula("", under(blended, "transformation"))
        if own := [Use(source.source, source.fields[name].label) for owner, name in known if owner is source]:
            return Formula("", under(own, "transformation"))
        columns = mappings(field.get("columns")) or mappings(field.get("upstreamColumns"))
        uses = [self._column(each) for each in columns]
        return Formula("", tuple(filter(None, uses)), () if uses and all(uses) else (_HIDDEN,))

    def _add_untold(self, source: DataSource, node: Data) -> None:
        loaded = [each.loaded for each in source.fields.values()]
        if any(each.faults for each in loaded):
            source.reads += filter(None, map(self._table, mappings(node.get("upstreamTables"))))
        if len({use.source for each in loaded for use in each.uses if not use.source.key}) > 1:
            source.clauses.append(Formula(faults=(_JOINED,)))

    def _column(self, column: Data) -> Use | None:
        table = self._table(mapping(column.get("table")))
        return Use(table, str(column["name"])) if table and column.get("name") else None

    def _table(self, table: Data) -> Source | None:
        table = self._queries.get(str(table.get("id")), table)
        kind, alias = str(table.get("connectionType") or ""), str(table.get("name") or "query")
        dialect, database = dialect_of(kind, self._dialect), mapping(table.get("database")).get("name")
        if sql := table.get("query"):
            return Source(alias, sql=custom_sql(sql), name=(database,) if database else (), dialect=dialect)
        if not table.get("name") or table.get("__typename", "DatabaseTable") != "DatabaseTable":
            return None
        if kind in FILE_CLASSES:
            return Source(alias, self._content.outside("file", database or alias))
        written = str(table.get("fullName") or f"[{alias}]")
        parts = names_in(written) if written.startswith("[") else tuple(written.split("."))
        return Source(alias, name=table_name(parts, database, table.get("schema"), dialect), dialect=dialect)

    def _sheet(self, node: Data) -> Sketch:
        sketch = Sketch()
        for each in mappings(node.get("datasourceFields")):
            name = str(each.get("name") or each.get("id"))
            if known := self._fields.get(str(each.get("id"))):
                use, name = known[0].use(known[1]), known[1]
                label = f"{name} ({known[0].item.name})" if sketch.has(name) else name
                sketch.column(label, Formula(f"[{name}]", (use,)))
            elif not _is_generated(name):
                sketch.column(name, Formula(faults=(NotUnderstood("its data source is not listed"),)))
        return sketch


def _is_generated(name: str) -> bool:
    return name in _GENERATED or name.endswith(("(generated)", "(Count)"))
