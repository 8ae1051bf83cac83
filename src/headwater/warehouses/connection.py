"""A connection that sends only reads, signs them, and keeps its secrets out of errors."""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Protocol, Self, runtime_checkable

from headwater.model.errors import HeadwaterError
from headwater.model.logs import OWN_MARK
from headwater.model.names import quote_parts
from headwater.warehouses.address import Address

Row = dict[str, Any]
"""One row, by the lower-case names of its columns."""

BATCH = 2000
"""The rows that a driver fetches at a time."""

_BACKSLASHES = ("bigquery", "databricks", "redshift", "snowflake")
_GOOGLE_OR_SPARK = ("bigquery", "databricks")
"""Their strings may stand in double quotes, a quote is not doubled, and a plain timestamp has a zone."""
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_READ = re.compile(rf"(?:[\s(]|{_COMMENT})*+(?:select|with|show|describe)\b", re.IGNORECASE | re.DOTALL)
_WRITE = re.compile(r";|(?<![.\w])(?:insert|update|delete|merge|into)\b(?!\s*\()", re.IGNORECASE)
_SLOW = re.compile(r"timeout|timed out|interrupt", re.IGNORECASE)
_MAX_MESSAGE = 400
_AFTERWORD = re.compile(r"\nLINE |\n\s*Is the server ")
# What stops every query alike, and so must not pass for one object's missing grant.
_OBSTACLES = {
    "No active warehouse": "Add ?warehouse=NAME to the URL, and grant the role USAGE on that warehouse",
    "bigquery.jobs.create": "Grant roles/bigquery.jobUser on the project that runs the queries",
    "limit for bytes billed": "Raise maximum_bytes_billed",
}


class WarehouseError(HeadwaterError):
    def __init__(self, message: str, *, refused: bool = False, reason: str = "") -> None:
        super().__init__(message)
        self.refused = refused
        """The object does not exist, or the role may not read it. Most engines don't say which."""
        self.reason = reason
        """The engine's own words, without secrets."""

    @property
    def timed_out(self) -> bool:
        return not self.refused and _SLOW.search(self.reason) is not None


class Driver(Protocol):
    """One vendor's client. Making it connects."""

    def rows(self, sql: str) -> Generator[Row, None, None]: ...

    def refuses(self, error: Exception) -> bool:
        """Tell a missing object or grant from a failure that may pass."""

    def close(self) -> None: ...


@runtime_checkable
class Metered(Protocol):
    """The driver of a warehouse that bills by the byte."""

    def estimate(self, sql: str) -> int: ...


class Connection:
    def __init__(self, address: Address, driver: Callable[[Address], Driver]) -> None:
        self.address = address
        self.dialect = address.engine
        self._running: tuple[Generator[Row, None, None], deque[Row]] | None = None
        try:
            self._driver = driver(address)
        except HeadwaterError:
            raise
        # Clients raise their own classes, those of their HTTP libraries and plain ones.
        except Exception as error:
            reason = self._reason(error)
            raise WarehouseError(
                f"{address.place}: could not connect: {reason}. Check the address and the credentials.",
                reason=reason,
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def rows(self, sql: str) -> Iterator[Row]:
        """Run one query and stream its rows. Write names in full, since there may be no default schema."""
        return self._stream(self._signed(sql))

    def all(self, sql: str) -> list[Row]:
        return list(self.rows(sql))

    def value(self, sql: str) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.all(sql)
        return next(iter(rows[0].values())) if rows else None

    def estimate(self, sql: str) -> int | None:
        """Return the bytes that a query would read, without running it. None where bytes are not billed."""
        signed = self._signed(sql)
        if not isinstance(self._driver, Metered):
            return None
        try:
            return self._driver.estimate(signed)
        except Exception as error:
            raise self._failure(error) from None

    def quote(self, *parts: str) -> str:
        """Return a dotted name for SQL. Each part is spelled as the catalog spells it."""
        return quote_parts(parts, self.dialect)

    def literal(self, value: str | datetime) -> str:
        if isinstance(value, datetime):
            moment = value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f")
            if self.dialect == "redshift":
                return f"cast('{moment}' as timestamp)"
            zoned = "timestamp" if self.dialect in _GOOGLE_OR_SPARK else "timestamptz"
            return f"cast('{moment}+00:00' as {zoned})"
        if self.dialect in _BACKSLASHES:
            value = value.replace("\\", "\\\\")
        return "'" + value.replace("'", "\\'" if self.dialect in _GOOGLE_OR_SPARK else "''") + "'"

    def close(self) -> None:
        try:
            if self._running:
                self._running[0].close()
            self._driver.close()
        # A connection that is already lost has nothing left to close, and its first error says more.
        except Exception:
            return

    def _signed(self, sql: str) -> str:
        sql = sql.strip().removesuffix(";")
        escape = r"\\.|" if self.dialect in _BACKSLASHES else ""
        in_double = escape if self.dialect in _GOOGLE_OR_SPARK else ""
        in_ticks = escape if self.dialect == "bigquery" else ""
        inert = rf"""{_COMMENT}|'(?:{escape}[^'])*+'|"(?:{in_double}[^"])*+"|`(?:{in_ticks}[^`])*+`"""
        start = _READ.match(sql)
        if not start or _WRITE.search(re.sub(inert, " ", sql, flags=re.DOTALL)):
            raise WarehouseError(f"{self.address.place}: headwater's connections only read. Send one query.")
        # Snowflake drops a comment before a statement, and a log may cut one off its end.
        return f"{start[0]} {OWN_MARK}{sql[start.end() :]}"

    def _stream(self, sql: str) -> Iterator[Row]:
        try:
            # A session runs one query at a time, so the rest of an unfinished one waits in memory.
            if self._running:
                self._running[1].extend(self._running[0])
            waiting: deque[Row] = deque()
            source = self._driver.rows(sql)
            self._running = (source, waiting)
            yield from source
            yield from waiting
        except Exception as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> WarehouseError:
        reason, refused = self._reason(error), self._driver.refuses(error)
        remedy = "Check the name and the role's grants" if refused else "Try again"
        if obstacle := next((cure for words, cure in _OBSTACLES.items() if words in reason), None):
            remedy, refused = obstacle, False
        elif not refused and _SLOW.search(reason):
            remedy = f'Give the input a "timeout" above {self.address.timeout} seconds'
        return WarehouseError(f"{self.address.place}: {reason}. {remedy}.", refused=refused, reason=reason)

    def _reason(self, error: Exception) -> str:
        fields = error.args[0] if error.args else None
        text = str(fields.get("M", fields) if isinstance(fields, dict) else error)
        words = " ".join(_AFTERWORD.split(self.address.redact(text))[0].split())
        return words[:_MAX_MESSAGE].rstrip(". ") or type(error).__name__


def fetched(cursor: Any) -> Iterator[Row]:
    """Yield the rows of a DB-API cursor that has run its query."""
    names = [column[0].lower() for column in cursor.description or ()]
    batch: Sequence[Sequence[Any]]
    while names and (batch := cursor.fetchmany(BATCH)):
        for row in batch:
            yield dict(zip(names, row, strict=True))
