"""Turns files into text and plain data, however an editor or a shell saved them."""

import codecs
import gzip
import json
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from headwater.model.errors import HeadwaterError

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 2048 * MEGABYTE

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    """Return the text of UTF-8, UTF-16, UTF-32 or Windows-1252 bytes, with Unix line ends."""
    if wide := wide_encoding(data):
        text = data.decode(wide, errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    # DOS tools end a file with Ctrl-Z.
    return unix_lines(text).removesuffix("\x1a")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of its first character.
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return None


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = path.stat()
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(status.st_mode):
            raise HeadwaterError(f"{path}: not a regular file. Give the path of a file.")
        if status.st_size > limit:
            raise HeadwaterError(
                f"{path}: larger than the limit of {limit // MEGABYTE} MB. Split it, or leave it out."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise HeadwaterError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise HeadwaterError(f"{path}: {error.strerror}. Check the path and its permissions.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that is too large to hold, and unpack it if it is gzipped."""
    try:
        # Opening a pipe or a device could wait for ever.
        if path.exists() and not path.is_file():
            raise HeadwaterError(f"{path}: not a regular file. Give the path of a file.")
        with path.open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if zipped else file
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise HeadwaterError(f"{path}: this gzip file is cut short or damaged. Download it again.") from None
    except OSError as error:
        raise HeadwaterError(f"{path}: {error.strerror}. Check the path and its permissions.") from None


def read_start(path: Path, size: int = 65536) -> str:
    """Return the text at the start of a file, or nothing where it can't be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            data = file.read(size)
    except OSError:
        return ""
    if len(data) == size and not wide_encoding(data):
        # A character cut in half would make UTF-8 look like Windows-1252.
        data = data.rstrip(bytes(range(128, 256)))
    return decode(data)


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    text = decode(read_bytes(path, limit))
    if "\0" in text:
        raise HeadwaterError(f"{path}: holds binary data, not text. Unpack it, or save it as UTF-8.")
    return text


def parse_json(text: str, path: Path, remedy: str = "Correct the file.") -> Any:
    if not text.strip():
        raise HeadwaterError(f"{path}: the file is empty. {remedy}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = (
            "it ends too early" if cut_short else f"{error.msg.removesuffix(' at')} at column {error.colno}"
        )
        raise HeadwaterError(f"{path}:{error.lineno}: not valid JSON: {cause}. {remedy}") from None
    except (RecursionError, ValueError):
        raise HeadwaterError(
            f"{path}: the JSON nests too deep or holds too long a number. {remedy}"
        ) from None


def read_data(path: Path) -> Any:
    """Return the content of a JSON or YAML file as dicts, lists and scalars."""
    if path.suffix.lower() == ".json":
        return parse_json(read_text(path), path)
    from headwater.readers.yaml_document import read_yaml

    return read_yaml(path).data()
