"""A tabular model, read from TMDL or from the JSON of `model.bim` and the scanner."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from headwater.readers.loose import mapping, mappings
from headwater.readers.powerbi.tmdl import Block, qualified, unquoted

_KPI = {"Goal": "targetExpression", "Status": "statusExpression", "Trend": "trendExpression"}
_AUTOMATIC = ("LocalDateTable_", "DateTableTemplate_")
"""The hidden calendars that Power BI makes for date columns. Their use counts as that of the date."""


@dataclass(frozen=True)
class Field:
    name: str
    dax: str | None = None
    source: str | None = None
    """For a column that is loaded, its name in the partition's result."""
    description: str | None = None
    place: str | None = None
    keyed_by: str | None = None
    """The hidden column whose value each of its labels stands for, as in a field parameter."""


class Partition(NamedTuple):
    kind: str
    """`m`, `calculated`, `entity` or `query`."""
    text: str
    schema: str | None = None
    source: str | None = None
    """The name of the shared query or the data source that it is read from."""


@dataclass
class Table:
    """Its parts go by their names in lower case, as DAX ignores case."""

    name: str
    file: str | None = None
    description: str | None = None
    columns: dict[str, Field] = field(default_factory=dict)
    measures: dict[str, Field] = field(default_factory=dict)
    partitions: list[Partition] = field(default_factory=list)
    levels: dict[tuple[str, str], str] = field(default_factory=dict)
    """The column of each level of each hierarchy."""
    items: list[str] | None = None
    """The DAX of its items, if it is a calculation group."""
    permissions: list[str] = field(default_factory=list)
    """The DAX by which roles filter it."""


class Relationship(NamedTuple):
    many: tuple[str, str]
    one: tuple[str, str]
    is_active: bool
    both_ways: bool


@dataclass
class Model:
    name: str
    tables: dict[str, Table] = field(default_factory=dict)
    queries: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    relationships: list[Relationship] = field(default_factory=list)
    connections: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each data source, its protocol or its connection string, and its database."""
    listed: list[str] = field(default_factory=list)
    """The tables that `model.tmdl` expects to find in files of their own."""
    is_whole: bool = True
    """False where a file could not be read, so that a name that is not found may still exist."""

    def table(self, name: str) -> Table:
        """Return the table to add to. The automatic calendars are not kept."""
        table = Table(name)
        return table if is_automatic(name) else self.tables.setdefault(name.lower(), table)


def _kpi(measure: str, formulas: Mapping[str, str | None], place: str | None) -> dict[str, Field]:
    """Reports name the parts of a KPI as if they were measures."""
    fields = (Field(f"_{measure} {word}", dax, place=place) for word, dax in formulas.items() if dax)
    return {each.name.lower(): each for each in fields}


def is_automatic(table: str) -> bool:
    return table.startswith(_AUTOMATIC)


def add_tmdl(model: Model, document: Block, file: str) -> None:
    for block in (*document.children, *document.first("model").children):
        if block.kind == "table":
            _add_tmdl_table(model.table(block.name), block, file)
        elif block.kind == "ref" and block.name.startswith("table "):
            model.listed.append(unquoted(block.name.removeprefix("table ")))
        elif block.kind == "expression":
            model.queries[block.name] = block.value or ""
        elif block.kind == "function":
            model.functions[block.name.upper()] = block.value or ""
        elif block.kind == "relationship":
            said = block.properties
            many, one = (qualified(said.get(end, "")) for end in ("fromcolumn", "tocolumn"))
            both_ways = said.get("crossfilteringbehavior") == "bothDirections"
            model.relationships.append(Relationship(many, one, said.get("isactive") != "false", both_ways))
        elif block.kind == "role":
            for permission in block.each("tablepermission"):
                model.table(permission.name).permissions += filter(None, [permission.value])
        elif block.kind == "datasource":
            details = block.first("connectiondetails")
            kind = details.properties.get("protocol") or block.properties.get("connectionstring", "")
            model.connections[block.name] = kind, details.first("address").properties.get("database", "")


def _add_tmdl_table(table: Table, block: Block, file: str) -> None:
    table.file, table.description = table.file or file, table.description or block.description
    for kind, fields in (("column", table.columns), ("measure", table.measures)):
        for part in block.each(kind):
            key = part.first("relatedcolumndetails").properties.get("groupbycolumn")
            dax = part.value or ("" if kind == "measure" else None)
            source, place = part.properties.get("sourcecolumn"), f"{file}:{part.line}"
            fields[part.name.lower()] = Field(
                part.name, dax, source, part.description, place, key and unquoted(key)
            )
            goals = {word: part.first("kpi").first(said.lower()).value for word, said in _KPI.items()}
            table.measures |= _kpi(part.name, goals, place)
    for hierarchy in block.each("hierarchy"):
        for level in hierarchy.each("level"):
            column = unquoted(level.properties.get("column", level.name))
            table.levels[hierarchy.name.lower(), level.name.lower()] = column
    for group in block.each("calculationgroup"):
        table.items = [item.value or "" for item in group.each("calculationitem")]
    for partition in block.each("partition"):
        said = (query := partition.first("source")).properties
        text = query.value or query.first("query").value or said.get("entityname") or said.get("query")
        origin = unquoted(said.get("expressionsource") or said.get("datasource") or "")
        if text:
            table.partitions.append(
                Partition((partition.value or "m").lower(), text, said.get("schemaname"), origin)
            )
    if not table.partitions and (policy := block.first("refreshpolicy").first("sourceexpression").value):
        table.partitions.append(Partition("m", policy))


def json_model(name: str, data: Mapping[str, Any], file: str | None) -> Model:
    model = Model(name)
    for each in _named(data.get("tables")):
        _add_json_table(model.table(each["name"]), each, file)
    model.queries = {each["name"]: _text(each.get("expression")) for each in _named(data.get("expressions"))}
    model.functions = {f["name"].upper(): _text(f.get("expression")) for f in _named(data.get("functions"))}
    for each in mappings(data.get("relationships")):
        many, one = (
            (_text(each.get(f"{end}Table")), _text(each.get(f"{end}Column"))) for end in ("from", "to")
        )
        both_ways = _text(each.get("crossFilteringBehavior")).lower() == "bothdirections"
        model.relationships.append(Relationship(many, one, each.get("isActive") is not False, both_ways))
    for role in mappings(data.get("roles")):
        for each in _named(role.get("tablePermissions")):
            if (table := model.tables.get(each["name"].lower())) and each.get("filterExpression"):
                table.permissions.append(_text(each["filterExpression"]))
    for each in _named(data.get("dataSources")):
        details = mapping(each.get("connectionDetails"))
        kind = _text(details.get("protocol") or each.get("connectionString"))
        model.connections[each["name"]] = kind, _text(mapping(details.get("address")).get("database"))
    return model


def _add_json_table(table: Table, data: Mapping[str, Any], file: str | None) -> None:
    table.file, table.description = file, _text(data.get("description"))
    for each in _named(data.get("columns")):
        if not each["name"].startswith("RowNumber-"):
            keys = mappings(mapping(each.get("relatedColumnDetails")).get("groupByColumns"))
            table.columns[each["name"].lower()] = Field(
                each["name"],
                _text(each.get("expression")) or None,
                _text(each.get("sourceColumn")) or None,
                _text(each.get("description")),
                keyed_by=_text(keys[0].get("groupingColumn")) if keys else None,
            )
    table.measures = json_measures(data)
    for hierarchy in _named(data.get("hierarchies")):
        for level in _named(hierarchy.get("levels")):
            table.levels[hierarchy["name"].lower(), level["name"].lower()] = _text(level.get("column"))
    if group := mapping(data.get("calculationGroup")):
        table.items = [_text(item.get("expression")) for item in mappings(group.get("calculationItems"))]
    sources = [mapping(each.get("source")) for each in mappings(data.get("partitions"))]
    # The scanner tells a table that DAX works out only by the type of its columns.
    is_dax = any(each.get("columnType") == "CalculatedTableColumn" for each in _named(data.get("columns")))
    for source in (*sources, *mappings(data.get("source"))):
        usual = "calculated" if is_dax else "query" if "query" in source else "m"
        kind = _text(source.get("type")).lower() or usual
        if text := _text(source.get("expression") or source.get("query") or source.get("entityName")):
            origin = _text(source.get("expressionSource") or source.get("dataSource"))
            table.partitions.append(Partition(kind, text, _text(source.get("schemaName")), origin))
    if not table.partitions and (policy := mapping(data.get("refreshPolicy")).get("sourceExpression")):
        table.partitions.append(Partition("m", _text(policy)))


def json_measures(table: Mapping[str, Any]) -> dict[str, Field]:
    found = {}
    for each in _named(table.get("measures")):
        name, kpi = each["name"], mapping(each.get("kpi"))
        found[name.lower()] = Field(name, _text(each.get("expression")), None, _text(each.get("description")))
        found |= _kpi(name, {word: _text(kpi.get(said)) for word, said in _KPI.items()}, None)
    return found


def _named(value: object) -> Iterable[Mapping[str, Any]]:
    return (each for each in mappings(value) if isinstance(each.get("name"), str) and each["name"])


def _text(value: object) -> str:
    """A long text is a list of lines."""
    return "\n".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""
