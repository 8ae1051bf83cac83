"""On the example's dbt project: its thresholds, tests and runs."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pytest

import headwater
from headwater.warehouses.duckdb.driver import OFFLINE


@pytest.fixture
def project(here):
    headwater.demo(here)
    # The artifacts are of one day, and would grow stale against the clock.
    (here / "headwater.yml").write_text("now: 2026-12-25T12:00Z\ninputs: [transform/]")
    with headwater.open() as project:
        project.scan()
        yield project


def test_dbts_thresholds_tests_and_runs_need_no_history(project, here):
    first = project.monitor()
    assert first.incidents == []
    watched = {each.table for each in first.watched}
    assert {"stripe.charges", "marts.fct_orders", "staging.stg_orders"} <= watched
    assert "staging.stg_web_events" not in watched

    loaded = datetime.fromisoformat(next(e.changed_at for e in first.watched if e.table == "web.events"))
    for hours, severity in ((37, "warning"), (73, "error")):
        incidents = project.monitor(now=loaded + timedelta(hours=hours)).incidents
        # Two of the six sources have one loader.
        assert [(each.check, each.severity) for each in incidents] == [("freshness", severity)] * 5
        assert max(each.id for each in incidents) == 5

    with duckdb.connect(here / "shop.duckdb", config=OFFLINE) as connection:
        connection.execute(
            "insert into storefront.orders select * from storefront.orders where not is_test limit 2"
        )
    path = here / "transform" / "target" / "run_results.json"
    results = json.loads(path.read_text())
    results["metadata"]["invocation_id"] = "later"
    for result in results["results"]:
        for step in result["timing"]:
            step.update({key: f"2999{step[key][4:]}" for key in ("started_at", "completed_at")})
        if ".unique_stg_orders_order_id" in result["unique_id"]:
            result.update(status="fail", failures=2)
        if result["unique_id"].endswith(".dim_days"):
            result.update(status="error", message="out of memory")
    path.write_text(json.dumps(results))
    duplicates, failure = project.monitor(now=first.at, scan=True).incidents
    assert (duplicates.check, duplicates.table) == ("uniqueness", "storefront.orders")
    assert "2 rows fail the test unique_stg_orders_order_id" in [each.detail for each in duplicates.findings]
    assert (failure.table, failure.detail) == ("marts.dim_days", "its last run failed: out of memory")
    assert [each.cause for each in project.incident(failure.id).causes][:1] == ["failed_run"]


def test_the_guide_shows_what_the_monitor_prints(here, cli):
    guide = (Path(__file__).parents[2] / "docs" / "monitor.md").read_text(encoding="utf-8")
    [excerpt] = re.findall(r"--fault stale-rates`.*?```text\n(.*?)```", guide, re.DOTALL)
    headwater.demo(here, fault="stale-rates")
    assert " ".join(excerpt.split()) in " ".join(cli("monitor").out.split())


def test_failing_tests_join_the_duplicates_that_they_show_and_not_a_failed_run_upstream(here):
    headwater.demo(here, fault="duplicate-customers")
    with headwater.open() as project:
        checks = {each.check: {f.check for f in each.findings} for each in project.monitor().incidents}
    assert checks == {"run": {"run"}, "uniqueness": {"uniqueness", "test"}}
