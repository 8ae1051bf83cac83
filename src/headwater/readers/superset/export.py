"""Reads an export of Superset's, as a zip archive or as a folder."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from headwater.model.errors import HeadwaterError
from headwater.model.inputs import Input
from headwater.readers.bi import archives
from headwater.readers.bi.content import Content
from headwater.readers.bi.listing import is_yaml, named_from, yaml_files
from headwater.readers.loose import Data
from headwater.readers.superset.definitions import Database, Definition, Site
from headwater.readers.superset.reader import FOLDERS, is_archive, type_of
from headwater.readers.text import read_text
from headwater.readers.yaml_document import MAX_BYTES, parse_yaml

_SCHEMA_IN_PATH = frozenset({"mysql", "mariadb", "clickhouse", "clickhousedb", "hive", "awsathena"})
_FILE_IN_PATH = frozenset({"sqlite", "duckdb"})


def read_export(input: Input, content: Content) -> Site:
    root, site = Path(input.path), Site()
    for place, folder, load in _files(input):
        with content.reading(place):
            text = load()
            # A file too damaged to tell goes by its folder, so that it is reported.
            folders = [FOLDERS[name] for name in folder if name in FOLDERS]
            if type := type_of(text) or (folders[-1] if folders else None):
                _keep(site, type, parse_yaml(text, Path(place), repeats_allowed=True).data(), place)
    if not (site.datasets or site.charts or site.dashboards):
        cause = f" ({content.problems[0]})" if content.problems else ""
        raise HeadwaterError(
            f"{root}: no Superset datasets, charts or dashboards here{cause}. Give an export, or its folder."
        )
    return site


def _files(input: Input) -> Iterator[tuple[str, tuple[str, ...], Callable[[], str]]]:
    """Yield each file's place, its folders within the export, and what loads it."""
    root = Path(input.path)
    if root.is_dir() or not is_archive(root):
        for path in yaml_files(root):
            yield (
                named_from(input, path),
                path.relative_to(root).parts[:-1],
                partial(read_text, path, MAX_BYTES),
            )
        return
    with archives.opened(root) as archive:
        for name in filter(is_yaml, archive.names):
            # The top folder is named after the time of the export.
            inner = (
                name.partition("/")[2] if name.count("/") > 1 and name.split("/")[0] not in FOLDERS else name
            )
            yield (
                f"{named_from(input, root)}/{inner}",
                Path(inner).parts[:-1],
                partial(archive.text, name, MAX_BYTES),
            )


def _keep(site: Site, type: str, data: Data, place: str) -> None:
    uuid = str(data["uuid"])
    if type == "database":
        site.databases[uuid] = _database(str(data["sqlalchemy_uri"]))
    elif type == "dataset":
        site.datasets[uuid] = Definition(data, place, str(data.get("database_uuid")))
    elif type == "chart":
        site.charts[uuid] = Definition(data, place, str(data["dataset_uuid"]))
    else:
        site.dashboards[uuid] = Definition(data, place)


def _database(uri: str) -> Database:
    """Only the names are kept. The address may hold a password, with any character in it."""
    scheme, _, rest = uri.partition("://")
    backend = scheme.partition("+")[0].lower() if rest else ""
    parts = urlsplit(f"//{rest.rpartition('@')[2].replace('[', '').replace(']', '')}")
    names = [unquote(name) for name in parts.path.split("/") if name]
    options = {key: values[0] for key, values in parse_qs(parts.query).items()}
    if backend in _FILE_IN_PATH:
        return Database(backend)
    if backend in _SCHEMA_IN_PATH:
        return Database(backend, None, *names[:1])
    if backend == "bigquery":
        return Database(backend, parts.netloc or None, *names[:1])
    name, schema, *_ = *names, None, None
    return Database(backend, options.get("catalog") or name, options.get("schema") or schema)
