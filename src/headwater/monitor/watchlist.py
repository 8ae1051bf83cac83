"""Chooses the assets to watch, and the limits of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from headwater.analysis.overview import MOST_CRITICAL
from headwater.analysis.reach import reach_of
from headwater.analysis.selection import select
from headwater.model.assets import Asset
from headwater.model.errors import HeadwaterError
from headwater.model.graph import Graph
from headwater.monitor.settings import Limits, Settings

MOST_SOURCES = 500
MOST_MARTS = 50


class Watch(NamedTuple):
    asset: Asset
    limits: Limits
    is_measured: bool
    """False if only its tests and runs are watched, which costs the warehouse nothing."""
    is_chosen: bool = False
    """A selector names it."""


def watchlist(graph: Graph, settings: Settings, warn: Callable[[str], None]) -> list[Watch]:
    def chosen(selectors: Sequence[str], place: str) -> set[str]:
        try:
            found = select(graph, selectors, (), lambda text: warn(f"{place}: {text}")) if selectors else []
        except HeadwaterError as error:
            raise HeadwaterError(f"{place}: {error}") from None
        return {asset.id for asset in found}

    assets = select(graph)
    ruled = [(rule, chosen(rule.select, rule.place)) for rule in settings.rules]
    excluded = chosen(settings.exclude, settings.place)
    named = chosen(settings.select, settings.place).union(*(ids for _, ids in ruled))
    measured = named if settings.select else named | _by_default(assets, graph.dependencies(), excluded, warn)
    watches = []
    for asset in assets:
        if asset.id not in excluded and (asset.id in measured or not settings.select):
            limits = settings.limits
            for rule in (rule for rule, ids in ruled if asset.id in ids):
                limits = rule.applied(limits)
            watches.append(
                Watch(asset, limits, asset.id in measured and _is_stored(asset), asset.id in named)
            )
    return watches


def _is_stored(asset: Asset) -> bool:
    return bool(asset.relation) and not asset.details.get("external_location")


def _by_default(
    assets: Sequence[Asset],
    dependencies: Sequence[tuple[str, str]],
    excluded: set[str],
    warn: Callable[[str], None],
) -> set[str]:
    """Take the sources, the tables that most depends on, and those that people read."""
    reach = reach_of(assets, dependencies)
    consumers = {asset.id for asset in assets if asset.layer == "consumer"}
    read = {upstream for upstream, downstream in dependencies if downstream in consumers}
    ranked = sorted(
        (asset for asset in assets if _is_stored(asset) and asset.id not in excluded),
        key=lambda asset: (-reach[asset.id].consumers, -reach[asset.id].downstream, asset.table, asset.id),
    )
    sources = [asset for asset in ranked if asset.layer == "source"]
    marts = [asset for asset in ranked if asset.layer == "mart" or asset.id in read]
    marts = [asset for asset in marts if asset.layer != "source"]
    for found, most, noun in ((sources, MOST_SOURCES, "sources"), (marts, MOST_MARTS, "marts")):
        if len(found) > most:
            warn(
                f"of {len(found):,} {noun}, the {most} that most depends on are measured. "
                'Choose others with "select" under "monitor" in headwater.yml.'
            )
    critical = [asset for asset in ranked[:MOST_CRITICAL] if reach[asset.id].downstream]
    return {asset.id for asset in (*sources[:MOST_SOURCES], *marts[:MOST_MARTS], *critical)}
