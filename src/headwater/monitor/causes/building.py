"""Checks a built table against its own SQL and its own tests."""

from headwater.model.wording import counted
from headwater.monitor.causes import naming
from headwater.monitor.causes.fanouts import Follow
from headwater.monitor.causes.findings import Concern, Finding, causes_among
from headwater.monitor.causes.inquiry import SAME, Inquiry
from headwater.monitor.causes.probing import Figures
from headwater.monitor.causes.wording import figure, inside, part_of
from headwater.sql.probes import tables
from headwater.sql.probes.drafts import Variation
from headwater.sql.probes.keys import key_in
from headwater.sql.probes.outline import formulas_of
from headwater.sql.probes.relations import Block, Table
from headwater.sql.probes.terms import depends_on_the_clock, is_distinct

USUAL_LAG = 0.01
"""Sources load between builds, so a table is always a little behind them."""


def check_drift(inquiry: Inquiry, table: Table, concern: Concern) -> list[Finding]:
    """Compare what a table holds with what its SQL gives now."""
    definition, asset = table.definition, inquiry.asset_of(table)
    if not table.name or definition is None:
        return []
    afresh = Variation(computed={table})
    if definition.accumulates:
        return _of_an_increment(inquiry, table, concern, afresh)
    column = (
        concern.shown if concern.is_amount and not (inquiry.measure and inquiry.measure.is_personal) else None
    )
    stored = inquiry.totals(table, column, summed=bool(column))
    is_summed = bool(column) and (stored is None or "total" in stored)
    fresh = inquiry.probe(table, tables.totals(table, column, summed=is_summed, variation=afresh))
    if not stored or not fresh:
        return []
    inquiry.checked["build"].add(table)
    gap = max(_gap(stored, fresh, "n", "n"), _gap(stored, fresh, "total", "weight") if is_summed else 0)
    if gap <= SAME * 1000:
        return []
    is_view, varies = "view" in (asset.kind, asset.materialization), depends_on_the_clock(table)
    held, given = (
        counted(each["n"], "row") + (f" with {figure(each['total'])} in {column}" if is_summed else "")
        for each in (stored, fresh)
    )
    finding = Finding(
        kind="code_change" if is_view else "stale",
        asset=asset,
        column=concern.shown,
        clause=f"the view {table.label} is not the one in the code"
        if is_view
        else f"{table.label} is out of date",
        more=[f"It has {held}, and its SQL now gives {given}.", *["Its SQL depends on the time."] * varies],
        location=asset.file,
        is_cause=(gap >= USUAL_LAG or concern.is_suspect) and not varies,
        certain=False,
        share=min(gap, 1),
        rows=abs(stored["n"] - fresh["n"]),
        amount=stored["total"] - fresh["total"] if is_summed else None,
        undoing=(table, Variation()),
        fed_by={table.id},
    )
    return [inquiry.keep(("drift", table), finding)]


def _gap(stored: Figures, fresh: Figures, name: str, size: str) -> float:
    return abs(stored[name] - fresh[name]) / (max(stored[size], fresh[size]) or 1)


def _of_an_increment(inquiry: Inquiry, table: Table, concern: Concern, afresh: Variation) -> list[Finding]:
    """It may keep rows that its sources have dropped, so only repeated and missing keys tell."""
    ids = [(name,) for name in list(table.outputs)[:1] if naming.is_key(name)]
    if not (columns := inquiry.pipeline.key_of(table) or next(iter(ids), ())):
        return []
    key = key_in(table, columns)
    stored, fresh = (inquiry.probe(table, tables.repeats(key, variation=each)) for each in (None, afresh))
    if not stored or not fresh:
        return []
    inquiry.checked["build"].add(table)
    asset, is_known = inquiry.asset_of(table), bool(inquiry.pipeline.key_of(table))
    finding = Finding(
        kind="fanout",
        asset=asset,
        column=concern.shown,
        clause="",
        location=asset.file,
        undoing=(table, Variation()),
    )
    extra, missing = stored["n"] - stored["kinds"], fresh["kinds"] - stored["kinds"]
    if (
        extra
        and not fresh["repeated"]
        and concern.weight != "none"
        and (is_known or _has_copies(inquiry, table))
    ):
        finding.clause = f"the incremental runs of {table.label} added {counted(extra, 'row')} again"
        finding.more = [
            f"It repeats {counted(stored['repeated'], 'key')} ({key.text}), and its SQL repeats none."
        ]
        finding.rows, finding.share, finding.sql = extra, extra / stored["n"], tables.repeated_rows(key)
        finding.inflation, finding.is_keyed = stored["n"] / stored["kinds"], True
    elif missing > 0 and concern.needs_rows:
        finding.kind, finding.certain, finding.fed_by = "rows_lost", False, {table.id}
        finding.clause = f"the incremental runs of {table.label} missed {part_of(missing, fresh['kinds'])}"
        finding.more = ["Its SQL gives them on a full refresh. They came late, or since its last run."]
        finding.rows, finding.share = missing, missing / fresh["kinds"]
        finding.is_cause = finding.share >= USUAL_LAG or concern.is_suspect
    else:
        return []
    return [inquiry.keep(("drift", table), finding)]


def _has_copies(inquiry: Inquiry, table: Table) -> bool:
    names = list(table.outputs)
    repeats = inquiry.probe(table, tables.repeats(key_in(table, names[:1]), names[1:]), needed=False)
    return bool(repeats and repeats["repeated"])


def check_key(inquiry: Inquiry, table: Table, concern: Concern, follow: Follow) -> list[Finding]:
    """Where a test declares a key and the table repeats it, any step that repeats rows is at fault."""
    keys = inquiry.pipeline.declared_keys(table)
    if not keys or concern.weight == "none" or not set(keys[0]) <= table.outputs.keys():
        return []
    key = key_in(table, keys[0])
    repeats = inquiry.probe(table, tables.repeats(key))
    if not repeats or not repeats["repeated"]:
        return []
    unique = Concern(
        key.columns[:1], "unique", needs_rows=False, is_suspect=concern.is_suspect, shown=concern.shown
    )
    found = follow(table.definition, unique) if table.definition else []
    drift = inquiry.findings.get(("drift", table))
    if any(each.is_keyed for each in causes_among([*found, *filter(None, [drift])])):
        return found
    extra = repeats["n"] - repeats["kinds"]
    finding = Finding(
        kind="fanout",
        asset=inquiry.asset_of(table),
        column=concern.shown,
        clause=f"{table.label} has {counted(extra, 'row')} too many",
        more=[f"It repeats {counted(repeats['repeated'], 'key')} ({key.text}) that a test says are unique."],
        location=inquiry.asset_of(table).file,
        share=extra / repeats["n"],
        rows=extra,
        inflation=repeats["n"] / repeats["kinds"],
        sql=tables.repeated_rows(key),
        fed_by={table.id},
        is_keyed=True,
    )
    return [*found, inquiry.keep(("key", table), finding)]


def check_overlap(inquiry: Inquiry, union: Block, concern: Concern, above: list[Finding]) -> list[Finding]:
    """Two branches that give the very same row, its id included, load one thing twice."""
    has_id = any(map(naming.is_key, list(union.outputs)[:1]))
    if concern.weight == "none" or is_distinct(union) or not has_id or causes_among(above, "fanout"):
        return []
    figures = inquiry.probe(union, tables.overlap(union), needed=False)
    if not figures or not (extra := figures["apart"] - figures["together"]):
        return []
    key = key_in(union, list(union.outputs)[:1])
    repeats = inquiry.probe(union, tables.repeats(key), needed=False)
    # Where the first column is no identity, rows may agree by chance.
    if not repeats or repeats["n"] - repeats["kinds"] > 2 * extra:
        return []
    finding = Finding(
        kind="fanout",
        asset=inquiry.asset_of(union),
        column=concern.shown,
        clause=f"in {inside(union)} `union all` gets {counted(extra, 'row')} from more than one branch",
        location=union.branches[-1].location(None),
        certain=concern.weight == "unique",
        share=extra / figures["apart"],
        rows=extra,
        inflation=figures["apart"] / figures["together"],
        sql=tables.repeated_rows(key),
        is_keyed=True,
    )
    return [inquiry.keep(("overlap", union), finding)]


def has_forbidden_nulls(inquiry: Inquiry, table: Table, concern: Concern) -> bool:
    if (
        not concern.shown
        or concern.weight == "unique"
        or not inquiry.pipeline.is_required(table, concern.shown)
    ):
        return False
    totals = inquiry.totals(table, concern.shown, summed=concern.is_amount)
    return bool(totals and totals["filled"] < totals["n"])


def forbidden_nulls(inquiry: Inquiry, table: Table, concern: Concern) -> list[Finding]:
    """Report them at the table, since no join and no source was found to give them."""
    column, asset = concern.shown or "", inquiry.asset_of(table)
    if not (totals := inquiry.totals(table, column, summed=concern.is_amount)):
        return []
    nulls = totals["n"] - totals["filled"]
    steps = list(formulas_of(table.definition, column).values()) if table.definition else []
    finding = Finding(
        kind="nulls",
        asset=asset,
        column=column,
        clause=f"{table.label}.{column} is null in {part_of(nulls, totals['n'])}",
        more=["A test forbids that.", *(f"It is {step.text}." for step in steps[:1])],
        location=steps[0].location if steps else asset.file,
        share=nulls / totals["n"],
        rows=nulls,
        sql=tables.null_rows(table, column),
        fed_by=inquiry.pipeline.carriers(table.id, column),
    )
    return [inquiry.keep(("nulls", table, column), finding)]
