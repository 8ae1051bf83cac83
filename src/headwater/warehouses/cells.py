"""Reads the values of a log's rows, which a client gives typed and an export gives as text."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from headwater.model.names import DIALECTS, TableName, fold, listed_column

Clock = Callable[[Any], float | None]
"""Turns a cell into seconds since 1970."""

NULLS = frozenset({"", "null", "NULL", "Null", "\\N", "None", "NaN", "nan", "NaT", "<NA>", "N/A", "#N/A"})
EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d?")
"""How a spreadsheet writes a long number."""
_NO_FRACTION = re.compile(r"[.,]00?$")
_TRUE = frozenset({"true", "t", "yes", "y", "1"})


def seconds(value: Any) -> float | None:
    """The clock of a live connection. Warehouses log in UTC where they give no zone."""
    if value is None:
        return None
    moment: datetime = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def text(value: Any) -> str | None:
    if value.__class__ is not str:
        if value is None:
            return None
        # A table library turns whole numbers into floats wherever a column has a gap.
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    stripped: str = value.strip()
    return None if stripped in NULLS else stripped


def count(value: Any) -> int | None:
    if not value:
        return 0 if value == 0 else None
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        spelled = str(value).strip()
        if EXPONENT.fullmatch(spelled):
            return round(float(spelled.replace(",", ".")))
        digits = "".join(filter(str.isdecimal, _NO_FRACTION.sub("", spelled)))
        return int(digits) if 0 < len(digits) < 20 else None


def flag(value: Any) -> bool:
    return (text(value) or "").lower() in _TRUE


def nested(value: Any) -> Any:
    """Return a record or an array, which may have come as JSON. None if it is neither."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip()[:1] in ("[", "{") else None
        except (ValueError, RecursionError):
            return None
    return value.tolist() if hasattr(value, "tolist") else value


def record(value: Any, *path: str) -> dict[str, Any]:
    """Return the record at a path of keys. It is empty if anything on the way is missing."""
    value = nested(value)
    for key in path:
        value = nested(value.get(key)) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def array(value: Any) -> list[Any]:
    value = nested(value)
    return value if isinstance(value, list) else []


def records(value: Any) -> list[dict[str, Any]]:
    return [item for item in array(value) if isinstance(item, dict)]


def labels(value: Any) -> dict[str, str]:
    """Return tags that came as a map, as pairs, or as records of a key and a value."""
    value = nested(value)
    if isinstance(value, list):
        pairs = [(item.get("key"), item.get("value")) if isinstance(item, dict) else item for item in value]
        value = {str(pair[0]): pair[1] for pair in pairs if isinstance(pair, list | tuple) and len(pair) == 2}
    return (
        {key: str(item) for key, item in value.items() if item is not None} if isinstance(value, dict) else {}
    )


def tag(labelled: dict[str, str]) -> str | None:
    return json.dumps(labelled, sort_keys=True) if labelled else None


def folded(value: Any, dialect: str) -> str | None:
    """Fold a database's, a schema's or a table's name, as a catalog or a log spells it."""
    return _folded(value, dialect) if value.__class__ is str else text(value)


def relation(dialect: str, *parts: Any) -> TableName:
    return tuple(name for part in parts if (name := folded(part, dialect)))


def column(name: Any, dialect: str) -> str:
    return listed_column(str(name), dialect)


@lru_cache(maxsize=4096)
def _folded(value: str, dialect: str) -> str | None:
    name = text(value)
    return name and fold(name, DIALECTS[dialect].tables, quoted=True)
