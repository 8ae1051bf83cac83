"""Tells the adapter, database and schema that a project builds into."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from headwater.model.errors import HeadwaterError
from headwater.readers.dbt.files.packages import Package
from headwater.readers.dbt.files.scaffold import EarlierConfig, Scaffold
from headwater.readers.dbt.files.values import Values, settled
from headwater.readers.dbt.location import project_above, settings_of
from headwater.readers.loose import mapping
from headwater.readers.yaml_document import read_yaml

PROFILES = "profiles.yml"

_DATABASE_KEYS = ("database", "dbname", "project", "catalog")
_SCHEMA_KEYS = ("schema", "dataset")
_FIELDS = ("type", "path", *_DATABASE_KEYS, *_SCHEMA_KEYS)


@dataclass(frozen=True)
class Target:
    """What templates know as `target`."""

    type: str | None = None
    name: str = "default"
    database: str | None = None
    schema: str | None = None
    file: str | None = None
    """DuckDB's, as the profile writes it."""


def find_target(root: Package, scaffold: Scaffold) -> Target:
    """A manifest goes before the profile, since it may have been built for another target."""
    profile = _in_profile(root.folder, root.settings)
    databases: Counter[str | None] = Counter()
    schemas: Counter[str | None] = Counter()
    names_schemas = "generate_schema_name" in scaffold.macros.get(root.name, ())
    for node in (scaffold.manifest.nodes or {}).values():
        config = node.config or EarlierConfig()
        if not node.original_file_path:
            continue
        if not (config.database or config.target_database):
            databases[node.database] += 1
        suffix = f"_{config.schema.strip()}" if config.schema else ""
        if node.schema and node.schema.endswith(suffix) and not config.target_schema:
            schemas[node.schema.removesuffix(suffix)] += not (suffix and names_schemas)
    return Target(
        type=scaffold.metadata.adapter_type or profile.type,
        name=profile.name,
        database=databases.most_common(1)[0][0] if databases else profile.database,
        schema=schemas.most_common(1)[0][0] if +schemas else profile.schema,
    )


def duckdb_file(path: Path) -> Path | None:
    """Return the DuckDB file that the profile in the project at this path builds into, if it is there."""
    root = project_above(path)
    try:
        file = _in_profile(root, settings_of(root)).file if root else None
    except HeadwaterError:
        return None
    return root / file if root and file and (root / file).is_file() else None


def _in_profile(folder: Path, settings: dict[str, Any]) -> Target:
    path = folder / PROFILES
    if not path.is_file():
        return Target()
    values = Values()

    def rendered(value: Any) -> str | None:
        value = settled(values.of(value))
        return None if value in (None, "") else str(value)

    profiles = mapping(read_yaml(path, repeats_allowed=True).data())
    profile = mapping(profiles.get(rendered(settings.get("profile")) or ""))
    outputs = mapping(profile.get("outputs"))
    choices = (os.environ.get("DBT_TARGET"), rendered(profile.get("target")), "default", *outputs)
    name = next((choice for choice in choices if choice in outputs), "default")
    # The rest of a profile is its credentials, which are never looked at.
    output = {key: rendered(mapping(outputs.get(name)).get(key)) for key in _FIELDS}
    database = next(filter(None, map(output.get, _DATABASE_KEYS)), None)
    schema = next(filter(None, map(output.get, _SCHEMA_KEYS)), None)
    if output["type"] == "duckdb":
        file = (output["path"] or ":memory:").partition("?")[0].removeprefix("md:").strip(":")
        database, schema = database or PurePosixPath(file).stem, schema or "main"
        return Target("duckdb", str(name), database, schema, output["path"])
    return Target(output["type"], str(name), database, schema)
