"""Finds assets and columns by a few words of a name or a description, or by a pasted URL."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, repeat
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from headwater.analysis.texts import STARTS, WHOLE, WITHIN, Texts, closeness
from headwater.model.assets import Asset, AssetKind, Column, Layer

LONGEST_DESCRIPTION = 2000
"""Characters of a description that are searched."""
LEADING_NAMESAKES = 4
"""Further columns of the same name come later, or a common one would bury the assets that match."""
LONGEST_EXCERPT = 200

Match = Literal["name", "alias", "url", "column", "description"]
_WEIGHTS: dict[Match, int] = {"url": 0, "name": 0, "alias": 1, "column": 1, "description": 4}
_NO_NODE = -1
_URL_START = re.compile(r"^(https?://)?(www\.)?")
_URL_END = re.compile(r"[?#].*")


class Term(Struct, frozen=True, array_like=True, gc=False):
    """One text to search, and all that has it. It is written as an array, in this order."""

    kind: Literal["alias", "url", "column", "description"]
    text: str
    """For a `url`, in lower case, without its scheme, `www.` or a closing slash."""
    nodes: tuple[int, ...]
    """Positions in the list of assets."""
    columns: tuple[str | None, ...]
    """For a description, beside each of `nodes`, the column described, or null for the asset. Else empty."""


class Hit(Struct, frozen=True, kw_only=True):
    id: str
    table: str
    column: str | None
    kind: AssetKind
    layer: Layer
    match: Match
    text: str
    """What matched, cut short."""


def terms(assets: Sequence[Asset], columns: Mapping[str, Sequence[Column]]) -> list[Term]:
    """Return each distinct text once. Most names and descriptions of columns recur down the layers."""
    aliases, urls, names = (defaultdict[str, list[int]](list) for _ in range(3))
    described: defaultdict[str, list[tuple[int, str | None]]] = defaultdict(list)
    for position, asset in enumerate(assets):
        for alias in dict.fromkeys((*asset.aliases, ".".join(asset.relation))):
            if alias.lower().startswith(("http://", "https://")):
                urls[plain_url(alias)].append(position)
            elif alias.lower() not in asset.table.lower():
                aliases[alias].append(position)
        if asset.url and position not in urls[plain_url(asset.url)][-1:]:
            urls[plain_url(asset.url)].append(position)
        if asset.description:
            described[asset.description].append((position, None))
        for column in columns.get(asset.id, ()):
            names[column.name].append(position)
            if column.description:
                described[column.description].append((position, column.name))
    return [
        *(Term("url", text, tuple(nodes), ()) for text, nodes in urls.items()),
        *(Term("alias", text, tuple(nodes), ()) for text, nodes in aliases.items()),
        *(Term("column", text, tuple(nodes), ()) for text, nodes in names.items()),
        *(
            Term(
                "description",
                " ".join(text.split())[:LONGEST_DESCRIPTION],
                tuple(node for node, _ in places),
                tuple(column for _, column in places),
            )
            for text, places in described.items()
        ),
    ]


def plain_url(url: str) -> str:
    return _URL_START.sub("", url.strip().lower()).rstrip("/")


class _Found(NamedTuple):
    rank: tuple[int, ...]
    order: tuple[int, int]
    """Among equals: names first, then the terms in their order."""
    match: Match
    text: str
    node: int
    column: str | None


class Index:
    """Answers a search from the few texts that can be among its best hits. Threads may share it."""

    def __init__(self, assets: Sequence[Asset], known: Sequence[Term]) -> None:
        self._assets = assets
        self._names = Texts([asset.table.lower() for asset in assets])
        self._terms: defaultdict[str, list[tuple[int, Term]]] = defaultdict(list)
        for number, term in enumerate(known):
            if term.kind == "column":
                nodes = sorted(term.nodes, key=lambda node: assets[node].layer == "consumer")
                term = replace(term, nodes=tuple(nodes))
            self._terms[term.kind].append((number, term))
        self._texts = {
            kind: Texts([term.text.lower() for _, term in self._terms[kind]])
            for kind in ("alias", "column", "description")
        }

    def search(self, text: str, limit: int) -> list[Hit]:
        """Return the best hits. Every word must occur, in any case; a column's may be in its table's name."""
        words = list(islice(filter(None, re.split(r"[\s.]+", text.strip().lower())), 20))
        if not words:
            return []
        found = [
            *self._by_url(plain_url(text)),
            *self._by_name(words, limit),
            *self._by_column(words, limit),
            *(each for kind in ("alias", "description") for each in self._by_term(kind, words, limit)),
        ]
        best: dict[tuple[int, str | None], _Found] = {}
        for each in sorted(found, key=lambda each: each[:2]):
            best.setdefault((each.node, each.column), each)
        return [self._hit(each) for each in islice(best.values(), limit)]

    def _hit(self, found: _Found) -> Hit:
        asset = self._assets[found.node]
        return Hit(
            id=asset.id,
            table=asset.table,
            column=found.column,
            kind=asset.kind,
            layer=asset.layer,
            match=found.match,
            text=found.text[:LONGEST_EXCERPT],
        )

    def _by_url(self, url: str) -> Iterator[_Found]:
        for number, term in self._terms["url"]:
            if term.text[:1] == url[:1] and (likeness := _url_likeness(url, term.text)) is not None:
                rank = likeness, -len(term.text)
                yield from (_Found(rank, (1, number), "url", term.text, node, None) for node in term.nodes)

    def _by_name(self, words: list[str], limit: int) -> Iterator[_Found]:
        def of(node: int) -> list[_Found]:
            rank = _rank("name", self._names.texts[node], words)
            return [_Found(rank, (0, node), "name", self._assets[node].table, node, None)]

        return _leading(self._names, words, of, limit)

    def _by_term(self, kind: str, words: list[str], limit: int) -> Iterator[_Found]:
        def of(position: int) -> list[_Found]:
            number, term = self._terms[kind][position]
            rank = _rank(term.kind, self._texts[kind].texts[position], words)
            places = islice(zip(term.nodes, term.columns or repeat(None), strict=False), limit)
            return [_Found(rank, (1, number), term.kind, term.text, *place) for place in places]

        return _leading(self._texts[kind], words, of, limit)

    def _by_column(self, words: list[str], limit: int) -> Iterator[_Found]:
        tables = cache(self._names.candidates)
        named = (self._namesakes(at, words, tables) for at in self._texts["column"].holding(words[-1:]))
        merged = heapq.merge(*named, key=lambda each: each[:2])
        return islice((each for each in merged if each.node != _NO_NODE), limit)

    def _namesakes(
        self, position: int, words: list[str], tables: Callable[[tuple[str, ...], int], set[int]]
    ) -> Iterator[_Found]:
        """Yield the columns of one name, the best first. The words that it lacks must be in its table's name.

        Each search through its tables follows a mark with the rank to come, so a merge may never start it.
        """
        (number, term), lower = self._terms["column"][position], self._texts["column"].texts[position]
        weight, _, length = _rank("column", lower, [word for word in words if word in lower])
        missing = tuple(word for word in words if word not in lower)
        seen: set[int] = set()

        def found(node: int, close: int) -> _Found:
            rank = weight + (0 if len(seen) < LEADING_NAMESAKES else 2), close, length
            return _Found(rank, (1, number), "column", term.text, node, term.text)

        for close in (WHOLE, STARTS, WITHIN) if missing else (WHOLE,):
            yield found(_NO_NODE, close)
            nodes: Iterable[int] = term.nodes
            if missing:
                nodes = filter(tables(missing, close).__contains__, nodes) if tables(missing, close) else ()
            for node in nodes:
                if not missing or (node not in seen and self._names.fits(node, missing, close)):
                    yield found(node, close)
                    seen.add(node)


def _leading(
    texts: Texts, words: list[str], of: Callable[[int], list[_Found]], limit: int
) -> Iterator[_Found]:
    """Texts come shortest first, so the first few of each closeness are the best of it."""
    places = set()
    for close in (WHOLE, STARTS, WITHIN):
        for position in texts.holding(words, close):
            yield from (own := of(position))
            places |= {(each.node, each.column) for each in own}
            if len(places) >= limit:
                return


def _rank(match: Match, text: str, words: list[str]) -> tuple[int, int, int]:
    """A whole name beats the start of one, which beats a part. Then the shorter text wins."""
    return _WEIGHTS[match] + closeness(text, words), 0, len(text)


def _url_likeness(pasted: str, own: str) -> int | None:
    """A pasted URL often has a tab, a slug or filters after the asset's own."""
    if pasted == own:
        return -3
    if pasted.startswith(own) and pasted[len(own)] in "/?#&-":
        return -2
    return -1 if _URL_END.sub("", pasted).rstrip("/") == _URL_END.sub("", own).rstrip("/") else None
