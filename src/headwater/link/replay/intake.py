"""Turns statements into events. Nothing that is not masked gets past here."""

import re
import time
from collections.abc import Mapping
from functools import partial
from zlib import crc32

from msgspec.structs import replace

from headwater.link.replay.records import Source
from headwater.link.replay.signatures import Signature, signature_of
from headwater.link.replay.spool import Event, Extra, Texts
from headwater.model.logs import Access, Recorded, Statement, Write
from headwater.model.times import DAY
from headwater.sql.masking import Masker, general_path, mask_message

UNNAMED = "\0"
"""Starts the id that is made up for a statement with none."""

_MOST_SIGNATURES = 20_000
_PHASES = re.compile(r"(create)\b|(alter\b.*\brename\s+to\b)", re.IGNORECASE | re.DOTALL)


class Intake:
    def __init__(self, texts: Texts, tools: Mapping[str, str]) -> None:
        self._texts = texts
        self._tools = {user.lower(): tool for user, tool in tools.items()}
        self._maskers: dict[str, Masker[tuple[int, int]]] = {}
        self._signatures: dict[int, Signature] = {}
        self._latest = time.time() + DAY
        self._at = 0.0
        self._repeats: dict[str, int] = {}
        self._totals_at: float | None = None

    def event(self, row: Statement) -> Event:
        masker = self._maskers.get(row.dialect)
        if masker is None:
            masker = self._maskers[row.dialect] = Masker(row.dialect, partial(self._keep, row.dialect))
        (text, fingerprint), comments = masker("" if row.redacted else row.text)
        key = hash((row.tag, row.tool, row.user, *comments))
        signature = self._signatures.get(key)
        if signature is None:
            if len(self._signatures) >= _MOST_SIGNATURES:
                self._signatures.clear()
            signature = signature_of(comments, row.tag, row.tool, row.user, self._tools)
            self._signatures[key] = signature
        # One time far in the future would let all else expire.
        at = row.at if row.at is not None and 0 < row.at < self._latest else self._at
        if at != self._at:
            self._at = at
            self._repeats.clear()
        session = row.session or f"{UNNAMED}{row.user}"
        extra = None
        if row.failed or row.recorded or row.cut or row.redacted or row.undone or row.destination:
            extra = self._extra(row, text)
        elif row.calls is not None:
            extra, at = Extra(calls=row.calls), self._in_phase(at, text)
        identity = row.id or self._identity(row, session, fingerprint)
        return Event(
            at, identity, text, session, row.user, signature, row.database, row.schema,
            row.ended_at, row.rows, extra,
        )  # fmt: skip

    def _keep(self, dialect: str, text: str) -> tuple[int, int]:
        return self._texts.add(dialect, text), crc32(" ".join(text.split()).encode(errors="replace"))

    def _identity(self, row: Statement, session: str, fingerprint: int) -> str:
        """Alike statements of one instant are numbered, which gives the same ids in every export."""
        recorded = crc32(repr(row.recorded).encode()) if row.recorded and not row.text else 0
        key = f"{UNNAMED}{fingerprint} {session} {row.database} {recorded} {self._at % 1:.3f}"
        count = self._repeats[key] = self._repeats.get(key, 0) + 1
        return f"{key} {count}"

    def _in_phase(self, at: float, text: int) -> float:
        """Totals have no order, so tables are first created, then filled and read, and then renamed."""
        self._totals_at = self._totals_at or at
        phase = _PHASES.match(self._texts.get(text)[1])
        return self._totals_at + (0.001 if phase is None else 0 if phase[1] else 0.002)

    def _extra(self, row: Statement, text: int) -> Extra:
        error = mask_message(row.error, self._texts.get(text)[1]) if row.failed and row.error else None
        recorded = row.recorded and _general(row.recorded)
        return Extra(
            row.failed, error, row.undone, row.cut, row.redacted, row.calls, row.destination, recorded
        )


def _general(recorded: Recorded) -> Recorded:
    reads = (Access(_source(each.source), each.columns) for each in recorded.reads)
    return replace(recorded, reads=tuple(dict.fromkeys(reads)), writes=tuple(map(_write, recorded.writes)))


def _write(write: Write) -> Write:
    columns = tuple((column, _source(source), read) for column, source, read in write.columns)
    sources = write.sources and tuple(map(_source, write.sources))
    return Write(_source(write.target), columns, sources, write.replaces)


def _source(source: Source) -> Source:
    return general_path(source) if isinstance(source, str) else source
