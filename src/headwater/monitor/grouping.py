"""Groups findings by cause: each joins one upstream, or on its own table, that can explain it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from headwater.analysis.impact.findings import in_order
from headwater.analysis.impact.results import Link
from headwater.model.incidents import CheckName, Finding, FindingKey
from headwater.model.times import DAY, epoch
from headwater.monitor.checks.volume import STALLED
from headwater.monitor.exposure import Exposure

_VALUES: set[CheckName] = {"volume", "nulls", "distribution", "test"}
_EXPLAINS: dict[CheckName, set[CheckName]] = {
    "schema": {*_VALUES, "schema", "run", "freshness", "uniqueness"},
    "run": {*_VALUES, "run", "freshness"},
    "freshness": {*_VALUES, "freshness"},
    "uniqueness": {*_VALUES, "uniqueness", "run"},
    "volume": {*_VALUES, "uniqueness", "freshness"},
    "nulls": {*_VALUES, "uniqueness", "run"},
    "distribution": _VALUES,
    "test": {*_VALUES, "uniqueness", "freshness"},
}
"""What each kind of fault can lead to. On one table, an earlier kind is the cause of a later one."""

_NOTICED_LATE = ("run", "freshness", "test")
_LATENESS = 3 * DAY
_AFTERMATH = 3 * DAY
"""An anomaly that has lasted longer no longer explains what is new."""
_SAME_RATIO = 0.25


def grouped(
    findings: Sequence[Finding],
    exposure: Exposure,
    measured: Collection[str],
    homes: Mapping[FindingKey, int],
) -> list[list[Finding]]:
    """Each group starts with its root. `homes` are the incidents that findings already belong to."""
    if len(findings) < 2:
        return [list(findings)] if findings else []
    kin = _Kinship(exposure, measured)
    groups: dict[FindingKey, list[Finding]] = {}
    earlier: list[Finding] = []
    for finding in sorted(findings, key=kin.rank):
        causes = [each for each in earlier if kin.explains(each, finding)]
        causes = causes or [each for each in earlier if kin.shares_cause(each, finding)]
        home = homes.get(finding.key, 0)
        # It stays where it is. Else it joins the newest cause, and of those one on its own table.
        cause = max(
            causes,
            key=lambda each: (homes.get(each.key) == home, each.since, each.asset_id == finding.asset_id),
            default=None,
        )
        groups[finding.key] = groups[cause.key] if cause else []
        groups[finding.key].append(finding)
        earlier.append(finding)
    return [group for key, group in groups.items() if group[0].key == key]


class _Kinship:
    def __init__(self, exposure: Exposure, measured: Collection[str]) -> None:
        self._exposure, self._measured = exposure, measured
        self._links = [Link(*pair) for pair in exposure.graph.dependencies()]
        self._order = {id: at for at, id in enumerate(in_order(sorted(exposure.assets), self._links))}

    def rank(self, finding: Finding) -> tuple[int, float, str]:
        kind: float = list(_EXPLAINS).index(finding.check)
        # Where a whole table came twice, its duplicates are the lesser news.
        if finding.check == "volume" and _ratio(finding) >= 1.5:
            kind -= 1.5
        return self._order.get(finding.asset_id or "", -1), kind, finding.column or ""

    def explains(self, cause: Finding, symptom: Finding) -> bool:
        if cause.check == symptom.check == "run" and cause.job and cause.job == symptom.job:
            return True
        if symptom.check not in _EXPLAINS[cause.check] or not cause.asset_id or not symptom.asset_id:
            return False
        if not _is_timely(cause, symptom):
            return False
        # Too few rows make no duplicates, and too many make nothing late.
        if cause.check == "volume" and symptom.check == ("uniqueness" if _ratio(cause) < 1 else "freshness"):
            return False
        if cause.asset_id == symptom.asset_id:
            is_shared = not cause.columns or bool(set(cause.columns) & set(symptom.columns))
            return (
                is_shared
                or cause.check == "schema"
                or (cause.check, cause.since) == (symptom.check, symptom.since)
            )
        spoiled = {entry.column for entry in self._exposure.reached(cause).get(symptom.asset_id, ())}
        if symptom.check in ("run", "test") and not symptom.columns:
            return bool(spoiled)
        return not spoiled.isdisjoint({None, symptom.column, *symptom.columns})

    def shares_cause(self, one: Finding, other: Finding) -> bool:
        """Tell whether both come from something that is not itself measured: a loader, or a model between."""
        if not one.asset_id or not other.asset_id or one.asset_id == other.asset_id:
            return False
        if _is_stall(one) and _is_stall(other):
            is_together = abs(epoch(one.since) - epoch(other.since)) <= DAY
            return is_together and bool(self._writers(one.asset_id) & self._writers(other.asset_id))
        if (
            one.check != other.check
            or one.since != other.since
            or one.check not in ("volume", "distribution")
        ):
            return False
        if abs(_ratio(one) - _ratio(other)) > _SAME_RATIO * abs(_ratio(one) - 1):
            return False
        return bool(self._unseen_above(one.asset_id) & self._unseen_above(other.asset_id))

    def _writers(self, asset_id: str) -> set[tuple[str, ...]]:
        if (asset := self._exposure.assets.get(asset_id)) is None:
            return set()
        jobs = self._exposure.graph.jobs(asset.jobs)
        writers = {key for key, job in jobs.items() if job.kind != "query"}
        return writers | {("dbt", node.package, node.source_name or "") for node in asset.dbt}

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        parents = defaultdict(list)
        for link in self._links:
            parents[link.downstream_id].append(link.upstream_id)
        return parents

    def _unseen_above(self, asset_id: str) -> set[str]:
        found: set[str] = set()
        waiting = [asset_id]
        while waiting:
            for parent in self._parents.get(waiting.pop(), ()):
                if parent not in found and parent not in self._measured:
                    found.add(parent)
                    waiting.append(parent)
        return found


def _is_timely(cause: Finding, symptom: Finding) -> bool:
    """An old fault must not swallow a new one, which nobody would then hear of."""
    lead = epoch(symptom.since) - epoch(cause.since)
    if lead < (-_LATENESS if cause.check in _NOTICED_LATE else 0):
        return False
    if cause.check != "run" and not _is_stall(cause):
        return lead <= _AFTERMATH or (cause.check == "schema" and symptom.check not in _VALUES)
    # What has stopped holds rows back for as long as it lasts. It spoils them only around its start.
    if _is_stall(symptom) or symptom.check == "run":
        return True
    if symptom.check == "volume" and _ratio(symptom) >= 1:
        return False
    if symptom.check == "volume" and not symptom.is_loss:
        return True
    if cause.check == "run":
        return lead <= DAY / 2
    return lead <= _AFTERMATH if cause.asset_id != symptom.asset_id else symptom.check == "test"


def _is_stall(finding: Finding) -> bool:
    return finding.check == "freshness" or finding.evidence == STALLED


def _ratio(finding: Finding) -> float:
    if finding.value is None or finding.expected is None:
        return 1
    return finding.value / finding.expected if finding.expected else 2
