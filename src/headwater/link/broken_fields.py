"""Passes a broken field's error on to the metrics and charts that use it, and to no others."""

from collections.abc import Iterator, Sequence

from headwater.link.binding import Binding
from headwater.link.entities import Entity, Write
from headwater.link.tasks import Shape, Task, bind, read_hops
from headwater.model.assets import FIELDED
from headwater.model.problems import Problem

_USES = "it uses "

_Fault = tuple[Entity, str | None, Problem, Entity]
"""An asset, its broken field or None for all of it, the error, and the asset that has that error."""


def pass_on_errors(entities: Sequence[Entity], binding: Binding) -> None:
    fielded = [each for each in entities if each.kind in FIELDED and not any(f.dbt for _, f in each.facts)]
    users: dict[Entity, list[tuple[Entity, Write]]] = {}
    for entity in fielded:
        for write in entity.writes:
            for source in set(write.sources.values()):
                users.setdefault(source, []).append((entity, write))
    waiting = [fault for entity in fielded if entity in users for fault in _faults(entity)]
    seen = {(entity, field, error) for entity, field, error, _ in waiting}
    for source, field, error, origin in waiting:
        binding.fetch(write for _, write in users.get(source, ()))
        for user, write in users.get(source, ()):
            for label, name, _, column, kind, role, *_ in binding.hops(write):
                if write.sources.get(label) is not source or name != field:
                    continue
                used = f'"{field}" of {source.table}' if field else source.table
                fails = "which fails" if origin is source else f"and {origin.table} fails"
                message = f"{_USES}{used}, {fails}: {error.message}"
                place = next((fact.file or fact.url for _, fact in user.facts), None)
                if user is not origin:
                    user.problems.append(Problem(error.code, None, place, message, column=error.column))
                column = None if user.kind == "metric" else column
                if (column or (kind != "mention" and role != "group")) and (user, column, error) not in seen:
                    seen.add((user, column, error))
                    waiting.append((user, column, error, origin))


def is_passed_on(problem: Problem) -> bool:
    """Tell an error that lies in another asset's definition."""
    return problem.code == "unknown_column" and problem.message.startswith(_USES)


def _faults(entity: Entity) -> Iterator[_Fault]:
    is_whole = entity.kind == "metric"
    for error in entity.problems:
        # A reader gives the field itself as the column of its problem.
        if error.code == "unknown_column" and error.column:
            yield entity, None if is_whole else error.column, error, entity
    for write in entity.writes:
        errors = [each for each in write.output.problems if each.code == "unknown_column" and each.column]
        if errors:
            yield from (
                (entity, None if is_whole else field, error, entity)
                for field, error in _fields(write, errors)
            )


def _fields(write: Write, errors: list[Problem]) -> Iterator[tuple[str | None, Problem]]:
    """A name that is not found leaves no edge. Bound as if it were there, it shows which fields need it."""
    missing = {(error.column or "").lower(): error for error in errors}
    offers = []
    for table, shape in write.unit.offers:
        added = tuple(error.column or "" for error in missing.values() if error.column not in shape.names)
        offers.append((table, Shape(shape.names + added, shape.types + (None,) * len(added), shape.open)))
    outcome = bind(Task(write.unit.script, offers))
    known = {(name, column.lower()) for name, shape in write.unit.offers for column in shape.names}
    for label, name, _, column, kind, role, *_ in read_hops(outcome.hops[write.position]):
        is_new = (outcome.summary.names.get(label), (name or "").lower()) not in known
        if name and name.lower() in missing and is_new and kind != "mention" and role != "group":
            yield column, missing[name.lower()]
