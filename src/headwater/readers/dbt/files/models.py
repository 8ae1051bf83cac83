"""Drafts the nodes that have a file of their own: models, seeds, snapshots and singular tests."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from headwater.readers.dbt.files.calls import (
    Call,
    Parsed,
    calls_in_tags,
    parse_configs,
    parse_python,
    parse_sql,
    recorded_calls,
)
from headwater.readers.dbt.files.configs import layered, own_config
from headwater.readers.dbt.files.drafts import Builder, Draft, columns_of
from headwater.readers.dbt.files.generic_tests import generic_tests
from headwater.readers.dbt.files.packages import Entry, blocks, listed, named
from headwater.readers.dbt.files.scaffold import EarlierNode, code_of
from headwater.readers.dbt.files.values import HOOKS, Guess
from headwater.readers.loose import mapping

_SWITCH = re.compile(r"\benabled\s*=.*?(?=,\s*\w+\s*=|\}\})", re.DOTALL)
_SECTIONS = {
    "model": ["models"],
    "seed": ["seeds"],
    "snapshot": ["snapshots"],
    "test": ["tests", "data_tests"],
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "model": {"materialized": "view", "access": "protected"},
    "seed": {"materialized": "seed"},
    "snapshot": {"materialized": "snapshot"},
    "test": {"materialized": "test", "schema": "dbt_test__audit"},
}


def file_nodes(builder: Builder) -> Iterator[Draft]:
    package = builder.package
    yield from _models(builder)
    entries = _entries(builder, "seeds")
    for file in package.files("seed", ".csv"):
        yield from _node(builder, builder.common("seed", file.stem, file), "", entries.get(file.stem))
    yield from _snapshots(builder)
    entries = _entries(builder, "data_tests")
    for file in package.files("test", ".sql"):
        if file.folders[:1] not in (("generic",), ("fixtures",)):
            content = builder.common("test", file.stem, file)
            yield from _node(builder, content, package.text(file), entries.get(file.stem))


def _entries(builder: Builder, section: str) -> dict[str, Entry]:
    entries = builder.package.entries(section)
    return {entry.name: Entry(entry.file, builder.values.of(entry.content)) for entry in entries}


def _models(builder: Builder) -> Iterator[Draft]:
    entries = _entries(builder, "models")
    files = builder.package.files("model", ".sql", ".py")
    stems = {file.stem for file in files}
    versions = {}
    for entry in entries.values():
        listed_versions = [each for each in listed(entry.content.get("versions")) if "v" in mapping(each)]
        numbers = [each["v"] for each in listed_versions]
        latest = entry.content.get("latest_version", max(numbers, key=_ordinal, default=None))
        for version in listed_versions:
            stem = str(version.get("defined_in") or f"{entry.name}_v{version['v']}")
            stem = entry.name if stem not in stems and str(version["v"]) == str(latest) else stem
            versions[stem] = entry, version, latest
    for file in files:
        content, described = builder.common("model", file.stem, file), entries.get(file.stem)
        if file.stem in versions:
            entry, version, latest = versions[file.stem]
            content = builder.common("model", entry.name, file, entry.name, f"v{version['v']}")
            content |= {"version": version["v"], "latest_version": latest}
            described = Entry(entry.file, _as_version(entry.content, version))
        content["language"] = "python" if file.name.endswith(".py") else "sql"
        yield from _node(builder, content, builder.package.text(file), described)
    # A project may describe and test the models of its packages.
    for entry in entries.values():
        if entry.name not in stems and not entry.content.get("versions"):
            yield from generic_tests(builder, entry, Call("ref", (entry.name,)), None)


def _ordinal(version: Any) -> tuple[float, str]:
    try:
        return float(version), ""
    except (TypeError, ValueError):
        return 0, str(version)


def _as_version(model: dict[str, Any], version: dict[str, Any]) -> dict[str, Any]:
    own = listed(version.get("columns"))
    choice: dict[str, Any] = next((each for each in own if {"include", "exclude"} & mapping(each).keys()), {})
    included = choice.get("include", "*")
    columns = [
        column
        for column in named(model.get("columns"))
        if (included in ("*", "all") or column["name"] in listed(included))
        and column["name"] not in listed(choice.get("exclude"))
    ]
    config = layered([mapping(model.get("config")), mapping(version.get("config"))])
    inherited = {key: value for key, value in model.items() if key != "deprecation_date"}
    if version.keys() & {"tests", "data_tests"}:
        inherited |= {"tests": None, "data_tests": None}
    return inherited | version | {"columns": [*columns, *named(own)], "config": config}


def _snapshots(builder: Builder) -> Iterator[Draft]:
    entries = _entries(builder, "snapshots")
    for file in builder.package.files("snapshot", ".sql"):
        text = builder.package.text(file)
        for block in blocks(text, "snapshot"):
            content = builder.common("snapshot", block["name"], file, file.stem, block["name"])
            yield from _node(builder, content, block["body"], entries.get(block["name"]), text)
    for entry in entries.values():
        if relation := entry.content.get("relation"):
            content = builder.common("snapshot", entry.name, entry.file)
            code = f"select * from {{{{ {relation} }}}}"
            yield from _node(builder, content, code, entry, builder.package.text(entry.file))


def _node(
    builder: Builder, content: dict[str, Any], code: str, entry: Entry | None, text: str | None = None
) -> Iterator[Draft]:
    """Draft a node, and the tests that its YAML entry lists. `text` is its file, if that holds more."""
    kind, version = content["resource_type"], content.get("version")
    key = ".".join(
        [kind, builder.package.name, content["name"], *([] if version is None else [f"v{version}"])]
    )
    earlier = builder.scaffold.nodes.get(key)
    described = entry.content if entry else {}
    parsed = _parsed(builder, code, content.get("language"), earlier)
    definitions = [] if parsed.exact else builder.influence.definitions(builder.influence.reach(code))
    stated = own_config(described, "meta", "access", "group")
    config = builder.config(_SECTIONS[kind], content["fqn"], stated, *parsed.configs)
    if earlier and any("config(" in definition for definition in definitions):
        # What a macro sets can't be seen here, and would win over the folders' and the YAML's settings.
        set_before = {name: value for name, value in to_builtins(earlier.settings).items() if value}
        config = layered([config, set_before, *parsed.configs])
    content |= {
        "raw_code": code if kind == "snapshot" else code.strip(),
        "config": _DEFAULTS[kind] | config,
        "columns": columns_of(described),
        "description": described.get("description"),
        "deprecation_date": _as_time(described.get("deprecation_date")),
        "patch_path": entry and f"{builder.package.name}://{entry.file.name}",
        "constraints": described.get("constraints"),
    }
    hooks = " ".join(str(hook) for name in sorted(HOOKS) for hook in listed(config.get(name)))
    calls = _calls(builder, code, parsed, definitions, earlier) + calls_in_tags(hooks, certain=True)
    draft = builder.draft("nodes", key, content, calls)
    draft.text = text or code
    contract = draft.content["config"].get("contract")
    draft.content["contract"] = (
        contract if contract or "contract" not in config else earlier and earlier.contract
    )
    if draft.enabled:
        draft.content |= builder.places.of(draft.content, earlier)
    yield draft
    if entry and draft.enabled and kind != "test":
        subject = Call("ref", (content["name"],), None if version is None else str(version))
        yield from generic_tests(builder, entry, subject, key)


def _parsed(builder: Builder, code: str, language: str | None, earlier: EarlierNode | None) -> Parsed:
    if language == "python":
        return parse_python(code)
    if earlier is None or builder.influence.may_have_changed(builder.influence.reach(code)):
        return parse_sql(code, builder.values)
    before = code_of(earlier)
    recorded = before == code.strip() and earlier.refs is not None
    parsed = parse_configs(code, builder.values, builder.parsed_configs) if recorded else None
    parsed = parsed or parse_sql(code, builder.values)
    switches = _SWITCH.findall(code)
    if "var(" in "".join(switches) and switches == _SWITCH.findall(before):
        # dbt found it enabled, if need be through `--vars`, of which a manifest keeps no record.
        return Parsed(parsed.calls, [*parsed.configs, {"enabled": Guess()}], parsed.exact)
    return parsed


def _as_time(value: Any) -> Any:
    """dbt writes a day as its first moment."""
    if not isinstance(value, str):
        return value
    return f"{value}T00:00:00" if len(value) == len("2000-01-01") else value.replace(" ", "T", 1)


def _calls(
    builder: Builder, code: str, parsed: Parsed, definitions: list[str], earlier: EarlierNode | None
) -> list[Call]:
    """Complete the calls that could be seen with those that dbt saw, and those in the project's macros."""
    if parsed.exact:
        return parsed.calls
    in_macros = [call for text in definitions for call in calls_in_tags(text, certain=False)]
    if earlier is None or earlier.refs is None:
        return parsed.calls + in_macros
    recorded, before = recorded_calls(earlier), code_of(earlier)
    changed = builder.influence.has_changed(builder.influence.reach(code))
    if before == code.strip() and not changed:
        return recorded
    written = set(calls_in_tags(before, certain=True))
    hidden = [call._replace(certain=False) for call in recorded if call not in written]
    # A call that was there and that dbt did not see lies in a branch that is not taken.
    skipped = set() if changed else written.difference(recorded)
    seen = [call for call in parsed.calls if call.certain or call._replace(certain=True) not in skipped]
    return seen + hidden + (in_macros if changed else [])
