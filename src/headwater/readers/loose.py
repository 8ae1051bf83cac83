"""Takes the values that tools and people write in more than one way."""

import json
from typing import Any

Words = list[str] | str


def words(given: Words) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def mapping(value: object) -> dict[str, Any]:
    """A part may be left out, or written as null or an empty list."""
    return value if isinstance(value, dict) else {}


def unpacked(value: object) -> Any:
    """One layout keeps as JSON text what another gives as it is."""
    return json.loads(value) if isinstance(value, str) and value.strip() else value
