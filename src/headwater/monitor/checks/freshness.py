"""Checks the age of a table's data, against its thresholds or else its own rhythm."""

import math
from datetime import UTC, datetime

from headwater.model.measurements import Figure
from headwater.model.times import epoch, minute, stamp
from headwater.monitor.amounts import dbt_duration, span
from headwater.monitor.bands import Band
from headwater.monitor.checks.case import Case
from headwater.monitor.rhythm import rhythm_of

_LATEST = 2.5e11
"""In seconds. A date beyond it, such as 9999-12-31, has no spelling in every zone."""


def last_change(case: Case) -> str | None:
    """Where the warehouse does not tell, it is the first round that found the figures as they are."""
    if case.seen.newest is not None:
        return stamp(datetime.fromtimestamp(min(max(case.seen.newest, 0), _LATEST), UTC))
    if not case.history or (last := case.history[-1]).exact:
        return None
    pairs = ((each, last.figure(each.metric, each.column)) for each in case.seen.figures)
    # Sums of floats differ in their last digits from one run to the next.
    is_same = all(old is None or math.isclose(new.value, old.value, abs_tol=1e-12) for new, old in pairs)
    return last.changed_at if is_same else case.at


def check_freshness(case: Case) -> None:
    changed_at, exact = last_change(case), case.seen.newest is not None
    warn_after, error_after, whose = _thresholds(case, exact)
    limit = min(filter(None, (warn_after, error_after)), default=None)
    if changed_at is None and limit and case.ticks and case.seen.figures:
        changed_at = case.ticks[0].at
    if changed_at is None:
        return
    figure = Figure("age", None, max(case.now - epoch(changed_at), 0))
    when = minute(changed_at)
    if case.seen.survey.newest and exact:
        said = f"its newest row is {span(figure.value)} old, from {when}"
    else:
        said = f"it has not changed for {span(figure.value)}, since {when}"
    if limit:
        is_error = error_after is not None and figure.value > error_after
        judged = case.judge(figure, Band(0, 0, limit))
        detail = f"{said}; {whose} limit is {span(error_after if error_after and is_error else limit)}"
    else:
        rhythm = rhythm_of(case.ticks, changed_at, exact=exact)
        is_error = True
        judged = case.judge(figure, rhythm and Band(0, 0, rhythm.limit))
        detail = f"{said}; it usually changes every {span(rhythm.usual)}" if rhythm else said
    if judged.standing == "anomalous":
        severity = "error" if is_error else "warning"
        case.report("freshness", detail, judged, severity=severity, evidence=changed_at, expected=judged.high)


def _thresholds(case: Case, exact: bool) -> tuple[float | None, float | None, str]:
    if case.limits.freshness:
        return None, case.limits.freshness, "its"
    # dbt too checks a source only where the warehouse can tell its age.
    stated = case.asset.details.get("freshness", {}) if exact else {}
    return dbt_duration(stated.get("warn_after")), dbt_duration(stated.get("error_after")), "dbt's"
