"""Measures the watched tables of one warehouse: its catalog first, then at most one query for each."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from headwater.model.assets import Column
from headwater.model.facts import digest
from headwater.model.graph import Graph
from headwater.model.measurements import Figure, Measurement
from headwater.model.times import epoch
from headwater.monitor.connections import exact_relation
from headwater.monitor.inventory import Inventory
from headwater.monitor.surveys import Survey, survey_of, survey_sql
from headwater.monitor.watchlist import Watch
from headwater.warehouses import Connection, Row, WarehouseError
from headwater.warehouses.catalog import Table

FEWEST_VALUES = 5
"""With fewer, a mean would come near to telling a row's value."""

_QUOTED = re.compile(r"""(?<!\w)'.*'|".*\"""")
_SCANNED = ("nulls", "mean", "spread", "duplicates")


@dataclass
class Observation:
    watch: Watch
    types: dict[str, str] | None = None
    """Its columns. None if the catalog does not list it."""
    needed: dict[str, str] = field(default_factory=dict)
    """The columns that the graph says it has, and that something reads."""
    coded: set[str] | None = None
    """For a model, the columns that its code gives."""
    survey: Survey = field(default_factory=Survey)
    figures: list[Figure] = field(default_factory=list)
    """Not yet judged."""
    newest: float | None = None
    version: str | None = None
    is_missing: bool = False
    was_listed: bool = False
    """dbt declares it, and a catalog once gave its types, so it did exist and still should."""
    failure: str | None = None
    """Why its query failed."""
    gaps: list[str] = field(default_factory=list)
    """What was not measured, and why."""
    sql: str | None = None
    """The query that it took."""


def observe(
    connection: Connection,
    graph: Graph,
    watches: Sequence[Watch],
    last_of: Callable[[str], Measurement | None],
    *,
    dry_run: bool = False,
) -> Iterator[Observation]:
    """Raises if the warehouse itself fails, as opposed to one of its tables."""
    inventory = Inventory(connection, [watch.asset.relation for watch in watches])
    ids = [watch.asset.id for watch in watches]
    columns = graph.columns(ids)
    read: dict[str | None, set[str]] = {}
    for edge in graph.edges_from(ids, ["value", "rows", "mention"]):
        if edge.certain and edge.upstream_column:
            read.setdefault(edge.upstream_id, set()).add(edge.upstream_column)
    for watch in watches:
        asset = watch.asset
        seen = _expected(watch, columns.get(asset.id, []), read.get(asset.id, set()))
        if (table := inventory.find(asset.relation)) is None:
            yield _unlisted(connection, seen)
            continue
        fields = inventory.fields(table)
        seen.types = {name: each.type for name, each in fields.items()}
        personal = {each.name for each in columns.get(asset.id, []) if each.pii}
        seen.survey = survey_of(
            asset, watch.limits, fields, connection.dialect, read=read.get(asset.id, ()), personal=personal
        )
        seen.gaps += (f'it has no column "{name}", which its settings name' for name in seen.survey.unknown)
        sql = survey_sql(seen.survey, table.spelling, fields, connection.dialect)
        if _from_metadata(seen, table, sql, last_of(asset.id)):
            seen.sql = sql
            if not dry_run:
                _scan(connection, seen, sql)
        yield seen


def _expected(watch: Watch, columns: Sequence[Column], read: set[str]) -> Observation:
    asset = watch.asset
    typed = {each.name: each.type for each in columns if each.type and "." not in each.name}
    is_coded = asset.kind == "model" and asset.coverage == "full" and not asset.open
    return Observation(
        watch,
        needed={name: type for name, type in typed.items() if name in read and asset.dbt and not is_coded},
        coded={each.name for each in columns} if is_coded else None,
        was_listed=bool(typed and asset.dbt),
    )


def _unlisted(connection: Connection, seen: Observation) -> Observation:
    """A catalog can lag, or cover only one project. So the table itself is asked."""
    name = exact_relation(seen.watch.asset, connection.dialect)
    name = name[-2:] if connection.dialect in ("duckdb", "postgres") else name
    try:
        connection.all(f"select 1 as found from {connection.quote(*name)} where 1 = 0")
    except WarehouseError as error:
        if error.refused:
            seen.is_missing = True
            return seen
        connection.all("select 1 as alive")
    seen.gaps.append("the warehouse's catalog does not list it")
    return seen


def _from_metadata(seen: Observation, table: Table, sql: str, last: Measurement | None) -> bool:
    """Take what the catalog tells, and return whether a scan is needed too."""
    survey, limits = seen.survey, seen.watch.limits
    is_exact = table.rows is not None and not table.estimated and not survey.where
    is_huge = table.rows is not None and table.rows > limits.largest_scan and not survey.where
    seen.newest = None if survey.newest else table.changed_at
    if table.rows is not None and (is_exact or is_huge):
        seen.figures = [Figure("rows", None, table.rows)]
    if is_huge:
        seen.newest = table.changed_at
        seen.gaps.append(
            f'it has more rows than "largest_scan", {limits.largest_scan:,}, and was not scanned'
        )
        return False
    if is_exact and table.changed_at:
        seen.version = digest((table.rows, table.changed_at, sql)).hex()[:16]
        if last and last.version == seen.version:
            kept = (each for each in last.figures if each.metric in _SCANNED)
            seen.figures += (Figure(each.metric, each.column, each.value, count=each.count) for each in kept)
            seen.newest = epoch(last.changed_at) if last.changed_at and last.exact else None
            return False
    if survey.newest or survey.nullable or survey.numeric or survey.keys:
        return True
    return not is_exact and ("volume" in limits.checks or ("freshness" in limits.checks and not seen.newest))


def _scan(connection: Connection, seen: Observation, sql: str) -> None:
    try:
        [row] = connection.all(sql)
    except WarehouseError as error:
        # If this fails too, the warehouse is gone, and the table is not to blame.
        connection.all("select 1 as alive")
        seen.version = None
        if error.timed_out:
            seen.gaps.append(
                f'its query took over {connection.address.timeout} seconds. Give its rule a "where"'
            )
        else:
            # An error of conversion quotes the value that caused it.
            seen.failure = error.reason if error.refused else _QUOTED.sub("...", error.reason) or str(error)
        return
    seen.figures = list(_figures(seen.survey, row))
    if (newest := row.get("newest")) is not None:
        seen.newest = _seconds(newest)
        if seen.newest is None:
            seen.gaps.append('its "loaded_at" column holds no times')


def _figures(survey: Survey, row: Row) -> Iterator[Figure]:
    rows = int(row["row_count"])
    yield Figure("rows", None, rows)
    for at, key in enumerate(survey.keys):
        yield Figure("duplicates", key.name, int(row[f"duplicates_{at}"]), count=rows)
    for at, name in enumerate(survey.nullable if rows else ()):
        yield Figure("nulls", name, (rows - int(row[f"present_{at}"])) / rows, count=rows)
    for at, name in enumerate(survey.numeric):
        if (count := int(row[f"numbers_{at}"])) >= FEWEST_VALUES:
            mean, spread = float(row[f"mean_{at}"]), float(row[f"spread_{at}"])
            if math.isfinite(mean) and math.isfinite(spread):
                yield Figure("mean", name, mean, count=count)
                yield Figure("spread", name, spread, count=count)


def _seconds(value: Any) -> float | None:
    """A time with no zone is in UTC. A number counts seconds, or their thousandths, since 1970."""
    try:
        if isinstance(value, str):
            value = float(value) if re.fullmatch(r"\d{9,}(\.\d*)?", value) else datetime.fromisoformat(value)
        if isinstance(value, int | float | Decimal):
            scaled = (float(value) / unit for unit in (1, 1e3, 1e6, 1e9))
            return next((each for each in scaled if 1e8 < each < 1e10), None)
        if not isinstance(value, datetime):
            value = datetime.combine(value, time.min) if isinstance(value, date) else None
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp() if value else None
    except (ValueError, OverflowError):
        return None
