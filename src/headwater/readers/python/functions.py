"""Calls on what the file does not define: Python's own functions, and those of libraries."""

from typing import TYPE_CHECKING

from headwater.readers.python import frames, methods, outside, series, texts
from headwater.readers.python.series import column, holds_data, named
from headwater.readers.python.values import (
    EVERY,
    Call,
    Frame,
    Series,
    Several,
    Step,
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

_SAME_TEXT = vocabulary("SQL expanduser Template fspath realpath dedent Identifier str text cleandoc abspath")
_FILES = frozenset({"open", "ExcelWriter", "ExcelFile", "Workbook"})
_INTO_A_FILE = vocabulary("writerow writerows dump")
_SAME_FRAME = vocabulary(
    "create_dataframe from_df DataFrame createDataFrame broadcast from_records from_pandas from_arrow"
)
_HARMLESS = vocabulary("debug repr error print log len display type warning isinstance info")
_BY_ELEMENT = vocabulary("re math dateutil datetime numpy json hashlib pandas scipy")
_WIDENING = vocabulary("get_dummies crosstab json_normalize")
_BUILT_IN = vocabulary("str int float bool round abs min max sum len list set sorted any all tuple")
_COLUMNS_THROUGHOUT = vocabulary(
    "concat coalesce greatest least datediff struct array hash xxhash64 months_between concat_str corr "
    "sum_horizontal max_horizontal min_horizontal mean_horizontal countDistinct count_distinct"
)
"""In these every string names a column. In other functions only the first does."""


def call_on(run: "Interpreter", thing: Thing, call: Call) -> Value:
    name, first, parts = call.name, call.given(0), thing.path.split(".")
    if isinstance(thing.held, Frame) and "write" in parts:
        if outside.write(run, thing.held, call, thing):
            return Thing(name)
    elif not any(isinstance(each, Frame) for each in call.args) and outside.write_unknown(run, thing, call):
        return Thing(name)
    elif isinstance(thing.held, Frame) and name.startswith("fetch"):
        return thing.held
    elif isinstance(thing.held, Text) and name == "read":
        return run.text_of(thing.held)
    if parts == ["dbt"] and name in ("ref", "source"):
        return run.dbt_input(call)
    was_reached, result = outside.reach(run, thing, call)
    if was_reached:
        return result
    if (known := _known(run, parts, call)) is not None:
        return known
    if "functions" in parts or (parts == ["polars"] and name[0].islower() and not isinstance(first, Frame)):
        return _expression(call)
    values = flat([*call.args, *call.keywords.values()])
    opened = next(
        (each.held for each in (thing, *values) if isinstance(each, Thing) and isinstance(each.held, Text)),
        None,
    )
    if opened and name in _INTO_A_FILE and (frame := run.frame_of(first)):
        run.effects.write(run.effects.path(opened), frame.step)
        return Thing(name)
    if "Window" not in parts and any(map(holds_data, values)):
        return _of_data(run, parts, call, values)
    options = thing.options | call.keywords
    if name == "option" and (key := word(first)):
        options[key] = call.given(1)
    elif call.args:
        options[name] = call.args if "Window" in parts else first
    dialect = outside.dialect_of(call, thing) or outside.dialect_in(name)
    held = first if name in _FILES else opened if name in ("writer", "DictWriter") else thing.held
    return Thing(f"{thing.path}.{name}".lstrip("."), dialect, held, options=options)


def _known(run: "Interpreter", parts: list[str], call: Call) -> Value:
    name, first = call.name, call.given(0, "data")
    if name in _SAME_TEXT and isinstance(first, Text):
        return texts.dedented(first) if name == "dedent" else first
    if name in ("Path", "PurePath") or (name == "join" and parts[-1] == "path"):
        return texts.joined_path(call.args, call.place) if call.args else None
    if name == "dirname" and isinstance(first, Text):
        return texts.parent(first)
    if name == "getenv" or (name == "get" and parts[-1] in ("environ", "Variable")):
        return call.given(1, "default", "default_var") or Thing(word(first) or name)
    if name in ("list", "tuple", "sorted", "set") and isinstance(first, list | dict):
        return run.items_of(first)
    if name == "dict" and not call.args:
        return dict(call.keywords)
    if name == "NamedAgg":
        return [call.given(0, "column"), call.given(1, "aggfunc")]
    if name in _SAME_FRAME:
        return _frame(run, first, call, is_pandas=parts[0] == "pandas")
    if (
        name == "concat"
        and (stacked := [run.frame_of(each) for each in flat(call.given(0, "objs", "items"))])
        and all(stacked)
    ):
        steps = [frame.step for frame in stacked if frame]
        is_across = call.keywords.get("axis") == 1 or word(call.given(None, "axis", "how")) in (
            "columns",
            "horizontal",
        )
        step = steps[0] if is_across else run.steps.stack(steps)
        for other in steps[1:] if is_across else ():
            step = run.steps.join(step, other, "cross", None, ())
        return Frame(step, parts[0] != "polars")
    if name == "merge" and (left := run.frame_of(call.given(0, "left"))):
        return methods.call_method(run, left, call._replace(args=call.args[1:]))
    return None


def _frame(run: "Interpreter", data: Value, call: Call, *, is_pandas: bool) -> Frame | None:
    names = call.given(1, "columns", "schema")
    if frame := run.frame_of(data):
        step = frame.step
        if isinstance(names, list):
            step = run.attempt(
                lambda: run.steps.rename_in_order(frame.step, words(names)), [frame], call.name
            )
        return Frame(step, is_pandas)
    listed = words(names) if isinstance(names, list) and all(map(word, names)) else []
    if isinstance(data, list) and any(map(holds_data, flat(data))):
        rows = [
            dict(zip(listed, row, strict=False)) if listed and isinstance(row, list) else row for row in data
        ]
        return Frame(_of_rows(run, rows, call), is_pandas)
    if isinstance(data, list) and listed:
        return Frame(run.steps.constant(listed), is_pandas)
    if not isinstance(data, dict) or not data or call.name == "broadcast":
        return None
    items = [series.of(value)._replace(name=name) for name, value in data.items()]
    own = next((item.step for item in items if item.step), None)
    if own is None and not any(item.others for item in items):
        return Frame(run.steps.constant(list(data)), is_pandas)
    return Frame(run.steps.select(own or run.steps.constant(["value"]), items), is_pandas)


def _of_rows(run: "Interpreter", rows: list[Value], call: Call) -> Step:
    """Rows that the code gathers one by one may also hold what its loops took from the data."""
    whole = series.applied(call.name, flat(rows))
    steps = [*filter(None, [whole.step]), *whole.others] or [run.steps.constant(["value"])]
    if all(isinstance(row, dict) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        cells = {name: [row[name] for row in rows if name in row] for name in names}
        items = [series.applied("rows", own)._replace(name=name) for name, own in cells.items()]
        steps = [run.attempt(lambda: run.steps.select(steps[0], items), [Frame(steps[0])], call.name)]
    return run.steps.guess(steps, "a frame that is built from a list of rows is not followed")


def _expression(call: Call) -> Value:
    """Return what `pyspark.sql.functions`, or Polars, makes of a call."""
    name, args = call.name, flat(call.args)
    try:
        if name in ("col", "column"):
            columns = [column(each) for each in words(args)]
            return columns[0] if len(columns) == 1 else Several(columns)
        if name in ("expr", "sql_expr"):
            return frames.in_sql(call.given(0))
        if name == "exclude":
            return frames.everything_but(call)
    except Untraced:
        return Thing(name)
    if name == "lit":
        return series.of(call.given(0))
    if name == "when" and args:
        return series.composed("case when {} then {} end", args[0], call.given(1))
    if name in ("len", "count", "all") and not any(isinstance(each, Text | Series) for each in args):
        return column(EVERY) if name == "all" else Series("count(*)", name)
    if name in ("udf", "pandas_udf"):
        return Thing("functions.udf")
    start = 1 if name in ("concat_ws", "date_trunc", "format_string") else 0
    end = None if start or name in _COLUMNS_THROUGHOUT or name == "udf" else 1
    args = [
        named(each) if start <= at < (end or len(args)) and word(each) else each
        for at, each in enumerate(args)
    ]
    if args and isinstance(args[0], Series):
        return series.method(args[0], call._replace(args=args[1:]))
    return series.applied(name, args)


def _of_data(run: "Interpreter", parts: list[str], call: Call, values: list[Value]) -> Value:
    """Return what a function that is not known makes of frames or columns."""
    name = call.name
    if name in _HARMLESS and not (name in _BUILT_IN and isinstance(values[0], Series)):
        run.use([each for each in values if run.shows or not isinstance(each, Frame)])
        return Thing(name)
    if held := [each for each in values if isinstance(each, Frame)]:
        run.use(values)
        return Frame(
            run.steps.guess([each.step for each in held], f"{name} is not followed"), held[0].is_pandas
        )
    if name in _WIDENING:
        return run.widened(series.applied(name, values), name)
    if parts[0] == "numpy" and name == "where" and len(call.args) == 3:
        return series.choice(*call.args)
    if parts[0] == "numpy" and name == "select" and all(isinstance(each, list) for each in call.args[:2]):
        result = call.given(2, "default")
        for condition, value in reversed(list(zip(*call.args[:2], strict=False))):
            result = series.choice(condition, value, result)
        return result
    if isinstance(values[0], Series) and (parts[0] in _BY_ELEMENT or name in _BUILT_IN):
        is_summary = name in series.AGGREGATES and len(values) > 1 and name in ("min", "max")
        rest = call._replace(args=call.args[1:]) if call.args else call._replace(keywords={})
        return series.applied(name, values) if is_summary or not call.args else series.method(values[0], rest)
    result = series.applied(name, values)
    run.use(result if result.step and parts[0] not in _BY_ELEMENT else None)
    return result
