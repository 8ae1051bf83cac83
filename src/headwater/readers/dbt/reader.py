"""Turns a dbt project's artifacts into facts."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from headwater.model.assets import Test
from headwater.model.errors import HeadwaterError
from headwater.model.facts import AssetFact, Facts, SqlFact
from headwater.model.inputs import Input
from headwater.model.problems import Problem
from headwater.readers.dbt.artifacts import Contract, Node
from headwater.readers.dbt.code import CodeFinder, checksum
from headwater.readers.dbt.columns import built_columns, documented_columns, words
from headwater.readers.dbt.data_tests import tests_by_asset
from headwater.readers.dbt.decoding import plain
from headwater.readers.dbt.resources import ASSET_NODES, copy_of, describe, exposure_asset, schema_file
from headwater.readers.dbt.runs import read_runs
from headwater.readers.dbt.semantic.facts import semantic_facts
from headwater.readers.dbt.spelling import external_file
from headwater.readers.dbt.workspace import Workspace, load_workspace
from headwater.readers.text import MEGABYTE, read_bytes


def read(input: Input) -> Facts:
    problems: list[Problem] = []
    return facts_of(load_workspace(input, problems), problems)


def facts_of(workspace: Workspace, problems: list[Problem]) -> Facts:
    finder = CodeFinder(workspace)
    facts = [*_node_facts(workspace, finder)]
    facts += (exposure_asset(workspace, *item) for item in (workspace.manifest.exposures or {}).items())
    facts += semantic_facts(workspace)
    if finder.recovered:
        message = (
            f"has no compiled SQL for {finder.recovered} of its models, so an earlier compile's was used. "
            "A command such as `dbt parse`, `ls` or `test` rewrote it; run `dbt compile` last."
        )
        problems.append(Problem("stale_artifact", None, workspace.location.manifest.name, message))
    # dbt lists nodes in the order it parsed them, which differs between a full and a partial parse.
    facts.sort(key=lambda fact: fact.key)
    return Facts(
        assets=tuple(fact for fact in facts if isinstance(fact, AssetFact)),
        scripts=tuple(fact for fact in facts if isinstance(fact, SqlFact)),
        problems=tuple(problems),
        runs=tuple(read_runs(workspace)),
    )


def _node_facts(workspace: Workspace, finder: CodeFinder) -> Iterator[AssetFact | SqlFact]:
    tests, queries = tests_by_asset(workspace, finder)
    yield from queries
    for key, node in workspace.nodes.items():
        if node.resource_type in ASSET_NODES:
            yield from _facts_of(workspace, finder, key, node, tuple(tests.get(key, ())))


def _facts_of(
    workspace: Workspace, finder: CodeFinder, key: str, node: Node, tests: tuple[Test, ...]
) -> Iterator[AssetFact | SqlFact]:
    kind = ASSET_NODES[node.resource_type]
    relation = workspace.relation(node)
    script, problems = finder.find(key, node, relation) if kind in ("model", "snapshot") else (None, ())
    if script:
        yield script
    pointer = node.settings.latest_version_pointer or {}
    if pointer.get("enabled") and node.version is not None and str(node.version) == str(node.latest_version):
        place = Node(name=str(pointer.get("alias") or node.name), database=node.database, schema=node.schema)
        if workspace.relation(place) != relation:
            yield from copy_of(workspace, key, node, f"{key}.latest", place, "view")
    details = _details(node)
    # Not all that Python code does shows in the steps that are followed.
    if (script is None or node.language == "python") and kind in ("model", "snapshot"):
        details["checksum"] = checksum(node)
    elif kind == "seed":
        details["rows_checksum"] = _rows_checksum(workspace, node)
    columns = None if node.is_ephemeral else built_columns(workspace, key, node)
    documented = documented_columns(node, workspace.dialect)
    # dbt inserts by name into the table that a contract declares, or that an earlier run built.
    kept = columns if node.settings.materialized == "incremental" else None
    if details.get("contract"):
        kept = documented
        details["contract_columns"] = {column.name: column.type for column in documented}
        details["contract_file"] = schema_file(workspace, node)
    yield describe(
        workspace,
        key,
        node,
        kind,
        kind,
        problems=problems,
        details=details,
        relation=() if node.is_ephemeral else relation,
        platform=workspace.dialect,
        columns=columns,
        column_order=tuple(column.name for column in kept or ()),
        documented=documented,
        loader=node.loader or None,
        materialization=node.settings.materialized,
        tests=tests,
        jobs=() if node.is_ephemeral else (key,),
    )


def _rows_checksum(workspace: Workspace, seed: Node) -> str | None:
    """Return dbt's hash of a seed's file. It has none for a file over a megabyte."""
    if seed.checksum:
        return seed.checksum.checksum if seed.checksum.name == "sha256" else None
    path = workspace.on_disk(workspace.file(seed))
    with suppress(HeadwaterError):
        return hashlib.sha256(read_bytes(path, MEGABYTE).strip()).hexdigest() if path else None
    return None


def _details(node: Node) -> dict[str, Any]:
    config = node.settings
    if node.resource_type == "source":
        thresholds = plain(config.freshness or node.freshness or {})
        return {
            # An unset threshold is written out with a null count.
            "freshness": {
                name: threshold
                for name, threshold in thresholds.items()
                if (threshold.get("count") is not None if isinstance(threshold, dict) else threshold)
            },
            "loaded_at_field": node.loaded_at_field or config.loaded_at_field,
            "external_location": external_file(node),
        }
    return {
        "unique_key": list(words(config.unique_key)),
        "contract": node.contract.enforced if isinstance(node.contract, Contract) else node.contract,
        "deprecation_date": node.deprecation_date,
    }
