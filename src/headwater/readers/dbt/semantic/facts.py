"""Yields an asset and its generated SQL for each semantic model, metric, saved query and export."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from headwater.model.assets import AssetKind
from headwater.model.facts import AssetFact, SqlFact
from headwater.model.problems import Problem
from headwater.readers.dbt.artifacts import (
    ColumnConfig,
    ExportConfig,
    Node,
    QueryParams,
    Resource,
    SavedQuery,
)
from headwater.readers.dbt.columns import annotated
from headwater.readers.dbt.resources import copy_of, describe
from headwater.readers.dbt.semantic.definitions import Definitions, Model, Unresolved, expression
from headwater.readers.dbt.semantic.metrics import write_metric
from headwater.readers.dbt.semantic.query import Query, parse_reference
from headwater.readers.dbt.spelling import column_name
from headwater.readers.dbt.workspace import Workspace
from headwater.readers.sql_text import closed


def semantic_facts(workspace: Workspace) -> Iterator[AssetFact | SqlFact]:
    manifest = workspace.manifest
    definitions = Definitions(manifest)
    facts = partial(_facts, workspace, definitions)
    for model in definitions.models:
        documented = tuple(
            annotated(
                column_name(name, workspace.dialect), None, part.description, part.config or ColumnConfig()
            )
            for name, part in model.columns.items()
        )
        write = partial(_write_model, model=model)
        yield from facts(
            model.key, model.spec, "semantic_model", "semantic_model", write, documented=documented
        )
    for key, metric in (manifest.metrics or {}).items():
        details = {"type": metric.calculation_method or metric.type, "label": metric.label}
        yield from facts(
            key, metric, "metric", "metric", partial(write_metric, metric=metric), details=details
        )
    for key, saved in (manifest.saved_queries or {}).items():
        write = partial(_write_saved_query, params=saved.query_params or QueryParams())
        yield from facts(key, saved, "saved_query", "query", write)
        yield from _exports(workspace, key, saved)


def _facts(
    workspace: Workspace,
    definitions: Definitions,
    key: str,
    resource: Resource,
    resource_type: str,
    kind: AssetKind,
    write: Callable[[Query], None],
    **more: Any,
) -> Iterator[AssetFact | SqlFact]:
    query = Query(definitions, workspace.dialect)
    file = workspace.file(resource)
    try:
        write(query)
    except Unresolved as reason:
        query.gaps.append(str(reason))
        query.select.clear()
    if query.select:
        yield SqlFact(
            key=key,
            sql=query.sql(),
            dialect=workspace.dialect,
            file=file,
            asset=key,
            stand_ins=query.stand_ins,
            generated=True,
        )
    problems = tuple(
        Problem("unsupported_sql", None, file, f"{gap}, so lineage is missing. Check it with `dbt parse`.")
        for gap in dict.fromkeys(query.gaps)
    )
    yield describe(workspace, key, resource, resource_type, kind, problems=problems, **more)


def _write_model(query: Query, model: Model) -> None:
    if not model.spec.parents:
        raise Unresolved("it names no model")
    query.join(query.stand_in(model.spec.parents[0]), model.spec.name)
    for name, element in model.columns.items():
        text = expression(element)
        # Qualified, so that a missing column is reported, and not taken for an earlier alias here.
        named = f"{query.name(model.spec.name)}.{query.name(text)}"
        query.output(named if element.expr is None else closed(text), name)


def _write_saved_query(query: Query, params: QueryParams) -> None:
    names = list(dict.fromkeys(params.metrics or ()))
    values = [query.metric(name) for name in names]
    measures = query.definitions.measures_under(names)
    for text in params.group_by or ():
        reference = parse_reference(text)
        columns = list(dict.fromkeys(query.resolve(reference, measure) for measure in measures))
        if not columns:
            raise Unresolved("it groups by a dimension, but has no metric to reach it from")
        # Metrics of several semantic models are joined on what they are grouped by.
        value = columns[0] if len(columns) == 1 else f"coalesce({', '.join(columns)})"
        if reference.grain:
            value = _truncated(value, reference.grain, query.dialect)
        query.output(value, "__".join(filter(None, (*reference.path, reference.grain))))
        query.group_by.append(value)
    for name, value in zip(names, values, strict=True):
        query.output(value, name)
    query.filter(params.where, measures)


def _truncated(value: str, grain: str, dialect: str) -> str:
    if not grain.isidentifier():
        raise Unresolved(f'"{grain}" is not a time grain')
    return f"date_trunc({value}, {grain})" if dialect == "bigquery" else f"date_trunc('{grain}', {value})"


def _exports(workspace: Workspace, key: str, saved: SavedQuery) -> Iterator[AssetFact | SqlFact]:
    for export in saved.exports or ():
        config = export.config or ExportConfig()
        node = Node(name=export.name, database=config.database, schema=config.schema_name, alias=config.alias)
        kind: AssetKind = "view" if (config.export_as or "").lower() == "view" else "table"
        yield from copy_of(workspace, key, saved, f"{key}.export.{export.name}", node, kind)
