import asyncio
import re
from pathlib import Path

import duckdb
import pytest
import sqlglot
from mcp import Client

import headwater
from benchmarks import faults, faults_example, faults_shop
from headwater.example.faults import FAULTS
from headwater.model.names import quote_parts
from headwater.server.access import Access
from headwater.server.mcp import create_server
from headwater.warehouses import Connection
from headwater.warehouses.address import ENGINES
from headwater.warehouses.duckdb.driver import OFFLINE
from tests.server.conftest import client_of

GUIDE = (Path(__file__).parents[2] / "docs" / "why.md").read_text(encoding="utf-8")
TWICE = "insert into raw.customers select * from raw.customers where id <= 10"


def why(target, **options):
    with headwater.open() as project:
        return project.why(target, **options)


@pytest.mark.parametrize("name", FAULTS)
def test_the_guide_shows_what_each_story_prints(cli, name):
    [(command, excerpt)] = re.findall(rf"`{name}`.*?```text\n(.*?)\n(.*?)```", GUIDE, re.DOTALL)
    printed = " ".join(cli("demo", "--fault", name, "--no-serve").out.split())
    for line in (command, *excerpt.splitlines()):
        assert " ".join(line.split()) in printed


@pytest.mark.parametrize("seed", range(12))
def test_the_planted_fault_of_a_generated_pipeline_comes_first_and_its_healthy_twin_has_none(seed):
    outcome = faults.generated_fault(seed)
    assert outcome.is_right, (outcome.planted, outcome.answer.summary)
    assert [each.summary for each in faults.generated_health(seed) if each.causes] == []


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_one_fault_of_each_kind_is_found_in_the_example(engine):
    cases = {case.planted.cause: case for case in faults_example.CASES}
    assert len(cases) == 9
    with faults_shop.company(engine) as shop:
        outcomes = [faults.Outcome(case.target, case.planted, shop.ask(case)) for case in cases.values()]
    assert [(each.planted, each.answer.summary) for each in outcomes if not each.is_right] == []


def causes_in_the_example(target, sql, **how):
    with faults_shop.company("duckdb") as shop:
        return shop.ask(faults_example.Case(target, None, sql, **how)).causes


def test_nulls_that_no_join_accounts_for_follow_from_the_stale_source_of_their_column():
    sql = "delete from stripe.charges where created > date '2026-12-20'"
    causes = causes_in_the_example("daily_revenue.revenue", sql)
    assert [(each.cause, each.table, each.because) for each in causes] == [
        ("stale", "stripe.charges", None),
        ("nulls", "marts.daily_revenue", 0),
    ]


@pytest.mark.parametrize(
    ("gone", "has_stopped"),
    [
        ("rate_date > date '2026-12-18'", True),
        # Its last days are silent, but most of what it lacks is older.
        ("rate_date > date '2026-12-20' or day(rate_date) % 2 = 1", False),
        ("day(rate_date) = 3", False),
    ],
)
def test_a_source_with_no_limit_has_stopped_if_its_silence_accounts_for_the_missing_keys(gone, has_stopped):
    def without_limits(manifest):
        for source in manifest["sources"].values():
            source["freshness"] = source["config"]["freshness"] = None

    first, *others = causes_in_the_example(
        "daily_revenue.booked_usd",
        f"delete from fx.exchange_rates where {gone}",
        files=[("transform/target/manifest.json", without_limits)],
    )
    if has_stopped:
        assert (first.cause, first.table, first.certain) == ("stale", "fx.exchange_rates", False)
        assert first.detail.startswith("fx.exchange_rates has had no rows since 2026-12-19.")
        assert (others[0].origin, others[0].because) == ("fx.exchange_rates", 0)
    else:
        assert first.origin == "fx.exchange_rates"
        assert "stale" not in [each.cause for each in others]


def test_a_fanout_has_its_figures_and_sql_that_selects_the_offending_rows(plant):
    healthy = why("mart.sales.amount")
    assert (healthy.causes, bool(healthy.checked)) == ([], True)
    plant.execute(TWICE)
    plant.build()
    answer = why("mart.sales.amount", expected=healthy.steps[-1].sum)
    first = answer.causes[0]
    assert (first.cause, first.join.side, first.join.keys, first.join.most) == ("fanout", "right", 10, 2)
    assert first.amount == pytest.approx(answer.steps[-1].sum - healthy.steps[-1].sum)
    assert (answer.last_match, answer.first_mismatch) == ("raw.orders.amount", "mart.sales.amount")
    assert "Finance <finance@example.com>" in answer.owners
    with duckdb.connect("shop.duckdb", config=OFFLINE) as connection:
        assert sorted(row[0] for row in connection.sql(first.sql).fetchall()) == sorted([*range(1, 11)] * 2)


def test_a_spent_budget_is_no_clean_bill_and_a_dry_run_sends_nothing(plant):
    plant.execute(TWICE)
    plant.build()
    short, dry = why("mart.sales.amount", max_queries=2), why("mart.sales.amount", dry_run=True)
    assert (short.queries, bool(short.unknown)) == (2, True)
    assert (dry.queries, dry.causes) == (0, [])
    assert any("count(*)" in probe.lower() for probe in dry.probes)


def test_no_sum_of_personal_data_is_shown(plant, cli):
    assert [step.sum for step in why("raw.customers.salary").steps] == [None]
    assert "105,050" not in cli("why", "raw.customers.salary", "--full").out


def test_the_api_probes_only_for_a_token_that_may_write_and_mcp_answers_too(plant):
    plant.execute(TWICE)
    plant.build()
    write, read = ({"Authorization": f"Bearer {token}"} for token in ("write", "read"))
    asked = {"target": "mart.sales.amount"}
    with client_of(None, Access("write", "read")) as client:
        assert client.get("/api/v1/why", params=asked, headers=read).json()["queries"] == 0
        assert client.post("/api/v1/why", json=asked, headers=read).status_code == 403
        assert client.post("/api/v1/why", json=asked, headers=write).json()["causes"][0]["cause"] == "fanout"

    async def ask():
        with headwater.open() as project:
            async with Client(create_server(project)) as client:
                return (await client.call_tool("why", asked)).structured_content

    assert asyncio.run(ask())["causes"][0]["cause"] == "fanout"


def odd_pipeline(dialect):
    orders, people, sales = (
        quote_parts(["Raw x", name], dialect) for name in ("Order's", "select", "Sales; --")
    )
    key, total = (quote_parts([name], dialect) for name in ("Group Key", "größe 100%"))
    return (
        f"create table {orders} (id int, {key} int, {total} int);"
        f"create table {people} ({key} int, land int);",
        f"insert into {orders} values {', '.join(f'({n}, {n % 20}, 10)' for n in range(100))};"
        f"insert into {people} values {', '.join(f'({n % 20}, 1)' for n in range(22))};",
        f"create table {sales} as select o.id, o.{total}, p.land "
        f"from {orders} o join {people} p on p.{key} = o.{key}",
    )


@pytest.mark.parametrize("dialect", ENGINES)
def test_probes_with_odd_names_parse_in_each_dialect_and_find_the_fault_in_translation(dialect, monkeypatch):
    class Translator:
        def __init__(self, address):
            self.database = duckdb.connect(config=OFFLINE)
            self.database.execute(f'create schema "Raw x"; {"".join(odd_pipeline("duckdb"))}')

        def rows(self, sql):
            [statement] = sqlglot.parse(sql, dialect)
            result = self.database.execute(statement.sql("duckdb"))
            names = [column[0].lower() for column in result.description]
            yield from (dict(zip(names, row, strict=True)) for row in result.fetchall())

        def refuses(self, error):
            return False

        def close(self):
            self.database.close()

    monkeypatch.setattr(
        "headwater.monitor.connections.connect", lambda address: Connection(address, Translator)
    )
    tables, _, model = odd_pipeline(dialect)
    Path("models.sql").write_text(tables + model, encoding="utf-8")
    with headwater.open() as project:
        project.scan("models.sql", dialect=dialect)
        [sales] = project.ls("layer:mart")
        url = "none.duckdb" if dialect == "duckdb" else f"{dialect}://warehouse.invalid/db"
        answer = project.why(f"{sales.id}.größe 100%", warehouse=url)
    assert answer.unknown == []
    assert [(each.cause, each.rows, each.amount) for each in answer.causes] == [("fanout", 10, 100)]
    sqlglot.parse_one(answer.causes[0].sql, dialect)
