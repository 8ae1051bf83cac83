import pytest
from sqlglot import Dialect, exp

from headwater.model.names import DIALECTS, GENERIC
from headwater.readers.sql_text import identifier
from tests.readers.dbt.layer import LAYER, SALES, metric, where
from tests.readers.dbt.lineage import Lineage
from tests.readers.writing import asset, codes, manifest, node, read_dbt, script, write


@pytest.fixture(
    scope="module", params=["duckdb", "snowflake", "bigquery", "sqlserver", "databricks", "postgres"]
)
def lineage(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("layer")
    return Lineage(write(folder, {"manifest.json": manifest(*LAYER, adapter=request.param)}))


def test_the_whole_layer_binds(lineage):
    assert list(lineage.problems) == []


@pytest.mark.parametrize(
    ("table", "column", "edges"),
    [
        ("sale_facts", "order", {"main.sales.id identity"}),
        ("sale_facts", "tax", {"main.sales.tax transformation"}),
        ("sale_facts", "tax__measure", {"main.sales.tax identity"}),
        ("takings", "takings", {"sale_facts.amount aggregation"}),
        ("top_tax", "top_tax", {"sale_facts.tax__measure aggregation"}),
        (
            "city_takings",
            None,
            {
                "sale_facts.status filter",
                "shop_facts.city filter",
                "sale_facts.shop join",
                "shop_facts.shop join",
            },
        ),
        ("sale_facts", "gross", {"main.sales.amount transformation", "main.sales.tax transformation"}),
        ("gross", "gross", {"sale_facts.gross aggregation"}),
        ("running_gross", "running_gross", {"gross.gross aggregation", "sale_facts.sold_on window"}),
        ("old_takings", "old_takings", {"main.sales.amount aggregation"}),
        ("old_takings", None, {"main.sales.status filter", "main.sales.sold_on group"}),
        ("old_double", "old_double", {"old_takings.old_takings transformation"}),
        ("daily", "metric_time__day", {"sale_facts.sold_on transformation"}),
        ("out.daily_sales", "takings", {"daily.takings identity"}),
    ],
)
def test_it_is_traced_to_columns(lineage, table, column, edges):
    assert lineage.into(table, column) == edges


@pytest.mark.parametrize(
    "template", ["{{ Dimension('order__colour') }} = 1", "{{ exit() }}", "{% if x %}1{% endif %}"]
)
def test_a_filter_that_cannot_be_followed_is_said_and_the_value_kept(tmp_path, template):
    odd = metric("odd", [SALES], type_params={"measure": {"name": "amount"}}, filter=where(template))
    facts = read_dbt(tmp_path, *LAYER, odd)
    assert codes(asset(facts, "odd")) == ["unsupported_sql"]
    assert "sum(sale_facts.amount)" in script(facts, "odd").sql


def test_metrics_that_rest_on_each_other_end(tmp_path):
    circle = [
        metric(name, [], type="cumulative", type_params={"expr": other, "metrics": [{"name": other}]})
        for name, other in ("ab", "ba")
    ]
    assert codes(asset(read_dbt(tmp_path, *circle), "a")) == ["unsupported_sql"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_any_name_stays_a_name_in_generated_sql(dialect):
    parser = Dialect.get_or_raise("" if dialect == GENERIC else dialect)
    keywords = {*parser.tokenizer_class.KEYWORDS, *parser.parser_class.NO_PAREN_FUNCTION_PARSERS}
    for name in [*(word.lower() for word in keywords if word.isidentifier()), 'a"; b', "a`b", "a b"]:
        sql = identifier(name, dialect)
        [query] = parser.parse(f"select sum({sql}.{sql}) as {sql} from t as {sql} where {sql}.{sql} = 1")
        assert [column.name.lower() for column in query.find_all(exp.Column)] == [name, name]


@pytest.mark.parametrize(
    ("config", "column", "edges"),
    [
        ({"updated_at": "at_time"}, "dbt_valid_from", {"at_time identity"}),
        ({"updated_at": "at_time"}, "dbt_scd_id", {"id transformation", "at_time transformation"}),
        ({"strategy": "check", "check_cols": ["name"]}, "dbt_valid_from", {"name conditional"}),
        (
            {"strategy": "check", "check_cols": "all"},
            "dbt_updated_at",
            {"id conditional", "name conditional", "at_time conditional"},
        ),
        (
            {"updated_at": "at_time", "snapshot_meta_column_names": {"dbt_valid_from": "From"}},
            "from",
            {"at_time identity"},
        ),
        ({"updated_at": "at_time", "hard_deletes": "new_record"}, "dbt_is_deleted", {"id conditional"}),
    ],
)
def test_a_snapshots_history_columns_come_from_their_inputs(tmp_path, config, column, edges):
    sql = "with a as (select * from db.raw.people) select id, name, at_time from a; -- all of them"
    snapshot = node("history", sql, kind="snapshot", config={"unique_key": "id"} | config)
    lineage = Lineage(write(tmp_path, {"manifest.json": manifest(snapshot)}))
    assert lineage.into("main.history", column) == {f"raw.people.{edge}" for edge in edges}
