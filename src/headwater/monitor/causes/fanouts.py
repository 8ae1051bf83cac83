"""Finds the joins that repeat the measured rows, and tells a fault from a join that is meant to."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from headwater.model.wording import counted
from headwater.monitor.amounts import percent
from headwater.monitor.causes import naming
from headwater.monitor.causes.census import Census
from headwater.monitor.causes.findings import Concern, Finding, Site, causes_among
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.probing import Figures
from headwater.monitor.causes.results import JoinFacts
from headwater.monitor.causes.wording import figure, inside, the_join
from headwater.sql.probes import joins, tables
from headwater.sql.probes.keys import Stage, key_text, origin_of, way_of
from headwater.sql.probes.relations import Block, Item, Join, Relation, Table, Use, shown
from headwater.sql.probes.terms import fold_of, is_distinct, uses_of

Follow = Callable[[Relation, Concern], list[Finding]]

MOSTLY = 0.5
WHOLLY = 0.99
HARDLY = 0.1
MOST_LOOKUPS = 10
"""A total whose row is looked up more often than this, on average, is taken for a price."""
MOST_CANDIDATES = 3


class Verdict(NamedTuple):
    is_cause: bool
    certain: bool
    reason: str


class _Link(NamedTuple):
    join: Join
    near: Item
    far: Item
    """It has several rows for one of `near`."""
    beyond: set[int]
    """`far`, and the items that are reached through it."""


def check_fanouts(
    inquiry: Inquiry,
    site: Site,
    census: Census,
    grouped: Sequence[Use],
    chosen: Sequence[Use],
    follow: Follow,
) -> list[Finding]:
    """`grouped` and `chosen` are the columns by which later steps keep rows apart, and choose among them."""
    block, found = site.block, []
    starts = [(census.least_repeated(site.factor_items), set[int]())]
    for index, behind in starts if site.concern.weight != "none" else ():
        primary = block.items[index]
        if census.repeats.get(index, 1) == 1:
            continue
        spread = inquiry.probe(block, joins.spread(block, primary))
        for link in _repeating(block, primary, behind, spread) if spread else ():
            case = _Case(inquiry, site, primary, link, census)
            verdict = case.verdict(grouped, chosen)
            if verdict is None or not verdict.is_cause:
                # Its rows are now the measured ones, and another join may repeat them in turn.
                starts.append((link.far.index, set(range(len(block.items))) - link.beyond))
            if verdict and (finding := case.finding(verdict)):
                found.append(finding)
                found += case.explain(finding, follow) if verdict.is_cause else []
    return found


def _repeating(block: Block, primary: Item, behind: set[int], spread: Figures) -> Iterator[_Link]:
    """Yield, on each way out from an item, the first one that has several rows for one of its own."""
    neighbours = [
        (join, *pair)
        for join in block.joins.values()
        for partner in join.partners
        for pair in ((partner, join.item.index), (join.item.index, partner))
    ]

    def reach(start: int, closed: set[int]) -> set[int]:
        reached = [start]
        for at in reached:
            reached += {far for _, near, far in neighbours if near == at} - closed - set(reached)
        return set(reached)

    steady, seen = [primary.index], {primary.index, *behind}
    for at in steady:
        for join, near, far in neighbours:
            if near == at and far not in seen:
                seen.add(far)
                if spread.get(f"extra_{far}") or block.items[far].is_lateral:
                    yield _Link(join, block.items[near], block.items[far], reach(far, seen - {far}))
                else:
                    steady.append(far)


class _Case:
    def __init__(self, inquiry: Inquiry, site: Site, primary: Item, link: _Link, census: Census) -> None:
        self._inquiry, self._site, self._primary, self._census = inquiry, site, primary, census
        self._block, self._weight = site.block, site.concern.weight
        self._join, self._near, self._far, self._beyond = link
        self._way = way_of(self._join, self._far)
        self._identity = inquiry.pipeline.identity(self._way)
        self._own_factors = [use for use in site.term.factors if use.item in self._beyond]

    def verdict(self, grouped: Sequence[Use], chosen: Sequence[Use]) -> Verdict | None:
        """Return None where it is plain that the join does what it is there for."""
        is_added = self._weight in ("summed", "averaged", "counted", "unique")
        if self._far.is_lateral:
            is_apart = any(use.item in self._beyond for use in (*grouped, *chosen))
            return Verdict(True, False, "") if self._weight == "summed" and not is_apart else None
        if is_distinct(self._block) and not self._told_apart(uses_of(self._block, self._block.outputs)):
            return None
        if self._told_apart(chosen) >= WHOLLY:
            return Verdict(False, False, "A later condition picks one of them.") if is_added else None
        is_apart = self._told_apart(grouped) >= MOSTLY
        if self._identity:
            reason = "A test says that this key is unique." * (self._identity == "declared")
            return Verdict(True, self._identity == "declared" or is_added or not is_apart, reason)
        if self._are_copies():
            return Verdict(True, is_added or self._is_many_to_many, "The repeated rows are exact copies.")
        if self._inquiry.is_new(self._join) and (is_added or self._is_many_to_many or not is_apart):
            return Verdict(True, True, "")
        if self._weight == "unique":
            return Verdict(True, True, "The result should have one row for each key.")
        if not self._join.is_on_keys and is_apart:
            return (
                Verdict(False, False, "The repeats are kept apart, as by a calendar.") if is_added else None
            )
        if self._is_many_to_many and (self._own_factors or not is_added):
            return self._of_a_lookup(grouped, is_apart=is_apart)
        if not is_added:
            return None
        if self._far is self._join.item or self._is_many_to_many or not self._join.is_on_keys:
            is_sure = self._weight == "summed" and not is_apart
            return Verdict(True, is_sure, "Each group counts it again." * is_apart)
        return self._of_a_looked_up_value()

    def _of_a_lookup(self, grouped: Sequence[Use], *, is_apart: bool) -> Verdict | None:
        """Both sides repeat the key: a join that lost a condition does so, and a bill of materials."""
        if (
            any(naming.is_share(use.column) for use in self._own_factors)
            or self._far.source is self._near.source
        ):
            return None
        is_loose = self._site.concern.is_suspect or bool(self._own_factors) or not is_apart
        left_out = self._left_out_of_the_key()
        if left_out and left_out not in grouped:
            return Verdict(
                True, is_loose, f"Its rows differ in {left_out.column}, which the join does not use."
            )
        if is_loose and self._repeats and self._repeats["repeated"] < MOSTLY * self._repeats["kinds"]:
            return Verdict(True, False, "Its other keys have one row each.")
        if self._site.concern.is_suspect or (not is_apart and not self._own_factors):
            return Verdict(True, False, "Both sides repeat the key.")
        return Verdict(False, False, "Both sides repeat the key, which may be meant.")

    def _of_a_looked_up_value(self) -> Verdict | None:
        """A price is summed once for each row that looks it up. A total is not."""
        own = [use.column for use in self._site.term.factors if use.item == self._primary.index]
        if self._weight != "summed" or len(self._site.term.factors) != 1 or not own:
            return None
        if fold_of(self._primary.source, own[0]) in ("sum", "count"):
            return Verdict(True, True, f"{own[0]} is already a total.")
        is_total = naming.is_total(own[0]) and self._census.repeats[self._primary.index] < MOST_LOOKUPS
        return Verdict(
            is_total, False, "" if is_total else "That is right for a price, and wrong for a total."
        )

    @cached_property
    def _repeats(self) -> Figures | None:
        return self._side_repeats(self._far)

    @cached_property
    def _is_many_to_many(self) -> bool:
        repeats = self._side_repeats(self._near)
        return bool(repeats and repeats["repeated"]) and self._census.repeats.get(self._far.index, 1) > 1

    def _side_repeats(self, item: Item) -> Figures | None:
        has_key = any(way_of(self._join, item)[:1])
        return self._inquiry.probe(self._block, joins.side_repeats(self._join, item)) if has_key else None

    def _told_apart(self, uses: Sequence[Use]) -> float:
        """Return the share of the repeats that differ in these columns."""
        if not (uses := sorted({use for use in uses if use.item in self._beyond})):
            return 0
        counts = [
            self._inquiry.probe(self._block, joins.pairings(self._block, self._primary, each), needed=False)
            for each in ((), self._far, uses)
        ]
        if not (counts[0] and counts[1] and counts[2]):
            return MOSTLY
        return (counts[2]["n"] - counts[0]["n"]) / max(counts[1]["n"] - counts[0]["n"], 1)

    def _other_columns(self) -> list[Use]:
        key = self._way[0].columns if self._way else ()
        # A loader's own columns differ between two loads of one row.
        names = (name for name in self._far.outputs if name not in key and not name.startswith("_"))
        return [Use(self._far.index, name) for name in names]

    def _are_copies(self) -> bool:
        others = self._other_columns()
        is_telling = len(others) > 1 or (self._is_many_to_many and bool(others))
        return is_telling and not self._far.open and self._told_apart(others) <= HARDLY

    def _left_out_of_the_key(self) -> Use | None:
        beside = {
            name for item in self._block.items if item.index not in self._beyond for name in item.outputs
        }
        factors = {use.column for use in self._site.term.factors}
        likely = [
            use
            for use in self._other_columns()
            if use.column not in factors
            and (naming.is_period(use.column) or (use.column in beside and use.column != "id"))
        ]
        return next((use for use in likely[:MOST_CANDIDATES] if self._told_apart([use]) >= WHOLLY), None)

    def finding(self, verdict: Verdict) -> Finding | None:
        block, join, far, site = self._block, self._join, self._far, self._site
        is_weighed = (
            site.shows_sums and (verdict.is_cause or self._inquiry.weighs_notes) and not far.is_lateral
        )
        valued = joins.spread(block, self._primary, site.term.node) if is_weighed else None
        spread = valued and self._inquiry.probe(block, valued, needed=False)
        spread = spread or self._inquiry.probe(block, joins.spread(block, self._primary))
        if not spread:
            return None
        rows = spread["n"]
        extra = spread.get(f"extra_{far.index}", rows - rows / self._census.repeats[self._primary.index])
        side: Literal["left", "right"] = "right" if far is join.item else "left"
        key = key_text(join, far)
        more, inflation = [], rows / max(rows - extra, 1)
        if repeats := self._repeats:
            more.append(
                f"{far.label}, on the {side}, has up to {repeats['most']:,.0f} rows for"
                f" {repeats['repeated']:,.0f} of its {counted(repeats['kinds'], 'key')} ({key})."
            )
        excess = spread.get(f"excess_{far.index}")
        if excess and site.term.node and (proper := spread["total"] - excess):
            inflation = spread["total"] / proper
            more.append(
                f"That inflates the sum of {shown(site.term.node, block.dialect)} by {figure(excess)}"
                f" ({percent(abs(inflation - 1))}), from {figure(proper)} to {figure(spread['total'])}."
            )
        finding = Finding(
            kind="fanout",
            asset=self._inquiry.asset_of(block),
            column=site.concern.shown,
            clause=f"in {inside(block)} `{join.text}` turns {counted(rows - extra, 'row')} into {rows:,.0f}",
            gist=f"{the_join(join, far)} turns {counted(rows - extra, 'row')} into {rows:,.0f}",
            more=[*more, *filter(None, [verdict.reason])],
            location=block.location(join.line),
            is_cause=verdict.is_cause,
            certain=verdict.certain,
            share=extra / rows,
            rows=extra,
            amount=excess,
            inflation=inflation,
            join=JoinFacts(
                clause=join.text,
                table=far.label,
                side=side,
                key=key,
                keys=round(repeats["repeated"]) if repeats else None,
                most=round(repeats["most"]) if repeats else None,
            ),
            sql=tables.repeated_rows(self._way[0])
            if self._way
            else joins.multiplied_rows(block, self._primary),
            is_keyed=True,
        )
        return self._inquiry.keep(("fanout", join), finding)

    def explain(self, finding: Finding, follow: Follow) -> list[Finding]:
        """Look for where the repeats begin: in a join further up, or in a source."""
        if not self._way or finding.fed_by:
            return finding.roots
        finding.fed_by = {each.relation.id for each in self._way if isinstance(each.relation, Table)}
        start = self._way[0]
        concern = Concern(
            start.columns[:1], "unique" if self._identity else "rows", needs_rows=False, is_suspect=True
        )
        above = causes_among(
            follow(start.relation, concern._replace(shown=self._site.concern.shown)), "fanout"
        )
        finding.roots = [each for each in above if each is not finding]
        origin = origin_of(self._way)
        if not finding.roots and isinstance(origin.relation, Table) and self._begins_in(origin):
            finding.origin, finding.sql = origin.relation, tables.repeated_rows(origin)
            if origin.relation is not self._far.source:
                finding.more.append(
                    f"The key is already repeated in {origin.relation.label} ({origin.text})."
                )
        return finding.roots

    def _begins_in(self, origin: Stage) -> bool:
        repeats = self._inquiry.probe(origin.relation, tables.repeats(origin), needed=False)
        return bool(repeats and repeats["repeated"])
