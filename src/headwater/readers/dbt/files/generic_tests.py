"""Drafts the tests that YAML lists on a resource and its columns, with the names and ids that dbt gives."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from headwater.model.names import quote
from headwater.readers.dbt.files.calls import Call, calls_in
from headwater.readers.dbt.files.configs import own_config
from headwater.readers.dbt.files.drafts import Builder, Draft
from headwater.readers.dbt.files.packages import Entry, listed, named
from headwater.readers.dbt.files.values import as_data, settled
from headwater.readers.loose import mapping

_SETTINGS = (
    "severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta "
    "database schema alias"
)


def generic_tests(builder: Builder, entry: Entry, subject: Call, attached: str | None) -> Iterator[Draft]:
    holders: list[tuple[dict[str, Any], str | None]] = [(entry.content, None)]
    for column in named(entry.content.get("columns")):
        name = str(settled(column["name"]))
        holders.append(
            (column, quote(name, builder.places.target.type or "") if column.get("quote") else name)
        )
    for holder, column_name in holders:
        for test in listed(holder.get("data_tests") or holder.get("tests")):
            kind, arguments = _kind_and_arguments(as_data(test))
            if kind:
                yield _test(builder, entry, subject, attached, kind, arguments, column_name)


def _kind_and_arguments(test: Any) -> tuple[str | None, dict[str, Any]]:
    if isinstance(test, str):
        return test, {}
    arguments = dict(mapping(test))
    if "test_name" in arguments:
        return str(arguments.pop("test_name")), arguments
    return next(((kind, dict(mapping(own))) for kind, own in arguments.items()), (None, {}))


def _test(
    builder: Builder,
    entry: Entry,
    subject: Call,
    attached: str | None,
    kind: str,
    given: dict[str, Any],
    column: str | None,
) -> Draft:
    if column is not None:
        given["column_name"] = column
    given |= mapping(given.pop("arguments", None))
    settings = _SETTINGS.split()
    stated = builder.values.of(own_config(given, *settings))
    arguments = {
        name: value
        for name, value in given.items()
        if name not in (*settings, "config", "name", "description")
    }
    calls = [*calls_in(" ".join(map(str, arguments.values()))), subject]
    namespace, _, test_name = kind.rpartition(".")
    full = str(given.get("name") or _name(kind, subject, arguments))
    version = "" if subject.version is None else f", version='{subject.version}'"
    call = f"{subject.function}({', '.join(map(repr, subject.names))}{version})"
    arguments["model"] = f"{{{{ get_where_subquery({call}) }}}}"
    metadata = {"namespace": namespace or None, "name": test_name, "kwargs": arguments}
    content = builder.common("test", full, entry.file)
    content |= {
        "config": builder.config(["tests", "data_tests"], content["fqn"], stated),
        "test_metadata": metadata,
        "column_name": column,
        "attached_node": attached,
    }
    key = f"test.{builder.package.name}.{full}.{_md5(full + repr(_as_text(metadata)))[-10:]}"
    if earlier := builder.scaffold.nodes.get(key):
        content |= {"database": earlier.database, "schema": earlier.schema}
    return builder.draft("nodes", key, content, calls)


def _name(kind: str, subject: Call, arguments: dict[str, Any]) -> str:
    namespace, _, name = kind.rpartition(".")
    version = subject.version and f"v{subject.version}"
    prefix = "source" if subject.function == "source" else None
    head = "_".join(filter(None, (namespace, prefix, name, *subject.names, version)))
    parts: list[Any] = []
    for _, value in sorted(arguments.items()):
        parts += value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return f"{head}_{'__'.join(re.sub('[^0-9a-zA-Z_]+', '_', str(part)) for part in parts)}"


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(value[key]) for key in sorted(value)}
    return list(map(_as_text, value)) if isinstance(value, list) else str(value)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
