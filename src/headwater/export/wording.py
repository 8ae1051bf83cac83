"""The words for a verdict, its counts and a change, the same in every format."""

from headwater.analysis.diff.results import Change, Diff
from headwater.analysis.impact.results import Counts, Effect, Impact, Verdict
from headwater.model.wording import counted, place_name, spelled

VERDICTS: dict[Verdict, str] = {
    "safe": "Safe",
    "unknown": "Unknown",
    "changes": "Values change",
    "breaks": "Breaks",
}
WARNINGS = {
    "fanout": "rows may multiply",
    "pii": "personal data",
    "policy": "policy broken",
    "deprecated": "deprecated column",
}
NO_OWNER = "no owner"


def proposal(impact: Impact) -> list[str]:
    """Say what is to be changed. Words and users' names take turns, the words first."""
    name = place_name(impact.table, impact.column)
    match impact.action:
        case "drop":
            return ["Drop", name]
        case "rename":
            return ["Rename", name, "to", impact.after or ""]
        case "type":
            before = ["from", impact.before] if impact.before else []
            return ["Change the type of", name, *before, "to", impact.after or ""]
        case "values":
            return ["Change the values of", name]


def caveat(answer: Impact | Diff) -> str | None:
    """Say what the verdict alone does not."""
    gaps = f"{counted(len(answer.unknown), 'place')} could not be analysed"
    if answer.verdict == "unknown":
        return f"{gaps}, so something may break or change there."
    if answer.unknown:
        return f"{gaps}, so more may break or change."
    if isinstance(answer, Diff) and not answer.changes and not answer.affected:
        return "No column, formula, join or filter differs."
    return "Nothing that was scanned breaks, and no value changes." if answer.verdict == "safe" else None


def tallies(counts: Counts) -> dict[Effect, str]:
    return {
        effect: ", ".join(counted(count, kind) for kind, count in kinds.items())
        for effect, kinds in counts.items()
    }


def what_changed(change: Change) -> str:
    if change.column is None and change.change in ("added", "removed", "renamed"):
        return f"{spelled(change.kind)} {change.change}"
    return change.change
