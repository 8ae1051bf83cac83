"""Drafts what YAML alone defines on top of the models: exposures, groups and the semantic layer."""

from collections.abc import Iterator
from typing import Any

from headwater.readers.dbt.files.calls import Call, calls_in
from headwater.readers.dbt.files.configs import own_config
from headwater.readers.dbt.files.drafts import Builder, Draft
from headwater.readers.dbt.files.packages import Entry, File, listed, named
from headwater.readers.dbt.files.places import PARTS
from headwater.readers.loose import mapping

_INPUTS = {
    "measure": "measure",
    "base_measure": "measure",
    "conversion_measure": "measure",
    "numerator": "metric",
    "denominator": "metric",
    "metrics": "metric",
}


def consumers(builder: Builder) -> Iterator[Draft]:
    for entry in _entries(builder, "groups"):
        yield _draft(builder, "group", "groups", entry, [])
    for entry in _entries(builder, "exposures"):
        calls = calls_in(" ".join(map(str, listed(entry.content.get("depends_on")))))
        yield _draft(builder, "exposure", "exposures", entry, calls)
    for entry in _entries(builder, "semantic_models"):
        yield _draft(
            builder, "semantic_model", "semantic_models", entry, calls_in(str(entry.content.get("model")))
        )
        for measure in named(entry.content.get("measures")):
            if measure.get("create_metric"):
                yield _metric(builder, Entry(entry.file, _metric_of(measure)))
    for entry in _entries(builder, "metrics"):
        if _is_understood(entry.content):
            yield _metric(builder, entry)
    for entry in _entries(builder, "saved_queries"):
        yield _saved_query(builder, entry)


def files_not_understood(builder: Builder) -> list[File]:
    """Return the files whose semantic layer is in the spec from before dbt 1.6, or in that of 1.12."""
    package = builder.package
    entries = [entry for entry in package.entries("metrics") if not _is_understood(entry.content)]
    entries += [
        entry for entry in package.entries("models") if entry.content.keys() & {"semantic_model", "metrics"}
    ]
    return list(dict.fromkeys(entry.file for entry in entries))


def _is_understood(metric: dict[str, Any]) -> bool:
    return isinstance(metric.get("type_params"), dict)


def _entries(builder: Builder, section: str) -> list[Entry]:
    return [Entry(entry.file, builder.values.of(entry.content)) for entry in builder.package.entries(section)]


def _draft(builder: Builder, kind: str, section: str, entry: Entry, calls: list[Call]) -> Draft:
    content = entry.content | builder.common(kind, entry.name, entry.file)
    sections = dict.fromkeys([section, section.replace("_", "-")])
    content["config"] = builder.config([*sections], content["fqn"], own_config(content, "meta", "tags"))
    content["depends_on"] = None
    draft = builder.draft(section, f"{kind}.{builder.package.name}.{entry.name}", content, calls)
    draft.text = builder.package.text(entry.file) if calls else ""
    return draft


def _metric_of(measure: dict[str, Any]) -> dict[str, Any]:
    name = measure["name"]
    return {
        "name": name,
        "label": measure.get("label") or name,
        "description": measure.get("description") or f"Metric created from measure {name}",
        "type": "simple",
        "type_params": {"measure": name, "expr": measure.get("expr") or name},
        "config": measure.get("config"),
    }


def _metric(builder: Builder, entry: Entry) -> Draft:
    calls: list[Call] = []
    params = _with_inputs(entry.content["type_params"], calls)
    if conversion := params.get("conversion_type_params"):
        params["conversion_type_params"] = _with_inputs(mapping(conversion), calls)
    content = entry.content | {"type_params": params, "filter": _filter(entry.content.get("filter"))}
    content["type"] = str(content.get("type") or "").lower()
    return _draft(builder, "metric", "metrics", Entry(entry.file, content), calls)


def _with_inputs(params: dict[str, Any], calls: list[Call]) -> dict[str, Any]:
    """Spell out the measures and metrics that a metric is computed from, and add a call for each."""
    params = dict(params)
    for name, function in _INPUTS.items():
        inputs = [each if isinstance(each, dict) else {"name": each} for each in listed(params.get(name))]
        inputs = [each | {"filter": _filter(each.get("filter"))} for each in inputs]
        calls += [Call(function, (str(each.get("name")),)) for each in inputs]
        if inputs:
            params[name] = inputs if name == "metrics" else inputs[0]
    return params


def _filter(value: Any) -> dict[str, Any] | None:
    return {"where_filters": [{"where_sql_template": text} for text in listed(value)]} if value else None


def _saved_query(builder: Builder, entry: Entry) -> Draft:
    params = mapping(entry.content.get("query_params"))
    content = entry.content | {"query_params": params | {"where": _filter(params.get("where"))}}
    calls = [Call("metric", (str(name),)) for name in listed(params.get("metrics"))]
    draft = _draft(builder, "saved_query", "saved_queries", Entry(entry.file, content), calls)
    for export in named(draft.content.get("exports")):
        stated = mapping(export.get("config"))
        config = draft.content["config"] | stated
        node = draft.content | {"name": export["name"], "config": {part: stated.get(part) for part in PARTS}}
        place = builder.places.of(node | {"config": node["config"] | {"schema": None}}, None)
        # dbt takes an export's schema as it is written.
        export["config"] = config | place | {"schema_name": config.get("schema") or place["schema"]}
    return draft
