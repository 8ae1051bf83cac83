"""Ties symptoms to their roots, puts the causes in order, and tells the first chain as a sentence."""

from collections.abc import Iterator

from headwater.monitor.causes.findings import Finding, causes_among
from headwater.monitor.causes.results import CauseKind
from headwater.monitor.causes.scope import Scope

# What was measured on the target's own rows comes before what is only known to be wrong nearby.
_DIRECTNESS: dict[CauseKind, int] = {"failed_run": 1, "stale": 1, "code_change": 1, "failed_test": 2}
_EFFECTS: dict[CauseKind, str] = {
    "fanout": "too high",
    "rows_lost": "incomplete",
    "nulls": "incomplete",
    "stale": "out of date",
    "failed_run": "out of date",
}


def ranked(findings: list[Finding], scope: Scope) -> list[Finding]:
    """Return the causes, each root just before its symptoms."""
    _merge_repeats(findings)
    for symptom in findings:
        roots = [each for each in findings if each is not symptom and _explains(each, symptom, scope)]
        if symptom.kind == "failed_run" and roots and not symptom.certain and symptom.fed_by:
            symptom.is_cause = True
        symptom.roots = [each for each in dict.fromkeys(symptom.roots + roots) if each.is_cause]
    causes = causes_among(findings)

    def strength(finding: Finding) -> tuple[object, ...]:
        directness = _DIRECTNESS.get(finding.kind, 0)
        is_sure = finding.certain and finding.kind != "failed_test"
        depth = scope.depths.get(finding.asset.id, 0)
        return not finding.gives_expected, not is_sure, directness, -finding.share, -depth

    order: dict[Finding, None] = {}
    for finding in sorted(causes, key=strength):
        for root in _roots_first(finding, set()):
            order.setdefault(root)
        for each in (placed := list(order)):
            following = [c for c in causes if c not in order and c.roots and c.roots[0] is each]
            order.update(dict.fromkeys(following))
            placed += following
    return list(order)


def _roots_first(finding: Finding, seen: set[Finding]) -> Iterator[Finding]:
    seen.add(finding)
    for root in finding.roots:
        if root not in seen:
            yield from _roots_first(root, seen)
    yield finding


def _merge_repeats(findings: list[Finding]) -> None:
    """A join that multiplies rows already says which source repeats its key."""
    origins = {each.origin.id for each in causes_among(findings, "fanout") if each.origin}
    findings[:] = [
        f for f in findings if not (f.kind == "source_values" and f.is_keyed and f.asset.id in origins)
    ]


def _explains(root: Finding, symptom: Finding, scope: Scope) -> bool:
    if not root.is_cause:
        return False
    at = root.covers or {root.asset.id}
    is_upstream = root.asset.id in scope.upstream_of(symptom.asset.id)
    if symptom.kind == "failed_test":
        return is_upstream and root.kind != "failed_test" and _would_fail(root, symptom)
    if symptom.kind == "failed_run":
        is_skipped = bool(symptom.fed_by) and not symptom.certain
        blocks = (
            root.kind in ("failed_run", "failed_test") and root.certain and root.asset is not symptom.asset
        )
        return is_upstream and (root.kind == "schema_change" or (is_skipped and blocks))
    if symptom.kind == "stale":
        return root.kind == "failed_run" and bool(at & symptom.fed_by)
    if root.kind in ("stale", "failed_run"):
        # A load that has stopped leaves gaps downstream, and spoils nothing in its own table.
        feeders = symptom.fed_by if symptom.join else symptom.fed_by - {symptom.asset.id}
        return symptom.kind in ("rows_lost", "nulls") and bool(at & feeders)
    if root.kind in ("code_change", "schema_change"):
        is_new_clause = root.asset is symptom.asset
        return (
            symptom.join is not None
            and root.certain
            and root.asset.id in symptom.fed_by
            and not is_new_clause
        )
    return False


def _would_fail(root: Finding, test: Finding) -> bool:
    return root.is_keyed if test.is_keyed else root.kind == "nulls" and "not_null" in test.clause


def first_chain(causes: list[Finding]) -> list[Finding]:
    """Return the first cause, then each symptom that it leads to."""
    chain = causes[:1]
    for finding in chain:
        symptoms = [c for c in causes if finding in c.roots and c not in chain and c.kind != "failed_test"]
        symptoms = [each for each in symptoms if each.kind != finding.kind]
        # A source's age stands between its failed load and the join that misses its rows.
        chain += sorted(symptoms, key=lambda each: any(root in symptoms for root in each.roots))[:1]
    return chain


def sentence(subject: str, state: str | None, chain: list[Finding], *, is_explained: bool = True) -> str:
    """`state` is what the subject is known to be, such as `0`. The chain may not account for all of that."""
    last = chain[-1]
    is_sure = any(each.certain for each in chain) and last.kind not in ("failed_test", "code_change")
    effect = "too high" if last.is_keyed and last.kind != "failed_test" else _EFFECTS.get(last.kind, "wrong")
    is_change = last.kind == "code_change" and last.certain
    if state:
        start = (
            f"{subject} is {state}, {'' if (is_sure or is_change) and is_explained else 'perhaps '}because"
        )
    elif is_change:
        start = f"{subject} has changed because"
    else:
        start = f"{subject} {'is' if is_sure else 'may be'} {effect} because"
    return f"{start} {', because '.join(each.gist or each.clause for each in reversed(chain))}."
