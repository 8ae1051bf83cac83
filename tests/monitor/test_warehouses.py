"""The queries, on real DuckDB and PostgreSQL. Those of the other four are parsed, and run in translation."""

import duckdb
import pytest
import sqlglot

import headwater
from headwater.model.assets import Asset, Test
from headwater.model.measurements import Measurement
from headwater.model.names import quote_parts
from headwater.monitor import measuring
from headwater.monitor.inventory import Inventory
from headwater.monitor.settings import Limits
from headwater.monitor.surveys import Field, survey_of, survey_sql
from headwater.monitor.watchlist import Watch
from headwater.warehouses import Address, Connection
from headwater.warehouses.address import ENGINES
from headwater.warehouses.catalog import Table
from headwater.warehouses.duckdb.driver import OFFLINE
from tests.monitor.plant import Plant, found
from tests.postgres import postgres_server

__all__ = ["postgres_server"]

TABLE = ("my db", "Raw; --", "a\"b`c'd\\")
FIELDS = {"select": "int", 'Net "sum"': "double precision", "it's `delete`; --": "text", "größe %s\\": "int"}
ROWS = "(1, 1.0, 'a', 1), (1, 2.0, null, 1), (2, 3.0, 'a', 1), (3, 4.0, 'b', 1), (4, 5.0, 'b', 2)"
CREATE = f"""
create schema {quote_parts(TABLE[1:2], "duckdb")};
create table {quote_parts(TABLE[1:], "duckdb")}
({", ".join(f"{quote_parts([n], 'duckdb')} {t}" for n, t in FIELDS.items())});
insert into {quote_parts(TABLE[1:], "duckdb")} values {ROWS};
"""


class Translator:
    def __init__(self, address):
        self.dialect, self.sent = address.engine, []
        self.database = duckdb.connect(config=OFFLINE)
        self.database.execute(f"""attach ':memory:' as "my db"; use "my db"; {CREATE}""")

    def rows(self, sql):
        self.sent.append(sql)
        [statement] = sqlglot.parse(sql, self.dialect)
        result = self.database.execute(statement.sql("duckdb"))
        names = [column[0] for column in result.description]
        yield from (dict(zip(names, row, strict=True)) for row in result.fetchall())

    def refuses(self, error):
        return False

    def close(self):
        self.database.close()


def asset(*tests):
    return Asset(id="t", table="t", kind="source", layer="source", relation=TABLE, tests=tests)


@pytest.mark.parametrize("dialect", ENGINES)
def test_one_query_measures_a_table_with_odd_names(dialect):
    names, fields = list(FIELDS), {name: Field(name, type) for name, type in FIELDS.items()}
    tests = (
        Test("a", "a", "unique", ("select",)),
        Test("b", "b", "unique_combination_of_columns", tuple(names[2:])),
    )
    survey = survey_of(asset(*tests), Limits(loaded_at="select"), fields, dialect)
    with Connection(Address(engine=dialect), Translator) as connection:
        [row] = connection.all(survey_sql(survey, TABLE, fields, dialect))
    assert (row["row_count"], row["newest"], row["present_2"], row["mean_0"]) == (5, 4, 4, 3)
    assert (row["duplicates_0"], row["duplicates_1"]) == (1, 1)


class Nothing:
    def columns(self, ids):
        return {}

    def edges_from(self, ids, kinds):
        return []


def test_a_table_is_scanned_only_where_its_metadata_is_not_enough(monkeypatch):
    listed = Table(spelling=TABLE, rows=5, changed_at=1e9)

    def read(inventory):
        inventory.add(listed)
        place = dict(zip(("table_catalog", "table_schema", "table_name"), TABLE, strict=True))
        inventory.add_columns(
            place | {"column_name": name, "data_type": type} for name, type in FIELDS.items()
        )

    monkeypatch.setattr("headwater.warehouses.snowflake.catalog.read", read)

    def observed(limits, last=None):
        with Connection(Address(engine="snowflake"), Translator) as connection:
            assert Inventory(connection, [TABLE]).find(TABLE) is listed
            [seen] = measuring.observe(connection, Nothing(), [Watch(asset(), limits, True)], lambda _: last)
            return seen, len(connection._driver.sent)

    first, queries = observed(Limits())
    assert (queries, first.newest) == (1, 1e9)
    last = Measurement(asset_id="t", at="", version=first.version, figures=tuple(first.figures))
    again, queries = observed(Limits(), last)
    assert (queries, again.figures) == (0, first.figures)
    assert observed(Limits(checks=frozenset({"freshness", "volume", "schema"})))[1] == 0
    assert observed(Limits(largest_scan=4))[1] == 0
    listed.changed_at += 1
    assert observed(Limits(), last)[1] == 1


def odd_names_are_measured(plant):
    plant.execute(CREATE)
    plant.configure("monitor: {rules: [{select: '*', max_nulls: 10%}]}")
    [incident] = plant.load().round(scan=True).incidents
    assert incident.detail == """20% of it's `delete`; -- is null; "max_nulls" is 10%"""


def test_odd_names_on_duckdb(plant):
    odd_names_are_measured(plant)


def test_an_engines_error_does_not_bring_a_value_into_the_store(plant):
    plant.execute(
        "create view mart.codes as select cast(replace(country, 'c', '') as int) as n from raw.customers"
    )
    plant.load().round(scan=True)
    plant.execute("update raw.customers set country = 'private' where id = 1")
    [incident] = plant.load().round().incidents
    assert incident.detail.startswith("it can no longer be queried: Conversion Error")
    assert "private" not in incident.detail


def test_on_postgresql(postgres_server, here, monkeypatch):
    monkeypatch.setenv("URL", postgres_server.create("shop").replace("postgres@", "postgres:hunter22@"))
    entry = '{type: postgres, url: "${URL}", history: false}'
    plant = Plant("postgres", entry, lambda sql: postgres_server.run(sql, "shop"))
    assert [round.incidents for round in plant.learn()] == [[]] * 8
    plant.execute("update raw.orders set amount = 'NaN' where id = 1")
    assert found(plant.load(50).round()) == [("volume", "raw.orders", None)]
    assert found(plant.load().round()) == []

    postgres_server.run("alter database shop allow_connections false")
    [incident] = plant.round().incidents
    assert (incident.check, incident.table) == ("run", f"postgres://127.0.0.1:{postgres_server.port}/shop")
    postgres_server.run("alter database shop allow_connections true")
    odd_names_are_measured(plant)
    with headwater.open() as project:
        assert all(b"hunter22" not in file.read_bytes() for file in project.store.parent.iterdir())
