"""Tells whether a table's data is older than it may be."""

from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from headwater.model.assets import Asset
from headwater.model.runs import Run
from headwater.model.times import DAY, epoch, minute, utc
from headwater.monitor.amounts import dbt_duration, span
from headwater.monitor.causes.days import FEWEST_DAYS, dated_days
from headwater.monitor.causes.findings import Finding
from headwater.monitor.causes.inquiry import Inquiry
from headwater.sql.probes import tables
from headwater.sql.probes.relations import Table


class Age(NamedTuple):
    loaded_at: float
    seen_at: float
    """The last time at which that is known to have been its newest row."""
    limit: float
    whose: str = "its limit is"

    @property
    def is_stale(self) -> bool:
        return self.seen_at - self.loaded_at > self.limit


def age_of(inquiry: Inquiry, asset: Asset, runs: list[Run]) -> Age | None:
    """Ask the warehouse, or else take the newest check that is stored. None without a limit or a time."""
    stated = asset.details.get("freshness", {})
    limit = min(
        filter(None, map(dbt_duration, (stated.get("warn_after"), stated.get("error_after")))), default=None
    )
    if limit and (newest := _newest(inquiry, asset)) is not None:
        return Age(newest, inquiry.now.timestamp(), limit)
    ages = []
    for each in inquiry.measurements(asset.id)[-1:]:
        if (age := each.figure("age")) and age.high and each.changed_at and age.standing != "learning":
            ages.append(Age(epoch(each.changed_at), epoch(each.at), age.high, "the monitor allows"))
    check = next((run for run in runs if run.kind == "freshness" and run.loaded_at and run.started_at), None)
    if limit and check:
        ages.append(Age(epoch(check.loaded_at or ""), epoch(check.started_at or ""), limit))
    if not ages:
        return None
    known = max(ages, key=lambda each: each.seen_at)
    later = [
        run
        for run in runs
        if run.kind == "build" and run.started_at and epoch(run.started_at) > known.seen_at
    ]
    if any(run.status == "success" for run in later):
        return None
    # While every load fails, the newest row stays the newest.
    return known._replace(seen_at=epoch(later[0].started_at or "")) if later else known


def check_age(inquiry: Inquiry, asset: Asset, runs: list[Run], age: Age | None) -> Finding | None:
    check = next((run for run in runs if run.kind == "freshness" and run.job.startswith("source.")), None)
    if age and age.is_stale:
        newest = minute(datetime.fromtimestamp(age.loaded_at, UTC).isoformat())
        clause = f"{asset.table} is {span(age.seen_at - age.loaded_at)} old"
        more = f"Its newest row is from {newest}, and {age.whose} {span(age.limit)}."
    elif check and check.status in ("failed", "warning") and not age and not _was_loaded_since(check, runs):
        clause = f"{asset.table} did not pass its freshness check"
        more = (
            f"Its newest row was from {minute(check.loaded_at)}." if check.loaded_at else check.message or ""
        )
    else:
        return None
    return Finding(
        kind="stale", asset=asset, clause=clause, more=[more], location=asset.file, fed_by={asset.id}
    )


def check_rhythm(inquiry: Inquiry, table: Table, column: str, lacking: float) -> None:
    """A source has stopped if a join misses about as many keys as its silent days would have brought."""
    if table.definition or table.id in inquiry.checked["freshness"]:
        return
    days = dated_days(inquiry, table, column, summed=False)
    times = [epoch(time) for day in days if (time := utc(day.date))]
    if len(times) < 2 * FEWEST_DAYS:
        return
    pause, silent = max(b - a for a, b in pairwise(times)), inquiry.now.timestamp() - times[-1]
    due = sum(day.figures["n"] for day in days) / (times[-1] - times[0] + DAY) * (silent - DAY)
    if silent > 2 * pause + DAY and due / 4 <= lacking <= 2 * due:
        asset = inquiry.asset_of(table)
        finding = Finding(
            kind="stale",
            asset=asset,
            clause=f"{asset.table} has had no rows since {days[-1].date}",
            more=[f"Until then it had some at least every {span(pause)}. It has no freshness limit."],
            location=asset.file,
            certain=False,
            fed_by={asset.id},
        )
        inquiry.keep(("stale", asset.id), finding)


def _was_loaded_since(check: Run, runs: list[Run]) -> bool:
    return any(run.kind == "build" and run.status == "success" for run in runs[: runs.index(check)])


def _newest(inquiry: Inquiry, asset: Asset) -> float | None:
    clock = asset.details.get("loaded_at_field")
    if not clock or not inquiry.pipeline.is_in_warehouse(asset):
        return None
    sql = tables.newest(inquiry.pipeline.table(asset), str(clock), asset.details["freshness"].get("filter"))
    rows = inquiry.prober.rows(inquiry.pipeline.address(asset.id), sql)
    newest = utc(rows[0]["loaded_at"]) if isinstance(rows, list) else None
    return epoch(newest) if newest else None
