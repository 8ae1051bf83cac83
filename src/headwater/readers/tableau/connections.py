"""Reads a data source's connection: its tables, its custom SQL, its joins and their columns."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from headwater.model.names import platform_named
from headwater.readers.bi.content import Content
from headwater.readers.bi.query import NotUnderstood
from headwater.readers.bi.sketches import Formula, Source, Use, under
from headwater.readers.tableau.formulas import BRACKETED, names_in

FILE_CLASSES = frozenset(
    {
        *("excel", "excel-direct", "textscan", "csv", "hyper", "dataengine", "msaccess", "ogrdirect", "pdf"),
        *("google-sheets", "semistructpassivestore-direct", "stat-direct"),
    }
)

_CLASSES = {
    "aurora": "mysql",
    "azure_sql_dw": "tsql",
    "azure_sqldb": "tsql",
    "hadoophive": "hive",
    "memsql": "mysql",
    "mysql_odbc": "mysql",
    "clickhouse_jdbc": "clickhouse",
    "duckdb_jdbc": "duckdb",
}
_PARAMETER = re.compile(rf"<\[?Parameters\]?\.(?:{BRACKETED}|[^<>]*)>")
_ADDED_BY_UNION = frozenset({"Table Name", "Sheet", "Path", "File Paths"})


def dialect_of(kind: str, fallback: str) -> str:
    return _CLASSES.get(kind) or platform_named(kind) or fallback


def custom_sql(text: str) -> str:
    """Tableau doubles `<` and `>`, since a parameter stands between single ones."""
    return _PARAMETER.sub("null", text).replace("<<", "<").replace(">>", ">").strip()


def table_name(
    parts: tuple[str, ...], database: str | None, schema: str | None, dialect: str
) -> tuple[str, ...]:
    if dialect == "bigquery":
        parts = tuple(each for part in parts for each in re.split(r"[.:]", part))
    if dialect in ("mysql", "clickhouse", "oracle", "hive"):
        database, schema = None, schema or database
    if len(parts) == 1 and schema:
        parts = (schema, *parts)
    return (database, *parts) if len(parts) == 2 and database else parts


def condition(expression: Element) -> str:
    """Return the formula of a join, which the file keeps as a tree."""
    operator, parts = expression.get("op", ""), [condition(each) for each in expression.findall("expression")]
    is_function = operator.isidentifier() and operator.upper() not in ("AND", "OR")
    return (
        f"{operator}({', '.join(parts)})"
        if parts and is_function
        else f" {operator} ".join(parts) or operator
    )


class Connection:
    def __init__(self, element: Element, content: Content, dialect: str) -> None:
        self._element, self._content, self._dialect = element, content, dialect
        named = element.findall("named-connections/named-connection")
        self._named = {each.get("name"): inner for each in named for inner in each.findall("connection")}
        self.tables: dict[str, list[Source]] = {}
        """By alias. A union has several."""
        self._made: dict[tuple[str, str], Formula] = {}
        self._faults: dict[str, NotUnderstood] = {}
        self._conditions: list[str] = []
        for relation in element.findall("relation"):
            self._relation(relation)

    def _relation(self, relation: Element) -> list[Source]:
        kind, alias = relation.get("type"), relation.get("name", "")
        sources = [source for inner in relation.findall("relation") for source in self._relation(inner)]
        self._conditions += map(condition, relation.findall("clause/expression"))
        if kind in ("join", "collection"):
            return sources
        if kind in ("table", "text"):
            sources = [self._source(relation, alias)]
        elif not sources:
            self._faults[alias] = NotUnderstood(f'"{alias}" is a {kind} relation, which is not followed')
        self.tables[alias] = sources
        for name in (
            _ADDED_BY_UNION if kind == "union" else (tag.get("name", "") for tag in relation.findall("tag"))
        ):
            self._made[alias, name] = Formula()
        for group in relation.findall("groups/group"):
            names = [names_in(each.get("name", ""))[-1] for each in group.findall("field")]
            uses = under((Use(source, name) for source in sources for name in names), "transformation")
            self._made[alias, group.get("name", "")] = Formula(f"pivot of {', '.join(names)}", uses)
        return sources

    def _source(self, relation: Element, alias: str) -> Source:
        said = self._named.get(relation.get("connection"), self._element).attrib
        kind, parts = said.get("class", ""), names_in(relation.get("table", alias))
        if kind in FILE_CLASSES or kind.startswith("cloudfile"):
            name = said.get("filename") or said.get("cloudFileName") or said.get("dbname") or alias
            if kind == "textscan":
                name = "/".join(
                    filter(None, (said.get("directory", "").removeprefix("."), parts[-1].replace("#", ".")))
                )
            return Source(alias, self._content.outside("file", name))
        dialect = dialect_of(kind, self._dialect)
        database = said.get("CATALOG") or said.get("dbname")
        if relation.get("type") == "text":
            space = tuple(filter(None, (database, said.get("schema")))) if database else ()
            return Source(alias, sql=custom_sql(relation.text or ""), name=space, dialect=dialect)
        return Source(alias, name=table_name(parts, database, said.get("schema"), dialect), dialect=dialect)

    def column(self, alias: str, name: str) -> Formula:
        if (alias, name) in self._made:
            return self._made[alias, name]
        if not (sources := self.tables.get(alias)):
            return Formula(faults=(self._faults.get(alias, NotUnderstood(f'there is no table "{alias}"')),))
        return Formula("", tuple(Use(source, name) for source in sources))

    def listed(self) -> dict[str, tuple[str, str]]:
        """Return the table and the column of each field that the connection lists."""
        found = {}
        for record in self._element.findall("metadata-records/metadata-record[@class='column']"):
            name, table = (names_in(record.findtext(tag, ""))[-1] for tag in ("local-name", "parent-name"))
            found[name] = table, record.findtext("remote-name") or name
        for entry in self._element.findall("cols/map"):
            *tables, column = names_in(entry.get("value", ""))
            found.setdefault(names_in(entry.get("key", ""))[-1], ("".join(tables[-1:]), column))
        return found

    def clauses(self) -> Iterator[Formula]:
        for text in self._conditions:
            paths = [names_in(each) for each in re.findall(rf"{BRACKETED}\.{BRACKETED}", text)]
            found = [self.column(*path) for path in paths if path[0] != "Parameters"]
            uses = tuple(use for each in found for use in each.uses)
            yield Formula(
                " ".join(text.split()), uses, tuple(fault for each in found for fault in each.faults)
            )
        yield from (Formula(faults=(fault,)) for fault in self._faults.values())
