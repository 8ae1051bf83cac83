"""Checks the tables where a measure begins: their columns, rows, keys, nulls and values."""

from statistics import median

from headwater.model.wording import counted
from headwater.monitor.amounts import percent
from headwater.monitor.causes import naming
from headwater.monitor.causes.days import FEWEST_DAYS, days_of
from headwater.monitor.causes.findings import Concern, Finding
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.probing import Failure, Figures
from headwater.monitor.causes.results import CauseKind
from headwater.monitor.causes.wording import part_of
from headwater.sql.probes import tables
from headwater.sql.probes.keys import key_in
from headwater.sql.probes.relations import Table

FEWEST_ROWS = 30
LEAST_SHIFT = 20
"""A change of unit multiplies values by this much or more, and a good day does not."""
OUTLIER = 1000
"""Times the mean of the other rows."""
LEAST_RISE = 0.02
"""In the share of nulls, over the most that the monitor has found normal."""


def check_columns(inquiry: Inquiry, table: Table, concern: Concern) -> list[Finding]:
    """A column that the code reads may have left the warehouse since the last scan."""
    if table.definition or not table.name:
        return []
    for column in concern.columns:
        if inquiry.probe(table, tables.totals(table, column, summed=concern.is_amount), needed=False):
            continue
        answer = (
            inquiry.attempt(table, tables.totals(table, column))
            if not inquiry.prober.budget.dry_run
            else None
        )
        if (
            isinstance(answer, Failure)
            and answer.is_refusal
            and inquiry.probe(table, tables.totals(table, None))
        ):
            finding = _finding(
                inquiry, table, column, "schema_change", f"{table.label} has no column {column} now"
            )
            finding.more = [f"The warehouse says: {answer.reason}."]
            return [inquiry.keep(("column", table.id, column), finding)]
    return []


def check_source(inquiry: Inquiry, table: Table, concern: Concern) -> list[Finding]:
    if not table.name:
        return []
    found = _repeats(inquiry, table, concern) if concern.weight != "none" else []
    for column in concern.columns or (None,):
        is_amount = concern.is_amount and naming.may_be_amount(
            column or "id", inquiry.pipeline.type_of(table, column or "")
        )
        if not (totals := inquiry.totals(table, column, summed=is_amount)):
            continue
        inquiry.checked["source"].add(table)
        if concern.needs_rows:
            found += _missing_rows(inquiry, table, totals["n"])
        if column and totals["filled"] < totals["n"] and concern.weight != "unique":
            found += _nulls(inquiry, table, column, concern, totals)
        if column and totals.get("weight"):
            found += _outlier(inquiry, table, column, totals) or _shift(inquiry, table, column)
    return found


def _finding(inquiry: Inquiry, table: Table, column: str | None, kind: CauseKind, clause: str) -> Finding:
    asset = inquiry.asset_of(table)
    return Finding(
        kind=kind, asset=asset, column=column, clause=clause, location=asset.file, fed_by={table.id}
    )


def _repeats(inquiry: Inquiry, table: Table, concern: Concern) -> list[Finding]:
    is_declared = bool(inquiry.pipeline.declared_keys(table))
    columns = inquiry.pipeline.key_of(table) or (concern.columns if concern.weight == "unique" else ())
    apart = sorted((concern.filtered | concern.grouped) & table.outputs.keys()) if not is_declared else []
    if not columns and (names := list(table.outputs)) and naming.is_key(names[0]):
        # With no name to go by, the first column is the key if rows that share it are copies.
        plain = inquiry.probe(table, tables.repeats(key_in(table, names[:1])))
        others = [name for name in names[1:] if not name.startswith("_")]
        exact = (
            plain
            and plain["repeated"]
            and inquiry.probe(table, tables.repeats(key_in(table, names[:1]), others), needed=False)
        )
        columns = (
            tuple(names[:1])
            if plain and exact and exact["kinds"] == plain["kinds"] and len(others) > 1
            else ()
        )
    if not columns:
        return []
    key = key_in(table, columns)
    repeats = inquiry.probe(table, tables.repeats(key))
    if repeats and repeats["repeated"] and apart and concern.weight != "unique":
        repeats = inquiry.probe(table, tables.repeats(key, apart), needed=False)
    if not repeats or not repeats["repeated"]:
        return []
    extra = repeats["n"] - repeats["kinds"]
    clause = f"{table.label} has {counted(extra, 'row')} too many"
    finding = _finding(inquiry, table, None if columns[1:] else columns[0], "source_values", clause)
    finding.more = [
        f"It has up to {repeats['most']:,.0f} rows for {counted(repeats['repeated'], 'key')} ({key.text})."
    ]
    finding.certain = is_declared or concern.weight == "unique"
    finding.rows, finding.share, finding.sql = extra, extra / repeats["n"], tables.repeated_rows(key)
    finding.inflation, finding.is_keyed = repeats["n"] / repeats["kinds"], True
    return [inquiry.keep(("key", table), finding)]


def _missing_rows(inquiry: Inquiry, table: Table, rows: float) -> list[Finding]:
    """Compare with the counts that scans and the monitor took. A table that often shrinks is not judged."""
    asset, since = inquiry.asset_of(table), inquiry.past.since.isoformat()
    counts = [
        (run.started_at, float(run.rows))
        for run in inquiry.pipeline.graph.runs(asset)
        if run.kind == "freshness" and run.rows is not None and run.started_at and not run.message
    ]
    for each in inquiry.measurements(asset.id):
        if (counted_rows := each.figure("rows")) and counted_rows.standing != "anomalous":
            counts.append((each.at, counted_rows.value))
    counts.sort()
    recent = [count for at, count in counts if at < since][-1:] + [
        count for at, count in counts if at >= since
    ]
    while recent and recent[-1] == rows:
        recent.pop()
    has_shrunk = bool(recent) and recent == sorted(recent) and rows < (1 - LEAST_RISE) * recent[-1]
    if rows and not has_shrunk:
        return []
    clause = f"{table.label} has no rows"
    if has_shrunk:
        clause = f"{table.label} has shrunk from {counted(recent[-1], 'row')} to {rows:,.0f}"
    finding = _finding(inquiry, table, None, "rows_lost", clause)
    finding.certain, finding.share = False, 1 - rows / recent[-1] if has_shrunk else 1
    finding.rows = recent[-1] - rows if has_shrunk else None
    return [inquiry.keep(("rows", table), finding)]


def _nulls(inquiry: Inquiry, table: Table, column: str, concern: Concern, totals: Figures) -> list[Finding]:
    nulls = totals["n"] - totals["filled"]
    is_required = concern.is_required or inquiry.pipeline.is_required(table, column)
    if not is_required and not concern.is_amount and not _risen_nulls(inquiry, table, column, totals):
        return []
    reason = "A test forbids that." if is_required else new_nulls(inquiry, table, column)
    finding = _finding(
        inquiry, table, column, "nulls", f"{table.label}.{column} is null in {part_of(nulls, totals['n'])}"
    )
    is_void = not totals["filled"] and not concern.is_defaulted
    finding.is_cause, finding.certain = bool(reason) or is_void, is_required
    finding.more, finding.sql = [reason] if reason else [], tables.null_rows(table, column)
    finding.rows, finding.share = nulls, nulls / totals["n"]
    finding.inflation = 1 - finding.share
    return [inquiry.keep(("nulls", table, column), finding)]


def new_nulls(inquiry: Inquiry, table: Table, column: str) -> str | None:
    """Say why a column's nulls are not what has always been so, if they are not."""
    totals = inquiry.totals(table, column, summed=False)
    if totals and (risen := _risen_nulls(inquiry, table, column, totals)):
        return risen
    days = days_of(inquiry, table, column, summed=False)
    first = next((at for at, day in enumerate(days) if day.figures["filled"] < day.figures["n"]), 0)
    rows_before, rows_after = (sum(day.figures["n"] for day in part) for part in (days[:first], days[first:]))
    nulls = rows_after - sum(day.figures["filled"] for day in days[first:])
    # Rare nulls miss some days by chance, but not so many rows that dozens of them were due.
    if first < FEWEST_DAYS or nulls / rows_after * rows_before < FEWEST_ROWS:
        return None
    return f"{table.label}.{column} had no nulls before {days[first].date}."


def _risen_nulls(inquiry: Inquiry, table: Table, column: str, totals: Figures) -> str | None:
    figures = (each.figure("nulls", column) for each in inquiry.measurements(table.id))
    share = 1 - totals["filled"] / max(totals["n"], 1)
    usual = [
        each.value
        for each in figures
        if each and each.standing != "anomalous" and abs(each.value - share) > 1e-9
    ]
    if not usual or share < max(usual) + LEAST_RISE:
        return None
    return f"The monitor had found at most {percent(max(usual))} nulls in {table.label}.{column}."


def _outlier(inquiry: Inquiry, table: Table, column: str, totals: Figures) -> list[Finding]:
    heaviest, weight = totals["heaviest"], totals["weight"]
    rest = (weight - heaviest) / max(totals["filled"] - 1, 1)
    if totals["filled"] < FEWEST_ROWS or not rest or heaviest < OUTLIER * rest or heaviest < weight / 4:
        return []
    finding = _finding(
        inquiry, table, column, "source_values", f"one row outweighs the others in {table.label}.{column}"
    )
    finding.more = [f"It is over {OUTLIER:,} times their mean, and over a quarter of the sum."]
    finding.certain, finding.rows, finding.share = False, 1, heaviest / weight
    finding.sql = tables.largest_rows(table, column)
    return [inquiry.keep(("values", table, column), finding)]


def _shift(inquiry: Inquiry, table: Table, column: str) -> list[Finding]:
    days = [day for day in days_of(inquiry, table, column, summed=True) if day.figures["filled"]]
    means = [day.figures["weight"] / day.figures["filled"] for day in days]
    for at in range(FEWEST_DAYS, len(days)):
        before, after = means[:at], means[at:]
        usual, now = median(before), median(after)
        is_up, is_down = min(after) > 3 * max(before), 3 * max(after) < min(before)
        rows = sum(day.figures["filled"] for day in days[at:])
        if (
            usual
            and rows >= 3
            and ((is_up and now >= LEAST_SHIFT * usual) or (is_down and now * LEAST_SHIFT <= usual))
        ):
            size = f"about {float(f'{now / usual:.1g}'):,g} times what they were" if now else "zero"
            clause = f"the values of {table.label}.{column} have been {size} since {days[at].date}"
            finding = _finding(inquiry, table, column, "source_values", clause)
            finding.rows, finding.share = rows, rows / sum(day.figures["filled"] for day in days)
            finding.more, finding.certain = [f"That is {counted(rows, 'row')}. Has the unit changed?"], False
            return [inquiry.keep(("values", table, column), finding)]
    return []
