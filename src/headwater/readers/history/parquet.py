"""Streams the rows of a Parquet file, through DuckDB."""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from headwater.model.errors import HeadwaterError
from headwater.model.names import quote
from headwater.readers.history.layouts import column_name
from headwater.readers.history.opening import Progress
from headwater.readers.text import open_bytes
from headwater.warehouses.connection import BATCH, Row
from headwater.warehouses.duckdb.driver import OFFLINE

MARK = b"PAR1"


def rows(path: Path, progress: Progress) -> Iterator[Row]:
    import duckdb

    with ExitStack() as stack:
        source = [glob.escape(_unzipped(path, stack))]
        connection = stack.enter_context(duckdb.connect(config=OFFLINE | {"threads": 1}))
        table = "read_parquet(?, hive_partitioning = false)"
        try:
            described = connection.execute(f"describe select * from {table}", source).fetchall()
            columns = [column_name(name) for name, *_ in described]
            values = ", ".join(_plain(quote(name, "duckdb"), type) for name, type, *_ in described)
            connection.execute(f"select {values} from {table}", source)
            while batch := connection.fetchmany(BATCH):
                for row in batch:
                    progress.line += 1
                    yield dict(zip(columns, row, strict=True))
        except duckdb.Error:
            raise HeadwaterError(
                f"{path}: this Parquet file is cut short or damaged. Export it again."
            ) from None


def _plain(name: str, type: str) -> str:
    """Give times and nested values as text, as other exports do. DuckDB would need pytz for a zone."""
    if type.startswith(("STRUCT", "MAP")) or type.endswith("]"):
        return f"to_json({name})"
    if type == "TIMESTAMP WITH TIME ZONE":
        return f"make_timestamp(epoch_us({name}))::varchar || 'Z'"
    if type == "BLOB":
        return f"try(decode({name}))"
    return f"{name}::varchar" if type.startswith(("TIME", "DATE")) else name


def _unzipped(path: Path, stack: ExitStack) -> str:
    with path.open("rb") as file:
        if file.read(4) == MARK:
            return str(path)
    # Parquet is read from its end, which gzip can't do.
    copy = stack.enter_context(tempfile.NamedTemporaryFile(suffix=".parquet"))  # noqa: SIM115
    with open_bytes(path) as zipped:
        shutil.copyfileobj(zipped, copy)
    copy.flush()
    return copy.name
