"""Finds the events in a file: one a line, in a list, one after another, or among a log's other lines."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from msgspec import Struct

from headwater.model.errors import HeadwaterError
from headwater.readers.folders import survey
from headwater.readers.openlineage.events import MAX_EVENT_BYTES
from headwater.readers.text import MEGABYTE, decode, open_bytes

MAX_DOCUMENT_BYTES = 512 * MEGABYTE
"""For a file that must be read whole. One with an event on each line has no limit."""
HEAD_BYTES = 65536

# OpenLineage's file transport adds a time to the name that it was given, and log rotation a number.
_NAME = re.compile(r"\.(json|jsonl|ndjson|txt|log)(?![a-z])|^[^.]*$", re.IGNORECASE)
_MARK = re.compile(r'"(?:eventType|eventTime)"\s*:|"schemaURL"\s*:\s*"https?://openlineage')
_SUBJECT = re.compile(r'"(?:job|run|dataset)"\s*:\s*\{|"(?:inputs|outputs)"\s*:\s*\[|openlineage\.io')
_JOB, _DATASETS = re.compile(r'"job"\s*:\s*\{'), re.compile(r'"outputs"\s*:\s*\[')
_DOCUMENT = re.compile(r'\s*(?:\[\s*[{\]]|\{[ \t]*\n|\{\s*"events"\s*:)')
_LIST = re.compile(r'\s*(?:\{\s*"events"\s*:\s*)?\[')
_BETWEEN = re.compile(r"[\s,]*")
_LOGGED = re.compile(rb'\{\s*"')


class Found(NamedTuple):
    line: int
    data: bytes
    is_whole: bool = True
    """False for a last line with no end."""


class Position(Struct):
    """How far a file of lines has been read, and a checksum of all that."""

    offset: int = 0
    line: int = 0
    checksum: int = 0

    def rewind(self) -> None:
        self.offset = self.line = self.checksum = 0


def files_in(path: Path) -> list[Path]:
    return sorted(survey(path, _NAME).others) if path.is_dir() else [path]


def holds_events(path: Path, *, surely: bool = True) -> bool:
    """In a folder that is known to hold events, a file that starts like one is enough."""
    try:
        with open_bytes(path) as file:
            head = decode(file.read(HEAD_BYTES))
    except HeadwaterError:
        return not surely
    if _JOB.search(head) and _DATASETS.search(head):
        return True
    return bool(_MARK.search(head) and (not surely or _SUBJECT.search(head)))


def events_in(path: Path, position: Position) -> Iterator[Found]:
    """Yield what has been added since `position`, which is moved on. A file that changed is read again."""
    with open_bytes(path) as file:
        head = file.read(HEAD_BYTES)
        file.seek(0)
        if b"\0" in head[:4] or _DOCUMENT.match(decode(head)) or (b"\r" in head and b"\n" not in head):
            position.rewind()
            yield from _in_text(_whole(file, path))
        else:
            _resume(file, position)
            yield from _in_lines(file, position)


def _whole(file: IO[bytes], path: Path) -> str:
    data = bytearray()
    while chunk := file.read(MEGABYTE):
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            raise HeadwaterError(
                f"{path}: larger than the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB. "
                "Save it as UTF-8 with one event on each line, which has no limit."
            )
    return decode(bytes(data))


def _resume(file: IO[bytes], position: Position) -> None:
    checksum, left = 0, position.offset
    while left and (chunk := file.read(min(left, MEGABYTE))):
        checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
    if left or checksum != position.checksum:
        position.rewind()
        file.seek(0)


def _in_lines(file: IO[bytes], position: Position) -> Iterator[Found]:
    while line := file.readline(MAX_EVENT_BYTES + 2):
        size, checksum, rest = len(line), zlib.crc32(line, position.checksum), line
        while not rest.endswith(b"\n") and (more := file.readline(MEGABYTE)):
            size, checksum, rest = size + len(more), zlib.crc32(more, checksum), more
        if data := _event_on(line):
            yield Found(position.line + 1, data, rest.endswith(b"\n"))
        # The last line may be half written, so it is read again next time.
        if rest.endswith(b"\n"):
            position.offset, position.line, position.checksum = (
                position.offset + size,
                position.line + 1,
                checksum,
            )


def _event_on(line: bytes) -> bytes | None:
    if len(line) > MAX_EVENT_BYTES + 1:
        return line
    line = line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")
    if not line.isascii():
        line = decode(line).encode()
    if line.startswith(b"{"):
        return line.removesuffix(b",")
    start = _LOGGED.search(line)
    if start and (b'"eventTime"' in line or b'"eventType"' in line):
        return line[start.start() :]
    return None


def _in_text(text: str) -> Iterator[Found]:
    if not _DOCUMENT.match(text):
        yield from _in_lines(io.BytesIO(text.encode()), Position())
        return
    decoder = json.JSONDecoder()
    at = counted = 0
    line, in_list = 1, False
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        if not in_list and (opening := _LIST.match(text, at)):
            at, in_list = opening.end(), True
            continue
        if in_list and text[at] == "]":
            # What follows the list in Marquez's answer is its count.
            at, in_list = _next_start(text, at, ""), False
            continue
        line, counted = line + text.count("\n", counted, at), at
        try:
            end = decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError):
            indent = text[text.rfind("\n", 0, at) + 1 : at]
            end = _next_start(text, at, "" if indent.strip() else indent)
        yield Found(line, text[at:end].encode(errors="replace"))
        at = end


def _next_start(text: str, at: int, indent: str) -> int:
    """Return where the next value begins that stands on a line of its own, as far in as this one."""
    found = re.compile(rf"\n{indent}[{{\[]").search(text, at)
    return found.start() if found else len(text)
