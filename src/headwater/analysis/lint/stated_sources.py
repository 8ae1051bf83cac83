"""The rule that holds a `meta.source` against where the SQL takes the data from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from headwater.analysis.hops import reached
from headwater.analysis.lint.subject import Flaw, Subject
from headwater.model.assets import Asset
from headwater.model.targets import readings
from headwater.model.wording import listed

MOST_NAMED = 3

_Place = tuple[str, str | None]
_BETWEEN_CLAIMS = re.compile(r"[,;+()]|\s(?:via|and|->)\s", re.IGNORECASE)


def contradicted_sources(subject: Subject) -> Iterator[Flaw]:
    """A claim that names nothing in the graph may be true of what lies before it, and is left alone."""
    systems = cache(lambda: _systems(subject))
    for asset in subject.assets.values():
        if not asset.scripts or asset.layer == "source":
            continue
        metas = [(None, asset.meta), *((column.name, column.meta) for column in subject.columns[asset.id])]
        for column, meta in metas:
            if not (claims := _claims((meta or {}).get("source"))):
                continue
            above = _above(subject, asset, column)
            tables = {asset_id for asset_id, _ in above}
            if not tables or not subject.is_traced({asset.id, *tables}):
                continue
            for claim in claims:
                named = [(each, None) for each in systems().get(claim.lower(), ())] + _named(subject, claim)
                named = [place for place in named if place != (asset.id, column)]
                if named and not any(_holds(place, above) for place in named):
                    whose = "its meta.source" if column is None else f'the meta.source of "{column}"'
                    message = f'{whose} says "{claim}", but the SQL takes it from {_starts(subject, above)}'
                    place = subject.described_at(asset, *filter(None, [column]))
                    yield Flaw(asset, message, place, (*filter(None, [column]), claim), column)


def _claims(value: Any) -> list[str]:
    texts = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
    return [claim.strip() for text in texts for claim in _BETWEEN_CLAIMS.split(text) if claim.strip()]


def _systems(subject: Subject) -> dict[str, list[str]]:
    """Return the sources by each name that their system goes by."""
    systems = defaultdict(list)
    for asset in subject.assets.values():
        if asset.layer == "source":
            names = [*_claims(asset.meta.get("source")), asset.loader, *asset.relation[-2:-1]]
            for name in filter(None, (*names, *(node.source_name for node in asset.dbt))):
                systems[name.lower()].append(asset.id)
    return systems


def _named(subject: Subject, claim: str) -> list[_Place]:
    """A bare word is a system's name more often than a table's, so it is no claim about one."""
    for key, column in readings(claim) if "." in claim or "_" in claim else ():
        if assets := subject.graph.find(key):
            return [(asset.id, column and column.lower()) for asset in assets]
    return []


def _above(subject: Subject, asset: Asset, column: str | None) -> set[_Place]:
    """Return what a value is made of. A place without a column stands for any of that asset's."""
    found: set[_Place] = set()
    wholes, level = (set(), {(asset.id, column)}) if column else ({asset.id}, set[_Place]())
    while level:
        edges = subject.graph.edges_into({asset_id for asset_id, _ in level}, ["value"])
        edges = [edge for edge in edges if (edge.downstream_id, edge.downstream_column) in level]
        # A count of rows comes from no column, but it does come from the tables.
        wholes |= {each for each, _ in level - {(e.downstream_id, e.downstream_column) for e in edges}}
        level = {(edge.upstream_id or "", edge.upstream_column) for edge in edges} - found
        found |= level
    lowered = {(asset_id, name and name.lower()) for asset_id, name in found}
    return lowered | {(asset_id, None) for asset_id in reached(wholes, subject.hops.above)}


def _holds(claim: _Place, above: set[_Place]) -> bool:
    return any(each == claim[0] and (None in (name, claim[1]) or name == claim[1]) for each, name in above)


def _starts(subject: Subject, above: set[_Place]) -> str:
    tables = [(subject.assets[each], name) for each, name in above]
    sources = [place for place in tables if place[0].layer == "source" and place[0].relation] or tables
    names = sorted({".".join(filter(None, (asset.table, name))) for asset, name in sources})
    return listed(names, MOST_NAMED)
