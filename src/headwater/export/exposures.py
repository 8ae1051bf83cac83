"""Writes a dbt exposure for each dashboard, with the dbt resources that it reads."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from headwater.analysis.dashboards import nameable_node, nearest_in_dbt
from headwater.export.text import JINJA_START
from headwater.model.assets import Asset, DbtNode
from headwater.model.graph import Graph
from headwater.model.owners import parts_of


def exposures(graph: Graph, assets: Sequence[Asset]) -> str:
    """A dashboard that only dbt describes is left out, since dbt has it already."""
    import yaml

    dashboards = [
        each for each in assets if each.kind == "dashboard" and ("system" in each.details or not each.dbt)
    ]
    taken = {
        node.name: each.id for each in graph.assets() for node in each.dbt if node.resource_type == "exposure"
    }
    entries = []
    for dashboard in sorted(dashboards, key=lambda each: (each.table.lower(), each.id)):
        name = stem = _name(dashboard)
        number = 1
        while taken.setdefault(name, dashboard.id) != dashboard.id:
            name = f"{stem}_{(number := number + 1)}"
        nodes = filter(None, map(nameable_node, nearest_in_dbt(graph, dashboard)))
        entries.append(_entry(name, dashboard, list(nodes)))
    return yaml.safe_dump(
        {"version": 2, "exposures": entries}, sort_keys=False, allow_unicode=True, width=1000
    )


def _name(dashboard: Asset) -> str:
    """The tool's name keeps it apart from an exposure that a person wrote for the same dashboard."""
    title = f"{dashboard.table} {dashboard.details.get('system', 'dashboard')}"
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[a-z0-9]+", plain.lower()))


def _entry(name: str, dashboard: Asset, nodes: list[DbtNode]) -> dict[str, Any]:
    packages = {node.package for node in nodes}
    entry = {
        "name": name,
        "label": _text(dashboard.table),
        "type": "dashboard",
        "url": _text(dashboard.url),
        "description": _text(dashboard.description),
        "owner": _owner(dashboard),
        "depends_on": sorted({_reference(node, with_package=len(packages) > 1) for node in nodes}),
    }
    return {key: value for key, value in entry.items() if value is not None}


def _reference(node: DbtNode, *, with_package: bool) -> str:
    if node.resource_type == "source":
        return f"source({node.source_name!r}, {node.name!r})"
    if node.resource_type == "metric":
        return f"metric({node.name!r})"
    version = f", v={node.version!r}" if node.version else ""
    return f"ref({f'{node.package!r}, ' if with_package else ''}{node.name!r}{version})"


def _owner(dashboard: Asset) -> dict[str, str | None]:
    """dbt takes one owner, and refuses an exposure without any."""
    owner, *address = parts_of(next(iter(dashboard.owners), "Unknown"))
    if address:
        return {"name": _text(owner), "email": _text(address[0])}
    return {"email" if "@" in owner[1:] else "name": _text(owner)}


def _text(text: str | None) -> str | None:
    """dbt renders every value as Jinja."""
    return text and JINJA_START.sub("{{ '{' }}", text)
