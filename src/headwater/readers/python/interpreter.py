"""What is known while one file is read: its variables, its functions and its frames."""

import ast
import re
from collections import ChainMap
from collections.abc import Callable

from headwater.readers.python import (
    expressions,
    groups,
    methods,
    series,
    statements,
    texts,
)
from headwater.readers.python.effects import Effects
from headwater.readers.python.series import column
from headwater.readers.python.steps import Steps, TooLong
from headwater.readers.python.values import (
    EVERY,
    Call,
    Frame,
    Function,
    Grouped,
    Method,
    Series,
    Step,
    Text,
    Thing,
    Untraced,
    Value,
    flat,
    word,
)

MOST_NODES = 500_000
MOST_CALLS_DEEP = 12

_CASE = frozenset({"lower", "upper", "strip", "casefold"})


class Interpreter:
    """`locate` gives the place of a line, and `load` the text of a file that the code opens."""

    def __init__(self, file: str, dialect: str | None, load: Callable[[str], Text | None]) -> None:
        self.steps = Steps()
        self.effects = Effects(file, dialect, self.steps)
        self.locate: Callable[[int], str] = lambda line: f"{file}:{line}"
        self.dbt_input: Callable[[Call], Value] = lambda call: Thing(call.name)
        self.scope: ChainMap[str, Value] = ChainMap({"__file__": texts.written(file, file)})
        self.module: Callable[[str, int], Value] = lambda name, level: None
        """Gives a module of the same project, by its name and the dots before that."""
        self.called: set[str] = set()
        """The places of the functions that have run."""
        self.shows = False
        """Printing a frame is a use of it, as in a notebook."""
        self.used: list[Step] = []
        self.uncalled: dict[ast.AST, tuple[Function, Callable[[int], str]]] = {}
        self.platforms: list[str] = []
        self._picked: dict[tuple[Step, str], str] = {}
        self._homes: dict[ast.AST, Callable[[int], str]] = {}
        self._load = load
        self.calling: list[ast.AST] = []
        self._nodes = 0

    def value(self, node: ast.AST | None) -> Value:
        self._nodes += 1
        if self._nodes > MOST_NODES:
            raise TooLong
        handler = None if node is None else expressions.HANDLERS.get(type(node))
        if handler or node is None:
            return handler(self, node) if handler else None
        self.use([self.value(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)])
        return Thing("value")

    def use(self, value: Value) -> None:
        """Note that data goes somewhere that is not followed, so that the file itself is its consumer."""
        for each in flat(list(value.values()) if isinstance(value, dict) else value):
            if isinstance(each, Series):
                self.used += (
                    [self.steps.select(each.step, [each._replace(is_summary=False)])]
                    if each.step
                    else each.others
                )
            elif isinstance(each, Frame):
                self.used.append(each.step)

    def leftovers(self) -> list[Step]:
        """Return the frames that are used, the columns that are only named, and frames that nothing reads."""
        read = {source for step in self.steps.all for source in step.inputs}
        ends = [*self.used, *(step for step in self.steps.all if step not in read)]
        ends = [source for step in ends for source in _followed(step)]
        for (step, name), place in self._picked.items():
            quoted = series.quoted(name)
            if not any(quoted in each.sql for each in self.steps.all) and not step.guessed:
                self.steps.place = place
                ends.append(self.steps.select(step, [column(name)]))
        return ends

    def pick(self, step: Step, name: str) -> Series:
        self._picked.setdefault((step, name), self.steps.place)
        return column(name, step)

    def has_column(self, step: Step, name: str) -> bool:
        """Tell whether the code has shown that a frame has a column."""
        at: Step | None = step
        while at and at.columns is None and (at, name) not in self._picked:
            if at.sets and name.lower() in at.sets:
                return f"as {series.quoted(name)}" in at.sql
            at = at.inputs[0] if at.sets is not None else None
        return at is not None and (at.columns is None or name.lower() in map(str.lower, at.columns))

    def frames(self) -> dict[str, Frame]:
        return {name: value for name, value in self.scope.items() if isinstance(value, Frame)}

    def engine(self, frame: Frame) -> str | None:
        """Return the platform of a frame that writes with no connection of its own."""
        return (
            None
            if frame.is_pandas
            else next((p for p in self.platforms if p in ("spark", "snowflake")), None)
        )

    def frame_of(self, value: Value) -> Frame | None:
        if isinstance(value, Series) and value.step:
            name, step = value.name or "value", value.step
            if not value.is_indexed:
                return Frame(self.steps.select(step, [value._replace(name=name, is_summary=False)]))
            last = (step.columns or (name,))[-1]
            changed = step if value.sql == series.quoted(last) else self.steps.assign(step, {last: value})
            return Frame(self.steps.rename(changed, {last: name}))
        return value if isinstance(value, Frame) else None

    def widened(self, made: Series, name: str) -> Value:
        """Return the frame that a function makes of a column, where the data decides its columns."""
        frame = self.frame_of(made)
        return Frame(self.steps.guess([frame.step], f"{name} is not followed")) if frame else made

    def items_of(self, value: Value) -> list[Value]:
        if isinstance(value, dict):
            return [texts.written(key, self.steps.place) for key in value]
        return list(value)

    def text_of(self, path: Text) -> Value:
        return (None if path.holes else self._load(path.text)) or Thing("file")

    def attempt(self, operation: Callable[[], Step], inputs: list[Frame], name: str) -> Step:
        try:
            return operation()
        except Untraced:
            return self.steps.guess([each.step for each in inputs], f"{name} is not followed")

    def grouped(self, grouped: Grouped, call: Call) -> Value:
        return groups.method(self, grouped, call)

    def condition(self, text: Value, step: Step) -> Series:
        """Return the condition of pandas's `query`, which is Python in which bare names are columns."""
        names = re.findall(r"`([^`]*)`", source := word(text) or "")
        source = re.sub(r"`([^`]*)`", lambda match: f"_column_{names.index(match[1])}", source)
        try:
            tree = ast.parse(
                re.sub(r"""('[^']*'|"[^"]*")|@""", lambda m: m[1] or "_outer_", source).strip(), mode="eval"
            )
        except (SyntaxError, ValueError):
            raise Untraced from None
        meanings = {}
        for name in (node.id for node in ast.walk(tree) if isinstance(node, ast.Name)):
            own = names[int(name[8:])] if name.startswith("_column_") and name[8:].isdecimal() else name
            meanings[name] = (
                self.scope.get(name[7:], Thing(name[7:])) if name.startswith("_outer_") else column(own, step)
            )
        outer, locate, place = self.scope, self.locate, self.steps.place
        self.scope, self.locate = ChainMap(meanings), lambda line: place
        try:
            return series.of(self.value(tree.body))
        finally:
            self.scope, self.locate = outer, locate

    def only_changes_case(self, function: Value) -> bool:
        """Names match in any letter case, so such a renaming changes nothing."""
        if isinstance(function, Function):
            function = self.call(function, Call("", [Thing("name")], {}, self.steps.place))
        if not isinstance(function, Thing):
            return False
        first, *rest = function.path.split(".")
        return first in ("name", "columns", "str") and bool(rest) and set(rest) <= _CASE | {"str"}

    def define(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, owner: Value = None
    ) -> Function:
        function = Function(node, self.scope, owner)
        if node not in self._homes and not isinstance(node, ast.Lambda):
            self.uncalled[node] = function, self.locate
        self._homes[node] = self.locate
        return function

    def call(self, callee: Value, call: Call) -> Value:
        if isinstance(callee, Method):
            return methods.call_method(self, callee.owner, call._replace(name=callee.name))
        if isinstance(callee, Thing):
            if isinstance(start := callee.attributes.get("__init__"), Function):
                self.call(start, call)
            if callee.attributes:
                return callee
            head, _, name = callee.path.rpartition(".")
            return methods.call_method(
                self,
                Thing(head, callee.dialect, callee.held, options=callee.options),
                call._replace(name=name),
            )
        if (
            not isinstance(callee, Function)
            or callee.node in self.calling
            or len(self.calling) > MOST_CALLS_DEEP
        ):
            return methods.call_method(self, Thing(""), call._replace(name=call.name or "function"))
        self.uncalled.pop(callee.node, None)
        self.called.add(self._homes[callee.node](callee.node.lineno))
        outer, locate = self.scope, self.locate
        self.scope, self.locate = callee.scope.new_child(), self._homes[callee.node]
        self.calling.append(callee.node)
        try:
            return statements.run_function(self, callee, call)
        finally:
            self.scope, self.locate, self.steps.place = outer, locate, call.place
            self.calling.pop()


def _followed(step: Step) -> list[Step]:
    """What an unknown function returns is no use of its own, so its arguments stand for it."""
    found, waiting = [], [step]
    while waiting:
        step = waiting.pop()
        if EVERY in step.guessed:
            waiting += step.inputs
        else:
            found.append(step)
    return found
