"""Turns the two arguments of `diff` into facts."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.graph import Graph
from headwater.model.inputs import Input
from headwater.model.names import GENERIC, dialect_named
from headwater.model.problems import Problem
from headwater.project.collector import collector_paused
from headwater.project.git import Copy
from headwater.project.home import Home, Location, find_home, real
from headwater.project.origins import Committed, OnDisk, Origin, Stored, find_origin
from headwater.project.plan import DECLARED
from headwater.project.side_dbt import read_dbt
from headwater.project.side_inputs import Wanted, declarations_of, in_commit, is_code, on_disk
from headwater.project.side_lightdash import LIGHTDASH, lightdash_of, read_lightdash, stored_models
from headwater.readers.dbt.location import project_above
from headwater.readers.lightdash.reader import models_in
from headwater.readers.registry import PATH_TYPES, reader_for
from headwater.readers.sql_folder import base_of
from headwater.store.snapshot import known_inputs, read_snapshot


class Side(NamedTuple):
    label: str
    """As the user typed it."""
    facts: dict[str, Facts]
    """By input, in order of name. Declarations are among them."""
    memory: bytes
    """Linking's notes, where the side comes from a store."""
    roots: dict[str, Path]
    """For each input that is on disk, the folder that its facts' files are relative to."""


@dataclass
class _Draft:
    label: str
    wanted: list[Wanted] = field(default_factory=list)
    facts: dict[str, Facts] = field(default_factory=dict)
    memory: bytes = b""
    roots: dict[str, Path] = field(default_factory=dict)
    copy: Copy | None = None
    services: list[str] = field(default_factory=list)
    """Of a store's inputs, those that no file or ref can have another version of."""

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Name a file of a ref's copy as git does, since the copy is gone when the error is read."""
        try:
            yield
        except HeadwaterError as error:
            if self.copy is None:
                raise
            ref = self.label.removeprefix("git:").partition(":")[0]
            top, folder = str(self.copy.top), str(self.copy.folder)
            message = str(error).replace(top + os.sep, f"{ref}:").replace(top, ref).replace(folder, "")
            raise HeadwaterError(message if message.startswith(ref) else f"{ref}: {message}") from None


@contextmanager
def read_sides(
    home: Home,
    base: Location,
    head: Location,
    *,
    dialect: str | None = None,
    compile: bool = False,
    stored: Graph | None = None,
) -> Iterator[tuple[Side, Side]]:
    """Read both sides, or raise. The temporary copies of refs last until the block ends."""
    dialect = None if dialect is None else dialect_named(dialect)
    origins = find_origin(home, base, head), find_origin(home, head, base)
    drafts = _Draft(os.fspath(base)), _Draft(os.fspath(head))
    with ExitStack() as copies:
        with collector_paused():
            for draft, origin, other in zip(drafts, origins, reversed(origins), strict=True):
                with draft.explaining():
                    _plan(home, draft, origin, other, copies)
            if compile and not any(each.input.type == "dbt" for draft in drafts for each in draft.wanted):
                raise HeadwaterError(
                    "--compile runs dbt, but neither side is a dbt project. Give a project's folder or a ref."
                )
            _read_all(home, drafts, dialect, compile)
            is_known = any(each.input.type == LIGHTDASH for each in known_inputs(home.store))
            _read_lightdash(drafts, dialect, stored_models(stored) if is_known else set())
            _name_alike(*drafts)
            for draft, origin, opposite in zip(drafts, origins, reversed(drafts), strict=True):
                if not isinstance(origin, Stored):
                    draft.facts |= {name: opposite.facts[name] for name in opposite.services}
                if not isinstance(origin, Stored) and origin.path:
                    _fill_around(home, draft, origin.path, opposite)
        yield _finished(drafts[0]), _finished(drafts[1])


def _plan(home: Home, draft: _Draft, origin: Origin, other: Origin, copies: ExitStack) -> None:
    match origin:
        case OnDisk(path):
            draft.wanted = on_disk(home, path)
        case Committed(repository, commit, path):
            folder = tempfile.TemporaryDirectory(prefix="headwater-", ignore_cleanup_errors=True)
            draft.copy = Copy(repository, commit, real(copies.enter_context(folder)))
            draft.wanted = in_commit(home, draft.copy, path, other)
        case Stored():
            _recall(draft, origin)
    declares = any(each.input.type == DECLARED for each in draft.wanted) or any(
        facts.declarations is not None for facts in draft.facts.values()
    )
    if not declares and (config := home.config()):
        draft.wanted.append(declarations_of(home, config))


def _recall(draft: _Draft, origin: Stored) -> None:
    snapshot = read_snapshot(origin.store, origin.at)
    draft.facts, draft.memory = snapshot.facts, snapshot.memory
    its_home = find_home(origin.store)
    for stored in snapshot.inputs:
        name = stored.input.name
        draft.services += [name] * (name in draft.facts and not is_code(stored.input))
        if stored.error and snapshot.is_newest:
            facts = draft.facts.get(name, Facts())
            failure = Problem("unreadable_input", None, name, stored.error)
            draft.facts[name] = replace(facts, problems=(failure, *facts.problems))
        path = its_home.path_of(stored.input.path)
        if name in draft.facts and stored.input.path and path.exists():
            draft.roots[name] = _root(replace(stored.input, path=str(path)))


def _read_all(home: Home, drafts: tuple[_Draft, _Draft], dialect: str | None, compile: bool) -> None:
    """Read manifests before a compile can replace them, and what has a dialect before what borrows one."""
    settings = _settings(home) if any(draft.wanted for draft in drafts) else []
    queue = []
    for draft, other in (drafts, drafts[::-1]):
        for wanted in (each for each in draft.wanted if each.input.type != LIGHTDASH):
            own = dialect or wanted.input.dialect or _remembered(home, wanted, settings)
            waits = own is None and wanted.input.type != DECLARED
            queue.append(
                ((not wanted.as_built, waits, wanted.input.type == "sql"), draft, other, wanted, own)
            )
    for _, draft, other, wanted, own in sorted(queue, key=lambda entry: entry[0]):
        # A BI tool's files name their own warehouse.
        borrowed = _borrowed(wanted.input.name, other) if wanted.input.type in PATH_TYPES else None
        input = replace(wanted.input, dialect=own or borrowed)
        with draft.explaining():
            if not Path(input.path).exists():
                raise HeadwaterError(
                    f"{input.path}: no such file or folder. Check its path in headwater.yml."
                )
            if input.type == "dbt":
                draft.facts[input.name] = read_dbt(input, wanted, draft.copy, other.wanted, compile=compile)
            else:
                draft.facts[input.name] = reader_for(input.type).read(input)
        draft.roots[input.name] = _root(input)


def _read_lightdash(drafts: tuple[_Draft, _Draft], dialect: str | None, models: set[str]) -> None:
    """A model is an asset only if it is used, so the base is read again where the head uses more of them."""
    both = [each for draft in drafts for each in draft.wanted]
    # A side from a store has its fields already, and the other side must not seem to add them.
    is_stored = bool(models) and not any(draft.memory for draft in drafts)
    for draft, other in (drafts, drafts[::-1], drafts):
        for wanted in lightdash_of(draft.wanted, other.wanted, is_stored=is_stored):
            input = replace(wanted.input, dialect=wanted.input.dialect or dialect)
            if input.name not in draft.facts or models - models_in(draft.facts[input.name]):
                with draft.explaining():
                    draft.facts[input.name] = read_lightdash(input, wanted, both, models)
                draft.roots[input.name] = _root(input)
                models |= models_in(draft.facts[input.name])


def _settings(home: Home) -> list[list[Input]]:
    """Return the inputs that state a dialect: those of headwater.yml, then those of the store."""
    from headwater.readers.config import load_config

    config = home.config()
    listed = list(load_config(config).inputs) if config else []
    return [listed, [stored.input for stored in known_inputs(home.store)]]


def _remembered(home: Home, wanted: Wanted, settings: list[list[Input]]) -> str | None:
    """Return the dialect stated for an input, or else the only one stated for those around or inside it."""
    path = wanted.original
    stated = [
        {home.path_of(each.path): each.dialect for each in inputs if each.type == wanted.input.type}
        for inputs in settings
    ]
    if own := next(filter(None, (dialects.get(path) for dialects in stated)), None):
        return own
    for dialects in stated:
        near = {name for at, name in dialects.items() if at.is_relative_to(path) or path.is_relative_to(at)}
        if len(near) == 1 and None not in near:
            return near.pop()
    return None


def _borrowed(name: str, other: _Draft) -> str | None:
    """Return the dialect of the other side's input of this name, or else the only one that it has."""
    if name in other.facts:
        inputs = [other.facts[name]]
    elif any(each.input.name == name for each in other.wanted):
        return None
    else:
        inputs = list(other.facts.values())
    dialects = {script.dialect for facts in inputs for script in facts.scripts} - {GENERIC}
    return dialects.pop() if len(dialects) == 1 else None


def _root(input: Input) -> Path:
    path = Path(input.path)
    if input.type not in ("dbt", DECLARED):
        return base_of(input)
    project = project_above(path) if input.type == "dbt" else None
    return project or (path if path.is_dir() else path.parent)


def _name_alike(base: _Draft, head: _Draft) -> None:
    """Two single files are versions of one query, whatever each is called."""
    files = [[each.input for each in draft.wanted if each.input.type != DECLARED] for draft in (base, head)]
    if all(len(own) == 1 and own[0].type == "sql" and Path(own[0].path).is_file() for own in files):
        [old], [new] = files
        facts, name = base.facts[old.name], head.facts[new.name].scripts[0].name
        base.facts[old.name] = replace(facts, scripts=(replace(facts.scripts[0], name=name),))


def _fill_around(home: Home, draft: _Draft, path: Path, other: _Draft) -> None:
    """A side that is one part of the other says nothing of the rest, which must not look removed or added."""
    configs = [each.original for each in draft.wanted if each.input.type == DECLARED]
    if any(path in (config, config.parent) for config in configs):
        return
    if all(each.input.name in other.facts for each in draft.wanted if each.input.type != DECLARED):
        for name, facts in other.facts.items():
            beside = name not in draft.facts and not home.path_of(name).is_relative_to(path)
            if beside and facts.declarations is None:
                draft.facts[name] = facts
                if name in other.roots:
                    draft.roots[name] = other.roots[name]


def _finished(draft: _Draft) -> Side:
    return Side(draft.label, dict(sorted(draft.facts.items())), draft.memory, draft.roots)
