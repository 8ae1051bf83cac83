"""Answers what nothing reads."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from headwater.analysis.selection import select
from headwater.analysis.unknowns import Unknown, unread_code
from headwater.analysis.unused.needs import Needs, Place
from headwater.analysis.unused.results import Idle, LogSpan, UnusedReport
from headwater.link.order import components
from headwater.model.assets import Asset
from headwater.model.graph import Graph
from headwater.model.wording import counted, listed

NO_KNOWN_READER = "no known reader"
MOST_NAMED = 3

_WORDS = re.compile(r"\w+")
_BOOKKEEPING = re.compile(r"_(fivetran|airbyte|ab|dlt|sdc)_", re.IGNORECASE)
"""Loaders add these columns for their own use, so nobody can remove them."""


def unused(
    graph: Graph,
    selectors: Sequence[str] = (),
    *,
    exclude: Sequence[str] = (),
    logs: Sequence[LogSpan] = (),
    unread: Sequence[Unknown] = (),
    warn: Callable[[str], None] | None = None,
) -> UnusedReport:
    """Selectors choose what to list, and use is judged on the whole graph. `unread` are failed inputs."""
    chosen = {asset.id for asset in select(graph, selectors, exclude, warn)}
    needs = Needs(graph)
    sources: dict[str, list[str]] = {asset_id: [] for asset_id in needs.assets}
    for source, reader in sorted(graph.dependencies()):
        sources[reader].append(source)
    order = [needs.assets[each] for group in components(sources) for each in group][::-1]
    read = {source for own in sources.values() for source in own}
    consumers = [
        each for each in order if each.layer == "consumer" or (_is_report(each) and each.id not in read)
    ]
    needs.use(place for asset in consumers for place in needs.whole(asset.id))
    needs.use(_logged(graph, needs))
    unheard = _keep_marts(order, needs)
    gaps = [*unread_code(graph.problems()), *unread]
    # Code that does not parse may read tables that no edge shows.
    is_sure = not gaps and not any(each.coverage == "unknown" and not each.dbt for each in order)
    listing = _Listing(needs, unheard, logs, certain=is_sure)
    return UnusedReport(
        entries=[entry for asset in order if asset.id in chosen for entry in listing.of(asset)],
        consumers=dict(Counter(asset.kind for asset in consumers).most_common()),
        logs=list(logs),
        unknown=[*gaps, *(each for asset_id, each in needs.blind.items() if (asset_id, None) in needs.used)],
    )


def _logged(graph: Graph, needs: Needs) -> Iterator[Place]:
    """A logged statement that writes a table counts by its edges, and so only if that table is used."""
    writing = {job for asset in needs.assets.values() if asset.layer != "consumer" for job in asset.jobs}
    for reading in graph.readings(needs.assets):
        if reading.job not in writing:
            names = {name.lower() for name in reading.columns}
            for place in needs.whole(reading.asset_id):
                if place[1] is None or "*" in names or place[1].lower() in names:
                    yield place


def _keep_marts(order: list[Asset], needs: Needs) -> set[Place]:
    """Keep all of each mart that no consumer reaches, and return those of its places that nothing reads."""
    unheard: set[Place] = set()
    for asset in [each for each in order if _is_product(each) and (each.id, None) not in needs.used]:
        own = [place for place in needs.whole(asset.id) if place not in needs.used]
        unheard.update(own)
        needs.use(own)
    return unheard


def _is_report(asset: Asset) -> bool:
    """A file with a bare `SELECT` is there to be run."""
    return asset.kind == "query" and asset.layer == "mart"


def _is_product(asset: Asset) -> bool:
    return asset.layer == "mart" or any(node.access == "public" for node in asset.dbt)


class _Listing:
    def __init__(self, needs: Needs, unheard: set[Place], logs: Sequence[LogSpan], *, certain: bool) -> None:
        self._needs = needs
        self._unheard = unheard
        self._logs = logs
        self._certain = certain
        self._readers: defaultdict[Place, dict[Place, None]] = defaultdict(dict)
        for reader, sources in needs.sources.items():
            for source in sources if reader not in needs.used else ():
                if source != reader:
                    self._readers[source][reader] = None

    def of(self, asset: Asset) -> Iterator[Idle]:
        needs, whole = self._needs, (asset.id, None)
        if whole in self._unheard or whole not in needs.used:
            yield self._entry(asset, None)
            return
        for column in needs.columns[asset.id]:
            place = asset.id, column.name
            is_idle = place in self._unheard or place not in needs.used
            if (
                is_idle
                and column.certain
                and not (asset.layer == "source" and _BOOKKEEPING.match(column.name))
            ):
                yield self._entry(asset, column.name)

    def _entry(self, asset: Asset, column: str | None) -> Idle:
        is_unheard = (asset.id, column) in self._unheard
        reason, readers = (NO_KNOWN_READER, []) if is_unheard else self._reason(asset, column)
        return Idle(
            id=asset.id,
            table=asset.table,
            column=column,
            reason=reason,
            status="no_known_reader" if is_unheard else "unused",
            evidence=self._evidence(asset),
            kind=asset.kind,
            layer=asset.layer,
            owners=asset.owners,
            location=asset.file,
            readers=tuple(readers),
            certain=self._certain,
        )

    def _reason(self, asset: Asset, column: str | None) -> tuple[str, list[str]]:
        needs = self._needs
        readers = list(dict.fromkeys(map(self._name, self._readers.get((asset.id, column), ()))))
        naming = [
            needs.assets[each].table for each in dict.fromkeys(needs.mentions.get((asset.id, column), ()))
        ]
        parts = []
        if readers:
            parts.append(
                f"feeds only {listed(readers, MOST_NAMED)}, which {'are' if readers[1:] else 'is'} unused"
            )
        if naming:
            parts.append(f"named in {listed(naming, MOST_NAMED)}, to no effect")
        if not parts:
            parts.append("only tests read it" if _is_tested(asset, column) else "nothing reads it")
        if column and column.lower() in _WORDS.findall(str(asset.details.get("loaded_at_field", "")).lower()):
            parts = [f"{part}, but for its freshness check" for part in parts[:1]] + parts[1:]
        return "; ".join(parts), list(dict.fromkeys(readers + naming))

    def _name(self, place: Place) -> str:
        table = self._needs.assets[place[0]].table
        return f"{table}.{place[1]}" if (place[0], None) in self._needs.used else table

    def _evidence(self, asset: Asset) -> str:
        if not asset.relation:
            return "no query log could show it, since it is no table"
        logs = [log for log in self._logs if asset.platform in log.platforms]
        if not logs:
            return "no query log of its warehouse was scanned" if self._logs else "no query log was scanned"
        log = max(logs, key=lambda each: each.days or 0)
        if log.days is None:
            return "unread in a query log that has no times"
        return f"unread for {counted(log.days, 'day')} of query log, up to {log.last_day}"


def _is_tested(asset: Asset, column: str | None) -> bool:
    return any(column is None or column.lower() in map(str.lower, test.columns) for test in asset.tests)
