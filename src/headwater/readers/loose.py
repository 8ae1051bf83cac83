"""Takes the values that tools and people write in more than one way."""

import json
from collections.abc import Mapping
from typing import Any

Data = Mapping[str, Any]
"""An object of JSON or YAML, whose shape is not checked."""
Words = list[str] | str


def words(given: Words) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def mapping(value: object) -> dict[str, Any]:
    """A part may be left out, or written as null or an empty list."""
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Data]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def stripped(value: object) -> str | None:
    return value.strip() or None if isinstance(value, str) else None


def number(value: object) -> int | None:
    return value if isinstance(value, int) else None


def unpacked(value: object) -> Any:
    """One layout keeps as JSON text what another gives as it is."""
    return json.loads(value) if isinstance(value, str) and value.strip() else value
