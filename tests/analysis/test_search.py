import pytest

from headwater.analysis.search import Index, terms
from headwater.model.assets import Asset, Column


def asset(table, **fields):
    return Asset(id=f"x:{table}", table=table, kind="model", layer="mart", **fields)


ASSETS = [
    asset("marts.preorders"),
    asset("marts.orders_daily"),
    asset("marts.orders", description="One row for each\npurchase."),
    asset("sales", url="https://www.bi.example.com/dashboard/7/", aliases=("Weekly Sales",)),
    asset("costs", url="https://bi.example.com/dashboard/71?tab=2"),
]
COLUMNS = {
    "x:marts.orders": [Column("net_amount", description="Without tax."), Column("amount")],
    "x:marts.preorders": [Column("amount"), Column("orders")],
}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("ORDERS", ["marts.orders", "marts.preorders.orders", "marts.orders_daily", "marts.preorders"]),
        ("net amount", ["marts.orders.net_amount"]),
        ("net_am", ["marts.orders.net_amount"]),
        ("preorders.amount", ["marts.preorders.amount"]),
        ("marts.orders.amount", ["marts.orders.amount", "marts.preorders.amount", "marts.orders.net_amount"]),
        ("each purchase", ["marts.orders"]),
        ("tax", ["marts.orders.net_amount"]),
        ("weekly", ["sales"]),
        ("http://bi.example.com/dashboard/7-weekly-sales?from=2020", ["sales"]),
        ("https://bi.example.com/dashboard/71", ["costs"]),
        ("https://bi.example.com/dashboard/72", []),
        (" . ", []),
    ],
)
def test_the_best_hit_is_first(text, first):
    hits = Index(ASSETS, terms(ASSETS, COLUMNS)).search(text, 10)
    assert [".".join(filter(None, (hit.table, hit.column))) for hit in hits] == first


@pytest.mark.parametrize("text", ["order", "rde", "a.order", "orders id", "rde id", "order_i", "id", "_"])
def test_a_short_list_of_hits_is_the_start_of_the_long_one(text):
    names = [
        f"{schema}.{start}order{end}"
        for schema in ("a", "long_a")
        for start in ("", "re", "x_")
        for end in ("", "s", "_id")
    ]
    assets = [Asset(id=name, table=name, kind="table", layer="mart", description=name) for name in names]
    index = Index(assets, terms(assets, {name: [Column("order_id"), Column("id")] for name in names}))
    everything = index.search(text, 1000)
    assert len(everything) > 7
    assert all(index.search(text, limit) == everything[:limit] for limit in (1, 3, 7))
