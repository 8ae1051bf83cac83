"""Steps through statements. Both ways of a branch are taken, and a loop over unknown items runs once."""

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from headwater.readers.python import expressions, imports, series
from headwater.readers.python.series import column, holds_data
from headwater.readers.python.values import (
    Call,
    Frame,
    Function,
    Grouped,
    Method,
    Row,
    Series,
    Step,
    Text,
    Thing,
    Untraced,
    Value,
    flat,
    word,
    words,
)

if TYPE_CHECKING:
    from headwater.readers.python.interpreter import Interpreter

MOST_ROUNDS = 100

_State = tuple[dict[str, Value], dict[Frame, Step]]
_Returned = list[tuple[Value, Value]]
"""Each value that a function may return, with the condition for it."""


def run_block(run: "Interpreter", body: Sequence[ast.stmt], returned: _Returned, test: Value = None) -> bool:
    """Tell whether the code goes on after the block."""
    for node in body:
        run.steps.place, run.steps.label = (
            run.locate(node.lineno),
            None if len(run.scope.maps) == 1 else run.steps.label,
        )
        match node:
            case ast.Return(value):
                returned.append((test, run.value(value)))
                return False
            case ast.Raise() | ast.Continue() | ast.Break():
                return False
            case ast.If(condition, then, otherwise):
                if not _branch(run, run.value(condition), then, otherwise, returned):
                    return False
            case ast.For() | ast.AsyncFor():
                _loop(run, node, returned)
            case ast.While(_, inner):
                run_block(run, inner, returned)
            case ast.With(items, inner) | ast.AsyncWith(items, inner):
                for item in items:
                    assign(run, item.optional_vars, run.value(item.context_expr))
                if not run_block(run, inner, returned, test):
                    return False
            case ast.Try(inner, handlers, otherwise, last):
                goes_on = run_block(run, [*inner, *otherwise], returned, test)
                if not (run_block(run, last, returned) and (goes_on or handlers)):
                    return False
            case ast.Match(_, cases):
                for each in cases:
                    _branch(run, None, each.body, [], returned)
            case _:
                _simple(run, node)
    return True


def _simple(run: "Interpreter", node: ast.stmt) -> None:
    match node:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) if value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            run.steps.label = getattr(targets[0], "id", None) or getattr(targets[0], "attr", run.steps.label)
            result = run.value(value)
            for target in targets:
                assign(run, target, result)
        case ast.AugAssign(target, operator, value):
            assign(
                run,
                target,
                expressions.combine(run, operator, run.value(target), run.value(value), run.steps.place),
            )
        case ast.Expr(value) | ast.Assert(value):
            result = run.value(value)
            run.use(result if isinstance(result, Series) or run.shows else None)
        case ast.Delete(targets):
            for target in (each for each in targets if isinstance(each, ast.Subscript)):
                if isinstance(frame := run.value(target.value), Frame) and (
                    name := word(run.value(target.slice))
                ):
                    frame.step = run.steps.drop(frame.step, [name], must_exist=True)
        case ast.Import() | ast.ImportFrom():
            imports.run_import(run, node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            is_udf = any("udf" in ast.unparse(each) for each in node.decorator_list)
            run.scope[node.name] = Thing("functions.udf") if is_udf else run.define(node)
        case ast.ClassDef(name=name, body=body):
            # One object stands for the class and for all its instances.
            own = run.scope[name] = Thing(name)
            for member in body:
                if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                    is_static = any(ast.unparse(each) == "staticmethod" for each in member.decorator_list)
                    own.attributes[member.name] = run.define(member, None if is_static else own)
                elif isinstance(member, ast.Assign) and isinstance(member.targets[0], ast.Name):
                    own.attributes[member.targets[0].id] = run.value(member.value)


def run_function(run: "Interpreter", function: Function, call: Call) -> Value:
    node = function.node
    parameters = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    defaults = [*zip(reversed(parameters), reversed(node.args.defaults), strict=False)]
    defaults += (
        (each.arg, default)
        for each, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        if default
    )
    given = {
        name: Thing(name, "spark" if name == "spark" else None)
        for name in (*parameters, *(each.arg for each in node.args.kwonlyargs))
    }
    given |= {name: value for name, default in defaults if (value := run.value(default)) is not None}
    given |= zip(parameters, [function.owner, *call.args] if function.owner else call.args, strict=False)
    run.scope.update(given | call.keywords)
    if isinstance(node, ast.Lambda):
        return run.value(node.body)
    returned: _Returned = []
    run.steps.label = run.steps.label or node.name
    run_block(run, node.body, returned)
    results = [each for each in returned if each[1] is not None]
    result = results.pop()[1] if results else None
    for test, value in reversed(results):
        result = either(run, test, value, result)
    return result


def assign(run: "Interpreter", target: ast.expr | None, value: Value) -> None:
    match target:
        case ast.Name(name):
            run.scope[name] = value
        case ast.Tuple(parts) | ast.List(parts):
            is_whole = isinstance(value, list) and len(value) == len(parts)
            for at, part in enumerate(parts):
                copy = Frame(value.step, value.is_pandas) if isinstance(value, Frame) else Thing("value")
                assign(run, part, value[at] if is_whole else copy)
        case ast.Attribute(holder, name):
            owner = run.value(holder)
            if isinstance(owner, Thing):
                owner.attributes[name] = value
            elif isinstance(owner, Frame) and name == "columns":
                if not run.only_changes_case(value):
                    frame = owner
                    owner.step = run.attempt(
                        lambda: run.steps.rename_in_order(frame.step, words(value)),
                        [owner],
                        "setting columns",
                    )
            elif isinstance(owner, Frame) and name != "index":
                owner.step = run.steps.assign(owner.step, {name: series.of(value)})
        case ast.Subscript(holder, index):
            owner, key = expressions.receiver(run, holder), run.value(index)
            run.steps.place = run.locate(target.lineno)
            if isinstance(owner, dict) and word(key):
                owner[key.text] = value
            elif isinstance(frame := owner.owner if isinstance(owner, Method) else owner, Frame):
                rows, key = (
                    key
                    if isinstance(owner, Method) and isinstance(index, ast.Tuple) and len(key) == 2
                    else (None, key)
                )
                frame.step = run.attempt(
                    lambda: _set_columns(run, frame, rows, key, value), [frame], "this assignment"
                )
            else:
                run.use(value)


def _set_columns(run: "Interpreter", frame: Frame, rows: Value, key: Value, value: Value) -> Step:
    if any(isinstance(each, Series) for each in flat(key)):
        raise Untraced
    names, new = words(key), series.of(value)
    if isinstance(value, Frame) and value.step.columns and len(value.step.columns) == len(names):
        return run.steps.assign(
            frame.step,
            {name: column(own, value.step) for name, own in zip(names, value.step.columns, strict=True)},
        )
    if isinstance(value, Frame):
        new = new._replace(
            doubts=value.step.doubts or ((run.steps.place, "a frame as a column is not followed"),)
        )
    if not isinstance(rows, Series):
        return run.steps.assign(frame.step, dict.fromkeys(names, new))
    # The other rows keep their values, if the column was there before.
    is_there = {name: run.has_column(frame.step, name) for name in names}
    return run.steps.assign(
        frame.step,
        {name: series.choice(rows, new, column(name) if is_there[name] else None) for name in names},
    )


def either(run: "Interpreter", test: Value, one: Value, other: Value) -> Value:
    """Return what stands for a value that may be one or the other."""
    if one is other or other is None:
        return one
    if one is None:
        return other
    if isinstance(one, Frame) and isinstance(other, Frame):
        return Frame(run.steps.stack([one.step, other.step]), one.is_pandas)
    if isinstance(one, Frame) or isinstance(other, Frame):
        return one if isinstance(one, Frame) else other
    if any(map(holds_data, (test, one, other))):
        return series.choice(test, one, other)
    if isinstance(one, Text) and isinstance(other, Text):
        short, long = sorted((one, other), key=lambda each: len(each.text))
        # Code that adds a clause to a query reads all that it did without it.
        return long if long.text.startswith(short.text) else Thing("value")
    if isinstance(one, list) and isinstance(other, list):
        return max(one, other, key=len)
    return one if isinstance(one, Thing) and (one.dialect or one.attributes) else Thing("value")


def _branch(
    run: "Interpreter",
    test: Value,
    then: Sequence[ast.stmt],
    otherwise: Sequence[ast.stmt],
    returned: _Returned,
) -> bool:
    if isinstance(test, bool):
        return run_block(run, then if test else otherwise, returned)
    run.use(test if isinstance(test, Series) and test.is_summary else None)
    before, ends = _state(run), list[_State]()
    for body in (then, otherwise):
        if run_block(run, body, returned, test):
            ends.append(
                (
                    dict(run.scope.maps[0]),
                    {frame: frame.step for frame in (*before[1], *run.frames().values())},
                )
            )
        _restore(run, before)
    if len(ends) < 2:
        _restore(run, ends[0] if ends else before)
        return bool(ends)
    (names, steps), (other_names, other_steps) = ends
    merged = {}
    for name in names | other_names:
        one, other = names.get(name), other_names.get(name)
        if isinstance(one, Frame) and isinstance(other, Frame) and one is not other:
            one, other = Frame(steps[one], one.is_pandas), Frame(other_steps[other], other.is_pandas)
        merged[name] = either(run, test, one, other)
    for frame in steps | other_steps:
        frame.step = run.steps.stack([each[frame] for each in (steps, other_steps) if frame in each])
    run.scope.maps[0].update(merged)
    return True


def _state(run: "Interpreter") -> _State:
    return dict(run.scope.maps[0]), {frame: frame.step for frame in run.frames().values()}


def _restore(run: "Interpreter", state: _State) -> None:
    run.scope.maps[0].clear()
    run.scope.maps[0].update(state[0])
    for frame, step in state[1].items():
        frame.step = step


def _rounds(run: "Interpreter", source: ast.expr, *, maps: bool = False) -> tuple[list[Value], bool]:
    """Return the items of a loop, and whether they are known. One that `maps` gives a value for each."""
    rows = isinstance(source, ast.Call) and isinstance(source.func, ast.Attribute) and source.func
    if (
        rows
        and rows.attr in ("iterrows", "itertuples", "iter_rows")
        and isinstance(frame := run.value(rows.value), Frame)
    ):
        return [[Thing("index"), Row(frame.step)] if rows.attr == "iterrows" else Row(frame.step)], False
    items = run.value(source)
    if isinstance(items, list | dict) and len(items) <= MOST_ROUNDS:
        return run.items_of(items), True
    if isinstance(items, Grouped):
        tests = [series.operation("=", key, Thing("key")) for key in items.keys]
        part = run.steps.keep_rows(items.frame.step, "where {}", tests)
        return [[Thing("value"), Frame(part, items.frame.is_pandas)]], False
    if maps and isinstance(items, Series):
        return [items], False
    run.use(items if isinstance(items, Series) else None)
    # Chunks of a frame have its columns.
    return [
        items
        if isinstance(items, Frame)
        else Thing("name" if getattr(items, "path", "") == "columns" else "item")
    ], False


def _loop(run: "Interpreter", node: ast.For | ast.AsyncFor, returned: _Returned) -> None:
    for item in _rounds(run, node.iter)[0]:
        assign(run, node.target, item)
        run_block(run, node.body, returned)
    run_block(run, node.orelse, returned)


def comprehension(
    run: "Interpreter", node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
) -> Value:
    [loop, *inner], outer = node.generators, run.scope
    items, are_known = _rounds(run, loop.iter, maps=True)

    def value() -> Value:
        return run.value(ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt)

    results, run.scope = [], outer.new_child()
    try:
        for item in items:
            assign(run, loop.target, item)
            tests = [run.value(each) for each in loop.ifs]
            are_known &= not inner and all(isinstance(each, bool) for each in tests)
            results += [value()] if not any(each is False for each in tests) else []
    finally:
        run.scope = outer
    if isinstance(node, ast.DictComp):
        return (
            {key.text: each for key, each in results}
            if are_known and all(word(key) for key, _ in results)
            else Thing("mapping")
        )
    if are_known or all(isinstance(each, Frame | dict) and holds_data(each) for each in results):
        return results
    if holds_data(results):
        return series.applied("list", results)
    return results[0] if isinstance(results[0], Thing) and not loop.ifs else Thing("items")
