"""Evaluates the Jinja in settings. What depends on the environment or on a macro is only a guess."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from jinja2 import Undefined, nodes

from headwater.readers.dbt.sandbox import NO_DEFAULT, RENDERING_COST, NeedsDbt, Sandbox
from headwater.readers.loose import mapping

# dbt renders these later, each with names of its own.
_LATER = frozenset({"tests", "data_tests", "filter", "where", "external"})
HOOKS = frozenset({"pre_hook", "post_hook", "pre-hook", "post-hook", "sql_header"})


@dataclass(frozen=True)
class Guess:
    """A value that only dbt can know. An earlier manifest's is better, if there is one."""

    value: Any = None


def settled(value: Any, earlier: Any = None) -> Any:
    """Replace each guess by what `earlier`, a record or a dict, has in the same place."""
    if isinstance(value, Guess):
        return settled(value.value) if earlier is None else earlier
    if isinstance(value, list):
        return [settled(item) for item in value]
    if not isinstance(value, dict):
        return value
    if isinstance(earlier, dict):
        return {key: settled(item, earlier.get(key)) for key, item in value.items()}
    fields = getattr(earlier, "__struct_fields__", ())
    return {
        key: settled(item, getattr(earlier, key) if key in fields else None) for key, item in value.items()
    }


def is_true(value: Any) -> bool:
    return str(value).strip().lower() not in ("false", "0", "none", "")


def _new_sandbox() -> Sandbox:
    sandbox = Sandbox()
    sandbox.filters |= {"as_bool": is_true, "as_text": str, "as_number": float, "as_native": lambda it: it}
    return sandbox


@dataclass
class Values:
    """One package's view of the project."""

    scopes: Sequence[Mapping[str, Any]] = ()
    """The places that a variable is looked up in, in order."""
    target: Any = None
    docs: Callable[[str], str | None] = lambda _: None
    sandbox: Sandbox = field(default_factory=_new_sandbox)

    def of(self, value: Any) -> Any:
        """Return data from a YAML file with its templates rendered."""
        if isinstance(value, dict):
            return {
                str(key): item
                if str(key).lstrip("+") in _LATER or str(key).lstrip("+") in HOOKS
                else self.of(item)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.of(item) for item in value]
        if isinstance(value, str) and ("{{" in value or "{%" in value):
            return self._attempt(lambda names: self._rendered(value, names))
        return value if isinstance(value, str | int | float | None) else str(value)

    def of_expression(self, expression: nodes.Expr) -> Any:
        return self._attempt(lambda names: self._evaluated(expression, names))

    def names(self, *, guessing: bool, **more: Any) -> dict[str, Any]:
        """Return the names that a template may use. The environment is never read: it holds secrets."""
        names: dict[str, Any] = {"doc": self._doc, **more}
        names["var"] = lambda name, default=NO_DEFAULT: self._variable(name, default, names)
        if guessing:
            names["env_var"] = _default_of
        if self.target and self.target.type:
            names["target"] = self.target if guessing else SimpleNamespace(type=self.target.type)
        return names

    def _attempt(self, evaluate: Callable[[dict[str, Any]], Any]) -> Any:
        for guessing in (False, True):
            self.sandbox.refill()
            with suppress(NeedsDbt):
                value = evaluate(self.names(guessing=guessing))
                return Guess(value) if guessing else value
        return Guess()

    def _rendered(self, text: str, names: dict[str, Any]) -> Any:
        tree = self.sandbox.tree(text)
        match tree.body:
            # A lone expression keeps its type, as `as_bool` and the like mean it to.
            case [nodes.Output(nodes=[expression])]:
                return self._evaluated(expression, names)
        return self.sandbox.run(tree, names)

    def _evaluated(self, expression: nodes.Expr, names: dict[str, Any]) -> Any:
        if isinstance(expression, nodes.Const):
            return expression.value
        kept: list[Any] = []
        call = nodes.Call(nodes.Name("_keep", "load"), [expression], [], None, None)
        tree = nodes.Template([nodes.ExprStmt(call)]).set_lineno(1)
        assert isinstance(tree, nodes.Template)
        self.sandbox.run(tree, names | {"_keep": lambda value: kept.append(as_data(value))})
        return kept[0]

    def _variable(self, name: str, default: Any, names: dict[str, Any]) -> Any:
        for scope in self.scopes:
            if name in scope:
                if isinstance(scope[name], str) and "{" in scope[name]:
                    self.sandbox.spend(RENDERING_COST)
                    return self.sandbox.run(self.sandbox.tree(scope[name]), names)
                return deepcopy(scope[name])
        if default is NO_DEFAULT:
            raise NeedsDbt(f"it needs the value of var({name!r})")
        return default

    def _doc(self, *names: str) -> str:
        if (text := self.docs(names[-1])) is None:
            raise NeedsDbt(f"it needs doc({names[-1]!r})")
        return text


def as_data(value: Any) -> Any:
    """Return what a template made as the plain data that a manifest holds."""
    if isinstance(value, dict):
        return {str(key): as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, Undefined):
        raise NeedsDbt("it uses a name that is not defined")
    return value if isinstance(value, str | int | float | None) else str(value)


def variable_scopes(package: str, *settings: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return where a package's variables are looked up, given the root's settings and then its own."""
    variables = [mapping(each.get("vars")) for each in settings]
    return [scope for own in variables for scope in (mapping(own.get(package)), own)]


def _default_of(name: str, default: Any = NO_DEFAULT) -> Any:
    if default is NO_DEFAULT:
        raise NeedsDbt(f"it needs env_var({name!r})")
    return default
