"""Lays a resource's configs over each other, from its folders to its own file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from headwater.readers.dbt.files.packages import listed
from headwater.readers.dbt.files.values import HOOKS, Guess
from headwater.readers.loose import mapping

_JOINED = HOOKS | {"tags"}
_MERGED = frozenset({"meta", "quoting", "column_types", "contract", "snapshot_meta_column_names"})


def along(tree: Any, fqn: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield what a section of dbt_project.yml, such as `models`, sets at each level down to a resource."""
    level = mapping(tree)
    for step in (*fqn, None):
        yield {
            key.removeprefix("+").strip(): value
            for key, value in level.items()
            if key.startswith("+") or not isinstance(value, dict)
        }
        if step is None or not isinstance(level.get(step), dict):
            return
        level = level[step]


def layered(configs: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The last wins, but for the few settings that add up."""
    result: dict[str, Any] = {}
    for config in configs:
        for key, value in config.items():
            before = result.get(key)
            if key in _JOINED:
                value = [*listed(before), *listed(value)]
            elif key in _MERGED and not isinstance(value, Guess):
                value = mapping(before) | mapping(value)
            result[key] = value
    return result


def own_config(entry: dict[str, Any], *older: str) -> dict[str, Any]:
    """Return a YAML entry's `config`, with those settings that may also stand beside it."""
    return layered([{key: entry[key] for key in older if key in entry}, mapping(entry.get("config"))])
