"""Builds the example company's warehouse with a fault in it, on DuckDB or on PostgreSQL."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

import headwater
from benchmarks.faults_example import Case
from benchmarks.faults_generated import Planted
from headwater.example.files import COMPANY
from headwater.example.models import first_snapshot
from headwater.example.sources import WAREHOUSE, connect, load_sources

_CONFIG = """\
now: 2026-12-25T12:00Z
inputs:
  - {{type: dlt, path: ingest/pipelines/}}
  - {{type: prefect, path: ingest/prefect.json, loads: {{ingest: [crm], ingest-rates: [rates]}}}}
  - {{type: dbt, path: transform/}}
  - {warehouse}
"""
_MANIFEST = "transform/target/manifest.json"


@dataclass
class Shop:
    """A healthy company, of which each case gets a copy."""

    folder: Path
    url: str | None
    """PostgreSQL's, without a database."""

    def ask(self, case: Case) -> headwater.Why:
        expected = None
        if case.gives_expected:
            with self.project(None) as project:
                expected = project.why(case.target).steps[-1].sum
        with self.project(case) as project:
            return project.why(case.target, expected=expected)

    @contextmanager
    def project(self, case: Case | None) -> Iterator[headwater.Project]:
        with TemporaryDirectory() as name, headwater.open(Path(name, ".headwater", "lineage.db")) as project:
            for version in [None] * bool(case and case.has_history) + [case]:
                self._write(Path(name), version or Case("", Planted("", "", "")))
                if failed := project.scan().failed:
                    raise AssertionError(failed)
            yield project

    def _write(self, folder: Path, case: Case) -> None:
        for part in ("ingest", "transform"):
            shutil.copytree(COMPANY / part, folder / part, dirs_exist_ok=True)
        # The warehouse itself gives the columns, so that a change of schema is seen.
        (folder / "transform/target/catalog.json").unlink()
        manifest = json.loads((folder / _MANIFEST).read_text())
        if case.code:
            model, old, new = case.code
            node = manifest["nodes"][f"model.shop.{model}"]
            assert old in node["compiled_code"], case.code
            for key in ("compiled_code", "raw_code"):
                node[key] = node[key].replace(old, new, 1)
        manifest["metadata"]["adapter_type"] = "postgres" if self.url else "duckdb"
        (folder / _MANIFEST).write_text(json.dumps(manifest))
        for name, edit in case.files:
            edit(document := json.loads((folder / name).read_text()))
            (folder / name).write_text(json.dumps(document))
        script = ";\n".join(filter(None, [case.sql, *_builds(manifest), case.late]))
        warehouse = self._on_postgres(folder, script) if self.url else self._on_duckdb(folder, script)
        (folder / "headwater.yml").write_text(_CONFIG.format(warehouse=warehouse))

    def _on_duckdb(self, folder: Path, script: str) -> str:
        shutil.copy(self.folder / WAREHOUSE, folder / WAREHOUSE)
        with connect(folder / WAREHOUSE) as connection:
            connection.execute(script)
        return f"{{type: duckdb, path: {WAREHOUSE}}}"

    def _on_postgres(self, folder: Path, script: str) -> str:
        for file in (folder / "ingest/pipelines").glob("*/*.json"):
            file.write_text(file.read_text().replace("duckdb", "postgres"))
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as server:
            server.execute("drop database if exists shop with (force)")
            server.execute("create database shop template sources")
        with psycopg.connect(f"{self.url}/shop") as connection:
            connection.execute(f"{script}; analyze".encode())
        return f'{{type: postgres, url: "{self.url}/shop", history: false}}'


def _builds(manifest: Any) -> Iterator[str]:
    for unique_id in TopologicalSorter(manifest["parent_map"]).static_order():
        node = manifest["nodes"].get(unique_id)
        if node and node["resource_type"] in ("model", "snapshot") and node["relation_name"]:
            query, config = node["compiled_code"], node["config"]
            if node["resource_type"] == "snapshot":
                query = first_snapshot(query, config["unique_key"], config["updated_at"])
            form = "view" if config["materialized"] == "view" else "table"
            yield f"create schema if not exists {node['schema']}"
            yield f"create {form} {node['relation_name']} as {query}"


@contextmanager
def company(engine: str) -> Iterator[Shop]:
    with ExitStack() as stack:
        folder, url = Path(stack.enter_context(TemporaryDirectory())), None
        with connect(folder / WAREHOUSE) as connection:
            load_sources(connection)
            seed = str(COMPANY / "transform/seeds/products.csv")
            connection.execute("create schema reference")
            connection.execute("create table reference.products as select * from read_csv(?)", [seed])
            if engine == "postgres":
                from tests.postgres import postgres

                url = stack.enter_context(postgres()).url("").rstrip("/")
                _copy(connection, url, folder)
        yield Shop(folder, url)


def _copy(source: Any, url: str, folder: Path) -> None:
    with psycopg.connect(f"{url}/postgres", autocommit=True) as server:
        server.execute("create database sources")
    listing = "select schema_name, table_name from duckdb_tables() where not temporary"
    with psycopg.connect(f"{url}/sources") as target:
        for schema, table in source.sql(listing).fetchall():
            described = source.sql(f"describe {schema}.{table}").fetchall()
            columns = ", ".join(f"{name} {type.replace('DOUBLE', 'numeric')}" for name, type, *_ in described)
            target.execute(
                f"create schema if not exists {schema}; create table {schema}.{table} ({columns})".encode()
            )
            source.sql(f"from {schema}.{table}").write_csv(str(folder / "rows.csv"), header=False)
            with target.cursor().copy(f"copy {schema}.{table} from stdin (format csv)".encode()) as copy:
                copy.write((folder / "rows.csv").read_bytes())
