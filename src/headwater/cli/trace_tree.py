"""Turns a trace into a tree in which each place is spelled out once."""

from collections import Counter, defaultdict, deque
from typing import TYPE_CHECKING

from headwater.cli.formulas import clauses, remarks, steps
from headwater.cli.terminal import Line, Span
from headwater.cli.tree import Branch
from headwater.export.text import one_line, shorten
from headwater.model.edges import Edge
from headwater.model.wording import place_name

if TYPE_CHECKING:
    from headwater.project import AssetSummary, Trace, TraceNode

MOST_LINES = 6
MOST_WRITERS = 2
LONGEST_LINE = 240
SHORT_LINE = 60

_End = tuple[str | None, str | None]
_STOPS = {
    "no_column": ("reads no column: a constant or a row count", "dim"),
    "unknown": ("its sources could not be analysed", "yellow"),
    "unread": ("nothing scanned reads this", "dim"),
    "depth": ("goes on past --depth", "dim"),
}


def trace_tree(trace: "Trace", *, full: bool) -> Branch:
    return _Builder(trace, full).build()


class _Builder:
    def __init__(self, trace: "Trace", full: bool) -> None:
        self.trace = trace
        self.full = full
        self.up = trace.direction == "up"
        self.nodes: dict[_End, TraceNode] = {(node.id, node.column): node for node in trace.nodes}
        self.assets = {asset.id: asset for asset in trace.assets}
        self.namesakes = Counter(asset.table for asset in trace.assets)
        self.unknown = {entry.id for entry in trace.unknown}
        self.writers = dict(trace.writers)
        self.conditions: defaultdict[str | None, list[Edge]] = defaultdict(list)
        for edge in trace.conditions:
            self.conditions[edge.downstream_id].append(edge)
        self.uses: defaultdict[_End, list[Edge]] = defaultdict(list)
        for edge in trace.other_uses:
            self.uses[edge.upstream_id, edge.upstream_column].append(edge)

    def build(self) -> Branch:
        """Spell each place out where it is nearest to the target, then describe it in reading order."""
        root = Branch([])
        arrivals: dict[int, tuple[TraceNode, list[Edge], bool]] = {id(root): (self.trace.target, [], True)}
        spelled, drawn = {(self.trace.target.id, self.trace.target.column)}, set[int]()
        queue = deque([(root, self.trace.target)])
        while queue:
            branch, node = queue.popleft()
            for reached, edges in self._onward(node, drawn):
                child, is_new = Branch([]), (reached.id, reached.column) not in spelled
                branch.children.append(child)
                arrivals[id(child)] = (reached, edges, is_new)
                if is_new:
                    spelled.add((reached.id, reached.column))
                    queue.append((child, reached))
        self._describe_all(root, arrivals)
        return root

    def _onward(self, node: "TraceNode", drawn: set[int]) -> list[tuple["TraceNode", list[Edge]]]:
        groups: defaultdict[_End, list[Edge]] = defaultdict(list)
        for position in node.edges:
            edge = self.trace.edges[position]
            # A table's joins and filters bear on all its columns, and are drawn under the first.
            if edge.kind != "rows" or position not in drawn:
                drawn.add(position)
                ends = (edge.upstream_id, edge.upstream_column), (edge.downstream_id, edge.downstream_column)
                groups[ends[0] if self.up else ends[1]].append(edge)
        onward = [(self.nodes[end], edges) for end, edges in groups.items()]
        return sorted(onward, key=lambda pair: (_rank(pair[1]), pair[0].table, pair[0].column or ""))

    def _describe_all(self, root: Branch, arrivals: dict[int, tuple["TraceNode", list[Edge], bool]]) -> None:
        passed: set[_End] = set()
        path: dict[_End, None] = {}
        stack = [(root, 0)]
        while stack:
            branch, depth = stack.pop()
            node, edges, is_spelled = arrivals[id(branch)]
            end = (node.id, node.column)
            while len(path) > depth:
                path.popitem()
            branch.label = self._label(node, edges)
            if is_spelled or not (node.edges or self._own_edges(node)):
                self._describe(branch, node, edges)
                passed.add(end)
                path[end] = None
            else:
                pointer = (
                    "a cycle, back to above" if end in path else "see above" if end in passed else "see below"
                )
                branch.details = [*([] if self.up else self._formula(edges)), (pointer, "dim")]
            stack += ((child, depth + 1) for child in reversed(branch.children))

    def _label(self, node: "TraceNode", edges: list[Edge]) -> Line:
        table = node.table if self.namesakes[node.table] == 1 else node.id
        label = [(place_name(table, node.column), "bold cyan" if not edges else "cyan")]
        if words := remarks(edges) if edges else []:
            label.append((f" ({', '.join(words)})", "yellow" if "uncertain" in words else "dim"))
        return label

    def _own_edges(self, node: "TraceNode") -> list[Edge]:
        return [edge for position in node.edges if (edge := self.trace.edges[position]).kind == "value"]

    def _describe(self, branch: Branch, node: "TraceNode", arriving: list[Edge]) -> None:
        asset = self.assets[node.id]
        making = self._own_edges(node) if self.up else [edge for edge in arriving if edge.kind != "table"]
        details = self._formula(making)
        if node.column is not None and (conditions := self.conditions.pop(node.id, None)):
            others = clauses(conditions)
            if len(details) == 1 and (clause := _closest(making, conditions, len(details[0][0]))):
                details = [(f"{details[0][0]} {one_line(clause)}", "")]
                others.remove(clause)
            details += self._capped(others, "magenta")
        writers = self.writers.pop(node.id, [])
        if node.column is None or node.stop == "origin" or (not self.up and not arriving):
            details.insert(0, (_nature(asset, with_loader=node.id not in self.trace.writers), "green"))
        elif asset.loader and node.id not in self.trace.writers and asset.layer == "source":
            details.append((_nature(asset), "green"))
        for writer in writers[: None if self.full else MOST_WRITERS]:
            details += self._capped([writer.summary], "green")
            details += self._capped(
                [writer.outcome] if writer.outcome else [], "bold red" if writer.failed else "yellow"
            )
        if node.id in self.unknown and asset.coverage in ("partial", "unknown") and node.stop != "unknown":
            details.append(("not analysed" if asset.coverage == "unknown" else "partly analysed", "yellow"))
        details += self._capped(_other_uses(self.uses.get((node.id, node.column), [])), "dim")
        if node.stop in _STOPS and not (node.stop == "unread" and arriving):
            details.append(_STOPS[node.stop])
        branch.details = details
        located = next((edge.location for edge in making if edge.location), None)
        is_source = asset.coverage == "origin" and node.column is not None
        branch.location = located or asset.url or ("" if is_source else asset.file or "")

    def _formula(self, edges: list[Edge]) -> list[Span]:
        return self._capped(steps(edges), "")

    def _capped(self, texts: list[str], style: str) -> list[Span]:
        kept = texts if self.full or len(texts) <= MOST_LINES else texts[: MOST_LINES - 1]
        lines = [(shorten(one_line(text), None if self.full else LONGEST_LINE), style) for text in kept]
        if len(kept) < len(texts):
            lines.append((f"and {len(texts) - len(kept)} more; --full lists them", "dim"))
        return lines


def _rank(edges: list[Edge]) -> int:
    """Put what carries the value first, and guesses last."""
    kinds = {edge.kind for edge in edges}
    steers = all(edge.role in ("conditional", "window") for edge in edges)
    return (1 if steers else 0) if "value" in kinds else 2 if "rows" in kinds else 3


def _closest(making: list[Edge], conditions: list[Edge], taken: int) -> str | None:
    """Return the one filter on a formula's own sources, if it fits on the line: `sum(x) where paid`."""
    sources = {edge.upstream_id for edge in making}
    found = clauses(edge for edge in conditions if edge.role == "filter" and edge.upstream_id in sources)
    return found[0] if len(found) == 1 and taken + len(found[0]) < SHORT_LINE else None


def _nature(asset: "AssetSummary", *, with_loader: bool = True) -> str:
    words = [asset.kind.replace("_", " ")]
    if asset.coverage == "origin" and asset.kind in ("table", "view"):
        words = ["source"]
    # With no loader, nothing else tells an operational table from the warehouse's.
    if asset.coverage == "origin" and asset.server and not asset.loader:
        words[0] += f" on {asset.server}"
    if asset.loader and with_loader:
        words.append(f"loaded by {asset.loader}")
    if asset.layer == "consumer" and asset.owners:
        words.append(f"owned by {', '.join(asset.owners)}")
    return ", ".join(words)


def _other_uses(edges: list[Edge]) -> list[str]:
    deciding = dict.fromkeys(edge.downstream_table for edge in edges if edge.kind == "rows")
    naming = dict.fromkeys(edge.downstream_table for edge in edges if edge.downstream_table not in deciding)
    return [f"decides rows of {table}" for table in deciding] + [f"only named in {table}" for table in naming]
