import io
import shlex
import shutil

import pytest

import headwater
from tests.project.folders import REPORT, copy_dbt_project, uncompile, write


def suggested(output):
    return shlex.split(output.rpartition("Next: headwater ")[2])


def test_scan_ends_with_what_it_found_and_a_command_that_works(shop, cli):
    scan = cli("scan", "sql")
    assert scan.status == 0
    assert "3 assets" in scan.out
    assert "Full column lineage for 2 of 2 assets with code (100%)" in scan.out
    assert scan.err == "Reading sql ...\nTracing columns ...\n"
    assert cli(*suggested(scan.out)).out.startswith("marts.revenue.total")


def test_trace_prints_each_hop_with_its_formula_filter_and_file(shop, cli):
    cli("scan")
    assert cli("trace", "REVENUE.total").out.splitlines() == [
        "marts.revenue.total        sum(usd) where status = 'paid'   sql/mart.sql:2",
        "└─ stg.charges.usd         amount / 100                     sql/stg.sql:1",
        "   └─ raw.charges.amount   source",
    ]


def test_json_has_the_fixed_fields_and_nothing_else_is_on_stdout(shop, cli):
    assert cli("scan", "--json").json.keys() >= {"assets", "columns", "edges", "coverage", "problems"}
    assert cli("ls", "--json").json[0].keys() >= {"id", "table", "kind", "layer", "owners", "tags"}
    shown = cli("show", "raw.charges", "--json").json
    assert (shown["table"], shown["kind"], shown["columns"][0]["name"]) == ("raw.charges", "table", "id")
    traced = cli("trace", "raw.charges.amount", "--down", "--depth", "1", "--json").json
    assert ([edge["downstream_column"] for edge in traced["edges"]], traced["unknown"]) == (["usd"], [])
    assert cli("query", "select count(*) as n from assets", "--json").json == [{"n": 3}]


def test_ls_selects_excludes_and_warns(shop, cli):
    cli("scan")
    listed = cli("ls", "+marts.revenue", "revenu", "--exclude", "layer:source")
    assert [line.split()[0] for line in listed.out.splitlines()] == ["stg.charges", "marts.revenue"]
    assert listed.err == 'warning: "revenu" matches no asset; did you mean "marts.revenue"?\n'


def test_show_gives_columns_neighbours_and_code(shop, cli):
    cli("scan")
    asset, column = cli("show", "stg.charges").out, cli("show", "stg.charges.status").out
    assert all(text in asset for text in ("usd", "raw.charges", "marts.revenue", "create view stg.charges"))
    assert "where status = 'paid'" in column.partition("Read by")[2]


def test_show_says_which_sql_only_stands_in_for_other_code(shop, here, cli):
    (here / "report.py").write_text(
        "import pandas as pd\npd.read_sql('select usd from stg.charges', db)[['usd']].to_csv('usd.csv')\n"
    )
    cli("scan")
    assert "headwater wrote this SQL" in cli("show", "usd.csv").out
    assert "headwater wrote this SQL" not in cli("show", "stg.charges").out


def test_query_prints_a_table_and_cannot_write(shop, cli):
    cli("scan")
    assert cli("query", "select 'a' as name, null as other").out == "name  other\na     null\n"
    assert cli("query", "delete from hw_assets").status == 2


def test_uncompiled_models_are_told_loudly_and_fail_a_strict_scan(here, cli):
    uncompile(copy_dbt_project(here / "transform"), "stg_charges")
    scan = cli("scan")
    assert scan.status == 0
    assert "WARNING: 1 dbt model is not compiled" in scan.out
    assert "--compile" in scan.out
    strict = cli("scan", "--strict", "--json")
    assert (strict.status, strict.json["problems"][0]["code"]) == (1, "not_compiled")
    assert "not compiled" in strict.err
    traced = cli("trace", "fct_orders.revenue").out
    assert "staging.stg_charges" in traced.partition("This answer may be incomplete")[2]


def test_one_failing_input_among_several_exits_1(shop, cli):
    write(shop, REPORT)
    cli("scan", "sql", "reports")
    shutil.rmtree(shop / "reports")
    scan = cli("scan")
    assert scan.status == 1
    assert "headwater forget reports" in scan.err
    assert cli("forget", "reports").out == "Forgot reports. The store has 3 assets.\n"
    assert cli("scan").status == 0


def test_the_store_may_be_named_before_or_after_the_command(shop, cli):
    scan = cli("--store", "my store.db", "scan", "sql")
    assert suggested(scan.out)[-2:] == ["--store", "my store.db"]
    assert cli("ls", "--store", "my store.db").status == 0
    assert cli("ls").status == 2


def test_sql_reads_a_file_or_standard_input_and_makes_no_store(here, cli, monkeypatch):
    write(here, {"q.sql": "select * from t where a > 0", "schema.yml": "t: {a: int, b: int}"})
    assert cli("sql", "q.sql", "--schema", "schema.yml", "--json").json["columns"] == {"result": ["a", "b"]}
    assert cli("sql", "q.sql", "--strict").status == 1
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("select a + 1 as b from t".encode("utf-16")))
    )
    printed = cli("sql", "-", "--dialect", "duckdb").out
    assert "a + 1" in printed
    assert "t.a" in printed
    assert not (here / ".headwater").exists()


def test_init_then_scan(shop, cli):
    assert cli(*suggested(cli("init").out)).status == 0


def test_the_demo_suggests_commands_that_work(here, cli, monkeypatch):
    demo = cli("demo", "my demo", "--no-serve")
    assert demo.status == 0
    assert "loaded daily by the Fivetran connection stripe" in demo.out
    assert "(100%)" in demo.out
    (_, folder), *commands = map(
        shlex.split, demo.out.partition("Try next:\n")[2].split("\n\n")[0].split("\n")
    )
    monkeypatch.chdir(folder)
    outcomes = [cli(*command[1:]) for command in commands]
    assert [(outcome.status, outcome.err) for outcome in outcomes] == [(0, "")] * 5
    assert "Revenue Dashboard" in outcomes[0].out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trace", "Missing argument"),
        ("trace x --deep 1", "--depth"),
        ("trace revenue.total --at soon", "is not a date"),
        ("trace revenue.totl", 'did you mean "total"?'),
        ("trace charges", "raw.charges (table), stg.charges (view)"),
        ("tracee x", "No such command"),
        ("ls state:modified", "not supported"),
        ("query selec", "syntax error"),
        ("forget nothing", "The inputs are"),
        ("sql absent.sql", "absent.sql: no such file"),
        ("sql sql", "this is a folder"),
        ("sql sql/raw.sql --schema sql/stg.sql", "sql/stg.sql"),
        ("ls --store sql/raw.sql", "not a headwater store"),
        ("scan \udcff", "not valid text"),
    ],
)
def test_wrong_usage_is_a_short_message_and_status_2(shop, cli, arguments, message):
    cli("scan")
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("error: ")
    assert message in outcome.err
    assert len(outcome.err.splitlines()) <= 2


@pytest.mark.parametrize("arguments", [("--debug", "ls"), ("ls", "--debug")])
def test_a_traceback_comes_only_with_debug(cli, arguments):
    assert "Traceback" not in cli("ls").err
    assert "Traceback" in cli(*arguments).err


def test_version(cli):
    assert cli("--version") == (0, f"headwater {headwater.__version__}\n", "")
