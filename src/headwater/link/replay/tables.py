"""The warehouse as the log leaves it: what each table holds, and what a rollback would bring back."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from headwater.link.replay.memory import Memory
from headwater.link.replay.names import is_same, is_staging
from headwater.link.replay.recipes import merged, steady, through, under
from headwater.link.replay.records import Fill, Line, Recipe, Session, Source, Table, Undo
from headwater.link.replay.schemas import Renames, moved, moved_fill
from headwater.model.names import GENERIC, TableName, quote_parts

SHORT_LIFE = 6 * 3600
"""A table that is created, read and dropped within this time was a staging table."""

_MOVES_COLUMN = re.compile(r"\b(?:drop|rename)\s+column\b", re.IGNORECASE).search
_TEMPORARY_SCHEMAS = frozenset({"_session", "pg_temp", "temp", "tempdb", "session"})
_TEMPORARY_IN_SCHEMA = frozenset({"snowflake", "mysql", "oracle", GENERIC})


class Tables:
    """Each change is made by the session, and at the time, that `enter` last gave."""

    def __init__(self, memory: Memory) -> None:
        self._all = memory.tables
        self._summary = memory.summary
        self._namesakes: dict[Source, set[Source]] = {}
        self._key, self._session, self._at = "", Session(), 0.0
        for name in self._all:
            self._index(name)

    def enter(self, key: str, session: Session, at: float) -> None:
        self._key, self._session, self._at = key, session, at

    def lasting(self, name: Source) -> Table | None:
        table = self._all.get(self._known_as(name))
        return table if table and not table.is_dropped else None

    def temporary(self, written: TableName, name: TableName, dialect: str) -> Table | None:
        """`written` is the name as the statement has it."""
        table = self._session.temporaries.get(name[-1])
        if table is None or len(written) == 1 or written[-2].lower() in _TEMPORARY_SCHEMAS:
            return table
        return table if dialect in _TEMPORARY_IN_SCHEMA and table.name[-2:-1] in ((), name[-2:-1]) else None

    def create(self, name: Source, recipe: Recipe, *, is_temporary: bool) -> None:
        old = self._session.temporaries.get(name[-1]) if is_temporary else self._all.get(self._known_as(name))
        if is_temporary or not (old and old.since > self._at):
            earlier = old.fills.get(recipe.job) if old and not is_temporary and not is_staging(name) else None
            fills = {recipe.job: self._fill(_newer(earlier, recipe))}
            if old and not is_temporary and _reads_itself(recipe, name):
                fills = old.fills | fills
            elif old and not is_temporary and old.at > self._at:
                fills |= {job: fill for job, fill in old.fills.items() if fill.at > self._at}
            if old and not is_temporary and old.name != name:
                self._put(old.name, None, False)
            self._put(name, Table(name, fills, self._at, self._at, self._at), is_temporary)
            self._note_reader(name, recipe.sources, is_temporary)

    def fill(self, name: Source, recipe: Recipe, *, is_temporary: bool, overwrites: bool = False) -> None:
        table = self._own(name, is_temporary)
        if table.since > self._at:
            return
        earlier = table.fills.get(recipe.job)
        if earlier and earlier.at > self._at:
            return
        if not is_temporary and _reads_itself(recipe, name) and (overwrites or recipe.temporaries):
            table.is_emptied = False
        elif overwrites or (table.is_emptied and recipe.has_rows):
            table.fills = dict(_without_rows(table, keeps_columns=is_temporary or is_staging(name)))
            table.since = self._at if overwrites else table.since
            table.is_emptied = False
        table.is_dropped = False
        if earlier and recipe.job in table.fills and (is_temporary or is_staging(name)):
            return
        table.fills[recipe.job] = self._fill(_newer(earlier, recipe))
        self._note_reader(name, recipe.sources, is_temporary)

    def complete(self, name: Source, recipe: Recipe) -> None:
        """Add the columns that the warehouse recorded for a write which was already replayed."""
        table = self.lasting(name)
        if table and (fill := table.fills.get(recipe.job)):
            table.fills[recipe.job] = replace(fill, recipe=_newer(fill, recipe))
            self._all.changed.add(table.name)

    def refresh(self, name: TableName) -> list[str]:
        """Return the jobs that fill a materialized view, which have now run again."""
        if self.lasting(name) is None:
            return []
        table = self._own(name, False)
        table.fills = {job: replace(fill, at=max(fill.at, self._at)) for job, fill in table.fills.items()}
        return list(table.fills)

    def alter(self, table: Table, line: Line, *, is_temporary: bool) -> None:
        """A table's definition follows any change. Its other writes follow a dropped or renamed column."""
        for job, fill in list(table.fills.items()):
            follows = fill.recipe.defines or (not is_temporary and _MOVES_COLUMN(line.sql))
            if follows and fill.recipe.lines and table.since <= self._at:
                recipe = under(fill.deepest, table.name)
                if line not in recipe.lines:
                    altered = replace(recipe, lines=(*recipe.lines, line))
                    self._own(table.name, is_temporary).fills[job] = Fill(altered, fill.at, fill.order)

    def empty(self, name: TableName, *, is_temporary: bool) -> None:
        table = self._own(name, is_temporary)
        if all(fill.at <= self._at for fill in table.fills.values()):
            table.is_emptied, table.since = True, max(table.since, self._at)

    def drop(self, name: TableName, *, is_temporary: bool) -> None:
        if is_temporary or is_staging(name):
            self._put(name if is_temporary else self._known_as(name), None, is_temporary)
        elif (table := self.lasting(name)) is None or table.since <= self._at:
            if table and self._is_young(table):
                self._lead_readers_through(table)
            known = self._known_as(name)
            self._put(known, Table(known, {}, self._at, self._at, is_dropped=True), False)

    def drop_schema(self, schema: TableName) -> None:
        """`schema` may also be a database alone."""
        for name in [name for name in self._all if not isinstance(name, str)]:
            if len(name) > len(schema) and name[: len(schema)] == schema:
                self.drop(name, is_temporary=False)

    def drop_views_on(self, name: TableName) -> None:
        for view in [table for table in self._all.values() if _is_view_on(table, name)]:
            if not isinstance(view.name, str) and self.lasting(view.name):
                view.born = None
                self.drop(view.name, is_temporary=False)
                self.drop_views_on(view.name)

    def move_schemas(self, renames: Renames) -> None:
        leaving = [table for name, table in self._all.items() if moved(name, renames) != name]
        for table in leaving:
            self._put(table.name, None, False)
        for table in leaving:
            name = moved(table.name, renames)
            fills = {job: moved_fill(fill, renames) for job, fill in table.fills.items()}
            self._put(
                name, replace(table, name=name, fills=fills, at=self._at, born=None, readers=set()), False
            )

    def content(self, name: TableName, table: Table | None, unknown: Recipe) -> list[Fill]:
        """Return what would move with a table. `unknown` stands for rows that the log did not see come."""
        if table is None or not table.fills:
            return [self._fill(unknown)]
        if len(table.fills) == 1:
            [fill] = table.fills.values()
            recipe = replace(fill.recipe, origin=fill.recipe.origin or name)
            return [replace(fill, recipe=recipe, at=self._at)]
        return [self._fill(merged(table.fills.values(), name))]

    def settle(self, name: TableName, fills: list[Fill], *, is_temporary: bool) -> None:
        """Give a name to what was under another."""
        old = None if is_temporary else self._all.get(self._known_as(name))
        if old and old.since > self._at:
            return
        if not is_temporary and not is_staging(name):
            fills = [replace(fill, recipe=steady(fill.recipe)) for fill in fills]
        if old and old.name != name:
            self._put(old.name, None, False)
        self._put(name, Table(name, {f.recipe.job: f for f in fills}, self._at, self._at), is_temporary)
        self._note_reader(name, [source for fill in fills for source in fill.deepest.sources], is_temporary)

    def undo(self, undos: list[Undo], start: int = 0) -> None:
        """A table that another session has changed since stays as it is."""
        while len(undos) > start:
            undo = undos.pop()
            now = self._all.get(undo.name)
            if undo.is_temporary or now is None or now.session == self._key:
                self._set(undo.name, undo.before, undo.is_temporary)

    def _fill(self, recipe: Recipe) -> Fill:
        self._summary.order += 1
        return Fill(recipe, self._at, self._summary.order)

    def _is_young(self, table: Table) -> bool:
        return table.born is not None and self._at - table.born <= SHORT_LIFE

    def _note_reader(self, name: Source, sources: Iterable[Source], is_temporary: bool) -> None:
        for source in () if is_temporary else sources:
            table = self._all.get(source)
            if table and name not in table.readers and self._is_young(table) and source != name:
                table.readers.add(name)
                self._all.changed.add(source)

    def _lead_readers_through(self, staging: Table) -> None:
        name = staging.name
        assert not isinstance(name, str)
        for reader in sorted(staging.readers, key=str):
            table = self.lasting(reader)
            for job, fill in list(table.fills.items()) if table else ():
                if name in fill.deepest.sources:
                    deeper = through(fill.deepest, {name: staging})
                    dropped = (*fill.dropped, (name, tuple(staging.fills)))
                    self._own(reader, False).fills[job] = replace(fill, through=deeper, dropped=dropped)
                    self._note_reader(reader, deeper.sources, False)

    def _own(self, name: Source, is_temporary: bool) -> Table:
        """Return the table, to be changed in place."""
        known = name if is_temporary else self._known_as(name)
        table = self._session.temporaries.get(name[-1]) if is_temporary else self._all.get(known)
        if table is None:
            table = self._put_new(Table(name), is_temporary)
        elif len(known) < len(name):
            self._put(known, None, False)
            table = self._put_new(replace(table, name=name, fills=dict(table.fills)), False)
        elif self._session.transaction:
            table = self._put_new(replace(table, fills=dict(table.fills)), is_temporary)
        elif not is_temporary:
            table.session = self._key
            self._all.changed.add(known)
        table.at = max(table.at, self._at)
        return table

    def _put_new(self, table: Table, is_temporary: bool) -> Table:
        self._put(table.name, table, is_temporary)
        return table

    def _put(self, name: Source, table: Table | None, is_temporary: bool) -> None:
        if table:
            table.session = self._key
        if transaction := self._session.transaction:
            before = self._session.temporaries.get(name[-1]) if is_temporary else self._all.get(name)
            # A long transaction of like statements needs only what was there before the first.
            start = max((undos for undos, _ in transaction.savepoints.values()), default=0)
            recent = transaction.undos[max(start, len(transaction.undos) - 50) :]
            if not any(undo.name == name and undo.is_temporary == is_temporary for undo in recent):
                transaction.undos.append(Undo(name, before, is_temporary))
        self._set(name, table, is_temporary)

    def _set(self, name: Source, table: Table | None, is_temporary: bool) -> None:
        if is_temporary:
            self._session.temporaries.pop(name[-1], None)
            self._session.temporaries.update({name[-1]: table} if table else {})
            return
        self._all.changed.add(name)
        if table:
            self._all[name] = table
            self._index(name)
        elif self._all.pop(name, None) and (namesakes := self._namesakes.get(name[-2:])):
            namesakes.discard(name)
            if not namesakes:
                del self._namesakes[name[-2:]]

    def _index(self, name: Source) -> None:
        if not isinstance(name, str) and len(name) == 3:
            self._namesakes.setdefault(name[-2:], set()).add(name)

    def _known_as(self, name: Source) -> Source:
        """A name without its database means the one table that has it with one, and the other way round."""
        if name in self._all or isinstance(name, str):
            return name
        namesakes = self._namesakes.get(name[-2:], ())
        if len(name) == 2 and len(namesakes) == 1:
            return next(iter(namesakes))
        return name[-2:] if len(name) == 3 and not namesakes and name[-2:] in self._all else name


def _is_view_on(table: Table, name: TableName) -> bool:
    recipes = (fill.recipe for fill in table.fills.values())
    return any(each.is_view and any(is_same(source, name) for source in each.sources) for each in recipes)


def _newer(earlier: Fill | None, recipe: Recipe) -> Recipe:
    """A shape keeps its first text, and the recorded columns that a run which is still too new lacks."""
    if earlier is None or earlier.recipe.origin != recipe.origin:
        return recipe
    if len(earlier.recipe.lines) != len(recipe.lines) or earlier.recipe.sources != recipe.sources:
        return recipe
    if not recipe.columns or recipe.columns == earlier.recipe.columns:
        return earlier.recipe
    return replace(earlier.recipe, columns=recipe.columns)


def _reads_itself(recipe: Recipe, name: Source) -> bool:
    """A table that is rebuilt from its own rows, say to drop duplicates, still holds what came before."""
    return name in recipe.sources or any(is_same(s, name) for s in recipe.sources if len(s) != len(name))


def _without_rows(table: Table, *, keeps_columns: bool) -> Iterable[tuple[str, Fill]]:
    """A staging table must stay defined, so the query that created it is followed by a TRUNCATE."""
    for job, fill in table.fills.items():
        recipe = fill.recipe
        if recipe.defines and not recipe.has_rows:
            yield job, fill
        elif recipe.defines and keeps_columns and recipe.lines and not isinstance(table.name, str):
            name = table.name if is_staging(table.name) and not recipe.temporaries else table.name[-1:]
            line = Line(f"TRUNCATE TABLE {quote_parts(name, recipe.dialect)}", recipe.lines[-1].place)
            yield job, replace(fill, recipe=replace(recipe, lines=(*recipe.lines, line), has_rows=False))
