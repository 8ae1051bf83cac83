"""Checks that a table exists, and has the columns that it had."""

from collections.abc import Callable

from headwater.model.measurements import Shape
from headwater.model.wording import listed
from headwater.monitor.checks.case import Case

MOST_NAMED = 5


def check_schema(case: Case, before: Shape | None, tell: Callable[[str], None]) -> Shape | None:
    """Return the shape to remember. What breaks no reader is only told, and becomes the expected shape."""
    seen = case.seen
    if seen.is_missing and (before or seen.was_listed):
        case.report("schema", "it does not exist, or may no longer be read", evidence="missing")
    elif seen.is_missing:
        seen.gaps.append("it does not exist, or may not be read")
    if not seen.types:
        return before
    expected = dict(before.expected if before else seen.needed | seen.types)
    added = [name for name in seen.types if name not in expected]
    # A column that was taken out of a model's code was meant to go.
    meant = [name for name in expected if name not in seen.types and name not in (seen.coded or expected)]
    expected = {name: type for name, type in expected.items() if name not in meant}
    gone = [name for name in expected if name not in seen.types]
    retyped = [name for name in expected if seen.types.get(name, expected[name]) != expected[name]]
    if meant:
        tell(f"{case.asset.table} lost {_named(meant)}, as its code did")
    if gone or retyped:
        changes = [f"{name} changed from {expected[name]} to {seen.types[name]}" for name in retyped]
        parts = [f"{_named(gone)} {'is' if len(gone) == 1 else 'are'} gone"] if gone else []
        parts += [*changes[:MOST_NAMED], *(["more types changed"] if len(changes) > MOST_NAMED else [])]
        parts += [f"{_named(added)} {'is' if len(added) == 1 else 'are'} new"] if added else []
        columns = (*gone, *retyped)
        case.report(
            "schema", "; ".join(parts), column=columns[0] if len(columns) == 1 else None, columns=columns
        )
        return Shape(expected, seen.types)
    if added:
        tell(f"{case.asset.table} gained {_named(added)}")
    return Shape(seen.types, seen.types)


def _named(names: list[str]) -> str:
    return f"the column{'s' * (len(names) > 1)} {listed(names, MOST_NAMED)}"
