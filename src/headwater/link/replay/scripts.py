"""Finds the moves of an event's text. Each text is parsed once, however often it ran."""

import re
from typing import NamedTuple

from headwater.link.replay.moves import Move, move_of
from headwater.link.replay.names import with_default
from headwater.link.replay.records import Gap, Place, Session
from headwater.link.replay.sessions import place_of_event
from headwater.link.replay.spool import Event, Extra, Texts
from headwater.link.replay.tables import Tables
from headwater.model.logs import Recorded, Write
from headwater.model.names import quote_parts
from headwater.sql.steps import Step, cut_steps, steps_of

_MOST_KEPT = 20_000
_MOST_CHARACTERS = 50_000_000
_QUERY = re.compile(r"[\s(]*(?:select|with)\b", re.IGNORECASE)


class Script(NamedTuple):
    dialect: str
    moves: list[Move]
    gap: Gap | None
    place: Place


class Scripts:
    def __init__(self, texts: Texts, tables: Tables) -> None:
        self._texts = texts
        self._tables = tables
        self._steps: dict[tuple[str, str, bool], list[Step]] = {}
        self._scripts: dict[object, Script] = {}
        self._size = 0

    def of_event(self, event: Event, session: Session) -> Script:
        extra = event.extra
        key: object = event.text, event.database, event.schema
        if extra or session.place:
            key = key, session.place, session.basis, extra and (extra.cut, extra.destination, _named(extra))
        script = self._scripts.get(key)
        if script is None:
            script = self._read(event, place_of_event(session, event), extra or Extra())
            # Which of several schemas has a table may change.
            if len(script.place.schemas) < 2:
                self._scripts[key] = script
        return script

    def of_text(self, text: str, dialect: str, place: Place, *, is_cut: bool = False) -> Script:
        steps = self._steps_of(text, dialect, is_cut)
        gap: Gap | None = "cut" if is_cut else None
        moves, here = [], with_default(place, dialect)
        for step in steps:
            moves.append(move_of(step, dialect, here, gap, self._tables.lasting))
            if step.kind == "use":
                schemas = here.schemas if step.schemas is None else step.schemas
                here = with_default(Place(step.database or here.database, schemas), dialect)
        gap = gap or next((move.recipe.gap for move in moves if move.recipe.gap), None)
        return Script(
            dialect, moves, gap, max(with_default(place, dialect), here, key=lambda p: len(p.schemas))
        )

    def _read(self, event: Event, place: Place, extra: Extra) -> Script:
        dialect, text = self._texts.get(event.text)
        if extra.destination and _QUERY.match(text):
            text = _stored(text, extra.destination, dialect)
        if extra.recorded and not place.schemas:
            place = _shown_by(extra.recorded, self._steps_of(text, dialect, extra.cut)) or place
        return self.of_text(text, dialect, place, is_cut=extra.cut)

    def _steps_of(self, text: str, dialect: str, is_cut: bool) -> list[Step]:
        steps = self._steps.get((text, dialect, is_cut))
        if steps is None:
            if len(self._scripts) + len(self._steps) > 2 * _MOST_KEPT or self._size > _MOST_CHARACTERS:
                self._steps, self._scripts, self._size = {}, {}, 0
            steps = self._steps[text, dialect, is_cut] = (cut_steps if is_cut else steps_of)(text, dialect)
            self._size += len(text)
        return steps


def _named(extra: Extra) -> object:
    recorded = extra.recorded
    return recorded and (
        *(each.source for each in recorded.reads),
        *(each.target for each in recorded.writes),
    )


def _stored(query: str, destination: Write, dialect: str) -> str:
    if isinstance(destination.target, str):
        return query
    name = quote_parts(destination.target, dialect)
    return (
        f"CREATE OR REPLACE TABLE {name} AS\n{query}"
        if destination.replaces
        else f"INSERT INTO {name} BY NAME\n{query}"
    )


def _shown_by(recorded: Recorded, steps: list[Step]) -> Place | None:
    """Some logs give no default schema. The tables that the warehouse recorded may show it."""
    written = {name for step in steps for name in (*step.reads, *step.targets) if len(name) < 3}
    full = [*(each.source for each in recorded.reads), *(each.target for each in recorded.writes)]
    names = [name for name in full if not isinstance(name, str) and len(name) == 3]
    if len(places := {name[:2] for name in names if name[-1:] in written}) == 1:
        database, schema = places.pop()
        return Place(database, (schema,))
    databases = {name[0] for name in names if name[-2:] in written}
    return Place(databases.pop()) if len(databases) == 1 else None
