"""Puts dbt's tests on the assets that they check."""

import re
from collections import defaultdict
from typing import Any

from headwater.model.assets import COLUMN_TESTS, Test
from headwater.model.facts import SqlFact
from headwater.readers.dbt.artifacts import Node
from headwater.readers.dbt.code import CodeFinder
from headwater.readers.dbt.spelling import column_name
from headwater.readers.dbt.workspace import Workspace

# The arguments by which dbt's own tests, dbt_utils and dbt_expectations name columns.
_COLUMN_ARGUMENTS = (
    "column_name",
    "column_names",
    "columns",
    "combination_of_columns",
    "column_list",
    "column_A",
    "column_B",
    "compare_columns",
    "group_by_columns",
    "field",
    "expression",
)
_CALL = re.compile(r"\b(ref|source)\s*\(([^)]*)\)")
_STRING = re.compile(r"""['"]([^'"]*)['"]""")
_NAME = r'[^\W\d][\w$]*|"[^"]+"|`[^`]+`|\[[^\]]+\]'
_ONE_NAME = re.compile(_NAME)
_NAME_IN_SQL = re.compile(rf"'[^']*'|\w+\s*\(|({_NAME})")


def tests_by_asset(workspace: Workspace, finder: CodeFinder) -> tuple[dict[str, list[Test]], list[SqlFact]]:
    """Also return the SQL of the tests that are not dbt's own, since that may name any column."""
    tests = defaultdict(list)
    scripts = []
    for key, node in sorted(item for item in workspace.nodes.items() if item[1].resource_type == "test"):
        metadata = node.test_metadata
        arguments = dict((metadata and metadata.kwargs) or {})
        type = (metadata and metadata.name) or "singular"
        subject = node.attached_node or _named_by(arguments.get("model"), node, workspace)
        if subject is None and len(node.parents) == 1:
            subject = node.parents[0]
        named: dict[str | None, list[Any]] = defaultdict(list)
        # With `to`, `field` is a column of that other asset, which may also be the subject itself.
        if "to" in arguments:
            others = [parent for parent in node.parents if parent != subject]
            named[others[0] if others else subject].append(arguments.pop("field", None))
        named[subject][:0] = [node.column_name, *map(arguments.get, _COLUMN_ARGUMENTS)]
        named[subject].append(node.settings.where)
        script = None
        if type == "singular" or (type not in COLUMN_TESTS and (node.compiled_code or node.compiled_sql)):
            script = finder.find(key, node, workspace.relation(node))[0]
        if script:
            scripts.append(script)
        for parent in dict.fromkeys(node.parents):
            columns = _columns(named[parent], parent, workspace)
            if type == "singular" and not script:
                columns = tuple(
                    dict.fromkeys(_columns_in(node.raw_code or node.raw_sql or "", parent, workspace))
                )
            severity = (node.settings.severity or "error").lower()
            file, names_asset = workspace.file(node), type == "singular" or parent != subject
            tests[parent].append(
                Test(key, node.name, type, columns, severity, file, key if script else None, names_asset)
            )
    return tests, scripts


def _named_by(call: Any, test: Node, workspace: Workspace) -> str | None:
    """Return the parent that a `ref(...)` or `source(...)` in a test's argument means."""
    match = _CALL.search(call) if isinstance(call, str) else None
    if match is None:
        return None
    names = _STRING.findall(match[2])
    for key in test.parents:
        parent = workspace.nodes.get(key)
        if parent is None:
            continue
        if match[1] == "source" and [parent.source_name, parent.name] == names:
            return key
        if match[1] == "ref" and not parent.source_name and parent.name in names:
            return key
    return None


def _columns(values: list[Any], key: str, workspace: Workspace) -> tuple[str, ...]:
    columns = []
    for value in values:
        for text in value if isinstance(value, list) else [value]:
            if not isinstance(text, str):
                continue
            if _ONE_NAME.fullmatch(text.strip()):
                columns.append(column_name(text.strip(), workspace.dialect))
            else:
                columns += _columns_in(text, key, workspace)
    return tuple(dict.fromkeys(columns))


def _columns_in(expression: str, key: str, workspace: Workspace) -> list[str]:
    """Return the words of an expression that are known columns, as opposed to keywords."""
    node, table = workspace.nodes.get(key), workspace.catalog.get(key)
    known = {name.lower() for name in (*((node and node.columns) or ()), *((table and table.columns) or ()))}
    names = [column_name(name, workspace.dialect) for name in _NAME_IN_SQL.findall(expression) if name]
    return [name for name in names if name.lower() in known]
