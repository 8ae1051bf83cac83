"""Files that a query reads, by a path or through a function."""

from sqlglot import exp

from headwater.sql.binding.scopes import Scope
from headwater.sql.flow.relations import Relation
from headwater.sql.flow.types import fields_of
from headwater.sql.flow.unknowns import Computed
from headwater.sql.flow.values import NOTHING, merged, together
from headwater.sql.sources.calls import Call, Shape

STREAMS = frozenset({"stdin", "stdout", "pstdin", "pstdout", "program"})
"""What `COPY` can name in place of a file."""
UNKNOWN_PATH = "the file's path is built at run time, so the file is not known. Write the path as a literal."

_READERS = frozenset(
    {
        *("read_csv", "read_csv_auto", "read_parquet", "parquet_scan", "read_json", "read_json_auto"),
        *("read_ndjson", "read_ndjson_auto", "read_json_objects", "read_xlsx", "read_avro", "read_text"),
        *("read_blob", "st_read", "delta_scan", "iceberg_scan", "read_files", "cloud_files"),
        *("s3", "gcs", "file", "url", "hdfs", "deltalake", "iceberg", "hudi", "readcsv", "readparquet"),
        *("s3cluster", "filecluster", "urlcluster", "hdfscluster"),
    }
)


def without_secrets(path: str) -> str:
    """Take the password and the signature out of a URL, since a file's path becomes its name."""
    scheme, is_url, rest = path.partition("://")
    if not is_url:
        return path
    host, slash, tail = rest.partition("/")
    user, _, bare_host = host.rpartition("@")
    tail = tail.partition("?")[0] if "=" in tail.partition("?")[2] else tail
    return f"{scheme}://{bare_host if ':' in user else host}{slash}{tail}"


def read(paths: list[str], node: exp.Expr, scope: Scope, columns: list[str] | None = None) -> Relation:
    """Return the rows of several files of one shape."""
    binder = scope.binder
    relations = [binder.read(binder.session.file(without_secrets(path)), node) for path in paths]
    first = relations[0]
    if columns is None and len(relations) == 1:
        return first
    names = first.names if columns is None else columns
    values = [merged([relation.column(name) or NOTHING for relation in relations]) for name in names]
    rows = together([relation.rows for relation in relations])
    if columns is not None or not first.unknowns:
        return Relation(names, values, rows)
    return Relation(names, values, rows, Computed(merged([each.row() for each in relations]), fields=True))


def _reader(call: Call) -> Relation:
    first = call.argument(int(call.name.endswith("cluster")), "path", "url") or exp.Null()
    paths = first.expressions if isinstance(first, exp.Array) else [first]
    if not paths or not all(path.is_string for path in paths):
        call.scope.binder.report("dynamic_sql", call.node, UNKNOWN_PATH)
        return Relation([], [], unknowns=Computed(NOTHING))
    return read([path.name for path in paths], call.node, call.scope, _declared_columns(call, first))


def _declared_columns(call: Call, path: exp.Expr) -> list[str] | None:
    if listed := call.argument(None, "columns", "names", "column_names"):
        return [
            (each.this if isinstance(each, exp.PropertyEQ) else each).name.lower()
            for each in listed.expressions
        ]
    for option in filter(None, (call.argument(None, "schema", "structure"), *call.given)):
        if option is not path and option.is_string and (fields := fields_of(f"struct<{option.name}>")):
            return list(fields)
    return None


SHAPES: dict[str, Shape] = dict.fromkeys(_READERS, _reader)
