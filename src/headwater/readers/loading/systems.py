"""Tells what kind of system a connector reaches, and makes the assets that lie in it."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from headwater.model.facts import AssetFact
from headwater.model.names import (
    DEFAULT_PORTS,
    DIALECTS,
    GENERIC,
    fold,
    platform_named,
    short_name,
)

# Hosted databases have connectors of their own, such as `postgres_rds` and `azure_sql_db`.
_PLATFORMS = {
    "postgres|alloydb": "postgres",
    "mysql|maria|^aurora$": "mysql",
    "sql_?server|mssql|^azure_sql|synapse": "tsql",
    "^big_?query": "bigquery",
    "^oracle(_(rds|rac|ebs|hva|sap_hva|enterprise))?$": "oracle",
    "^snowflake": "snowflake",
    "^redshift": "redshift",
    "^databricks": "databricks",
    "^clickhouse": "clickhouse",
    "^ducklake$": "duckdb",
}
_WITHOUT_SCHEMAS = ("mysql", "clickhouse")
_DATABASE_KEYS = ("project_id", "catalog", "database", "dbname")
_SCHEMA_KEYS = ("schema", "dataset_id")
_BUCKET_KEYS = {"s3": ("s3_bucket_name", "s3_bucket_path"), "gs": ("gcs_bucket_name", "gcs_bucket_path")}
_BRANDS = ("BambooHR", "GitHub", "GitLab", "HubSpot", "LinkedIn", "MongoDB", "NetSuite", "PayPal", "TikTok")
_TITLES = {brand.lower(): brand for brand in _BRANDS} | {word: word.upper() for word in ("api", "fx", "sql")}
_HOST = re.compile(r"(?:\w+://)?(?:.*@)?([\w.-]*)")


class System(Struct, frozen=True, kw_only=True):
    """One end of a load."""

    key: str
    """What sets it apart from others of its kind. The keys of its objects start with it."""
    title: str
    platform: str | None = None
    """None for what is no database."""
    server: str | None = None
    database: str | None = None
    schema: str | None = None
    """For a table that names none."""
    bucket: str | None = None
    """The URI of the folder that it writes files to."""


def platform_of(connector: str) -> str | None:
    word = connector.lower().replace("-", "_")
    if known := platform_named(word):
        return known
    return next((platform for pattern, platform in _PLATFORMS.items() if re.search(pattern, word)), None)


def title_of(connector: str) -> str:
    words = re.split(r"[-_ ]+", connector.strip("-_ "))
    return " ".join(_TITLES.get(word.lower(), word[:1].upper() + word[1:]) for word in words)


def server_of(platform: str, host: str | None, port: object = None) -> str | None:
    """Spell a database's address as OpenLineage does."""
    if platform == "bigquery":
        return platform
    if not (match := _HOST.match(host or "")) or not (name := match[1].lower()):
        return None
    if platform == "snowflake":
        return f"snowflake://{name.removesuffix('.snowflakecomputing.com')}"
    scheme = "mssql" if platform == "tsql" else platform
    usual = DEFAULT_PORTS.get(platform)
    return f"{scheme}://{name}:{port or usual}" if usual else f"{scheme}://{name}"


def configured(key: str, connector: str, config: Mapping[str, Any] | None) -> System:
    """Take only the address from a connector's settings, which also hold its secrets."""

    def setting(*keys: str) -> str | None:
        values = [value for key in keys if isinstance(value := (config or {}).get(key), str | int)]
        # A service puts stars in the place of what it hides.
        return next((str(value) for value in values if str(value).strip("*")), None)

    title = title_of(connector)
    if (platform := platform_of(connector)) is None:
        for scheme, (bucket, folder) in _BUCKET_KEYS.items():
            if setting(bucket):
                uri = f"{scheme}://{setting(bucket)}/{(setting(folder) or '').strip('/')}"
                return System(key=key, title=title, bucket=uri.rstrip("/"))
        return System(key=key, title=title)
    database, schema = setting(*_DATABASE_KEYS), setting(*_SCHEMA_KEYS)
    if platform == "duckdb" and (file := setting("destination_path", "path")):
        database = database_of_file(file)
    if platform in _WITHOUT_SCHEMAS:
        database, schema = None, database
    server = server_of(platform, setting("host", "hostname", "server_host_name"), setting("port"))
    return System(key=key, title=title, platform=platform, server=server, database=database, schema=schema)


def database_of_file(path: str) -> str | None:
    """DuckDB names a database after its file, and MotherDuck after what follows `md:`."""
    return re.split(r"[/\\:]", path.partition("?")[0])[-1].partition(".")[0] or None


def source_in(system: System, namespace: str | None, name: str) -> AssetFact:
    """Return what a load reads. Its names are spelled as its own catalog spells them."""
    if system.platform:
        # Without an address, it must still not be taken for the warehouse's copy.
        return _relation(system, namespace, name, system.server or system.key.replace("/", "://", 1))
    key = "/".join(filter(None, (system.key, namespace, name)))
    return AssetFact(key=key, kind="api", name=f"{system.title} {name}", layer="source")


def destination_in(system: System, namespace: str | None, name: str) -> AssetFact:
    if system.platform:
        return _relation(system, namespace, name, system.server, refers=True)
    key = "/".join(filter(None, (system.bucket or system.key, namespace, name)))
    if system.bucket:
        return AssetFact(key=key, kind="file", name=key)
    return AssetFact(key=key, kind="export", name=f"{system.title} {name}")


def _relation(
    system: System, namespace: str | None, name: str, server: str | None, *, refers: bool = False
) -> AssetFact:
    case = DIALECTS[system.platform or GENERIC].tables
    parts = [fold(part, case, quoted=not refers) for part in (namespace or system.schema, name) if part]
    if system.database and len(parts) == 2:
        # People type a database's name into a connector's form in any letter case.
        parts.insert(0, fold(system.database, case, quoted=case != "upper"))
    return AssetFact(
        key=f"{'into' if refers else 'from'} {server or system.platform}/{'.'.join(parts)}",
        kind="source",
        name=short_name(tuple(parts)),
        relation=tuple(parts),
        platform=system.platform,
        server=server,
        refers=refers,
    )
