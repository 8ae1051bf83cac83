"""Finds the `ref`, `source` and `config` calls in a model's code, as `dbt parse` does."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jinja2 import nodes

from headwater.readers.dbt.files.scaffold import EarlierNode
from headwater.readers.dbt.files.values import Guess, Values, as_data
from headwater.readers.dbt.sandbox import NeedsDbt
from headwater.readers.loose import mapping

_STRING = r"""(?:'[^'\n]*'|"[^"\n]*")"""
_ARGUMENTS = (
    rf"\(\s*(?P<first>{_STRING})\s*(?:,\s*(?P<second>{_STRING})\s*)?"
    r"""(?:,\s*v(?:ersion)?\s*=\s*['"]?(?P<version>[\w.]+)['"]?\s*)?,?\s*\)"""
)
_CALL = re.compile(rf"(?<![\w.])(?P<function>ref|source|metric)\s*{_ARGUMENTS}")
_LONE_CALL = re.compile(rf"\{{\{{-?\s*(?:ref|source)\s*{_ARGUMENTS}\s*-?\}}\}}")
_TAG_START = re.compile(r"\{[{%#]")
TAG = re.compile(r"\{#.*?#\}|\{[{%](?:'[^']*'|\"[^\"]*\"|(?![}%]\}).)*+", re.DOTALL)
"""A comment, or a tag up to its end."""
_PLAIN_NAMES = frozenset({"ref", "source", "config", "this", "is_incremental"})


class Call(NamedTuple):
    function: str
    names: tuple[str, ...]
    version: str | None = None
    certain: bool = True
    """False where it may lie in a branch that dbt doesn't take."""

    def __str__(self) -> str:
        version = [] if self.version is None else [f"v={self.version}"]
        return f"{self.function}({', '.join([*map(repr, self.names), *version])})"


@dataclass
class Parsed:
    calls: list[Call] = field(default_factory=list)
    configs: list[dict[str, Any]] = field(default_factory=list)
    exact: bool = True
    """False where a macro, or a branch that can't be decided here, may add or hide calls."""


def calls_in(text: str, *, certain: bool = True) -> list[Call]:
    """Return the calls with literal arguments in an expression, such as an exposure's `depends_on`."""
    return [_matched(match, certain) for match in _CALL.finditer(text)]


def calls_in_tags(template: str, *, certain: bool) -> list[Call]:
    tags = (tag for tag in TAG.findall(template) if not tag.startswith("{#"))
    return [call for tag in tags for call in calls_in(tag, certain=certain)]


def line_of(call: Call, text: str) -> int | None:
    for match in _CALL.finditer(text.replace("dbt.", "    ")):
        if _matched(match, call.certain) == call:
            return text.count("\n", 0, match.start()) + 1
    return None


def recorded_calls(node: EarlierNode) -> list[Call]:
    """Return the calls that dbt itself saw. Before 1.5 a `ref` was a list of names."""
    calls = [Call("source", tuple(names)) for names in node.sources or ()]
    for ref in node.refs or ():
        names = ref if isinstance(ref, list) else [mapping(ref).get("package"), mapping(ref).get("name")]
        calls.append(_call("ref", filter(None, names), mapping(ref)))
    return calls


def _matched(match: re.Match[str], certain: bool) -> Call:
    names = tuple(text[1:-1] for text in (match["first"], match["second"]) if text)
    return Call(match["function"], names, match["version"], certain)


def _call(function: str, names: Iterable[Any], keywords: dict[str, Any]) -> Call:
    version = keywords.get("version", keywords.get("v"))
    return Call(function, tuple(map(str, names)), None if version is None else str(version))


def parse_sql(template: str, values: Values) -> Parsed:
    # Most models hold only plain calls, and Jinja's parser would take most of the time.
    if not _TAG_START.search(_LONE_CALL.sub("", template)):
        return Parsed(calls_in_tags(template, certain=True))
    try:
        tree = values.sandbox.tree(template)
    except NeedsDbt:
        return Parsed(calls_in_tags(template, certain=False), exact=False)
    parsed = _as_written(tree, values)
    if not parsed.exact:
        with suppress(NeedsDbt):
            return _as_run(template, values)
    return parsed


def parse_configs(template: str, values: Values, cache: dict[str, Parsed]) -> Parsed | None:
    """Read only the `config` calls, if no statement comes before them. Many models have the same ones."""
    tags = [tag for tag in TAG.findall(template) if not tag.startswith("{#")]
    last = max((at for at, tag in enumerate(tags) if "config" in tag), default=-1)
    if any(tag.startswith("{%") for tag in tags[: last + 1]):
        return None
    head = "".join(f"{tag}}}}}" for tag in tags[: last + 1] if "config" in tag)
    if head not in cache:
        try:
            cache[head] = Parsed([], _as_written(values.sandbox.tree(head), values).configs, exact=False)
        except NeedsDbt:
            return None
    return cache[head]


def _as_written(tree: nodes.Template, values: Values) -> Parsed:
    parsed = Parsed()
    unexplained = {id(name) for name in tree.find_all(nodes.Name) if name.name not in _PLAIN_NAMES}
    for call, certain in _calls_below(tree, certain=True):
        function = call.node.name if isinstance(call.node, nodes.Name) else None
        if function not in ("ref", "source", "config"):
            continue
        unexplained -= set(map(id, call.find_all(nodes.Name)))
        arguments = [values.of_expression(argument) for argument in call.args]
        keywords = {keyword.key: _constant(keyword.value, values) for keyword in call.kwargs}
        known = not any(isinstance(value, Guess) for value in (*arguments, *keywords.values()))
        parsed.exact &= certain and known and not (call.dyn_args or call.dyn_kwargs)
        if function == "config":
            config = mapping(arguments[0]) if arguments else keywords
            parsed.configs.append(config if certain else {key: Guess(it) for key, it in config.items()})
        elif known and arguments:
            parsed.calls.append(_call(function, arguments, keywords)._replace(certain=certain))
    parsed.exact &= not unexplained
    return parsed


def _constant(expression: nodes.Expr, values: Values) -> Any:
    if isinstance(expression, nodes.List) and all(isinstance(item, nodes.Const) for item in expression.items):
        return [values.of_expression(item) for item in expression.items]
    return values.of_expression(expression)


def _calls_below(node: nodes.Node, *, certain: bool) -> Iterator[tuple[nodes.Call, bool]]:
    pending = [(node, certain)]
    while pending:
        node, certain = pending.pop()
        if isinstance(node, nodes.Call):
            yield node, certain
        branches = isinstance(node, nodes.If | nodes.For | nodes.CondExpr | nodes.And | nodes.Or)
        pending += reversed([(child, certain and not branches) for child in node.iter_child_nodes()])


def _as_run(template: str, values: Values) -> Parsed:
    parsed = Parsed()

    def record(function: str, *names: Any, **keywords: Any) -> str:
        parsed.calls.append(_call(function, names, keywords))
        return "relation"

    def config(settings: Any = None, **keywords: Any) -> str:
        parsed.configs.append(mapping(as_data(settings or keywords)))
        return ""

    # dbt parses as for a first run, and the reader renders as for a later one.
    for incremental in (True, False) if "is_incremental" in template else (False,):
        parsed.configs.clear()
        values.sandbox.refill()
        names = values.names(
            guessing=False,
            ref=lambda *names, **keywords: record("ref", *names, **keywords),
            source=lambda *names: record("source", *names),
            config=config,
            this="relation",
            is_incremental=lambda answer=incremental: answer,
        )
        values.sandbox.run(values.sandbox.tree(template), names)
    return parsed


def parse_python(code: str) -> Parsed:
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Parsed(calls_in(code.replace("dbt.", " "), certain=False), exact=False)
    parsed = Parsed()
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Name("dbt"), "ref" | "source" | "config" as function)):
                # dbt takes only literals here too.
                with suppress(ValueError, TypeError):
                    keywords = {
                        str(word.arg): as_data(ast.literal_eval(word.value)) for word in node.keywords
                    }
                    if function == "config":
                        parsed.configs.append(keywords)
                    else:
                        parsed.calls.append(_call(function, map(ast.literal_eval, node.args), keywords))
    return parsed
