"""Reads a project's explores, charts and dashboards from Lightdash's API."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from headwater.http import Client, HttpError
from headwater.http.paging import Numbered, Offset, Paging
from headwater.model.errors import HeadwaterError
from headwater.model.names import GENERIC, dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.lightdash.content import CHART, DASHBOARD, SQL_CHART, Definition
from headwater.readers.lightdash.definitions import (
    Dimension,
    Explore,
    Join,
    Metric,
    Model,
    Project,
    metric_of,
    rules_of,
    text,
)
from headwater.readers.lightdash.references import OWN_TABLE
from headwater.readers.loose import Data, mapping, mappings

_LISTS = {CHART: "charts", SQL_CHART: "sqlCharts", DASHBOARD: "dashboards"}
_RESULTS = Paging("results")
_QUALIFIER = re.compile(r"""(?<![\w.])(["`])(\w+)\1(?=\.)""")


def project_ids(client: Client) -> list[str]:
    """A preview is a copy of another project, and is left out."""
    projects = client.items("v1/org/projects", dict[str, Any], _RESULTS)
    return [str(each["projectUuid"]) for each in projects if each.get("type") != "PREVIEW"]


def read_models(client: Client, project_id: str, dialect: str | None, content: Content) -> Project:
    project = Project(dialect_named(dialect))
    path = f"v1/projects/{quote(project_id, safe='')}/explores"
    for summary in list(client.items(path, dict[str, Any], _RESULTS)):
        name = str(summary.get("name"))
        try:
            explore = summary if summary.get("errors") else _result(client, f"{path}/{quote(name, safe='')}")
        except HttpError as error:
            if error.status not in (400, 403, 404, 422):
                raise
            explore = {"errors": [{"message": f"the server answers {error.status}"}]}
        if errors := mappings(explore.get("errors")):
            project.failed[name] = " ".join(str(errors[0].get("message")).split())[:200].rstrip(".")
            continue
        with content.reading(f"explore {name}"):
            with suppress(HeadwaterError):
                project.dialect = dialect_named(explore.get("targetDatabase") or dialect)
            _define(project, name, explore)
    if project.dialect == GENERIC and not dialect:
        project.dialect = _warehouse(client, project_id, content)
    return project


def read_definitions(client: Client, project_id: str) -> Iterator[Definition]:
    path = f"v1/projects/{quote(project_id, safe='')}"
    summaries = _summaries(client, path, project_id)
    for type, name in _LISTS.items():
        paging = Offset(f"results.{name}", total="results.total", next="results.offset")
        for place in (f"{path}/code/{name}", f"{path}/{name}/code"):
            try:
                listed = mappings(list(client.items(place, object, paging)))
            except HttpError as error:
                # Servers that predate SQL charts have neither address.
                if error.status == 404 and (type == SQL_CHART or not place.endswith("/code")):
                    continue
                raise
            for data in listed:
                yield Definition(type, data, None, summaries.get((type, str(data.get("slug"))), {}))
            break


def _summaries(client: Client, path: str, project_id: str) -> dict[tuple[str, str], Data]:
    """Lineage does not need these, so a server may lack them or keep them to itself."""
    paging = Numbered("results.data", 100, limit="pageSize", total="results.pagination.totalResults")
    found: dict[tuple[str, str], Data] = {}
    for type, place in ((None, "v2/content"), (CHART, f"{path}/charts"), (DASHBOARD, f"{path}/dashboards")):
        query = None if type else {"projectUuids": project_id}
        try:
            for each in client.items(place, dict[str, Any], _RESULTS if type else paging, query=query):
                own = type or each.get("contentType", CHART)
                own = SQL_CHART if own == CHART and each.get("source") == "sql" else own
                found.setdefault((str(own), str(each.get("slug"))), each)
        except HttpError as error:
            if error.status not in (403, 404):
                raise
    return found


def _warehouse(client: Client, project_id: str, content: Content) -> str:
    with suppress(HeadwaterError):
        connection = _result(client, f"v1/projects/{quote(project_id, safe='')}").get("warehouseConnection")
        return dialect_named(mapping(connection).get("type") or "?")
    message = f'its warehouse is not known, so its SQL is read as {GENERIC}. Give it as "dialect".'
    content.problems.append(Problem("unknown_dialect", None, f"project {project_id}", message))
    return GENERIC


def _result(client: Client, path: str) -> Data:
    return mapping(client.get(path, dict[str, Any]).get("results"))


def _define(project: Project, name: str, explore: Data) -> None:
    tables = {str(alias): mapping(table) for alias, table in explore["tables"].items()}
    base = str(explore["baseTable"])
    models = {alias: _model(project, alias, table, set(tables)) for alias, table in tables.items()}
    joins = {
        str(join["table"]): Join(
            models[join["table"]].name,
            text(join.get("sqlOn")) or _uncompiled(join.get("compiledSqlOn"), None, set(tables)),
            bool(join.get("always")),
        )
        for join in mappings(explore.get("joinedTables"))
        if join.get("table") in models
    }
    where = text(tables[base].get("uncompiledSqlWhere"))
    where = where or _uncompiled(tables[base].get("sqlWhere"), base, set(tables))
    required = [rule for rule in mappings(tables[base].get("requiredFilters")) if rule.get("required", True)]
    project.explores[name] = Explore(models[base].name, joins, None, rules_of(required))
    if name == base:
        models[base].where = where or None
    else:
        project.explores[name].where = where or None


def _model(project: Project, alias: str, table: Data, aliases: set[str]) -> Model:
    """Explores repeat the models that they join, some with only a part of their fields."""
    name, relation = str(table.get("originalName") or alias), str(table["sqlTable"])
    while name in project.models and project.models[name].table != relation:
        name += "_"
    model = project.models.setdefault(
        name, Model(name, relation, description=text(table.get("description")), is_described=False)
    )
    for field, each in mapping(table.get("dimensions")).items():
        base = each.get("timeIntervalBaseDimensionName")
        if not each.get("timeInterval") or base not in table["dimensions"]:
            sql = text(each.get("sql")) or _uncompiled(each.get("compiledSql"), alias, aliases)
            model.dimensions.setdefault(field, Dimension(sql, text(each.get("description"))))
    for field, each in mapping(table.get("metrics")).items():
        compiled = Metric("number", _uncompiled(each.get("compiledSql"), alias, aliases))
        model.metrics.setdefault(field, metric_of(each) if each.get("sql") else compiled)
        model.is_described = True
    return model


def _uncompiled(sql: object, own: str | None, aliases: set[str]) -> str:
    """Compiled SQL names each table by its quoted alias."""

    def reference(match: re.Match[str]) -> str:
        if match[2] not in aliases:
            return match[0]
        return f"${{{OWN_TABLE}}}" if match[2] == own else f"${{{match[2]}.{OWN_TABLE}}}"

    return _QUALIFIER.sub(reference, text(sql) or "")
