"""Answers what differs between two versions, and what that does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from headwater.analysis.diff.breaks import find_breaks
from headwater.analysis.diff.cautions import new_readers
from headwater.analysis.diff.comparing import Comparing
from headwater.analysis.diff.environments import align, environment_words
from headwater.analysis.diff.fields import break_fields
from headwater.analysis.diff.outside import reach_outside
from headwater.analysis.diff.personal import new_personal_data
from headwater.analysis.diff.results import Change, Diff
from headwater.analysis.diff.selector import selector_for
from headwater.analysis.diff.versions import Versions
from headwater.analysis.impact.findings import Findings, Locate, Outcome
from headwater.analysis.impact.readers import Readers
from headwater.analysis.impact.results import counts_of, verdict_of
from headwater.analysis.impact.retyping import Retyping, retype_of
from headwater.analysis.impact.values import Changed, follow_values
from headwater.link.graph import LinkedGraph
from headwater.model.facts import Facts
from headwater.model.graph import Graph
from headwater.model.owners import distinct


class Version(NamedTuple):
    label: str
    facts: Mapping[str, Facts]
    memory: bytes = b""


def diff(base: Version, head: Version, stored: Graph | None = None, locate: Locate | None = None) -> Diff:
    """`stored` adds the readers that neither version has."""
    before, after, moved = align(base.facts, head.facts)
    first = LinkedGraph(before, base.memory or head.memory)
    versions = Versions(first, LinkedGraph(after, head.memory, first, moved), environment_words(moved))
    comparing = Comparing(versions)
    comparing.run()
    changes, graph = comparing.changes, versions.head.graph

    findings, readers = Findings(graph, locate), Readers(graph)
    edited = dict.fromkeys(change.id for change in changes if change.id in versions.head.assets)
    starts = find_breaks(versions, comparing.fates, set(edited), readers, findings)
    faults = break_fields(versions, changes, readers, findings)
    starts += _own_effects(changes, versions, readers, findings)
    for asset in comparing.opaque:
        reason = "its code changed, and could not all be analysed"
        findings.add(asset, None, "changes", reason, None, certain=False)
        findings.doubt(asset, reason if asset.coverage == "full" else None)
        starts.append(Changed(asset.id, None, certain=False))
    # A macro may have changed what a model that is not compiled gives, though its own text is the same.
    for problem in graph.problems():
        if problem.code == "not_compiled" and problem.id:
            findings.doubt(versions.head.assets[problem.id])
    follow_values(starts, readers, findings)
    outcome = findings.outcome(edited)

    if stored is not None and (changes or comparing.reshaped or outcome.affected):
        places = [
            Changed(entry.id, entry.column, entry.certain)
            for entry in outcome.affected
            if entry.effect in ("changes", "precision")
        ]
        more = reach_outside(stored, versions, comparing, [*starts, *places], faults, locate)
        outcome = Outcome(
            outcome.affected + more.affected,
            distinct(outcome.owners + more.owners),
            outcome.unknown + more.unknown,
            list(dict.fromkeys(outcome.links + more.links)),
        )
    touched = (versions.head.assets.get(each) for each in (*edited, *(e.id for e in outcome.affected)))
    return Diff(
        base=base.label,
        head=head.label,
        verdict=verdict_of(outcome.affected, outcome.unknown),
        counts=counts_of(outcome.affected),
        changes=changes,
        affected=outcome.affected,
        owners=outcome.owners,
        unknown=outcome.unknown,
        warnings=[*new_readers(versions), *comparing.cautions, *new_personal_data(versions, stored)],
        links=outcome.links,
        selector=selector_for({node.unique_id for asset in touched if asset for node in asset.dbt}, after),
    )


def _own_effects(
    changes: Sequence[Change], versions: Versions, readers: Readers, findings: Findings
) -> list[Changed]:
    """Report the effect of each change on its own asset, and return the places whose values differ."""
    starts = []
    for change in changes:
        if (asset := versions.head.assets.get(change.id)) is None:
            continue
        column, reason = change.column, None
        if change.change in ("removed", "renamed") and column and change.inherited:
            fate = f"becomes {change.after}" if change.change == "renamed" else "vanishes"
            findings.add(asset, column, "follows", f"takes it through *, so it {fate}", change.location)
        elif change.change == "formula":
            column, reason = (None if column == "*" else column), "its formula changed"
        elif change.change == "rows":
            reason = "what decides its rows changed, so every column may change"
        elif change.change == "retyped" and column and change.after and not change.inherited:
            retype = retype_of(asset, column, change.before, change.after)
            if retype:
                Retyping(retype, readers, versions.head.rebinder, findings).run()
            if not retype or retype.lost != "nothing":
                reason = f"its type changed from {change.before} to {change.after}"
        if reason:
            findings.add(asset, column, "changes", reason, change.location, formula=change.after)
            findings.doubt(asset)
            starts.append(Changed(asset.id, column))
    return starts
