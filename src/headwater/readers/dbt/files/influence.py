"""Tells which macros and variables a model's code depends on, and which of those have changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from headwater.readers.dbt.files.calls import TAG
from headwater.readers.dbt.files.packages import Package
from headwater.readers.dbt.files.scaffold import Scaffold
from headwater.readers.loose import mapping

_WORD = re.compile(r"\w+")
_CALLED = re.compile(r"""(\w+)\s*\(|dispatch\(\s*['"](\w+)""")
_VARIABLE = re.compile(r"""\bvar\b(?:\s*\(\s*['"]([^'"]+)['"]\s*[,)])?""")
_VAR = "var "
"""Sets a variable's name apart from a macro's. Alone, it is a variable whose name is computed."""
# Through these a template can reach a macro without naming it.
_REFLECTION = frozenset({"context", "render"})
_INTROSPECTION = frozenset({"get_columns_in_relation", "run_query", "statement"})
_DESCRIPTIONS = frozenset({"graph", "model"})


class Influence:
    def __init__(self, packages: Sequence[Package], scaffold: Scaffold) -> None:
        own = {package.name for package in packages}
        self._own: dict[str, list[str]] = defaultdict(list)
        self._others: dict[str, list[str]] = defaultdict(list)
        self._changed: set[str] = set()
        self._variables_known = True
        self._reached: dict[frozenset[str], frozenset[str]] = {}
        self._uses: dict[str, set[str]] = {}
        for name, macros in scaffold.macros.items():
            for meaning, text in _meanings({} if name in own else macros):
                self._others[meaning].append(text)
        for package in packages:
            then = scaffold.settings_then(package)
            self._variables_known &= then is not None
            now = {*_meanings(package.macros), *_variables(package.settings)}
            before = {
                *_meanings(scaffold.macros.get(package.name, {})),
                *_variables(then or package.settings),
            }
            self._changed.update(name for name, _ in now ^ before)
            for name, text in sorted(now):
                self._own[name].append(text)

    def reach(self, template: str) -> frozenset[str]:
        """Return the names that a template uses, at any depth. There may be more than it really calls."""
        start = frozenset(_names(template, every_word=True))
        start = frozenset(name for name in start if self._counts(name))
        if start not in self._reached:
            reached, pending = set(start), list(start)
            while pending:
                more = self._used_by(pending.pop()) - reached
                reached |= more
                pending += more
            self._reached[start] = frozenset(reached)
        return self._reached[start]

    def has_changed(self, reached: frozenset[str]) -> bool:
        return not reached.isdisjoint(self._changed)

    def may_have_changed(self, reached: frozenset[str]) -> bool:
        unsure = not self._variables_known and any(name.startswith(_VAR) for name in reached)
        return unsure or self.has_changed(reached)

    def asks_warehouse(self, reached: frozenset[str]) -> bool:
        return not reached.isdisjoint(_INTROSPECTION)

    def reads_descriptions(self, reached: frozenset[str]) -> bool:
        """Tell whether the code may look at what YAML says of a node, such as its columns' `meta`."""
        return not reached.isdisjoint(_DESCRIPTIONS)

    def definitions(self, reached: frozenset[str]) -> list[str]:
        """Return the text of the project's own macros and variables among these names."""
        return [text for name in sorted(reached) for text in self._own.get(name, ())]

    def _counts(self, name: str) -> bool:
        known = (self._own, self._others, self._changed, _REFLECTION, _INTROSPECTION, _DESCRIPTIONS)
        return name.startswith(_VAR) or any(name in names for names in known)

    def _used_by(self, name: str) -> set[str]:
        if name not in self._uses:
            used = {word for text in self._own.get(name, ()) for word in _names(text, every_word=True)}
            # dbt's own macros are many, and their variables have the names of others.
            used.update(
                word for text in self._others.get(name, ()) for word in _names(text, every_word=False)
            )
            if name == _VAR or name in _REFLECTION:
                every = (*self._own, *self._changed)
                used.update(word for word in every if name != _VAR or word.startswith(_VAR))
            self._uses[name] = set(filter(self._counts, used))
        return self._uses[name]


def _meanings(macros: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """`duckdb__cents` is what a call of `cents` is dispatched to."""
    for name, text in macros.items():
        yield name, text
        if dispatched := name.partition("__")[2]:
            yield dispatched, text


def _variables(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in mapping(settings.get("vars")).items():
        yield f"{_VAR}{name}", _shown(name, value)
        # A mapping is a value, or a package's own variables.
        for inner, item in mapping(value).items():
            yield f"{_VAR}{inner}", _shown(f"{name}.{inner}", item)


def _shown(name: str, value: Any) -> str:
    return f"{name}: {value}" if isinstance(value, str) else f"{name} = {value!r}"


def _names(text: str, *, every_word: bool) -> Iterator[str]:
    for tag in TAG.findall(text):
        if tag.startswith("{#"):
            continue
        # A relation's `render` is not the function of that name.
        tag = tag.replace(".render(", "(")
        if "config." in tag or "graph." in tag:
            yield "model"
        yield from (_VAR + name for name in _VARIABLE.findall(tag))
        yield from _WORD.findall(tag) if every_word else map("".join, _CALLED.findall(tag))
