"""Opens a log file as rows, telling its format by its content and not by its name."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from headwater.model.errors import HeadwaterError
from headwater.readers.history import delimited, documents, parquet
from headwater.readers.history.opening import Progress, lines_of, open_text
from headwater.readers.text import open_bytes
from headwater.warehouses.connection import Row
from headwater.warehouses.postgres import stderr

_START = 1 << 19
_SAMPLE = 50
_PACKED = {b"PK\x03\x04": "a zip archive or a workbook", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zX": "xz"}
_REMARKS = re.compile(r"\A(?:\s*(?:#|//|```).*\n)+(?=\s*\{.*\}\s*$)", re.MULTILINE)

Rows = Callable[[Progress], Iterator[Row]]


class NoSqlError(HeadwaterError):
    """The file is no log."""


class Table(NamedTuple):
    columns: list[str]
    sample: list[Row]
    """Its first rows."""
    rows: Rows


def table_of(path: Path) -> Table:
    rows, columns = _opened(path)
    with closing(cast(Any, rows(Progress()))) as all:
        sample: list[Row] = list(islice(all, _SAMPLE))
    return Table(columns or list(dict.fromkeys(name for row in sample for name in row)), sample, rows)


def _opened(path: Path) -> tuple[Rows, list[str]]:
    with open_bytes(path) as file:
        mark = file.read(4)
    if mark == parquet.MARK:
        return partial(parquet.rows, path), []
    if mark in _PACKED:
        raise HeadwaterError(f"{path}: this is {_PACKED[mark]}. Unpack it, or save it as CSV.")
    with open_text(path) as text:
        start = text.read(_START)
    if "\0" in start[:1000]:
        raise HeadwaterError(f"{path}: holds binary data, not text. Unpack it, or save it as UTF-8.")
    first = _REMARKS.sub("", start).lstrip()
    if first.startswith("{") or (first.startswith("[") and first[1:].lstrip()[:1] in ("{", "]")):
        return partial(documents.rows, path, first), []
    lines = [line for line in start.split("\n", 200)[:200] if line[:1].strip()]
    if lines and sum(1 for line in lines if stderr.LINE.match(line)) * 3 > len(lines):
        return partial(_server_log, path), ["log_time", "error_severity", "message"]
    if header := delimited.find_header(start):
        return partial(delimited.rows, path, header), header.columns
    if not first:
        return partial(documents.rows, path, start), []
    raise NoSqlError(
        f"{path}: no column of SQL was found in its first rows. "
        'Export the query history with its header row, or name the column "sql".'
    )


def _server_log(path: Path, progress: Progress) -> Iterator[Row]:
    def counted(lines: Iterator[str]) -> Iterator[str]:
        for progress.line, line in enumerate(lines, 1):
            yield line

    with open_text(path) as file:
        yield from stderr.records(counted(lines_of(file, path)))
