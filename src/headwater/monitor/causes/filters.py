"""Measures what a block's conditions drop. One that has always been there is noted, and is no cause."""

from headwater.model.wording import counted
from headwater.monitor.causes.findings import Finding, Site
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.probing import Figures
from headwater.monitor.causes.wording import figure, inside, part_of
from headwater.sql.probes import joins
from headwater.sql.probes.drafts import Variation
from headwater.sql.probes.relations import Filter, Use, shown, uses_in


def check_filters(inquiry: Inquiry, site: Site) -> tuple[list[Finding], list[Use]]:
    """Also return the columns of the conditions that do drop rows."""
    block, found, dropping = site.block, [], []
    conditions = joins.where_filters(block)
    figures = inquiry.probe(block, joins.filtered(block)) if conditions else None
    for at, condition in enumerate(conditions):
        if figures is None or figures[f"dropped_{at}"]:
            dropping += uses_in(condition.node)
        if figures:
            inquiry.checked["filter"].add(condition)
            if figures[f"dropped_{at}"] and site.concern.needs_rows:
                found.append(_of_rows(inquiry, site, condition, at, figures))
    if site.concern.needs_rows and not inquiry.prober.budget.dry_run:
        found += (_of_results(inquiry, site, each) for each in block.filters if each not in conditions)
    return found, dropping


def _of_rows(inquiry: Inquiry, site: Site, condition: Filter, at: int, figures: Figures) -> Finding:
    block, dropped = site.block, figures[f"dropped_{at}"]
    reaching = figures["n"] - sum(figures[f"dropped_{earlier}"] for earlier in range(at))
    is_cause = inquiry.is_new(condition) or (dropped == reaching and _is_void(inquiry))
    finding = _finding(inquiry, site, condition, f"drops {part_of(dropped, reaching)}")
    finding.is_cause = finding.certain = is_cause
    finding.rows, finding.share, finding.sql = dropped, dropped / reaching, joins.dropped_rows(condition)
    if site.shows_sums and site.term.node and (is_cause or inquiry.weighs_notes):
        weighed = inquiry.probe(block, joins.filtered(block, site.term.node), needed=False)
        if weighed and (gone := weighed[f"gone_{at}"]):
            value, finding.amount = shown(site.term.node, block.dialect), -gone
            finding.more.append(f"They hold {figure(gone)} of {figure(weighed['total'])} in {value}.")
    if blank := figures[f"blank_{at}"]:
        finding.more.append(f"In {counted(blank, 'row')} the condition is null, and not false.")
    return inquiry.keep(condition, finding)


def _of_results(inquiry: Inquiry, site: Site, condition: Filter) -> Finding:
    """What `HAVING`, `QUALIFY` or `LIMIT` drops is seen only in the result."""
    finding = _finding(inquiry, site, condition, "may drop rows")
    finding.is_cause = finding.certain = False
    if inquiry.is_new(condition):
        without = inquiry.supposing(site.block.owner, Variation(undone=condition))
        if without and without != inquiry.supposing(site.block.owner, Variation()):
            finding.clause = finding.clause.replace("may drop", "drops")
            finding.is_cause = finding.certain = True
    return inquiry.keep(condition, finding)


def _finding(inquiry: Inquiry, site: Site, condition: Filter, effect: str) -> Finding:
    block = site.block
    return Finding(
        kind="rows_lost",
        asset=inquiry.asset_of(block),
        column=site.concern.shown,
        clause=f"in {inside(block)} `{condition.text}` {effect}",
        location=block.location(condition.line),
        undoing=(block.owner, Variation(undone=condition)),
    )


def _is_void(inquiry: Inquiry) -> bool:
    """A condition that nothing passes is a fault only if nothing reaches the target either."""
    measure = inquiry.measure
    totals = measure and inquiry.totals(measure.table, measure.column, summed=measure.is_amount)
    return bool(totals) and not all((totals or {}).get(name, 1) for name in ("n", "filled", "weight"))
