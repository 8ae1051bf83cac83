"""Measures a source day by day, since its own rows show what has always been so."""

from itertools import accumulate
from typing import NamedTuple

from headwater.monitor.causes import naming
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.probing import Figures, figures_of
from headwater.sql.probes import tables
from headwater.sql.probes.relations import Table

FEWEST_DAYS = 7
"""It takes this many days to show what has always been so."""


class Day(NamedTuple):
    date: str
    """Where it begins. In a table without times, a stretch of rows stands for a day."""
    figures: Figures


def days_of(inquiry: Inquiry, table: Table, column: str, *, summed: bool) -> list[Day]:
    """Return the last days' figures, the oldest first."""
    return dated_days(inquiry, table, column, summed=summed) or _stretches(inquiry, table, column, summed)


def dated_days(inquiry: Inquiry, table: Table, column: str, *, summed: bool) -> list[Day]:
    types = _types(inquiry, table)
    stated = str(inquiry.asset_of(table).details.get("loaded_at_field") or "").lower()
    loaded = stated if stated in types else naming.clock_among(types)
    # A table that is loaded whole has one day of loading, and then its rows' own dates serve.
    for clock in dict.fromkeys(filter(None, (loaded, _own_clock(types)))):
        sql = tables.days(table, clock, column, summed=summed)
        rows = inquiry.prober.rows(inquiry.pipeline.address(table.id), sql)
        if isinstance(rows, list) and len(rows) > FEWEST_DAYS:
            return [
                Day(str(row["on_day"]), figures_of({name: row[name] for name in row if name != "on_day"}))
                for row in reversed(rows)
            ]
    return []


def _stretches(inquiry: Inquiry, table: Table, column: str, summed: bool) -> list[Day]:
    types = _types(inquiry, table)
    if _own_clock(types) or (key := naming.counter_among(types)) is None:
        return []
    sql = tables.stretches(table, key, column, summed=summed)
    rows = inquiry.prober.rows(inquiry.pipeline.address(table.id), sql)
    parts = list(map(figures_of, rows)) if isinstance(rows, list) else []
    starts = accumulate((part["n"] for part in parts), initial=1)
    return [
        Day(f"row {at:,.0f} in the order of {key}", part) for at, part in zip(starts, parts, strict=False)
    ]


def _types(inquiry: Inquiry, table: Table) -> dict[str, str | None]:
    return {name: each.type for name, each in inquiry.pipeline.columns(table.id).items() if not each.pii}


def _own_clock(types: dict[str, str | None]) -> str | None:
    return naming.clock_among({name: type for name, type in types.items() if not name.startswith("_")})
