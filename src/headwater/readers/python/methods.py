"""Calls and subscripts on a value, by what kind of value it is."""

from typing import TYPE_CHECKING

from headwater.readers.python import frames, functions, groups, outside, series, texts
from headwater.readers.python.series import column, holds_data
from headwater.readers.python.values import (
    EVERY,
    MOST_ITEMS,
    Call,
    Frame,
    Function,
    Grouped,
    Method,
    Row,
    Series,
    Several,
    Text,
    Thing,
    Untraced,
    Value,
    flat,
    vocabulary,
    word,
    words,
)

if TYPE_CHECKING:
    from headwater.readers.python.interpreter import Interpreter

_ONLY_LOOKS = vocabulary(
    "show display info describe printSchema explain hist plot glimpse close to_string to_markdown to_html"
)


def call_method(run: "Interpreter", owner: Value, call: Call) -> Value:
    run.steps.place = call.place
    values = flat([*call.args, *call.keywords.values()])
    if isinstance(owner, Thing):
        return functions.call_on(run, owner, call)
    if isinstance(owner, Text):
        if call.name == "read_text":
            return run.text_of(owner)
        return (
            series.applied(call.name, [owner, *values]) if holds_data(values) else texts.method(owner, call)
        )
    if isinstance(owner, Several):
        return Several(call_method(run, each, call) for each in owner)
    if isinstance(owner, list | dict):
        return _of_container(run, owner, call)
    if isinstance(owner, Series):
        return _of_series(run, owner, call)
    if isinstance(owner, Row) and (name := word(call.given(0))):
        return run.pick(owner.step, name)
    if not isinstance(frame := owner.frame if isinstance(owner, Grouped) else owner, Frame):
        return Thing(call.name)
    if owner is frame and call.name in _ONLY_LOOKS:
        run.use(frame if run.shows or call.name.startswith("to_") else None)
        return Thing(call.name)
    try:
        if isinstance(owner, Grouped):
            return groups.method(run, owner, call)
        return None if outside.write(run, frame, call) else frames.method(run, frame, call)
    except Untraced:
        steps = [each.step for each in (frame, *values) if isinstance(each, Frame)]
        guess = run.steps.guess(steps, f"{call.name} is not followed")
        frame.step = guess if call.keywords.get("inplace") is True else frame.step
        return Frame(guess, frame.is_pandas)


def subscript(run: "Interpreter", owner: Value, key: Value) -> Value:
    if isinstance(owner, Method) and owner.name in ("loc", "iloc", "at"):
        rows, chosen = key if type(key) is tuple and len(key) == 2 else (key, slice(None))
        owner = subscript(run, owner.owner, rows) if isinstance(rows, Series | Function) else owner.owner
        key = chosen
    key = list(key) if type(key) is tuple else key
    if isinstance(owner, Frame):
        return _of_frame(run, owner, key)
    if isinstance(owner, Row) and (name := word(key)):
        return run.pick(owner.step, name)
    if isinstance(owner, Grouped) and all(map(word, flat(key))):
        return owner._replace(chosen=words(key) if isinstance(key, list) else key.text)
    if isinstance(owner, Series):
        return series.choice(key, owner, None) if holds_data(key) else series.applied("item", [owner, key])
    if isinstance(owner, dict) and word(key) in owner:
        return owner[key.text]
    if isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner):
        return owner[key]
    if holds_data(key):
        return series.applied("item", [key])
    run.use(owner.frame if isinstance(owner, Grouped) else None)
    return Thing(word(key) or "item", owner.dialect if isinstance(owner, Thing) else None)


def _of_frame(run: "Interpreter", frame: Frame, key: Value) -> Value:
    if isinstance(key, Function):
        key = run.call(key, Call("", [frame], {}, run.steps.place))
    if name := word(key):
        return run.pick(frame.step, name)
    if isinstance(key, Series):
        return Frame(run.steps.keep_rows(frame.step, "where {}", [key]), frame.is_pandas)
    if key == slice(None):
        return Frame(frame.step, frame.is_pandas)
    chosen = run.attempt(
        lambda: run.steps.select(frame.step, list(map(column, words(key)))),
        [frame],
        "a choice of columns that is made as it runs",
    )
    return Frame(chosen, frame.is_pandas)


def _of_series(run: "Interpreter", own: Series, call: Call) -> Value:
    function = call.given(0)
    if call.name == "exclude" and own.sql == EVERY and all(map(word, flat(call.args))):
        return frames.everything_but(call)
    if call.name in ("apply", "map", "map_elements", "transform") and isinstance(function, Function):
        result = run.call(function, Call("", [own], {}, call.place))
        is_followed = isinstance(result, Series) and result.names >= own.names
        return result._replace(name=own.name) if is_followed else series.applied(call.name, [own, result])
    is_pandas_series = isinstance(function, Thing) and function.path == "pandas.Series"
    if own.step and (call.keywords.get("expand") is True or call.name == "get_dummies" or is_pandas_series):
        return run.widened(series.applied(call.name, [own]), call.name)
    if call.name == "value_counts" and own.step:
        step = run.steps.group(own.step, [own], [Series("count(*)", "count")])
        return column("count", step)._replace(is_indexed=True)
    if call.name == "groupby" and own.step and own.name:
        return Grouped(
            Frame(run.steps.assign(own.step, {own.name: own})),
            list(map(series.named, flat(function))),
            own.name,
        )
    is_frame = call.name in ("reset_index", "to_frame", "unstack") or call.name.startswith(
        ("to_csv", "to_excel", "to_sql")
    )
    if is_frame and own.step:
        name = (
            word(call.given(0 if call.name == "to_frame" else None, "name"))
            if call.name != "to_sql"
            else None
        )
        frame = run.frame_of(own._replace(name=name or own.name))
        return frame if call.name in ("reset_index", "to_frame") else call_method(run, frame, call)
    if call.name in ("sort_values", "head", "tail", "nlargest", "sort_index", "dropna"):
        return own
    result = series.method(own, call)
    if call.keywords.get("inplace") is True and own.name:
        for frame in (each for each in run.frames().values() if each.step is own.step):
            frame.step = run.steps.assign(frame.step, {own.name: result})
    return result


def _of_container(run: "Interpreter", owner: list[Value] | dict[str, Value], call: Call) -> Value:
    first = call.given(0)
    if isinstance(owner, dict):
        if call.name == "get":
            return (
                series.applied("get", [first])
                if holds_data(first)
                else owner.get(word(first) or "", Thing("item"))
            )
        pairs = [list(pair) for pair in zip(run.items_of(owner), owner.values(), strict=True)]
        if call.name == "update" and isinstance(first, dict):
            owner.update(first)
        views = {
            "items": pairs,
            "keys": run.items_of(owner),
            "values": list(owner.values()),
            "copy": dict(owner),
        }
        return views.get(call.name, Thing(call.name))
    if call.name in ("append", "extend") and len(owner) < MOST_ITEMS and first is not owner:
        owner += flat(first) if call.name == "extend" else [first]
    elif call.name == "remove":
        owner[:] = [each for each in owner if word(each) is None or word(each) != word(first)]
    return list(owner) if call.name == "copy" else Thing(call.name)
