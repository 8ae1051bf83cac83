"""Keeps those entries of a scaffold's catalog that still describe the project's tables."""

from collections.abc import Mapping, Set
from typing import Any

from msgspec.structs import replace

from headwater.readers.dbt.artifacts import CatalogColumn, CatalogTable, Node
from headwater.readers.dbt.columns import built_columns
from headwater.readers.dbt.files.scaffold import EarlierConfig, Scaffold
from headwater.readers.dbt.workspace import Workspace
from headwater.readers.loose import mapping


def place_of(node: Node) -> tuple[str | None, str | None, str, bool]:
    return node.database, node.schema, node.table, node.is_ephemeral


def fill_catalog(
    workspace: Workspace, scaffold: Scaffold, unedited: Set[str], seed_types: Mapping[str, Any]
) -> None:
    """`seed_types` has each seed's `column_types`, where they are known."""
    workspace.catalog.clear()
    # A source is the table that it points at, whatever the project calls it.
    tables = {
        place_of(source): key
        for key, source in (scaffold.manifest.sources or {}).items()
        if key in scaffold.catalog
    }
    for key, node in workspace.nodes.items():
        if node.resource_type == "source":
            table = scaffold.catalog.get(tables.get(place_of(node), ""))
        elif node.resource_type == "seed":
            table = _seed_table(workspace, scaffold, key, seed_types)
        else:
            table = (
                scaffold.catalog.get(key) if key in unedited and not scaffold.outdates_catalog(key) else None
            )
        if table:
            workspace.catalog[key] = table


def _seed_table(
    workspace: Workspace, scaffold: Scaffold, key: str, seed_types: Mapping[str, Any]
) -> CatalogTable | None:
    """Return the columns in a seed's file, with the types that they had unless its config gives others."""
    table, earlier = scaffold.catalog.get(key), scaffold.nodes.get(key)
    header = built_columns(workspace, key, workspace.nodes[key])
    if header is None or table is None or earlier is None:
        return table
    stated = (earlier.config or EarlierConfig()).column_types
    types, types_before = (
        {name.lower(): str(type) for name, type in mapping(each).items()}
        for each in (seed_types.get(key, stated), stated)
    )
    built = {name.lower(): (name, column) for name, column in (table.columns or {}).items()}
    if [column.name.lower() for column in header] == list(built) and types == types_before:
        return table
    columns = {}
    for index, heading in enumerate(header):
        folded = heading.name.lower()
        spelled = heading.name.upper() if workspace.dialect == "snowflake" else heading.name
        name, column = built.get(folded, (spelled, CatalogColumn()))
        retyped = folded not in built or types.get(folded) != types_before.get(folded)
        columns[name] = replace(column, index=index, type=types.get(folded) if retyped else column.type)
    return CatalogTable(columns)
