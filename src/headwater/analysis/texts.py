"""Finds the texts that hold some words, the shortest first, without reading them all."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

WHOLE, STARTS, WITHIN = 0, 2, 3
"""How close a text is to some words: they spell it out, each starts a part of it, or it only holds them."""

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_PARTS = re.compile(r"[\s.]+")

_Positions = dict[int, None]
"""A set of texts that keeps its order, the shortest first."""
_Choice = list[_Positions]
"""Sets that together have every text that fits."""


def closeness(text: str, words: Sequence[str]) -> int:
    """The text holds the words. Its last part counts as the whole, as a table's name without its schema."""
    parts = _PARTS.split(text)
    if "_".join(words) == text.rpartition(".")[2] or list(words) == parts:
        return WHOLE
    joined = "_".join(("", *parts))
    return STARTS if all(f"_{word}" in joined for word in words) else WITHIN


class Texts:
    """Texts are in lower case, and known by their positions. Those of one length come in that order."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._by_length = dict.fromkeys(sorted(range(len(texts)), key=lambda position: len(texts[position])))
        self._places = [0] * len(texts)
        self._holders: defaultdict[str, _Positions] = defaultdict(dict)
        self._wholes: defaultdict[int, list[int]] = defaultdict(list)
        for place, position in enumerate(self._by_length):
            self._places[position], text = place, texts[position]
            for token in set(_TOKEN.findall(text)):
                self._holders[token][position] = None
            for key in {hash(text.rpartition(".")[2]), hash("_".join(_PARTS.split(text)))}:
                self._wholes[key].append(position)

    def fits(self, position: int, words: Sequence[str], close: int) -> bool:
        """Tell whether a text holds the words, and is at least this close to them."""
        text = self.texts[position]
        return all(map(text.__contains__, words)) and (close == WITHIN or closeness(text, words) <= close)

    def holding(self, words: Sequence[str], close: int = WITHIN) -> Iterator[int]:
        choices, place = self._choices(words, close), self._places.__getitem__
        if len(choices) == 1:
            positions: Iterable[int] = (each for each, _ in groupby(heapq.merge(*choices[0], key=place)))
        else:
            positions = sorted(_shared(choices), key=place)
        return (position for position in positions if self.fits(position, words, close))

    def candidates(self, words: Sequence[str], close: int) -> set[int]:
        """Return the texts that fit, and perhaps a few others. None of them is read."""
        return _shared(self._choices(words, close))

    def _choices(self, words: Sequence[str], close: int) -> list[_Choice]:
        if close == WHOLE:
            return [[dict.fromkeys(self._wholes.get(hash("_".join(words)), ()))]]
        has = str.startswith if close == STARTS else str.__contains__
        return [
            [positions for token, positions in self._holders.items() if has(token, piece)]
            for piece in {piece for word in words for piece in _TOKEN.findall(word)}
        ] or [[self._by_length]]


def _shared(choices: list[_Choice]) -> set[int]:
    rarest, *others = sorted(choices, key=lambda each: sum(map(len, each)))
    shared = set(chain(*rarest))
    for choice in others:
        # Each intersection goes through the smaller of its two sides.
        shared = set[int]().union(*(each.keys() & shared for each in choice))
    return shared
