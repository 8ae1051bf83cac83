"""Plays one event after another against the tables."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from headwater.link.replay.memory import Memory
from headwater.link.replay.moves import Move
from headwater.link.replay.names import is_staging, is_system, meant_for
from headwater.link.replay.recipes import identified, job_of, steady, through
from headwater.link.replay.records import Gap, Recipe, Session, Source, Table
from headwater.link.replay.routines import Routines
from headwater.link.replay.scripts import Script, Scripts
from headwater.link.replay.seen import KNOWN, NEW
from headwater.link.replay.sessions import DDL_COMMITS, ERRORS_ABORT, Sessions
from headwater.link.replay.signatures import BUILDERS
from headwater.link.replay.spool import Event, Extra, Texts
from headwater.link.replay.tables import Tables
from headwater.link.replay.tallies import Tallies
from headwater.model.logs import OWN_TOOL, Recorded
from headwater.model.names import TableName
from headwater.model.times import DAY
from headwater.sql.dialects import RULES

_STEERING = frozenset({"use", "reset", "discard", "begin", "commit", "rollback", "savepoint", "rollback_to"})
_WRITES = frozenset({"create", "fill"})
_NO_DEFINITIONS = frozenset({"fill", "empty", "refresh"})
_DROPS_VIEWS = frozenset({"postgres"})
"""DROP … CASCADE takes along the views that read a table."""
_DATABASES_ARE_SCHEMAS = frozenset({"databricks", "spark", "hive", "athena"})
_MOST_CHAINS = 5_000


class Player:
    def __init__(self, memory: Memory, texts: Texts) -> None:
        self._memory = memory
        self._horizon = memory.horizon
        self._tables = Tables(memory)
        self._scripts = Scripts(texts, self._tables)
        self._routines = Routines(memory, self._scripts)
        self.tallies = Tallies(memory)
        self.sessions = Sessions(memory, self._tables, self.tallies)
        self._plain = self._session = Session()
        self._times, self._is_total = 1, False
        self._new: defaultdict[float, int] = defaultdict(int)
        self._chains: dict[object, Recipe] = {}

    def expire(self) -> None:
        self.sessions.close_idle()
        self._memory.expire()
        summary, first_day = self._memory.summary, self._memory.horizon // DAY
        if count := sum(self._new.pop(day) for day in list(self._new) if day < first_day):
            today = int(summary.clock) // DAY
            summary.too_old[today] = summary.too_old.get(today, 0) + count

    def play(self, event: Event) -> None:
        memory, at, extra = self._memory, event.at, event.extra
        if at < self._horizon:
            return
        if extra and extra.calls is not None:
            novelty = self._note_calls(event, extra.calls)
        else:
            self._times, self._is_total = 1, False
            novelty = memory.seen.note(at, event.id, extra is not None and extra.recorded is not None)
        if novelty == KNOWN:
            return
        self._new[at // DAY] += 1
        if at > memory.summary.clock:
            memory.summary.clock = at
        if event.signature.tool == OWN_TOOL:
            return
        key = event.session
        session = self._session = memory.sessions.get(key, self._plain)
        self._tables.enter(key, session, at)
        script = self._scripts.of_event(event, session)
        if extra:
            self._unusual(event, extra, script, is_new=novelty == NEW)
        else:
            for move in script.moves:
                self._move(move, event, script)
            if script.gap:
                self.tallies.lose(script.gap, event)
        if session is not self._plain or not session.is_plain:
            self._keep(key, session, at)

    def _keep(self, key: str, session: Session, at: float) -> None:
        sessions = self._memory.sessions
        sessions.changed.add(key)
        if session.is_plain:
            del sessions[key]
        else:
            session.at = max(session.at, at)
            sessions[key] = session
            self._plain = Session() if session is self._plain else self._plain

    def _note_calls(self, event: Event, calls: int) -> int:
        """Totals that fell were reset in between."""
        known, _ = self._memory.calls.get(event.id, (0, 0.0))
        self._memory.calls[event.id] = calls, event.at
        self._memory.calls.changed.add(event.id)
        self._times, self._is_total = calls - known if calls >= known else calls, not known
        return NEW if self._times else KNOWN

    def _unusual(self, event: Event, extra: Extra, script: Script, *, is_new: bool) -> None:
        if extra.failed or extra.undone:
            if is_new:
                self._fail(event, script, extra.error if extra.failed else "its transaction was rolled back")
            return
        gap = "redacted" if extra.redacted else script.gap
        if gap and is_new:
            self.tallies.lose(gap, event)
        self._times *= is_new or not script.moves
        if extra.recorded and (gap or all(move.step.kind == "call" for move in script.moves)):
            self._recorded(event, extra.recorded, script, gap)
            return
        for move in script.moves:
            if not is_new:
                self._complete(move, extra)
            elif extra.calls is None or _holds_without_order(move):
                self._move(move, event, script)

    def _move(self, move: Move, event: Event, script: Script) -> None:
        kind, session = move.step.kind, self._session
        if kind == "read":
            if not move.is_chatter:
                self._read(self._recipe(move, event), event)
        elif kind in _STEERING:
            self.sessions.steer(session, move.step, event)
        elif kind == "define":
            self._routines.define(move.step, script, session)
        elif kind == "call":
            for inner in self._routines.call(move.step, script, session):
                self._move(inner, event, script)
        else:
            if session.transaction and kind not in _NO_DEFINITIONS and script.dialect in DDL_COMMITS:
                self.sessions.end(session, commits=True)
            if kind in _WRITES:
                self._write(move, self._recipe(move, event), event)
            elif kind.endswith(("_schema", "_database")):
                self._change_schema(move)
            else:
                self._change(move, event)

    def _recipe(self, move: Move, event: Event) -> Recipe:
        recipe = move.recipe
        if event.extra and event.extra.recorded and move.step.kind != "read":
            recipe = _with_columns(move, event.extra.recorded)
        if not move.reads_staging and not self._session.temporaries:
            return recipe
        return self._led_through(recipe, zip(move.step.reads, move.reads, strict=True))

    def _led_through(self, recipe: Recipe, reads: Iterable[tuple[TableName, TableName]]) -> Recipe:
        staging: dict[Source, Table | None] = {}
        for written, name in reads:
            if table := self._tables.temporary(written, name, recipe.dialect):
                staging[name] = table
            elif is_staging(name):
                staging[name] = self._tables.lasting(name)
        if not staging:
            return recipe
        fills = (fill for table in staging.values() if table for fill in table.fills.values())
        key = recipe, *staging, *(fill.deepest for fill in sorted(fills, key=lambda fill: fill.order))
        if (led := self._chains.get(key)) is None:
            if len(self._chains) >= _MOST_CHAINS:
                self._chains.clear()
            led = self._chains[key] = identified(through(recipe, staging))
        return led

    def _read(self, recipe: Recipe, event: Event) -> None:
        signature = event.signature
        if signature.tool in BUILDERS or not recipe.sources:
            return
        job = job_of(recipe.dialect, recipe.job, signature.subject) if signature.subject else recipe.job
        activity = self.tallies.activity(job, recipe.dialect, event)
        if activity.read is None:
            activity.read = steady(recipe)
        if signature.is_signed and not activity.is_signed:
            activity.is_signed, activity.tool = True, signature.tool
        if self._times:
            self.tallies.count(activity, event, self._times, self._is_total)

    def _write(self, move: Move, recipe: Recipe, event: Event) -> None:
        step, tables, lasts = move.step, self._tables, False
        if step.unloads:
            tables.create(step.unloads, steady(recipe), is_temporary=False)
            lasts = True
        for written, name in zip(step.targets, move.targets, strict=True):
            is_created = step.kind == "create" or name in move.recipe.temporaries
            temporary = None if is_created else tables.temporary(written, name, recipe.dialect)
            is_temporary = temporary is not None or name in move.recipe.temporaries
            own = recipe if is_temporary or is_staging(name) else steady(recipe)
            if step.if_absent and (
                tables.temporary(name[-1:], name, "") if is_temporary else tables.lasting(name)
            ):
                continue
            if is_system(name, recipe.dialect):
                continue
            if is_created:
                tables.create(name, own, is_temporary=is_temporary)
            else:
                overwrites = step.overwrites or written in step.rebuilds
                tables.fill(name, own, is_temporary=is_temporary, overwrites=overwrites)
            lasts |= not is_temporary
        if lasts:
            self._ran(recipe.job, recipe.dialect, event)

    def _ran(self, job: str, dialect: str, event: Event) -> None:
        activity = self.tallies.activity(job, dialect, event)
        if event.at >= activity.at:
            activity.failed_on = ()
        if self._times:
            self.tallies.count(activity, event, self._times, self._is_total)
            if not (event.extra and event.extra.calls is not None):
                self.sessions.ran(self._session, (job, event.id, event.at, event.ended_at, event.rows))

    def _change(self, move: Move, event: Event) -> None:
        step, tables, dialect = move.step, self._tables, move.recipe.dialect
        if step.kind == "refresh":
            for job in tables.refresh(move.targets[0]):
                self._ran(job, dialect, event)
        elif step.kind in ("rename", "swap"):
            self._rename(move, event)
        for written, name in zip(step.targets, move.targets, strict=True):
            temporary = tables.temporary(written, name, dialect)
            if step.kind == "drop":
                if step.cascades and dialect in _DROPS_VIEWS and not temporary and not is_staging(name):
                    tables.drop_views_on(name)
                tables.drop(name, is_temporary=bool(temporary))
            elif step.kind == "empty":
                tables.empty(name, is_temporary=bool(temporary))
            elif step.kind == "alter" and (table := temporary or tables.lasting(name)):
                tables.alter(table, move.recipe.lines[0], is_temporary=bool(temporary))

    def _change_schema(self, move: Move) -> None:
        verb, _, level = move.step.kind.partition("_")
        if level == "database" and move.recipe.dialect in _DATABASES_ARE_SCHEMAS:
            level = "schema"
        old, *others = (
            (*name[:-2], *written) if level == "schema" and len(written) == 1 else written
            for written, name in zip(move.step.targets, move.targets, strict=True)
        )
        if verb == "drop":
            self._tables.drop_schema(old)
        else:
            self._tables.move_schemas({old: others[0]} | ({others[0]: old} if verb == "swap" else {}))

    def _rename(self, move: Move, event: Event) -> None:
        step, tables, dialect = move.step, self._tables, move.recipe.dialect
        (old, new), temporary = move.targets, tables.temporary(step.targets[0], move.targets[0], dialect)
        keeps_schema = len(new) == 1 or not RULES[dialect].renames_into_current_schema
        if step.kind == "rename" and len(step.targets[1]) == 1 and keeps_schema:
            new = (*old[:-1], new[-1])
        unknown = _unknown(old, new, move.recipe)
        fills = tables.content(old, temporary or tables.lasting(old), unknown)
        if step.kind == "swap":
            displaced = tables.lasting(new)
            others = tables.content(new, displaced, unknown) if displaced and displaced.fills else []
            tables.settle(old, others, is_temporary=bool(temporary))
        else:
            tables.drop(old, is_temporary=bool(temporary))
        tables.settle(new, fills, is_temporary=bool(temporary) and step.kind == "rename")
        if not is_staging(new):
            for fill in fills:
                if fill.recipe.job not in self._memory.activities or fill.recipe is unknown:
                    self._ran(fill.recipe.job, dialect, event)

    def _fail(self, event: Event, script: Script, message: str | None) -> None:
        transaction = self._session.transaction
        if transaction and script.dialect in ERRORS_ABORT and not (event.extra and event.extra.undone):
            transaction.is_aborted = True
            if any(move.step.kind in ("commit", "rollback") for move in script.moves[:1]):
                self.sessions.end(self._session, commits=False)
        moves = [move for move in script.moves if move.step.kind in _WRITES]
        for move in moves or [
            move for move in script.moves if move.step.kind == "read" and not move.is_chatter
        ]:
            job = self._recipe(move, event).job
            activity = self.tallies.activity(job, script.dialect, event)
            activity.has_failed = True
            if move.targets and event.at >= activity.at:
                activity.failed_on = meant_for(move.targets[0])
            self.tallies.fail((job, event.id, event.at, event.ended_at, None), message)

    def _complete(self, move: Move, extra: Extra) -> None:
        if move.step.kind in _WRITES and extra.recorded and len(move.targets) == 1:
            self._tables.complete(move.targets[0], _with_columns(move, extra.recorded))

    def _recorded(self, event: Event, recorded: Recorded, script: Script, gap: Gap | None) -> None:
        """Play what the warehouse says of a statement whose text does not serve."""
        tables, dialect = self._tables, script.dialect
        reads = [each for each in recorded.reads if not is_system(each.source, dialect)]
        named = {name[-1]: move for move in script.moves for name in move.targets}
        if not recorded.writes and not named:
            columns = tuple(("", each.source, column) for each in reads for column in each.columns)
            self._read(
                self._stated(Recipe("", dialect, (), tuple(e.source for e in reads), columns, gap=gap)), event
            )
        for write in recorded.writes:
            name, move = write.target, named.pop(write.target[-1], None)
            given = [each.source for each in reads] if write.sources is None else write.sources
            sources = tuple(dict.fromkeys([*given, *(source for _, source, _ in write.columns)]))
            creates = write.replaces or (move is not None and move.step.kind == "create")
            recipe = Recipe("", dialect, (), sources, write.columns, origin=name, defines=creates, gap=gap)
            recipe = self._stated(replace(recipe, staged=(name,)) if is_staging(name) else recipe)
            is_temporary = not isinstance(name, str) and bool(
                (move and move.recipe.temporaries) or tables.temporary(name, name, dialect)
            )
            (tables.create if creates else tables.fill)(name, recipe, is_temporary=is_temporary)
            if not is_temporary:
                self._ran(recipe.job, dialect, event)
        for move in named.values() if self._times else ():
            self._move(move, event, script)

    def _stated(self, recipe: Recipe) -> Recipe:
        names = [(name, name) for name in recipe.sources if not isinstance(name, str)]
        return self._led_through(identified(recipe), names)


def _with_columns(move: Move, recorded: Recorded) -> Recipe:
    origin = move.recipe.origin
    for write in recorded.writes:
        if write.columns and origin and write.target[-len(origin) :] == origin:
            return replace(move.recipe, columns=write.columns)
    return move.recipe


def _unknown(old: TableName, new: TableName, rename: Recipe) -> Recipe:
    """Of a table that the log never saw filled, the rename itself is all that is known."""
    if is_staging(old):
        return replace(rename, lines=(), sources=(), origin=new, gap="unseen")
    return replace(rename, sources=(old,), origin=new, defines=True)


def _holds_without_order(move: Move) -> bool:
    if move.step.kind == "rename":
        return is_staging(move.targets[0]) and not is_staging(move.targets[1])
    return move.step.kind in ("read", "create", "fill", "define", "call", "refresh")
