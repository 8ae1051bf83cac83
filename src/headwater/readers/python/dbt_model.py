"""Follows a dbt Python model from its `dbt.ref` calls to the frame that it returns."""

import ast
from collections.abc import Callable

from headwater.model.errors import HeadwaterError
from headwater.model.facts import SqlFact
from headwater.model.problems import Problem
from headwater.readers.python.interpreter import Interpreter
from headwater.readers.python.reader import within_limits
from headwater.readers.python.statements import run_block
from headwater.readers.python.steps import ancestors
from headwater.readers.python.values import Call, Frame, Function, Thing, Value, word

Parent = Callable[[str, list[str]], str | None]
"""Gives the key of the node that `ref` or `source` means by these arguments."""


def follow_model(
    code: str, file: str, key: str, parent: Parent, *, is_pandas: bool
) -> tuple[SqlFact, tuple[Problem, ...]] | None:
    """Return None where the code gives no frame that was made from its parents alone."""
    run = Interpreter(file, None, lambda name: None)

    def dbt_input(call: Call) -> Value:
        found = parent(call.name, [word(each) or "" for each in call.args])
        return (
            Frame(run.steps.source(found, word(call.args[-1]) or ""), is_pandas)
            if found
            else Thing(call.name)
        )

    run.dbt_input, run.steps.dots_qualify = dbt_input, not is_pandas
    try:
        with within_limits(file):
            run_block(run, ast.parse(code).body, [])
            model = run.scope.get("model")
            arguments = [Thing("dbt"), Thing("session")]
            result = run.call(model, Call("", arguments, {}, file)) if isinstance(model, Function) else None
    except (SyntaxError, ValueError, HeadwaterError):
        return None
    # dbt takes only a frame, so anything else is what some unknown function made of columns.
    frame = result if isinstance(result, Frame) else None
    sources = {step.source for step in ancestors([frame.step])} - {None} if frame else set()
    if frame is None or not sources or sources & run.effects.assets.keys():
        return None
    return run.effects.frame_script(key, key, frame.step)
