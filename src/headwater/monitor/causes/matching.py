"""Finds the joins at which measured rows find no partner, and so are lost or get nulls.

Where the sought keys are in the table that the other side starts from, a step on that side left them out,
which is a filter's doing. Where they are not, they are orphans.
"""

from functools import cached_property

from headwater.model.wording import counted
from headwater.monitor.causes import sources
from headwater.monitor.causes.census import Census
from headwater.monitor.causes.fanouts import MOSTLY, Follow, Verdict
from headwater.monitor.causes.findings import Concern, Finding, Site, causes_among
from headwater.monitor.causes.freshness import check_rhythm
from headwater.monitor.causes.inquiry import Inquiry
from headwater.monitor.causes.probing import Figures
from headwater.monitor.causes.results import JoinFacts
from headwater.monitor.causes.wording import figure, inside, part_of, the_join
from headwater.sql.probes import joins, tables
from headwater.sql.probes.drafts import Variation
from headwater.sql.probes.joins import Unmatched
from headwater.sql.probes.keys import Stage, key_text, may_leave_out, origin_of, way_of
from headwater.sql.probes.relations import Join, Table, items_in, shown
from headwater.sql.probes.terms import is_read


class Matching:
    def __init__(self, inquiry: Inquiry, site: Site, follow: Follow) -> None:
        self._inquiry, self._site, self._follow = inquiry, site, follow
        self._block = site.block
        self._joins = [join for join in site.block.joins.values() if joins.can_go_unmatched(join)]

    def check(self, census: Census) -> list[Finding]:
        site, found = self._site, []
        if site.concern.weight == "unique":
            return []
        if site.concern.needs_rows:
            grain = census.grain(site.factor_items)
            for carrier in dict.fromkeys([grain] if site.concern.weight == "summed" else [grain, 0]):
                found += self._losses(
                    carrier, len(self._block.items), is_measured=carrier in site.factor_items
                )
        for join in self._joins:
            index, partner = join.item.index, join.partners[0]
            if join.side == "left" and index in site.factor_items:
                found += self._judge(self._seeking(join, partner), is_lost=False, is_measured=False)
            elif join.side == "right" and partner in site.factor_items:
                found += self._judge(self._seeking(join, index), is_lost=False, is_measured=False)
        return found

    def _losses(self, carrier: int, end: int, *, is_measured: bool) -> list[Finding]:
        found = []
        for join in self._joins:
            if carrier < join.item.index < end and join.side in ("inner", "right"):
                found += self._judge(
                    self._seeking(join, join.partners[0]), is_lost=True, is_measured=is_measured
                )
            elif join.item.index == carrier and join.side in ("inner", "left"):
                found += self._judge(self._seeking(join, carrier), is_lost=True, is_measured=is_measured)
        return found

    def _seeking(self, join: Join, near: int) -> Unmatched:
        far = self._block.items[join.partners[0]] if near == join.item.index else join.item
        return Unmatched(join, self._block.items[near], far)

    def _judge(self, side: Unmatched, *, is_lost: bool, is_measured: bool) -> list[Finding]:
        figures = self._inquiry.probe(self._block, joins.unmatched(side))
        if not figures or not figures["missed"]:
            return []
        case = _Case(self._inquiry, self._site, side, figures, is_lost=is_lost)
        verdict = case.verdict(is_measured=is_measured)
        roots = self._upstream(side, case.far_way) if case.left_out and case.may_matter else []
        if roots:
            verdict = Verdict(True, any(each.certain for each in roots), "")
        if verdict is None:
            return []
        finding = case.finding(verdict)
        finding.roots = [each for each in dict.fromkeys(finding.roots + roots) if each is not finding]
        return [finding, *roots]

    def _upstream(self, side: Unmatched, way: list[Stage]) -> list[Finding]:
        """The other side has lost keys that its source has, so its rows are followed in turn."""
        concern, found = self._site.concern, []
        if side.keeps_joined:
            found += self._losses(side.far.index, side.join.item.index, is_measured=True)
        if way:
            above = Concern(way[0].columns[:1], "none", is_suspect=True, shown=concern.shown)
            found += self._follow(way[0].relation, above)
        return causes_among(found, "rows_lost", "stale")


class _Case:
    def __init__(
        self, inquiry: Inquiry, site: Site, side: Unmatched, figures: Figures, *, is_lost: bool
    ) -> None:
        self._inquiry, self._site, self._side, self._is_lost = inquiry, site, side, is_lost
        self._block, self._join = site.block, side.join
        self._rows, self._missed, self._blank = figures["n"], figures["missed"], figures["blank"]
        self._near_way, self.far_way = way_of(side.join, side.near), way_of(side.join, side.far)
        self._origin = origin_of(self.far_way) if self.far_way else None
        self._is_declared = inquiry.pipeline.must_match(self._near_way, self.far_way)
        self._is_all = self._missed == self._rows

    @property
    def left_out(self) -> float:
        return self._missed - self._blank - self._orphans["n"]

    @property
    def may_matter(self) -> bool:
        """Tell whether a row without a partner is a loss, were it not a filter that took the partner."""
        return self._is_lookup or (self._is_lost and not self._side.keeps_joined)

    def verdict(self, *, is_measured: bool) -> Verdict | None:
        """Return None where it is plain that some rows have no partner, as customers without orders."""
        concern, side, orphans = self._site.concern, self._side, self._orphans["n"]
        is_inner, is_few = self._join.side == "inner", self._missed <= MOSTLY * self._rows
        if (self.may_matter or not self._is_lost) and self._inquiry.is_new(self._join):
            return Verdict(True, True, "")
        if self._is_declared and self._missed > self._blank:
            return Verdict(True, True, "A test says that every key has a partner.")
        if orphans and self._differ_in_spelling:
            return Verdict(True, True, "")
        if not self._is_lost and concern.is_required:
            return Verdict(True, True, "A test forbids these nulls.")
        if self._is_all and self._missed > self._blank and (is_inner or (orphans and self._origin_has_rows)):
            return Verdict(True, is_inner and bool(orphans), "")
        if self._blank and (reason := self._blank_keys_are_wrong()):
            return Verdict(True, True, reason)
        if not self._is_lost and self._is_defaulted:
            return Verdict(False, False, "The query gives them a default.") if self._is_lookup else None
        if orphans and self._is_lookup:
            return self._of_orphans(is_few=orphans <= MOSTLY * self._rows)
        is_valued = is_inner and (concern.is_amount or concern.is_suspect) and is_measured and is_few
        if self._blank and self._is_lookup and is_valued:
            return Verdict(True, False, "")
        if orphans and is_valued and not side.keeps_joined and is_read(self._block, side.far):
            return Verdict(True, False, "A left join would keep them.")
        return Verdict(False, False, "") if self.may_matter else None

    def _of_orphans(self, *, is_few: bool) -> Verdict:
        concern, far = self._site.concern, self._side.far
        is_factor = concern.is_factor or (
            concern.is_amount and len(self._site.factor_items) > 1 and far.index in self._site.factor_items
        )
        if self._far_is_parent or (is_factor and (is_few or self._is_lost)):
            return Verdict(True, self._is_lost or is_factor, "")
        # A list that gives no column is there to choose rows.
        is_list = not self._side.keeps_joined and not is_read(self._block, far)
        return Verdict((is_few or is_factor) and not is_list, False, "")

    @property
    def _is_defaulted(self) -> bool:
        far = self._side.far.index
        return self._site.concern.is_defaulted or any(use.item == far for use in self._site.term.defaulted)

    @cached_property
    def _orphans(self) -> Figures:
        nothing, origin = {"n": 0.0, "kinds": 0.0}, self._origin
        if origin is None or self._missed == self._blank or may_leave_out(origin.relation):
            return nothing
        return self._inquiry.probe(self._block, joins.orphans(self._side, origin)) or nothing

    @cached_property
    def _differ_in_spelling(self) -> bool:
        if self._origin is None or not self._orphans["n"]:
            return False
        loose = self._inquiry.probe(
            self._block, joins.orphans(self._side, self._origin, loosely=True), needed=False
        )
        return loose is not None and loose["n"] <= MOSTLY * self._orphans["n"]

    @property
    def _origin_has_rows(self) -> bool:
        repeats = self._origin and self._repeats(self._origin)
        return bool(repeats and repeats["n"])

    @cached_property
    def _far_is_parent(self) -> bool:
        is_parent = self._inquiry.pipeline.is_parent
        return is_parent(self.far_way) and not is_parent(self._near_way)

    @cached_property
    def _is_lookup(self) -> bool:
        """Tell whether the rows refer to the other side, as orders do to customers."""
        if self._is_declared or self._far_is_parent:
            return True
        if self._origin is None or self._inquiry.pipeline.is_parent(self._near_way):
            return False
        far = self._repeats(self._origin)
        near = self._repeats(origin_of(self._near_way)) if self._near_way else None
        return bool(far and not far["repeated"] and (near is None or near["repeated"]))

    def _repeats(self, stage: Stage) -> Figures | None:
        return self._inquiry.probe(stage.relation, tables.repeats(stage), needed=False)

    def _blank_keys_are_wrong(self) -> str | None:
        pipeline = self._inquiry.pipeline
        stored = [(s.relation, c) for s in self._near_way if isinstance(s.relation, Table) for c in s.columns]
        is_nullable = self._side.near.index in self._block.joins and not self._side.keeps_joined
        if not stored or is_nullable:
            return None
        if any(pipeline.is_required(table, column) for table, column in stored):
            return "A test forbids nulls in that key."
        table, column = stored[-1]
        return None if table.definition else sources.new_nulls(self._inquiry, table, column)

    def finding(self, verdict: Verdict) -> Finding:
        block, join, side, origin = self._block, self._join, self._side, self._origin
        share = part_of(self._missed, self._rows)
        effect = f"loses {share}" if self._is_lost else f"finds no partner for {share}, which get nulls"
        weighed, gone = self._weighed() if verdict.is_cause or self._inquiry.weighs_notes else ([], None)
        ways = [*self.far_way, *(self._near_way if self._blank or self._differ_in_spelling else ())]
        finding = Finding(
            kind="rows_lost" if self._is_lost else "nulls",
            asset=self._inquiry.asset_of(block),
            column=self._site.concern.shown,
            clause=f"in {inside(block)} `{join.text}` {effect}",
            gist=f"{the_join(join, side.far)} {effect.removesuffix(', which get nulls')}",
            more=[*weighed, *self._reasons(), *filter(None, [verdict.reason])],
            location=block.location(join.line),
            is_cause=verdict.is_cause,
            certain=verdict.certain,
            share=self._missed / max(self._rows, 1),
            rows=self._missed,
            amount=gone and -gone,
            join=JoinFacts(
                clause=join.text,
                table=side.far.label,
                side="left" if side.keeps_joined else "right",
                key=key_text(join, side.far),
                keys=round(self._orphans["kinds"]) or None,
            ),
            origin=origin.relation
            if origin and isinstance(origin.relation, Table) and self._orphans["n"]
            else None,
            sql=joins.unmatched_rows(side),
            fed_by={stage.relation.id for stage in ways if isinstance(stage.relation, Table)},
        )
        if join.side == "inner" and not side.keeps_joined and join.node.args.get("kind") != "CROSS":
            finding.undoing = (block.owner, Variation(undone=join))
        if verdict.is_cause and finding.origin and origin and origin.columns:
            check_rhythm(self._inquiry, finding.origin, origin.columns[0], self._orphans["kinds"])
        return self._inquiry.keep((finding.kind, join, side.near), finding)

    def _weighed(self) -> tuple[list[str], float | None]:
        site, side = self._site, self._side
        own = [use for use in site.term.factors if side.sees([use.item])]
        if not site.shows_sums or not own or site.term.node is None:
            return [], None
        is_whole = side.sees(items_in(site.term.node))
        value = site.term.node if is_whole else self._block.items[own[0].item].column(own[0].column)
        figures = self._inquiry.probe(self._block, joins.unmatched(side, value), needed=False)
        if not figures or not figures["gone"]:
            return [], None
        text = shown(value, self._block.dialect)
        return [f"They hold {figure(figures['gone'])} of {figure(figures['total'])} in {text}."], figures[
            "gone"
        ]

    def _reasons(self) -> list[str]:
        reasons, origin, orphans = [], self._origin, self._orphans
        if origin and orphans["n"]:
            reasons.append(
                f"{origin.relation.label or 'The other side'} lacks"
                f" {counted(orphans['kinds'], 'key')} ({origin.text})"
            )
            reasons[0] += (
                ", or has them in another letter case or with spaces." if self._differ_in_spelling else "."
            )
        if self._blank:
            reasons.append(f"The key is null in {counted(self._blank, 'row')}.")
        if self.left_out and origin and not may_leave_out(origin.relation):
            reasons.append(
                f"For {counted(self.left_out, 'row')} the key is in {origin.relation.label},"
                " and a later step leaves it out."
            )
        return reasons
