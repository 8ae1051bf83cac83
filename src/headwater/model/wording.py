"""Words kinds, counts, names and lists, alike in every answer."""

from collections.abc import Sequence

_NOUNS = {"ml": "ML model", "api": "API", "semantic_model": "semantic model"}
_IRREGULAR_PLURALS = {"query": "queries"}


def spelled(noun: str) -> str:
    return _NOUNS.get(noun, noun)


def counted(count: float, noun: str) -> str:
    count, noun = round(count), spelled(noun)
    return f"{count:,} {noun if count == 1 else _IRREGULAR_PLURALS.get(noun, f'{noun}s')}"


def place_name(table: str, column: str | None) -> str:
    return table if column is None else f"{table}.{column}"


def listed(names: Sequence[str], most: int | None) -> str:
    """Join the first few names, and count the others."""
    if most is None or len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"
