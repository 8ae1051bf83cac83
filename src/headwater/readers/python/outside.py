"""The calls by which Python code reaches tables, files and SQL."""

import re
from typing import TYPE_CHECKING

from headwater.model.names import platform_named
from headwater.readers.python import methods
from headwater.readers.python.effects import is_sql
from headwater.readers.python.texts import as_text, joined, written
from headwater.readers.python.values import (
    Call,
    Frame,
    Step,
    Text,
    Thing,
    Value,
    flat,
    vocabulary,
    word,
    words,
)

if TYPE_CHECKING:
    from headwater.readers.python.interpreter import Interpreter

_FORMATS = "csv parquet excel json ndjson feather ipc orc avro pickle delta fwf stata sas hdf xml"
_FILE_READS = frozenset(f"{verb}_{each}" for verb in ("read", "scan") for each in _FORMATS.split())
_FILE_WRITES = frozenset(f"{verb}_{each}" for verb in ("to", "write", "sink") for each in _FORMATS.split())
_SPARK_FILES = vocabulary("json text save load csv parquet orc")
_PATH_KEYWORDS = (
    "path",
    "path_or_buf",
    "filepath_or_buffer",
    "io",
    "source",
    "file",
    "excel_writer",
    "workbook",
    "target",
)
_QUERIES = vocabulary(
    "read_sql read_sql_query read_sql_athena read_gbq read_database read_database_uri get_pandas_df get_df "
    "query_and_wait"
)
"""These take nothing but SQL or a table's name."""
_MAYBE_QUERIES = vocabulary(
    "execute executemany executescript execute_string exec_driver_sql sql query query_df run fetch "
    "get_records get_first copy_expert"
)
_CONNECTION = re.compile(
    r"(?:^|[._])(?:conn?|connect(?:ion)?|cur|cursor|engine|session|db|spark|duckdb)(?:$|[._])", re.IGNORECASE
)
_TABLE_WRITES = vocabulary(
    "writeTo write_database save_as_table insertInto to_sql to_table to_gbq toTable saveAsTable"
)
_TABLE_KEYWORDS = ("name", "table_name", "tableName", "destination_table", "destination", "table")
_VIEWS = frozenset(
    {"createOrReplaceTempView", "createTempView", "registerTempTable", "create_or_replace_temp_view"}
)
_LIBRARIES = {
    **dict.fromkeys(("psycopg", "psycopg2", "asyncpg"), "postgres"),
    "pymysql": "mysql",
    "pyspark": "spark",
    "sqlite3": "sqlite",
    "pymssql": "tsql",
    "oracledb": "oracle",
    "gbq": "bigquery",
    "snowpark": "snowflake",
}
_NOT_PLATFORMS = frozenset({"glue", "fabric"})
_TABLE_NAME = re.compile(r"[\w{}.$`\"\[\]-]+")


def dialect_in(text: str) -> str | None:
    """Return the platform that a module's path, a class's name or a URL's scheme tells of."""
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])", " ", text.replace("BigQuery", "Bigquery").replace("DuckDB", "Duckdb")
    )
    for each in re.findall(r"[a-z0-9]+", re.sub(r"(?i)\b(my|ms) sql", r"\1sql", spaced).lower()):
        if each not in _NOT_PLATFORMS and (name := _LIBRARIES.get(each) or platform_named(each)):
            return name
    return None


def dialect_of(call: Call, *more: Value) -> str | None:
    for value in (*more, *call.args, *call.keywords.values()):
        if isinstance(value, Thing) and value.dialect:
            return value.dialect
        if isinstance(value, Text) and (url := re.match(r"(?:jdbc:)?([\w+]+)://", value.text)):
            return dialect_in(url[1])
    return None


def reach(run: "Interpreter", thing: Thing, call: Call) -> tuple[bool, Value]:
    """Carry out a call that reads data or runs SQL. Tell whether it was one, and give its result."""
    name, parts = call.name, thing.path.split(".")
    dialect = dialect_of(call, thing) or dialect_in(name)
    first = call.given(0, "sql", "query", "query_or_table", "sqlQuery", *_TABLE_KEYWORDS)
    is_pandas = "polars" not in parts and name not in ("sql", "table")
    step: Step | None
    if name.endswith(("Operator", "Sensor")) or name == "operator":
        _operator(run, call, dialect or dialect_in(word(call.keywords.get("conn_id")) or ""))
        return False, None
    if name in ("write_pandas", "load_table_from_dataframe"):
        frames = [each for each in (*call.args, *call.keywords.values()) if isinstance(each, Frame)]
        after = call._replace(args=call.args[2 if name == "write_pandas" else 1 :])
        for frame in frames:
            _put(run, frame, _table(run, after, dialect), adds=call.keywords.get("overwrite") is not True)
        return bool(frames), None
    if name == "register" and isinstance(view := call.given(1), Frame) and word(first):
        run.effects.views[first.text] = view
        return True, None
    if name in _FILE_READS or (name == "read_table" and parts[0] in ("pandas", "pyarrow")):
        step = _read_files(run, call.given(0, *_PATH_KEYWORDS))
        if picked := call.given(None, "usecols", "columns"):
            return True, methods.subscript(run, Frame(step, is_pandas), flat(picked))
    elif (name in _SPARK_FILES or name == "jdbc") and {"read", "readStream"} & set(parts):
        is_pandas, options = False, thing.options | call.keywords
        table = (
            call.given(1)
            if name == "jdbc"
            else options.get("dbtable") or options.get("query") or options.get("table")
        )
        if topic := options.get("subscribe"):
            servers = word(options.get("kafka.bootstrap.servers"))
            step = run.effects.read(run.effects.topic(as_text(topic, call.place).text, servers))
        elif table:
            step = _read_sql(run, table, _server(call, options), call)
        else:
            step = _read_files(run, call.args or options.get("path"))
    elif name in ("read_sql_table", "read_table") or (name == "table" and _CONNECTION.search(thing.path)):
        step = _read_sql(run, _qualified(first, call), dialect, call)
    elif name in _QUERIES:
        step = _read_sql(run, first, dialect, call)
    elif name in _MAYBE_QUERIES and (
        texts := [each for each in flat(first) if isinstance(each, Text) and is_sql(each)]
    ):
        variables = run.frames() if dialect == "duckdb" else {}
        step = [run.effects.run(text, dialect, run.steps.label, variables) for text in texts][-1]
    elif (
        name in _MAYBE_QUERIES - {"run", "fetch", "query"}
        and first is not None
        and _CONNECTION.search(thing.path)
    ):
        if not isinstance(first, Text) or first.text in first.holes:
            run.effects.doubt(
                "dynamic_sql", call.place, f"the SQL given to {name} is known only when the code runs."
            )
        return True, Thing(name, dialect)
    else:
        return False, None
    thing.held = step and Frame(step, is_pandas)
    return True, thing.held or Thing(name, dialect)


def write(run: "Interpreter", frame: Frame, call: Call, writer: Thing | None = None) -> bool:
    """Carry out a call on a frame, or on its `write`, that puts it somewhere. Tell whether it was one."""
    if call.name in _VIEWS and (name := word(call.given(0))):
        run.effects.views[name] = Frame(frame.step, frame.is_pandas)
        return True
    is_write, key = _destination(run, call, writer, run.engine(frame))
    if not is_write:
        return False
    if columns := call.keywords.get("columns"):
        frame = methods.subscript(run, frame, flat(columns))
    options = (writer.options if writer else {}) | call.keywords
    modes = (word(options.get(name)) for name in ("mode", "if_exists", "if_table_exists"))
    adds = call.name in ("insertInto", "writeTo") or not {"append", "a"}.isdisjoint(modes)
    _put(run, frame, key, adds=adds)
    return True


def write_unknown(run: "Interpreter", thing: Thing, call: Call) -> bool:
    """The same, where the frame came from code that is not followed. What it fills is still an asset."""
    writer = thing if {"write", "writeStream"} & set(thing.path.split(".")) else None
    if call.name.endswith(("_json", "_table", "_xml")) or not (call.args or call.keywords or writer):
        return False
    is_write, key = _destination(run, call, writer, "spark" if writer else None)
    if key:
        run.effects.write_unknown(key, call.place)
    return is_write


def _destination(
    run: "Interpreter", call: Call, writer: Thing | None, engine: str | None
) -> tuple[bool, str | None]:
    """Tell whether a call writes, and give the key of what it writes, if the code tells."""
    options = (writer.options if writer else {}) | call.keywords
    table = call.given(1) if call.name == "jdbc" else options.get("dbtable")
    if call.name in _TABLE_WRITES:
        return True, _table(run, call, dialect_of(call) or dialect_in(call.name) or engine)
    if writer and table and call.name in ("jdbc", "save"):
        return True, _table(run, call._replace(args=[table]), _server(call, options))
    is_file = call.name in _FILE_WRITES or (writer and call.name in _SPARK_FILES)
    if is_file and (path := call.given(0, *_PATH_KEYWORDS) or options.get("path")) is not None:
        return True, run.effects.path(_path(path, call.place))
    return False, None


def _server(call: Call, options: dict[str, Value]) -> str | None:
    return dialect_of(call._replace(keywords=options)) or dialect_in(word(options.get("format")) or "")


def _path(value: Value, place: str) -> Text:
    return as_text(value.held if isinstance(value, Thing) and isinstance(value.held, Text) else value, place)


def _read_files(run: "Interpreter", paths: Value) -> Step:
    keys = [run.effects.path(_path(path, run.steps.place)) for path in flat(paths) or [None]]
    return run.steps.stack([run.effects.read(key) for key in dict.fromkeys(keys)])


def _read_sql(run: "Interpreter", given: Value, dialect: str | None, call: Call) -> Step | None:
    text = as_text(given, call.place)
    # A JDBC reader takes a query where it takes a table, in brackets and with a name.
    text = text._replace(text=re.sub(r"(?is)^(\s*\(.*\))\s*(?:as\s+)?\w+\s*$", r"\1", text.text))
    if text.text in text.holes:
        run.effects.doubt(
            "dynamic_sql", call.place, f"what {call.name} reads is known only when the code runs."
        )
        return None
    if _TABLE_NAME.fullmatch(text.text):
        if text.text in run.effects.views:
            return run.effects.views[text.text].step
        return run.effects.read(key) if (key := run.effects.table(text, dialect)) else None
    return run.effects.run(text, dialect, run.steps.label, {})


def _qualified(name: Value, call: Call) -> Text:
    parts = [call.keywords.get("database"), call.keywords.get("schema"), *flat(name)]
    dot = written(".", call.place)
    return joined([piece for part in parts if part is not None for piece in (dot, part)][1:], call.place)


def _table(run: "Interpreter", call: Call, dialect: str | None) -> str | None:
    return run.effects.table(_qualified(call.given(0, *_TABLE_KEYWORDS), call), dialect)


def _put(run: "Interpreter", frame: Frame, key: str | None, *, adds: bool) -> None:
    if key:
        run.effects.write(key, frame.step, adds=adds and run.effects.assets[key].kind == "table")
    else:
        run.use(frame)


def _operator(run: "Interpreter", call: Call, dialect: str | None) -> None:
    """An Airflow operator's SQL may be a file's name, and that file is for a SQL input to read."""
    configuration = call.keywords.get("configuration")
    job = configuration.get("query") if isinstance(configuration, dict) else None
    given = job.get("query") if isinstance(job, dict) else call.given(None, "sql", "query", "hql")
    label = next(iter(words(call.keywords["task_id"])), None) if word(call.keywords.get("task_id")) else None
    for text in flat(given) if given is not None else ():
        if isinstance(text, Text) and is_sql(text):
            run.effects.run(text, dialect, label, {})
        elif not isinstance(text, Text):
            run.effects.doubt(
                "dynamic_sql", call.place, f"the SQL of this {call.name} is known only when the code runs."
            )
