"""What a Metabase server holds, fetched as it is needed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from headwater.http import Client, HttpError, Offset, Paging
from headwater.model.errors import HeadwaterError
from headwater.model.names import GENERIC, TableName, dialect_named, listed_table
from headwater.model.problems import Problem
from headwater.readers.loose import Data, mapping, mappings

_ENGINES = {"bigquery-cloud-sdk": "bigquery", "presto-jdbc": "trino", "sparksql": "spark", "h2": GENERIC}
_DATABASE_KEYS = ("catalog", "project-id", "project-id-from-credentials", "dbname", "db")
_WITHOUT_DATABASE = frozenset({"clickhouse", "duckdb", "oracle", "sqlite", GENERIC})
"""Their connections name a file, or a schema."""
_NOT_SQL = frozenset({"mongo", "druid", "googleanalytics"})
_PAGES = Offset("data", 500, total="total")
_WHOLE = Paging("data")
_CARDS = ("card", "dataset", "metric")
_REFUSED = (400, 403, 404)


class Table(NamedTuple):
    parts: tuple[str, ...]
    """As the warehouse spells them."""
    fields: list[int]


class Field(NamedTuple):
    name: str
    table: int
    path: tuple[str, ...]
    """The column, and for a nested field the way into it."""
    target: int | None
    """The field that it is a foreign key to."""


class Database:
    def __init__(self, data: Data, metadata: Data, dialect: str | None) -> None:
        self.engine = str(data.get("engine") or metadata.get("engine"))
        self.is_sql = self.engine not in _NOT_SQL
        self.dialect = dialect_named(dialect)
        with suppress(HeadwaterError):
            self.dialect = dialect_named(_ENGINES.get(self.engine, self.engine))
        details = mapping(data.get("details") or metadata.get("details"))
        name = next((details[key] for key in _DATABASE_KEYS if isinstance(details.get(key), str)), None)
        # What is typed into Snowflake's connection is not spelled as its catalog would.
        name = name.upper() if name and self.dialect == "snowflake" else name
        self.prefix: tuple[str, ...] = (name,) if name and self.dialect not in _WITHOUT_DATABASE else ()
        self.default_schema = str(details.get("schema") or "")
        self.tables: dict[int, Table] = {}
        self.fields: dict[int, Field] = {}
        for table in mappings(metadata.get("tables")):
            self._add(table)

    def _add(self, table: Data) -> None:
        # With several catalogs, Databricks's schema is given as `catalog.schema`.
        schema = str(table.get("schema") or "").split(".", 1) if table.get("schema") else []
        parts = (*(self.prefix if len(schema) < 2 else ()), *schema, str(table.get("name")))
        listed = [each for each in mappings(table.get("fields")) if each.get("active") is not False]
        by_id = {each.get("id"): each for each in listed}
        for each in listed:
            parent = by_id.get(each.get("parent_id")) if each.get("parent_id") else None
            path = each.get("nfc_path") or ([parent.get("name")] if parent else []) + [each.get("name")]
            self.fields[each["id"]] = Field(
                str(each.get("name")), table["id"], tuple(map(str, path)), each.get("fk_target_field_id")
            )
        self.tables[table["id"]] = Table(parts, [each["id"] for each in listed])

    def folded(self, parts: tuple[str, ...]) -> TableName:
        return listed_table(parts, self.dialect)

    def columns(self, table: int) -> dict[str, int | None]:
        """Return a table's columns, each with its field unless it has only nested ones."""
        found: dict[str, int | None] = {}
        for id in self.tables[table].fields:
            path = self.fields[id].path
            found[path[0]] = id if len(path) == 1 else found.get(path[0])
        return found

    def namespace(self, names: set[str]) -> TableName:
        """Return where the tables are that a native query names without a schema, in lower case."""
        schemas: dict[tuple[str, ...], set[str]] = {}
        for table in self.tables.values():
            schemas.setdefault(table.parts[:-1], set()).update({table.parts[-1].lower()} & names)
        most = max(map(len, schemas.values()), default=0)
        fitting = [schema for schema, held in schemas.items() if schema and len(held) == most]
        usual = (self.default_schema.lower() or "public", "dbo", "main", "default")
        fitting = [schema for schema in fitting if schema[-1].lower() in usual][:1] or fitting
        return self.folded(fitting[0]) if len(fitting) == 1 else ()


class Site:
    def __init__(self, client: Client, dialect: str | None, problems: list[Problem]) -> None:
        self._client, self._dialect, self._problems = client, dialect, problems
        self.database = cache(self._database)
        self.user = cache(self._user)
        self._databases = {each.get("id"): each for each in self._list("database")}
        self._items = list(self._collected())
        self.cards: dict[int, Data | None] = {}
        try:
            self.cards.update((each["id"], each) for each in self._list("card") if "id" in each)
        except HttpError as error:
            if error.status != 404:
                raise
        for item in self._items:
            if item.get("model") in _CARDS and self.card(item.get("id")) is None:
                self._refused(f"question {item.get('id')}")

    def card(self, id: object) -> Data | None:
        if isinstance(id, int) and id not in self.cards:
            self.cards[id] = self._get(f"card/{id}")
        return self.cards[id] if isinstance(id, int) else None

    def dashboards(self) -> Iterator[Data]:
        ids = {item["id"] for item in self._items if item.get("model") == "dashboard"}
        for id in sorted(each for each in ids if isinstance(each, int)):
            if dashboard := self._get(f"dashboard/{id}"):
                yield dashboard
            else:
                self._refused(f"dashboard {id}")

    @cached_property
    def snippets(self) -> list[Data]:
        return self._optional("native-query-snippet")

    @cached_property
    def segments(self) -> dict[object, Data]:
        return {each.get("id"): each for each in self._optional("segment")}

    def _database(self, id: int | None) -> Database | None:
        query = {"include_hidden": "true", "include_sensitive_fields": "true"}
        metadata = self._get(f"database/{id}/metadata", query) if isinstance(id, int) else None
        if metadata is None and id not in self._databases:
            return None
        database = Database(self._databases.get(id, {}), metadata or {}, self._dialect)
        if database.is_sql and database.dialect == GENERIC and database.engine not in _ENGINES:
            message = (
                f'no dialect is known for the engine "{database.engine}", so its SQL is read as {GENERIC}. '
                'Give the nearest one as "dialect".'
            )
            self._problems.append(Problem("unknown_dialect", None, f"database {id}", message))
        return database

    def _user(self, id: int | None) -> Data:
        return (self._get(f"user/{id}") if isinstance(id, int) else None) or {}

    def _collected(self) -> Iterator[Data]:
        ids = [each.get("id") for each in self._list("collection") if not each.get("archived")]
        for id in dict.fromkeys(["root", *(each for each in ids if isinstance(each, int))]):
            try:
                yield from self._list(f"collection/{id}/items", _PAGES)
            except HttpError as error:
                if error.status not in _REFUSED:
                    raise
                if error.status != 404:
                    self._refused(f"collection {id}")

    def _list(self, path: str, paging: Paging = _WHOLE) -> list[Data]:
        return mappings(list(self._client.items(path, object, paging)))

    def _optional(self, path: str) -> list[Data]:
        try:
            return self._list(path)
        except HttpError as error:
            if error.status not in _REFUSED:
                raise
            return []

    def _get(self, path: str, query: Mapping[str, str] | None = None) -> Data | None:
        try:
            return mapping(self._client.get(path, object, query=query))
        except HttpError as error:
            # One card that the server can't render must not hide the others.
            if error.status in _REFUSED or (error.status == 500 and path.startswith(("card/", "dashboard/"))):
                return None
            raise

    def _refused(self, what: str) -> None:
        message = "Metabase did not give it, so its lineage is missing. Let this input's user view it."
        self._problems.append(Problem("limited_access", None, what, message))
