"""What each `method:value` of a selector matches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import Any, get_args

from headwater.model.assets import Asset, AssetKind, DbtNode, Layer
from headwater.model.errors import HeadwaterError, did_you_mean
from headwater.model.graph import Graph
from headwater.model.owners import parts_of
from headwater.model.targets import lookup_key, lookup_keys

_Method = Callable[[Asset, str], bool]

_WILDCARDS = frozenset("*?[]")
_NEEDS_STATE = "it needs the state of an earlier dbt run"
_NOT_ASSETS = "tests are not assets; `headwater show` lists an asset's tests"
_UNSUPPORTED = {
    "state": _NEEDS_STATE,
    "result": _NEEDS_STATE,
    "source_status": _NEEDS_STATE,
    "test_name": _NOT_ASSETS,
    "test_type": _NOT_ASSETS,
    "unit_test": _NOT_ASSETS,
    "selector": "selectors.yml is not read; write the selection out",
}
_RESOURCE_TYPES = (
    "model",
    "source",
    "seed",
    "snapshot",
    "exposure",
    "metric",
    "semantic_model",
    "saved_query",
)
_CHOICES: dict[str, Sequence[str]] = {
    "layer": get_args(Layer),
    "kind": get_args(AssetKind),
    "access": ("private", "protected", "public"),
    "version": ("latest", "prerelease", "old", "none"),
    "resource_type": _RESOURCE_TYPES,
}
_MOST_NAME_PARTS = {"source": 3, "exposure": 2, "metric": 2, "semantic_model": 2, "saved_query": 2}


def matching(graph: Graph, assets: Sequence[Asset], method: str | None, value: str) -> set[str]:
    """Return the ids of the assets that one term names, before its graph operators."""
    if method and value.startswith("//"):
        method, value = None, f"{method}:{value}"
    try:
        test = _method(method or _default_method(value), value)
    except HeadwaterError:
        # An id may hold a colon.
        if found := graph.find(lookup_key(f"{method}:{value}")):
            return {asset.id for asset in found}
        raise
    ids = {asset.id for asset in assets if test(asset, value)}
    if ids or method:
        return ids
    # Where dbt would find nothing, the names that `trace` takes work too.
    return {asset.id for asset in assets if _any_name(asset, value)}


def suggestion(assets: Sequence[Asset], method: str | None, value: str) -> str:
    """Return `; did you mean "x"?` for a term that matched nothing, or nothing."""
    nodes = [node for asset in assets for node in asset.dbt]
    known: Iterable[str]
    if method == "tag":
        known = {tag for asset in assets for tag in asset.tags}
    elif method == "owner":
        known = {name for asset in assets for name in _owner_names(asset)}
    elif method in ("group", "package"):
        known = {getattr(node, method) or "" for node in nodes}
    elif method == "source":
        sources = [node for node in nodes if node.source_name]
        known = {name for n in sources for name in (f"{n.source_name}", f"{n.source_name}.{n.name}")}
    elif method in _MOST_NAME_PARTS:
        known = {node.name for node in nodes if node.resource_type == method}
    elif method in (None, "fqn"):
        known = {*(node.name for node in nodes), *(asset.table for asset in assets)}
    else:
        known = ()
    return did_you_mean(value, known)


def _default_method(value: str) -> str:
    if "/" in value or "\\" in value:
        return "path"
    return "file" if value.lower().endswith((".sql", ".py", ".csv")) else "fqn"


def _method(spelling: str, value: str) -> _Method:
    name, *arguments = spelling.split(".")
    if name in _UNSUPPORTED:
        raise HeadwaterError(f'the selector method "{name}:" is not supported: {_UNSUPPORTED[name]}.')
    if name == "config":
        return _config_method(arguments)
    if spelling not in _METHODS:
        names = sorted([*_METHODS, "config"])
        hint = did_you_mean(spelling, names) or "."
        raise HeadwaterError(f'unknown selector method "{spelling}"{hint} Use one of: {", ".join(names)}.')
    if name in _CHOICES and value.lower() not in _CHOICES[name]:
        hint = did_you_mean(value, _CHOICES[name]) or "."
        raise HeadwaterError(
            f'no asset can have {name} "{value}"{hint} Use one of: {", ".join(_CHOICES[name])}.'
        )
    if value.count(".") >= _MOST_NAME_PARTS.get(name, len(value) + 1):
        form = "[package.]source[.table]" if name == "source" else "[package.]name"
        raise HeadwaterError(f'the selector "{name}:{value}" has too many parts. Write {name}:{form}.')
    return _METHODS[name]


def _any_name(asset: Asset, pattern: str) -> bool:
    keys, pattern = lookup_keys(asset.id, asset.table, asset.relation, asset.aliases), lookup_key(pattern)
    return pattern in keys or (bool(_WILDCARDS & set(pattern)) and any(fnmatchcase(k, pattern) for k in keys))


def _fqn(asset: Asset, value: str) -> bool:
    if not asset.dbt:
        return _any_name(asset, value)
    return any(
        _names_node(fqn, value, versioned=node.version is not None)
        for node in asset.dbt
        if node.resource_type != "source"
        # The package may be left out.
        for fqn in (node.fqn, node.fqn[1:])
        if fqn
    )


def _names_node(fqn: tuple[str, ...], value: str, *, versioned: bool) -> bool:
    versioned = versioned and len(fqn) > 1
    leaf = fqn[-2] if versioned else fqn[-1]
    wanted, parts = value.split("."), ".".join(fqn).split(".")
    if leaf == value or (versioned and "_".join(fqn[-2:]) == "_".join(wanted[-2:])):
        return True
    if len(wanted) > len(parts):
        return False
    plain = next((i for i, part in enumerate(wanted) if _WILDCARDS & set(part)), len(wanted))
    if wanted[:plain] != parts[:plain]:
        return False
    if plain == len(wanted) or fnmatchcase(".".join(parts[plain:]), ".".join(wanted[plain:])):
        return True
    return len(wanted) == 1 and fnmatchcase(leaf, value)


def _source(asset: Asset, value: str) -> bool:
    parts = value.split(".")
    patterns = {1: ["*", *parts, "*"], 2: ["*", *parts]}.get(len(parts), parts)
    return any(
        all(map(fnmatchcase, (node.package, node.source_name or "", node.name), patterns))
        for node in asset.dbt
        if node.resource_type == "source"
    )


def _named_resource(resource_type: str, asset: Asset, value: str) -> bool:
    package, _, name = value.rpartition(".")
    return any(
        fnmatchcase(node.package, package or "*") and fnmatchcase(node.name, name)
        for node in asset.dbt
        if node.resource_type == resource_type
    )


def _files(asset: Asset) -> set[PurePosixPath]:
    names = (asset.file, *(node.file for node in asset.dbt))
    return {PurePosixPath(name.replace("\\", "/")) for name in names if name}


def _path(asset: Asset, value: str) -> bool:
    pattern = PurePosixPath(value.replace("\\", "/")).parts
    return any(_begins_with(file.parts, pattern) for file in _files(asset))


def _begins_with(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_begins_with(parts[start:], pattern[1:]) for start in range(len(parts)))
    same = bool(parts) and (parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0]))
    return same and _begins_with(parts[1:], pattern[1:])


def _file(asset: Asset, value: str) -> bool:
    return any(fnmatchcase(name, value) for file in _files(asset) for name in (file.name, file.stem))


def _package(asset: Asset, value: str) -> bool:
    if value == "this":
        # An installed package's file is given from the project's root, through the packages' folder.
        return any(n.file == asset.file and not str(n.file).startswith("dbt_packages/") for n in asset.dbt)
    return any(fnmatchcase(node.package, value) for node in asset.dbt)


def _version(asset: Asset, value: str) -> bool:
    return any(_version_state(node) == value.lower() for node in asset.dbt if node.resource_type == "model")


def _version_state(node: DbtNode) -> str:
    if node.version is None:
        return "none"
    version, latest = node.version, node.latest_version or node.version
    if version == latest:
        return "latest"
    try:
        return "prerelease" if float(version) > float(latest) else "old"
    except ValueError:
        return "prerelease" if version > latest else "old"


def _owner_names(asset: Asset) -> Iterator[str]:
    for owner in asset.owners:
        yield from (owner, *parts_of(owner))


def _config_method(keys: list[str]) -> _Method:
    if not keys or keys[0] not in _CONFIG:
        known = ", ".join(f"config.{key}" for key in _CONFIG)
        raise HeadwaterError(
            f'the selector "{".".join(["config", *keys])}:" is not supported. Use one of: {known}.'
        )

    def matches(asset: Asset, value: str) -> bool:
        setting = _CONFIG[keys[0]](asset)
        for key in keys[1:]:
            setting = setting.get(key) if isinstance(setting, dict) else None
        settings = setting if isinstance(setting, list | tuple) else [setting]
        return any(
            str(item).lower() == value.lower() if isinstance(item, bool) else str(item) == value
            for item in settings
            if item is not None
        )

    return matches


_CONFIG: dict[str, Callable[[Asset], Any]] = {
    "materialized": lambda asset: asset.materialization,
    "tags": lambda asset: asset.tags,
    "meta": lambda asset: asset.meta,
    "group": lambda asset: [node.group for node in asset.dbt],
    "access": lambda asset: [node.access for node in asset.dbt],
}

_METHODS: dict[str, _Method] = {
    "fqn": _fqn,
    "tag": lambda asset, value: any(fnmatchcase(tag, value) for tag in asset.tags),
    "group": lambda asset, value: any(node.group and fnmatchcase(node.group, value) for node in asset.dbt),
    "access": lambda asset, value: any(node.access == value.lower() for node in asset.dbt),
    "source": _source,
    "path": _path,
    "file": _file,
    "package": _package,
    "resource_type": lambda asset, value: any(node.resource_type == value.lower() for node in asset.dbt),
    "version": _version,
    "exposure": partial(_named_resource, "exposure"),
    "metric": partial(_named_resource, "metric"),
    "semantic_model": partial(_named_resource, "semantic_model"),
    "saved_query": partial(_named_resource, "saved_query"),
    "layer": lambda asset, value: asset.layer == value.lower(),
    "kind": lambda asset, value: asset.kind == value.lower(),
    "owner": lambda asset, value: any(fnmatchcase(n.lower(), value.lower()) for n in _owner_names(asset)),
}
