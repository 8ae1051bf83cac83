"""Renders Jinja with only the given names, and within a budget of work."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_TEMPLATE = 1_000_000
MAX_WORK = 5_000_000
"""Characters that one model may produce, those of intermediate values included."""

_STEP = 25
"""What a turn of a loop or an item of a list costs, in characters."""

_FILTERS = (
    "capitalize count d default first int join last length list lower map max min reject replace reverse "
    "select sort string title trim unique upper"
)
_METHODS = (
    "append endswith extend get items join keys lower lstrip replace rstrip split startswith strip update "
    "upper values"
)
_REFUSED_TAGS = (nodes.Macro, nodes.CallBlock, nodes.Import, nodes.FromImport, nodes.Include, nodes.Extends)
_GROWING = (nodes.Concat, nodes.Add, nodes.Filter, nodes.List, nodes.Tuple, nodes.Dict, nodes.Getitem)
RENDERING_COST = 10_000
"""What a variable that holds Jinja takes from the budget, since it may name others without end."""
NO_DEFAULT = object()


class NeedsDbt(Exception):
    """A template can't be rendered here. The message is a clause that says why."""


class _Metering(NodeTransformer):
    """Routes each value that could grow, and each loop, through the budget."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.Filter | nodes.Test) and isinstance(node.node, nodes.Name):
            node.node = _through("_charged", node.node)
        if isinstance(node, nodes.For):
            node.iter = _through("_turns", node.iter)
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("_charged", child) for child in node.nodes]
        elif isinstance(node, nodes.Compare | nodes.Operand):
            node.expr = _through("_charged", node.expr)
        elif isinstance(node, _GROWING) and getattr(node, "ctx", "load") == "load":
            # The filter of a `set` or `filter` block has no operand of its own.
            return (
                node if isinstance(node, nodes.Filter) and node.node is None else _through("_charged", node)
            )
        return node


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self) -> None:
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(
            undefined=StrictUndefined, optimized=False, keep_trailing_newline=True, extensions=extensions
        )
        self.budget = MAX_WORK
        self.globals = {"range": self.globals["range"]}
        self.filters = {name: self.filters[name] for name in _FILTERS.split()}
        # Taking the context keeps Jinja from evaluating these while it compiles.
        self.filters["_charged"] = pass_context(lambda _, value: self._charged(value))
        self.filters["_turns"] = pass_context(lambda _, items: self._turns(items))
        self.filters["join"] = lambda items, d="": self._method(str(d).join, [str(item) for item in items])
        self.filters["replace"] = lambda text, *args: self._method(str(text).replace, *args)

    def refill(self) -> None:
        self.budget = MAX_WORK

    def tree(self, template: str) -> nodes.Template:
        if len(template) > MAX_TEMPLATE:
            raise NeedsDbt(f"it is longer than {MAX_TEMPLATE:,} characters")
        try:
            return self.parse(template)
        except TemplateSyntaxError as error:
            raise NeedsDbt(
                f"its Jinja fails on line {error.lineno}: {str(error.message).rstrip('.')}"
            ) from None
        except (RecursionError, ValueError):
            raise NeedsDbt("its Jinja nests too deep") from None

    def run(self, tree: nodes.Template, names: Mapping[str, Any]) -> str:
        try:
            self._check(tree, names)
            metered = _Metering().visit(tree).set_environment(self)
            return self.from_string(metered).render(names)
        except (RecursionError, SyntaxError, MemoryError):
            raise NeedsDbt("its Jinja nests too deep") from None
        except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
            raise NeedsDbt(f"its Jinja fails without dbt: {str(error).rstrip('.')}") from None

    def _check(self, tree: nodes.Template, names: Mapping[str, Any]) -> None:
        if any(isinstance(node, (*_REFUSED_TAGS, nodes.Block)) for node in tree.find_all(nodes.Stmt)):
            raise NeedsDbt("it defines or calls a macro")
        used = list(tree.find_all(nodes.Name))
        # Refused up front: `{% if target is defined %}` would otherwise take the wrong branch in silence.
        known = {*names, *self.globals, "loop", *(name.name for name in used if name.ctx != "load")}
        for name in used:
            if name.name not in known:
                raise NeedsDbt(f"it uses `{name.name}`")

    def spend(self, amount: int) -> None:
        self.budget -= amount
        if self.budget < 0:
            raise NeedsDbt(f"rendering it takes more than {MAX_WORK:,} characters of work")

    def _charged(self, value: Any) -> Any:
        pending = [value]
        while pending:
            item = pending.pop()
            self.spend(_STEP + (len(item) if isinstance(item, str | range) else 0))
            if isinstance(item, dict):
                pending += item.items()
            elif isinstance(item, list | tuple):
                pending += item
        return value

    def _turns(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.spend(_STEP)
            yield item

    def _method(self, method: Callable[..., Any], *args: Any) -> Any:
        owner: Any = getattr(method, "__self__", None)
        args = tuple(list(arg) if isinstance(arg, Iterator) else arg for arg in args)
        self._charged(args if method.__name__ == "append" else [owner, args])
        # These two can make a result far larger than their inputs, so it is paid for before it is made.
        if method.__name__ == "join":
            self.spend(len(owner) * len(args[0]))
        elif method.__name__ == "replace":
            self.spend(owner.count(args[0]) * len(args[1]))
        return method(*args)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(getattr(function, "__self__", None), str | list | dict):
            return self._method(function, *args)
        return self._charged(super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        limit = 64 if operator == "**" else 2**64
        if not all(isinstance(side, int | float) and abs(side) <= limit for side in (left, right)):
            raise NeedsDbt(f"it uses `{operator}` on text or on a large number")
        return super().call_binop(context, operator, left, right)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return super().is_safe_attribute(obj, attr, value) and (
            not callable(value) or attr in _METHODS.split()
        )

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A relation has more attributes in dbt, so one that is missing here can't count as undefined.
        if not isinstance(obj, dict) and not hasattr(obj, attribute):
            self.unsafe_undefined(obj, attribute)
        return super().getattr(obj, attribute)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Any:
        raise NeedsDbt(f"it uses `{attribute}`")
