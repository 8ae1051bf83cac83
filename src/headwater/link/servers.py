"""Decides which relations are told apart by their server, though their names agree.

dbt and SQL files name no server, and one server has many spellings. So names decide, unless the facts
themselves show two servers: two catalogs, a copy from one to the other, or an alias that a person wrote.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from headwater.model.declarations import Alias
from headwater.model.facts import AssetFact, Facts
from headwater.model.names import DEFAULT_PORTS, DIALECTS, GENERIC, OTHER_SPELLINGS, TableName

Place = tuple[str, TableName]
"""A server, and a name on it in lower case."""

_LOOPBACK = frozenset({"127.0.0.1", "[::1]"})
_WHOLE_NAME = 3


class Servers:
    def __init__(self, facts: Mapping[str, Facts], aliases: Sequence[Alias]) -> None:
        self._means = {_plain(alias.name): _plain(alias.means) for alias in aliases}
        self._prefixes = [
            (alias.name.lower().rstrip("/") + "/", alias.means.rstrip("/") + "/")
            for alias in aliases
            if "://" in alias.name + alias.means
        ]
        self._stated = {server for pair in self._means.items() for server in pair}
        self._catalogued: dict[str, set[str]] = {}
        """The inputs that define relations on each server."""
        for input, said in facts.items():
            for fact in said.assets:
                if fact.server and fact.relation and not fact.refers:
                    self._catalogued.setdefault(self.of(fact) or "", set()).add(input)
        self._apart: set[Place] = set()
        if any(fact.server for said in facts.values() for fact in said.assets):
            self._apart.update(self._copies(facts), self._twins(facts))

    def of(self, fact: AssetFact) -> str | None:
        if not fact.server:
            return None
        passed = [_plain(fact.server)]
        while (following := self._means.get(passed[-1])) and following not in passed:
            passed.append(following)
        return min(passed[passed.index(following) :]) if following else passed[-1]

    def is_stated(self, fact: AssetFact) -> bool:
        """Tell whether an alias says which server a fact means."""
        return fact.server is not None and _plain(fact.server) in self._stated

    def moved(self, key: str) -> str:
        """Return the key of a topic or a file with its server, or its first folders, as aliases have them."""
        for name, means in self._prefixes:
            if key.lower().startswith(name):
                return means + key[len(name) :]
        return key

    def platform(self, fact: AssetFact) -> str:
        scheme = (self.of(fact) or "").partition("://")[0] if self.is_stated(fact) else None
        return scheme if scheme and scheme in DIALECTS else fact.platform or GENERIC

    def apart(self, fact: AssetFact) -> Place | None:
        """Return where a relation is, if it must not be taken for others of its name."""
        return place if self._apart and (place := self.place(fact)) in self._apart else None

    def place(self, fact: AssetFact) -> Place:
        return self.of(fact) or "", tuple(map(str.lower, fact.relation))

    def _copies(self, facts: Mapping[str, Facts]) -> Iterator[Place]:
        for input, said in facts.items():
            by_key = {fact.key: fact for fact in said.assets if fact.relation}
            for copy in by_key.values():
                for key in {*copy.reads, *(edge.source for edge in copy.edges)} & by_key.keys():
                    original, server = by_key[key], self.of(by_key[key])
                    if server == self.of(copy):
                        continue
                    is_warehouse = bool(self._catalogued.get(server or "", set()) - {input})
                    if _alike(original, copy):
                        yield self.place(copy if copy.server and (is_warehouse or not server) else original)
                    # Part of an operational table's name could well be that of a warehouse table.
                    elif (
                        server
                        and not (original.refers or is_warehouse)
                        and len(original.relation) < _WHOLE_NAME
                    ):
                        yield self.place(original)

    def _twins(self, facts: Mapping[str, Facts]) -> Iterator[Place]:
        """Of two catalogs that hold one name, code means the one that it has more names in common with."""
        if len(self._catalogued) < 2:
            return
        holders: dict[tuple[str, TableName], list[str]] = {}
        for said in facts.values():
            for fact in said.assets:
                if fact.relation and not fact.refers:
                    server, name = self.place(fact)
                    holders.setdefault((self.platform(fact), name), []).append(server)
        shared = Counter(server for servers in holders.values() if "" in servers for server in set(servers))
        for (_, name), servers in holders.items():
            ranked = sorted(set(servers) - {""}, key=lambda server: (-shared[server], server))
            yield from ((server, name) for server in ranked[1:])


def is_among(server: str | None, servers: Collection[str]) -> bool:
    """dbt names a DuckDB file as its profile does, by a path from a folder that it doesn't tell."""
    scheme, _, path = (server or "").partition("://")
    if server in servers or scheme != "duckdb" or path.startswith("/"):
        return server in servers
    tail = "/".join(part for part in path.split("/") if part not in (".", ".."))
    return any(each.endswith(f"/{tail}") for each in servers)


def _alike(one: AssetFact, other: AssetFact) -> bool:
    pairs = zip(reversed(one.relation), reversed(other.relation), strict=False)
    platforms = {one.platform, other.platform} - {None, GENERIC}
    return len(platforms) < 2 and all(ours.lower() == theirs.lower() for ours, theirs in pairs)


def _plain(server: str) -> str:
    """Return one spelling for `postgresql://DB:5432/` and `postgres://db`."""
    scheme, mark, host = server.strip().lower().rstrip("/").partition("://")
    if not mark:
        return scheme
    scheme = OTHER_SPELLINGS.get(scheme, scheme)
    host = host.removesuffix(f":{DEFAULT_PORTS.get(scheme)}")
    for address in _LOOPBACK:
        if host == address or host.startswith(f"{address}:"):
            host = "localhost" + host.removeprefix(address)
    return f"{scheme}://{host}"
