"""Forty faults in the example company's warehouse."""

from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.faults_generated import Planted
from headwater.example.faults import FAULTS

_RESULTS = "transform/target/run_results.json"
_ORDERS = '"shop"."staging"."stg_orders"'
_LINES = '"shop"."staging"."stg_order_lines"'
_RECENT = "> date '2026-12-17'"


class Case(NamedTuple):
    target: str
    planted: Planted
    sql: str = ""
    """Runs on the sources before the models are built."""
    code: tuple[str, str, str] | None = None
    """A model, a text in it, and what replaces that."""
    late: str = ""
    """Runs after the models are built."""
    files: tuple[tuple[str, Callable[[Any], None]], ...] = ()
    has_history: bool = False
    """The healthy version was scanned too."""
    gives_expected: bool = False


def _result(node: str, **outcome: Any) -> tuple[tuple[str, Callable[[Any], None]], ...]:
    def edit(results: Any) -> None:
        next(each for each in results["results"] if node in each["unique_id"]).update(outcome)

    return ((_RESULTS, edit),)


def _twice(table: str, where: str) -> str:
    return f"insert into {table} select * from {table} where {where}"


def _case(target: str, name: str, cause: str, table: str, clause: str = "", **how: Any) -> Case:
    return Case(target, Planted(name, cause, table, clause), **how)


_IN_USD, _FCT = "intermediate.int_orders_in_usd", "marts.fct_orders"
_DATED = "\n    and rates.rate_date = orders.order_date"
_TO_LINES = f"as orders\ninner join {_LINES} as l on l.order_id = orders.order_id\n"

CASES = (
    _case(
        "country_sales.sales",
        "contacts twice",
        "fanout",
        "marts.country_sales",
        "dim_customers",
        sql=_twice("hubspot.contacts", "id < 60"),
    ),
    _case(
        "dim_customers.lifetime_value_usd",
        "contacts twice",
        "fanout",
        "marts.dim_customers",
        "int_customer_orders",
        sql=_twice("hubspot.contacts", "id % 9 = 0"),
    ),
    _case(
        "channel_performance.session_count",
        "one address for two contacts",
        "fanout",
        "marts.fct_sessions",
        "dim_customers",
        sql="update hubspot.contacts set email = 'contact' || (id - 500) || '@example.com' where id > 540",
    ),
    _case(
        "daily_revenue.booked_usd",
        "rates twice",
        "fanout",
        _IN_USD,
        "stg_exchange_rates",
        sql=_twice("fx.exchange_rates", f"rate_date {_RECENT}"),
    ),
    _case(
        "daily_revenue.revenue",
        "rates twice",
        "fanout",
        _IN_USD,
        "stg_exchange_rates",
        sql=_twice("fx.exchange_rates", "currency = 'eur'"),
    ),
    _case(
        "product_sales.units_sold",
        "a product twice",
        "fanout",
        "marts.product_sales",
        "products",
        sql=_twice("reference.products", "product_id = 3"),
    ),
    _case(
        "fct_orders.cost_usd",
        "a product twice",
        "fanout",
        "int_order_baskets",
        "products",
        sql=_twice("reference.products", "product_id = 5"),
    ),
    _case(
        "daily_revenue.booked_usd",
        "a join without its date",
        "fanout",
        _IN_USD,
        "stg_exchange_rates",
        code=("int_orders_in_usd", _DATED, ""),
    ),
    _case(
        "top_customers.lifetime_value_usd",
        "a join on a range of dates",
        "fanout",
        _IN_USD,
        "stg_exchange_rates",
        code=(
            "int_orders_in_usd",
            "rates.rate_date = orders.order_date",
            "rates.rate_date between orders.order_date - 1 and orders.order_date",
        ),
    ),
    _case(
        "country_sales.tax_due",
        "orders joined to their lines",
        "fanout",
        "marts.country_sales",
        "stg_order_lines",
        code=("country_sales", "as orders\n", _TO_LINES),
    ),
    _case(
        "Revenue Dashboard",
        "orders joined to their lines",
        "fanout",
        _FCT,
        "stg_order_lines",
        code=("fct_orders", "as orders\n", _TO_LINES),
        has_history=True,
    ),
    _case(
        "daily_revenue.booked_usd",
        "a CTE with another grain",
        "fanout",
        _FCT,
        "payments",
        code=("fct_orders", "where status = 'paid'\n    group by order_id", "group by order_id, status"),
    ),
    _case(
        "daily_revenue.revenue",
        "orders without lines",
        "rows_lost",
        _FCT,
        "int_order_baskets",
        sql="delete from storefront.order_lines where order_id % 11 = 0",
    ),
    _case(
        "country_sales.sales",
        "contacts deleted",
        "rows_lost",
        "marts.country_sales",
        "dim_customers",
        sql="delete from hubspot.contacts where id % 10 = 0",
    ),
    _case(
        "country_sales.sales",
        "contacts archived",
        "rows_lost",
        "marts.country_sales",
        "dim_customers",
        sql="update hubspot.contacts set archived = true where id < 50",
    ),
    _case(
        "product_sales.sales_usd",
        "a product deleted",
        "rows_lost",
        "marts.product_sales",
        "products",
        sql="delete from reference.products where product_id = 2",
    ),
    _case(
        "fct_orders.total",
        "a product deleted",
        "rows_lost",
        "int_order_baskets",
        "products",
        sql="delete from reference.products where product_id = 7",
    ),
    _case(
        "country_sales.sales",
        "orders without a contact",
        "rows_lost",
        "marts.country_sales",
        "dim_customers",
        sql=f"update storefront.orders set contact_id = null where created_at {_RECENT}",
    ),
    _case(
        "daily_revenue.booked_usd",
        "an inner join for a left one",
        "rows_lost",
        _FCT,
        "payments",
        code=("fct_orders", "left join payments", "inner join payments"),
        has_history=True,
    ),
    _case(
        "daily_revenue.revenue",
        "a new filter",
        "rows_lost",
        "staging.stg_orders",
        "currency <> 'CAD'",
        code=("stg_orders", "not is_test", "not is_test and currency <> 'CAD'"),
        has_history=True,
    ),
    _case(
        "daily_revenue.revenue",
        "an old filter, with the expected sum",
        "rows_lost",
        _FCT,
        "amount_usd < 300",
        code=("fct_orders", "'paid'", "'paid' and amount_usd < 300"),
        gives_expected=True,
    ),
    _case(
        "product_sales.units_sold",
        "an old filter, with the expected sum",
        "rows_lost",
        "staging.stg_order_lines",
        "quantity < 3",
        code=("stg_order_lines", '"order_lines"', '"order_lines" where quantity < 3'),
        gives_expected=True,
    ),
    _case(
        "daily_revenue.revenue",
        "a status in capitals",
        "rows_lost",
        _FCT,
        "status = 'paid'",
        sql="update stripe.charges set status = upper(status)",
    ),
    _case(
        "fct_page_views.event_id",
        "late events",
        "rows_lost",
        "marts.fct_page_views",
        late="delete from marts.fct_page_views where event_id % 13 = 0",
    ),
    _case(
        "daily_revenue.booked_usd",
        "a currency without rates",
        "nulls",
        _IN_USD,
        "stg_exchange_rates",
        sql="delete from fx.exchange_rates where currency = 'gbp'",
    ),
    _case(
        "product_sales.sales_usd",
        "currencies with a space",
        "nulls",
        _IN_USD,
        "stg_exchange_rates",
        sql=f"update storefront.orders set currency = currency || ' ' where created_at {_RECENT}",
    ),
    _case(
        "daily_revenue.revenue",
        "charges without an amount",
        "nulls",
        "stripe.charges",
        sql="update stripe.charges set amount = null where order_id % 12 = 0",
    ),
    _case(
        "country_sales.sales",
        "orders without a total",
        "nulls",
        "storefront.orders",
        sql=f"update storefront.orders set total = null where created_at {_RECENT}",
    ),
    _case(
        "daily_revenue.revenue",
        "charges twice",
        "source_values",
        "stripe.charges",
        sql=_twice("stripe.charges", f"created {_RECENT}"),
    ),
    _case(
        "total_revenue",
        "dollars for cents",
        "source_values",
        "stripe.charges",
        sql=f"update stripe.charges set amount = amount / 100 where created {_RECENT}",
    ),
    _case(
        "product_sales.units_sold",
        "one absurd quantity",
        "source_values",
        "storefront.order_lines",
        sql="update storefront.order_lines set quantity = 99999 where order_id = 1500 and id % 10 = 0",
    ),
    _case(
        "fct_page_views.event_id",
        "an increment added twice",
        "fanout",
        "marts.fct_page_views",
        late=_twice("marts.fct_page_views", f"occurred_at {_RECENT}"),
    ),
    _case(
        "daily_revenue.revenue",
        "another divisor",
        "code_change",
        "staging.stg_charges",
        code=("stg_charges", "/ 100", "/ 10"),
        has_history=True,
    ),
    _case(
        "daily_revenue.booked_usd",
        "a key no longer in capitals",
        "code_change",
        "staging.stg_exchange_rates",
        code=("stg_exchange_rates", "upper(currency)", "lower(currency)"),
        has_history=True,
    ),
    _case(
        "daily_revenue.revenue",
        "a renamed column",
        "schema_change",
        "storefront.orders",
        late="alter table storefront.orders rename column is_test to is_trial",
        has_history=True,
    ),
    _case(
        "daily_revenue.booked_usd",
        "a flow that fails",
        "failed_run",
        "fx.exchange_rates",
        "rate limit exceeded",
        sql=FAULTS["stale-rates"].sql,
        files=tuple(FAULTS["stale-rates"].edits.items()),
    ),
    _case(
        "Revenue Dashboard",
        "a model that fails",
        "failed_run",
        _FCT,
        "out of memory",
        files=_result("model.shop.fct_orders", status="error", message="out of memory"),
    ),
    _case(
        "daily_revenue.revenue",
        "a source that stopped",
        "stale",
        "stripe.charges",
        sql="delete from stripe.charges where created > date '2026-12-20'",
    ),
    _case(
        "daily_revenue.revenue",
        "a table that was not rebuilt",
        "stale",
        "marts.daily_revenue",
        late=f"delete from marts.daily_revenue where order_date {_RECENT}",
    ),
    _case(
        "country_sales.sales",
        "a failing test",
        "failed_test",
        "staging.stg_orders",
        "accepted_values",
        files=_result("accepted_values_stg_orders_status", status="fail", failures=1),
    ),
)
