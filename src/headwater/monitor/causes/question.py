"""Answers why a target may be wrong."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from headwater.analysis.history import Step as Revision
from headwater.analysis.impact.findings import Findings
from headwater.analysis.impact.readers import Readers
from headwater.analysis.impact.results import Affected
from headwater.analysis.impact.values import Changed, follow_values
from headwater.analysis.targets import Target
from headwater.analysis.unknowns import Unknown, unknown_asset
from headwater.model.errors import HeadwaterError
from headwater.model.graph import Graph
from headwater.model.measurements import Measurement
from headwater.model.owners import distinct
from headwater.model.wording import counted
from headwater.monitor.causes import hops, ranking
from headwater.monitor.causes.changes import check_changes
from headwater.monitor.causes.expecting import Comparison, compare
from headwater.monitor.causes.findings import Finding, Measure
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.measures import Shown, shown_by
from headwater.monitor.causes.past import RECENT_DAYS, Past
from headwater.monitor.causes.pipeline import Pipeline
from headwater.monitor.causes.probing import Budget, Prober
from headwater.monitor.causes.results import Cause, Step, Why
from headwater.monitor.causes.runs import check_runs
from headwater.monitor.causes.scope import Scope, scope_of
from headwater.monitor.causes.walk import Walk
from headwater.monitor.causes.wording import capital, figure
from headwater.monitor.connections import NO_WAREHOUSE, Warehouses
from headwater.sql.parsing import room_to_work

MOST_NAMED = 6

_CHECKED = {
    "job": ("the runs of", "job"),
    "freshness": ("the age of", "table"),
    "test": ("the results of", "test"),
    "history": ("the history of", "asset"),
    "source": ("the rows, nulls and values of", "source"),
    "join": ("the rows through", "join"),
    "filter": ("the rows through", "filter"),
    "build": ("the SQL against the stored rows of", "model"),
}


class Memory(NamedTuple):
    """What a store knows beside the present graph."""

    revisions: Callable[[list[str]], Iterable[Revision]]
    measurements: Callable[[str], Sequence[Measurement]]
    scanned_at: Mapping[str, str]


def why(
    graph: Graph,
    target: Target,
    memory: Memory,
    warehouses: Warehouses | None,
    *,
    now: datetime,
    since: datetime | None = None,
    expected: float | None = None,
    budget: Budget,
) -> Why:
    """Without `warehouses`, only what is stored is looked at."""
    if expected is not None and not math.isfinite(expected):
        raise HeadwaterError(f"--expected is {expected}. Give a number.")
    pipeline = Pipeline(graph, warehouses)
    past = Past(pipeline, memory.revisions, since or now - timedelta(days=RECENT_DAYS))
    inquiry = Inquiry(
        pipeline, Prober(warehouses, budget), past, cache(memory.measurements), memory.scanned_at, now
    )
    subject = f"{target.asset.table}.{target.column.name}" if target.column else target.asset.table
    with room_to_work:
        shown = shown_by(pipeline, target)
        lead = _lead(subject, shown, target, expected)
        measures = [lead] if lead else shown.measures
        scope = scope_of(pipeline, target.asset.id, shown._replace(measures=measures))
        probed = [each for each in measures if _can_probe(inquiry, each, warehouses)]
        inquiry.weighs_notes = lead is not None
        check_runs(inquiry, scope)
        steps = hops.column_steps(inquiry, lead) if lead and probed else []
        walk = Walk(inquiry)
        for measure in probed:
            walk.run(measure)
        check_changes(inquiry, scope, probed)
        if probed and not lead:
            steps = _table_steps(inquiry, scope)
        inquiry.measure = lead
        comparison = (
            compare(inquiry, lead, steps, expected) if lead and expected is not None else Comparison(steps)
        )
    findings = list(dict.fromkeys(inquiry.findings.values()))
    causes = ranking.ranked(findings, scope)
    unknown = _unknown(inquiry, scope, is_unreached=bool(warehouses and measures and not probed))
    affected = _affected(graph, causes[0]) if causes else []
    at_fault = [each.asset for each in causes[:1]] + graph.assets(
        sorted(_starts(causes[0])) if causes else []
    )
    return Why(
        id=target.asset.id,
        table=target.asset.table,
        column=target.column.name if target.column else None,
        summary=_summary(subject, causes, comparison, expected, inquiry, is_whole=not unknown),
        causes=[_cause(each, causes) for each in causes],
        steps=comparison.steps,
        expected=expected,
        last_match=_place(comparison.last_match),
        first_mismatch=_place(comparison.first_mismatch),
        notes=[_cause(each, []) for each in findings if not each.is_cause and _is_worth_noting(each, scope)],
        checked=[
            f"{how} {counted(len(done), noun)}"
            for name, (how, noun) in _CHECKED.items()
            if (done := inquiry.checked[name])
        ],
        affected=affected,
        owners=distinct(
            [*(o for each in at_fault for o in each.owners), *(o for each in affected for o in each.owners)]
        ),
        unknown=unknown,
        queries=inquiry.prober.sent,
        probes=inquiry.prober.planned,
    )


def _lead(subject: str, shown: Shown, target: Target, expected: float | None) -> Measure | None:
    """Return the one column that the target is, if it is one."""
    amounts = [each for each in shown.measures if each.is_amount]
    candidates = shown.measures if expected is None or target.column else amounts or shown.measures
    lead = candidates[0] if len(candidates) == 1 else None
    if expected is None:
        return lead
    if lead is None or not shown.is_plain:
        names = ", ".join(each.name for each in candidates[:MOST_NAMED])
        remedy = f"Ask about one of: {names}" if names else "Ask about a column of a table."
        raise HeadwaterError(
            f"--expected is held against the sum of one column, and {subject} is not just that. {remedy}"
        )
    if lead.is_personal and lead.is_amount:
        raise HeadwaterError(
            f"{lead.name} is personal data, so its sums are not taken. Leave out --expected."
        )
    return lead


def _can_probe(inquiry: Inquiry, measure: Measure, warehouses: Warehouses | None) -> bool:
    """A dry run needs no warehouse."""
    has_address = inquiry.pipeline.address(measure.table.id) is not None
    return (
        warehouses is not None
        and measure.table.is_readable
        and (has_address or inquiry.prober.budget.dry_run)
    )


def _table_steps(inquiry: Inquiry, scope: Scope) -> list[Step]:
    pipeline = inquiry.pipeline
    assets = (asset for asset in map(pipeline.asset, scope.bearing) if pipeline.is_in_warehouse(asset))
    reached = (
        asset
        for asset in assets
        if pipeline.address(asset.id)
        and (
            asset.scripts or scope.depths[asset.id] == 0 or pipeline.table(asset) in inquiry.checked["source"]
        )
    )
    return hops.table_steps(inquiry, {pipeline.table(asset): scope.depths[asset.id] for asset in reached})


def _is_worth_noting(finding: Finding, scope: Scope) -> bool:
    """A filter whose effect was not measured says nothing."""
    return finding.asset.id in scope.bearing and (finding.kind != "rows_lost" or finding.rows is not None)


def _unknown(inquiry: Inquiry, scope: Scope, *, is_unreached: bool) -> list[Unknown]:
    pipeline = inquiry.pipeline
    reasons = [*pipeline.unusable, *inquiry.prober.stops.values()]
    if is_unreached and not reasons:
        reasons.append(f"no warehouse is known to hold it, so nothing was measured. {NO_WAREHOUSE}")
    partial = [a for a in map(pipeline.asset, scope.bearing) if a.coverage in ("partial", "unknown")]
    gaps = (unknown_asset(a, pipeline.graph.problems([a.id])) for a in partial if a.id not in inquiry.unknown)
    general = (Unknown(id=None, table=None, reason=reason, location=None) for reason in reasons)
    return [*general, *inquiry.unknown.values(), *filter(None, gaps)]


def _starts(root: Finding) -> set[str]:
    """A key that a source repeats is a fault for all that read that source."""
    return {root.origin.id} if root.origin and root.is_keyed else root.covers or {root.asset.id}


def _affected(graph: Graph, root: Finding) -> list[Affected]:
    is_of_values = root.kind in ("nulls", "source_values", "code_change") and not root.is_keyed
    starts = [Changed(each, root.column if is_of_values else None) for each in sorted(_starts(root))]
    findings = Findings(graph)
    follow_values(starts, Readers(graph), findings)
    return findings.outcome([each.id for each in starts], with_unread=False).affected


def _cause(finding: Finding, causes: list[Finding]) -> Cause:
    roots = [causes.index(root) for root in finding.roots if root in causes]
    return Cause(
        cause=finding.kind,
        id=finding.asset.id,
        table=finding.asset.table,
        column=finding.column,
        detail=" ".join(filter(None, [f"{capital(finding.clause)}.", *finding.more])),
        location=finding.location,
        certain=finding.certain and finding.is_cause,
        owners=finding.asset.owners,
        because=max(roots, default=None),
        gives_expected=finding.gives_expected,
        join=finding.join,
        rows=None if finding.rows is None else round(finding.rows),
        amount=finding.amount,
        inflation=finding.inflation if finding.is_keyed else None,
        origin=finding.origin.label if finding.origin else None,
        sql=finding.sql,
    )


def _place(step: Step | None) -> str | None:
    return ".".join(filter(None, (step.table, step.column))) if step else None


def _summary(
    subject: str,
    causes: list[Finding],
    comparison: Comparison,
    expected: float | None,
    inquiry: Inquiry,
    *,
    is_whole: bool,
) -> str:
    last = comparison.steps[-1] if comparison.steps else None
    state = "0" if last and last.column and last.rows is not None and last.sum == 0 else None
    if comparison.actual is not None and expected is not None:
        outcome = "as expected" if comparison.is_met else f"and not {figure(expected)}"
        state = f"{figure(comparison.actual)}, {outcome}"
    if causes and comparison.is_met:
        return f"{subject} is {state}. Yet {ranking.sentence('it', None, ranking.first_chain(causes))}"
    if causes:
        chain = ranking.first_chain(causes)
        is_explained = expected is None or any(each.gives_expected for each in chain)
        return ranking.sentence(subject, state, chain, is_explained=is_explained)
    start = f"{subject} is {state}. No cause was found" if state else f"No cause was found for {subject}"
    if inquiry.prober.sent:
        return f"{start}." if is_whole else f"{start}, but not all of its path could be checked."
    return f"{start} in what is stored. The warehouse was not measured."
