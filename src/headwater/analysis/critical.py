"""The tables that matter most: those that people tagged, then those that the most depends on."""

from collections.abc import Iterable, Mapping

from headwater.analysis.hops import Hops, is_table
from headwater.analysis.overview import MOST_CRITICAL
from headwater.analysis.reach import Reach, reach_of
from headwater.model.assets import Asset


def is_tagged(asset: Asset) -> bool:
    return any(tag.lower() == "critical" for tag in asset.tags)


def reaches(hops: Hops) -> dict[str, Reach]:
    return reach_of(list(hops.assets.values()), hops.pairs)


def ranked(assets: Iterable[Asset], reach: Mapping[str, Reach]) -> list[Asset]:
    def weight(asset: Asset) -> tuple[bool, int, int, str, str]:
        own = reach[asset.id]
        return not is_tagged(asset), -own.consumers, -own.downstream, asset.table, asset.id

    return sorted(assets, key=weight)


def critical_tables(hops: Hops, reach: Mapping[str, Reach]) -> list[Asset]:
    """Sources and staging tables owe their reach to the marts that they feed, so they only fill the list."""

    def standing(asset: Asset) -> int:
        if is_tagged(asset):
            return 0
        if asset.layer == "source":
            return 5
        if asset.layer == "mart":
            return 1 if reach[asset.id].downstream else 2
        return 3 if len(hops.below[asset.id]) > 1 else 4

    tables = (each for each in hops.assets.values() if is_table(each) and (each.relation or is_tagged(each)))
    return ranked(sorted(ranked(tables, reach), key=standing)[:MOST_CRITICAL], reach)
