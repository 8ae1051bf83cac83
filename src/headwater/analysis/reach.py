"""Counts what depends on each asset."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from headwater.link.order import components
from headwater.model.assets import Asset


class Reach(Struct, frozen=True, gc=False):
    downstream: int
    consumers: int


def reach_of(assets: Sequence[Asset], dependencies: Sequence[tuple[str, str]]) -> dict[str, Reach]:
    """Count what lies below every asset in one pass. A set of assets is the bits of an integer."""
    readers: dict[str, list[str]] = {asset.id: [] for asset in assets}
    for upstream, downstream in dependencies:
        readers[upstream].append(downstream)
    waiting = Counter(downstream for _, downstream in dependencies)
    bit = {asset.id: position for position, asset in enumerate(assets)}
    consumers = sum(1 << bit[asset.id] for asset in assets if asset.layer == "consumer")
    below: dict[str, int] = {}
    reach = {}
    for group in components(readers):
        members = sum(1 << bit[asset_id] for asset_id in group)
        for reader in (reader for asset_id in group for reader in readers[asset_id]):
            members |= below.get(reader, 0)
            waiting[reader] -= 1
            if not waiting[reader]:
                below.pop(reader, None)
        for asset_id in group:
            others = members ^ (1 << bit[asset_id])
            reach[asset_id] = Reach(others.bit_count(), (others & consumers).bit_count())
            if waiting[asset_id]:
                below[asset_id] = members
    return reach
