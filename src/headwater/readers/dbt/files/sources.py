"""Drafts the tables of each source."""

from collections.abc import Iterator
from typing import Any

from headwater.readers.dbt.files.calls import Call
from headwater.readers.dbt.files.configs import layered, own_config
from headwater.readers.dbt.files.drafts import Builder, Draft, columns_of
from headwater.readers.dbt.files.generic_tests import generic_tests
from headwater.readers.dbt.files.packages import Entry, named
from headwater.readers.dbt.files.values import settled
from headwater.readers.loose import mapping

_BESIDE_CONFIG = ("meta", "tags", "freshness", "loaded_at_field")


def sources(builder: Builder) -> Iterator[Draft]:
    # Where a source's place is up to the environment, a new table is where the others were.
    siblings = {
        node.source_name: node
        for node in (builder.scaffold.manifest.sources or {}).values()
        if node.package_name == builder.package.name
    }
    for entry in builder.package.entries("sources"):
        source = builder.values.of(entry.content)
        if "overrides" in source:
            continue
        name = str(settled(source["name"]))
        place = {
            "database": source.get("database") or source.get("project") or builder.places.target.database,
            "schema": source.get("schema") or source.get("dataset") or name,
        }
        place = settled(place, siblings.get(name))
        for table in named(source.get("tables")):
            draft = _table(builder, Entry(entry.file, source | {"name": name}), table, place)
            yield draft
            if draft.enabled:
                subject = Call("source", (name, draft.content["name"]))
                yield from generic_tests(builder, Entry(entry.file, table), subject, None)


def _table(builder: Builder, entry: Entry, table: dict[str, Any], place: dict[str, Any]) -> Draft:
    source, name = entry.content, str(settled(table["name"]))
    content = builder.common("source", name, entry.file, entry.name, name)
    above, own = own_config(source, *_BESIDE_CONFIG), own_config(table, *_BESIDE_CONFIG)
    stated = layered([above, own])
    if isinstance(own.get("freshness"), dict):
        stated["freshness"] = mapping(above.get("freshness")) | own["freshness"]
    content |= {
        "source_name": entry.name,
        "database": place["database"],
        "schema": place["schema"] or entry.name,
        "identifier": table.get("identifier") or name,
        "description": table.get("description"),
        "loader": source.get("loader"),
        "quoting": mapping(source.get("quoting")) | mapping(table.get("quoting")),
        "columns": columns_of(table),
        "config": builder.config(["sources"], content["fqn"], stated),
    }
    draft = builder.draft("sources", f"source.{builder.package.name}.{entry.name}.{name}", content)
    if builder.places.target.type == "duckdb":
        draft.content["relation_name"] = _external_relation(draft.content)
    return draft


def _external_relation(source: dict[str, Any]) -> str | None:
    """Return the file, or the call, that dbt-duckdb reads in place of a table."""
    config = source["config"]
    meta = mapping(config.get("meta"))
    location = config.get("external_location") or meta.get("external_location")
    if not isinstance(location, str):
        return None
    for name, value in (meta | {part: source[part] for part in ("name", "identifier", "schema")}).items():
        location = location.replace(f"{{{name}}}", str(value))
    return location if "(" in location or location.startswith("'") else f"'{location}'"
