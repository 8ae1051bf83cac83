"""Sends probes to the warehouse, once each and within a budget."""

import re
from typing import NamedTuple

from headwater.model.errors import HeadwaterError
from headwater.monitor.connections import Warehouses
from headwater.warehouses import Address, Row, WarehouseError

MOST_QUERIES = 300
TIMEOUT = 60
MOST_BYTES = 100 * 10**9
MOST_TIMEOUTS = 3
"""After this many, the warehouse is left in peace."""

Figures = dict[str, float]
"""A probe's one row. A sum of no rows is 0."""

_QUOTED = re.compile(r"""(['"`])(.*?)\1|\d[\d.-]{4,}|\S+@\S+""")
_NAMES_ONLY = re.compile(
    r"does not exist|not found|no such|permission|denied|invalid identifier", re.IGNORECASE
)


class Budget(NamedTuple):
    seconds: int = TIMEOUT
    """For each query. The others are for all of them."""
    queries: int = MOST_QUERIES
    bytes: int = MOST_BYTES
    dry_run: bool = False


class Failure(NamedTuple):
    reason: str
    is_refusal: bool = False
    """A name was not found, or may not be read."""


class Prober:
    def __init__(self, warehouses: Warehouses | None, budget: Budget) -> None:
        self.budget = budget
        self.sent = 0
        self.planned: list[str] = []
        self.stops: dict[str, str] = {}
        """Why a warehouse is asked no more, by its place."""
        self._warehouses = warehouses
        self._bytes = 0
        self._timeouts = 0
        self._answers: dict[tuple[str, str], list[Row] | Failure | None] = {}

    def rows(self, address: Address | None, sql: str) -> list[Row] | Failure | None:
        """Return None for a probe that was not sent."""
        key = (address.place if address else "", sql)
        if key not in self._answers:
            if self.budget.dry_run:
                self.planned.append(sql)
            self._answers[key] = None if self.budget.dry_run or not address else self._send(address, sql)
        return self._answers[key]

    def _send(self, address: Address, sql: str) -> list[Row] | Failure | None:
        if self._warehouses is None or address.place in self.stops:
            return None
        if self.sent >= self.budget.queries:
            self.stops[address.place] = (
                f"the budget of {self.budget.queries:,} queries is spent, so some steps were not measured. "
                "Raise it with --max-queries."
            )
            return None
        try:
            connection = self._warehouses.connection_to(address)
        except HeadwaterError as error:
            self.stops[address.place] = str(error)
            return None
        try:
            cost = connection.estimate(sql) or 0
            if self._bytes + cost > self.budget.bytes:
                return Failure(
                    f"it would read {cost:,} bytes, and {self.budget.bytes - self._bytes:,} of the budget "
                    "are left. Raise it with --max-bytes"
                )
            self.sent += 1
            self._bytes += cost
            return connection.all(sql)
        except WarehouseError as error:
            return self._failure(address, error, sql)

    def _failure(self, address: Address, error: WarehouseError, sql: str) -> Failure:
        if not error.timed_out:
            return Failure(without_values(error.reason or str(error), sql), error.refused)
        self._timeouts += 1
        if self._timeouts == MOST_TIMEOUTS:
            self.stops[address.place] = f"{MOST_TIMEOUTS} probes ran out of time, so no more were sent."
        return Failure(f"it took over {address.timeout} seconds. Allow more with --timeout")


def without_values(reason: str, sql: str) -> str:
    """An engine quotes the value that it could not convert, and that may be personal data."""
    if _NAMES_ONLY.search(reason):
        return reason.partition(" Did you mean")[0].rstrip("!")
    # Some engines give the value bare, after a colon.
    start = ": ".join(
        reason.split(": ")[:2] if reason.split(": ")[0].endswith("Error") else reason.split(": ")[:1]
    )
    return _QUOTED.sub(lambda match: match[0] if match[2] and match[2] in sql else "...", start)


def figures_of(row: Row) -> Figures:
    return {name: float(value or 0) for name, value in row.items()}
