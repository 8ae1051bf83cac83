"""Opens a log of any size as bytes or as text, gzipped or not."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from headwater.model.errors import HeadwaterError
from headwater.readers.text import MEGABYTE, open_bytes, wide_encoding

MAX_ROW = 64 * MEGABYTE
"""In characters."""

_BLOCK = 1 << 18
_WINDOWS = "headwater.windows"


@dataclass
class Progress:
    """Where the reading of a file stands, and what it had to leave out."""

    line: int = 0
    skipped: int = 0
    first_line: int = 0
    first_cause: str = ""

    def skip(self, cause: str) -> None:
        if not self.skipped:
            self.first_line, self.first_cause = self.line, cause
        self.skipped += 1


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with open_bytes(path) as file:
        wide = wide_encoding(file.read(4))
        file.seek(0)
        yield io.TextIOWrapper(file, wide or "utf-8-sig", "replace" if wide else _WINDOWS)


def lines_of(file: IO[str], path: Path) -> Iterator[str]:
    """It reads ahead, so that no step in Python is taken for each line."""
    return chain.from_iterable(map(split_lines, blocks_of(file, path)))


def blocks_of(file: IO[str], path: Path) -> Iterator[str]:
    """Yield many whole lines at a time."""
    while block := file.read(min(_BLOCK, MAX_ROW)):
        rest = file.readline(MAX_ROW)
        if len(block) - block.rfind("\n") - 1 + len(rest) >= MAX_ROW:
            raise too_long(path)
        yield block + rest


def split_lines(block: str) -> Iterable[str]:
    """`splitlines` would also break at a form feed and the like."""
    return io.StringIO(block, newline="\n")


def too_long(path: Path) -> HeadwaterError:
    return HeadwaterError(
        f"{path}: a row is longer than the limit of {MAX_ROW // MEGABYTE} MB. Leave it out of the export."
    )


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS, _as_windows)
