import pytest

from tests.readers.writing import asset, codes, node, read_dbt, script, source

PROJECT = {"dbt_project.yml": "name: shop"}
A = node("a", relation_name="db.main.a")
RAW = "select {{ cents('x') }} as x,\n  y\nfrom {{ ref('a') }}"
COMPILED = "select x / 100 as x,\n  y\nfrom db.main.a"


def uncompiled(raw, reads=("model.shop.a",), **more):
    return node("b", None, reads, raw_code=raw, **more)


def test_inlined_ephemeral_models_stand_for_their_assets(tmp_path):
    ephemeral = {"config": {"materialized": "ephemeral"}}
    ctes = [
        {"id": "model.shop.far", "sql": " __dbt__cte__far as (\nselect 1 as id\n)"},
        {"id": "model.shop.near", "sql": " __dbt__cte__near as (\nselect * from __dbt__cte__far\n)"},
    ]
    sql = f"with{ctes[0]['sql']},{ctes[1]['sql']} select id\nfrom __dbt__cte__near"
    facts = read_dbt(
        tmp_path,
        node("far", alias="near", **ephemeral),
        node("near", reads=["model.shop.far"], alias="other", **ephemeral),
        node("child", sql, ["model.shop.near"], extra_ctes=ctes),
    )
    child = script(facts, "child")
    assert asset(facts, "near").relation == ()
    assert [child.stand_ins[f"__dbt__cte__{name}"] for name in ("far", "near")] == [cte["id"] for cte in ctes]
    assert "select * from __dbt__cte__far" not in child.sql
    assert child.sql.split("\n")[4:] == sql.split("\n")[4:]


@pytest.mark.parametrize("location", ["'data/Orders.csv'", "read_csv('data/Orders.csv', delim='|')"])
def test_a_sources_file_stands_for_it(tmp_path, location):
    facts = read_dbt(
        tmp_path, source("orders", relation_name=location), node("a", reads=["source.shop.raw.orders"])
    )
    assert script(facts, "a").stand_ins == {"data/orders.csv": "source.shop.raw.orders"}
    assert asset(facts, "orders").relation == ("db", "raw", "orders")


@pytest.mark.parametrize(
    ("raw", "compiled", "sql"),
    [
        ("from {{ ref('a') }}, db.prod.ab", "from db.prod.a, db.prod.ab", "from db.main.a, db.prod.ab"),
        ("from {{ ref('a') }}, db.main.ab", "from db.prod.a, db.main.ab", "from db.main.a, db.main.ab"),
        ("from {{ ref('a') }}, db.old.a", "from db.prod.a, db.old.a", "from db.main.a, db.old.a"),
        ("from {{ ref('a') }}, {{ old() }}", "from db.main.a, db.old.a", "from db.main.a, db.old.a"),
        ("from {{ old() }}", "from db.old.a", "from db.old.a"),
    ],
)
def test_a_deferred_ref_still_means_its_model(tmp_path, raw, compiled, sql):
    assert script(read_dbt(tmp_path, A, node("b", compiled, ["model.shop.a"], raw_code=raw)), "b").sql == sql


@pytest.mark.parametrize("body", ["...", "return forecast(dbt.ref('a')['id'])"])
def test_a_python_model_whose_frame_is_not_followed_has_table_lineage_only(tmp_path, body):
    code = f"def model(dbt, session): {body}"
    facts = read_dbt(tmp_path, A, node("b", code, ["model.shop.a"], language="python"))
    assert (codes(asset(facts, "b")), asset(facts, "b").reads) == (["python_model"], ("model.shop.a",))
    assert [found.key for found in facts.scripts] == ["model.shop.a"]


def test_another_projects_model_is_no_gap(tmp_path):
    facts = read_dbt(tmp_path, node("a", "", package_name="finance", original_file_path=""))
    assert (facts.scripts, codes(asset(facts, "a"))) == ((), [])


def test_the_template_has_the_lines_of_the_file(tmp_path):
    files = PROJECT | {"models/a.sql": "\r\n\r\nselect 1\r\nas id\r\n"}
    assert script(read_dbt(tmp_path, node("a", "select 1\r\nas id"), files=files), "a").template == (
        "\n\nselect 1\nas id"
    )


@pytest.mark.parametrize(
    ("files", "more"),
    [
        (
            {
                "target/run_results.json": {
                    "results": [{"unique_id": "model.shop.b", "compiled_code": COMPILED}]
                }
            },
            {},
        ),
        ({"target/compiled/shop/models/b.sql": COMPILED}, {}),
        ({"target/compiled/b.sql": COMPILED}, {"compiled_path": "/ci/out/compiled/b.sql"}),
        (PROJECT | {"out/b.sql": COMPILED}, {"compiled_path": "out/b.sql"}),
    ],
)
def test_an_earlier_compile_is_used_and_said(tmp_path, files, more):
    facts = read_dbt(tmp_path, A, uncompiled(RAW, **more), files=files)
    assert (script(facts, "b").sql, codes(facts)) == (COMPILED, ["stale_artifact"])


@pytest.mark.parametrize(
    "old",
    [
        COMPILED.replace("y\n", "z\n"),
        COMPILED.replace("y\n", "y, z\n"),
        COMPILED.replace("db.main.a", "db.dev.a"),
        COMPILED + " where y > 0",
    ],
)
def test_sql_compiled_before_an_edit_is_not_trusted(tmp_path, old):
    facts = read_dbt(tmp_path, A, uncompiled(RAW), files={"target/compiled/shop/models/b.sql": old})
    assert codes(asset(facts, "b")) == ["not_compiled"]


@pytest.mark.parametrize(
    ("raw", "sql"),
    [
        ("{{ config(tags=[target.name]) }}select * from {{ ref('a') }}", "select * from db.main.a"),
        ("select * from {{ ref('shop', 'a') }} {# why #}", "select * from db.main.a "),
        ("select * from {{ var('table') }}", "select * from db.main.a"),
        ("select {{ var('days', 1) }}, {{ var('unset', 2) * 3 }}", "select 7, 6"),
        ("select 1{% if is_incremental() %} from {{ this }}{% endif %}", 'select 1 from "db"."main"."b"'),
        ("select '{{ this.schema }}.{{ ref('a').identifier }}'", "select 'main.a'"),
        ("{% for c in ['x', 'y'] %}{{ c | upper }}{{ ',' if not loop.last }}{% endfor %}", "X,Y"),
        ("{% set cs = [] %}{% do cs.append('a b'.replace(' ', '_')) %}{{ cs | join(', ') }}", "a_b"),
    ],
)
def test_simple_models_render_without_dbt(tmp_path, raw, sql):
    project = "name: shop\nvars:\n  days: 3\n  table: \"{{ ref('a') }}\"\n  shop: {days: 7}"
    model = uncompiled(raw, config={"materialized": "incremental"})
    facts = read_dbt(tmp_path, A, model, files={"dbt_project.yml": project})
    assert (script(facts, "b").sql, codes(asset(facts, "b"))) == (sql, [])


def test_a_default_taken_on_trust_is_said(tmp_path):
    facts = read_dbt(tmp_path, A, uncompiled("select {{ var('column', 'x') }} from {{ ref('a') }}"))
    assert (script(facts, "b").sql, codes(asset(facts, "b"))) == (
        "select x from db.main.a",
        ["assumed_variable"],
    )


def doubling(first, step):
    return f"{{% set a = {first} %}}" + f"{{% set a = {step} %}}" * 60 + "{{ a }}"


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (RAW, "it uses `cents`"),
        ("{% if target is defined %}a{% endif %}", "it uses `target`"),
        ("{{ env_var('HOME') }}", "it uses `env_var`"),
        ("{{ var('missing') }}", "the value of var('missing')"),
        ("{% if var('on', false) %}{{ ref('a') }}{% endif %}", "the value of var('on')"),
        ("{{ ref('other') }}", "not among its parents"),
        ("select\n{% if %}", "fails on line 2"),
        ("--placeholder--", "the manifest lacks its code"),
        ("{% include 'a.sql' %}", "macro"),
        ("{{ ref.__self__ }}", "it uses `__self__`"),
        ("{{ this.is_table or 1 }}", "it uses `is_table`"),
        ("{% if this.type is defined %}a{% endif %}", "it uses `type`"),
        ("{{ 'a'.center(10000000000) }}", "it uses `center`"),
        ("{{ 'a' | center(10000000000) }}", "center"),
        ("{{ 'a' * 10000000000 }}", "`*`"),
        ("{{ 9 ** 9999999999 }}", "`**`"),
        ("{{ '%9999999999d' % 1 }}", "`%`"),
        ("{% for a in range(9999) %}" * 3 + "{% endfor %}" * 3, "characters of work"),
        ("{% set a = range(99999) %}{% for _ in a %}{{ a | max }}{% endfor %}", "characters of work"),
        (doubling("'x'", "a ~ a"), "characters of work"),
        (doubling("[1]", "[a, a]"), "characters of work"),
        (doubling("'xx'", "a.replace('x', a)"), "characters of work"),
        (doubling("'xx'", "a | join(a)"), "characters of work"),
        ("{{ " + "(" * 5000 + " }}", "nests too deep"),
    ],
    ids=lambda value: value[:30],
)
def test_the_rest_keep_their_table_edges_and_say_how_to_mend_it(tmp_path, raw, reason):
    found = asset(read_dbt(tmp_path, A, uncompiled(raw)), "b")
    [problem] = found.problems
    assert (problem.code, problem.location, found.reads) == (
        "not_compiled",
        "models/b.sql",
        ("model.shop.a",),
    )
    assert reason in problem.message
    assert "dbt compile" in problem.message
