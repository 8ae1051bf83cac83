"""Finds the query that fills a table in a script, and takes it apart into blocks."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from headwater.model.names import TableName
from headwater.sql.meaning.fingerprints import operands
from headwater.sql.parsing import Unparsed, name_of, parse
from headwater.sql.probes.relations import (
    CLAUSE,
    SOURCE,
    Block,
    Filter,
    Item,
    Join,
    Table,
    items_in,
    line_of,
)
from headwater.sql.script import split
from headwater.sql.script.pieces import Statement

_Scope = dict[str, Block]
_NOT_FOLLOWED = ("laterals", "pivots", "connect", "match", "sample", "into")
_WORTH_PARSING = frozenset({"temp", "temporary", "volatile"})


class Script(NamedTuple):
    sql: str
    find: Callable[[TableName], Table | None]
    place: Callable[[int], str | None]
    stand_ins: Collection[str] = ()
    """Names that mean a table, even where a CTE has them."""
    is_bare: bool = False
    """A query that names no target is the table's."""


def read_definition(table: Table, script: Script) -> Block | None:
    """Return None unless queries alone fill the table. What `UPDATE` or `MERGE` did can't be run again."""
    try:
        return _Reader(table, script).definition()
    except (Unparsed, SqlglotError, RecursionError):
        return None


class _Reader:
    def __init__(self, table: Table, script: Script) -> None:
        self._table = table
        self._script = script

    def definition(self) -> Block | None:
        temporary: _Scope = {}
        parts: list[Block] = []
        is_emptied = False
        for tree in self._statements():
            if isinstance(tree, exp.Query):
                if self._script.is_bare:
                    parts, is_emptied = [self._block(tree, temporary, "")], True
                continue
            target = tree.expressions[0] if isinstance(tree, exp.TruncateTable) else tree.this
            names = [each.find(exp.Identifier) for each in target.expressions] if _has_list(target) else []
            target = target.this if _has_list(target) else target
            if not isinstance(target, exp.Table):
                continue
            query = tree.args.get("expression")
            if isinstance(query, exp.Query) and tree.args.get("with_"):
                query.set("with_", tree.args["with_"].pop())
            if self._script.find(name_of(target, self._table.dialect)) is not self._table:
                temporary.pop(target.name.lower(), None)
                if isinstance(query, exp.Query) and tree.find(exp.TemporaryProperty, exp.VolatileProperty):
                    temporary[target.name.lower()] = self._block(query, temporary, target.name, names)
            elif isinstance(tree, exp.Create | exp.TruncateTable) or (
                isinstance(tree, exp.Delete) and not tree.args.get("where")
            ):
                parts = [self._block(query, temporary, "", names)] if isinstance(query, exp.Query) else []
                is_emptied = not tree.args.get("exists") or bool(parts)
            elif isinstance(tree, exp.Insert) and isinstance(query, exp.Query):
                own = [] if tree.args.get("by_name") else [o.name for o in self._table.outputs.values()]
                parts.append(self._block(query, temporary, "", names or own))
            elif isinstance(tree, exp.Update | exp.Merge | exp.Insert) or parts:
                return None
        if not parts:
            return None
        whole = parts[0] if len(parts) == 1 else self._together(parts)
        if whole:
            whole.accumulates = not is_emptied
        return whole

    def _statements(self) -> Iterator[exp.Expr]:
        wanted = _WORTH_PARSING | {name.lower() for name in self._table.name[-1:]}
        kinds = (exp.Query, exp.Create, exp.Insert, exp.Update, exp.Merge, exp.Delete, exp.TruncateTable)
        pieces = split(self._script.sql, self._table.dialect)
        for piece in (each for each in pieces if isinstance(each, Statement)):
            words = {part for token in piece.tokens for part in token.text.lower().split(".")}
            if self._script.is_bare or wanted & words:
                tree = parse(piece.tokens, piece.text, self._table.dialect)
                if isinstance(tree, exp.Create) and (made := tree.find(exp.Table)):
                    wanted |= {made.name.lower()} if _WORTH_PARSING & words else set()
                if isinstance(tree, kinds):
                    yield tree

    def _together(self, parts: list[Block]) -> Block | None:
        if any(list(part.outputs) != list(parts[0].outputs) for part in parts):
            return None
        node = parts[0].node
        for part in parts[1:]:
            node = exp.Union(this=node, expression=exp.Subquery(this=part.node), distinct=False)
        return Block(self._table, "", node, self._script.place, "union", parts[0].names, branches=parts)

    def _block(self, node: exp.Expr, scope: _Scope, label: str, names: Collection[object] = ()) -> Block:
        scope = self._with(node, scope)
        while isinstance(node, exp.Subquery) and not node.args.get("limit"):
            node = node.this
            scope = self._with(node, scope)
        given = [name for name in names if isinstance(name, exp.Identifier)]
        block = Block(self._table, label, node, self._script.place, names=given)
        if isinstance(node, exp.Union):
            block.kind = "union"
            block.branches = [self._block(each, scope, label) for each in _branches(node)]
        elif isinstance(node, exp.Select) and not any(map(node.args.get, _NOT_FOLLOWED)):
            self._read_select(block, scope)
        self._name_sources(node, scope)
        return block

    def _with(self, node: exp.Expr, scope: _Scope) -> _Scope:
        if not (clause := node.args.get("with_")):
            return scope
        node.set("with_", None)
        for cte in clause.expressions:
            name, names = cte.alias.lower(), cte.args["alias"].columns
            if name in self._script.stand_ins:
                continue
            is_named = any(not each.db and each.name.lower() == name for each in cte.find_all(exp.Table))
            if clause.args.get("recursive") and is_named:
                block = Block(self._table, cte.alias, cte.this, self._script.place, names=names)
                block.is_recursive = True
                scope = scope | {name: block}
                self._name_sources(cte.this, scope)
            else:
                scope = scope | {name: self._block(cte.this, scope, cte.alias, names)}
        return scope

    def _read_select(self, block: Block, scope: _Scope) -> None:
        start, joins = block.node.args.get("from_"), block.node.args.get("joins") or []
        nodes = [start.this, *(join.this for join in joins)] if start else []
        if any(node.args.get("joins") or _is_nested_join(node) for node in nodes):
            return
        block.kind = "select"
        block.items = [self._item(index, node, scope) for index, node in enumerate(nodes)]
        # Columns are copied as they are placed, so the tables in their subqueries are named first.
        self._name_sources(block.node, scope)
        for item, node in zip(block.items[1:], joins, strict=True):
            join = block.joins[item.index] = Join(block, item, node, line_of(node))
            node.meta[CLAUSE] = join
            join.conditions = _conditions(block, join)
        for item in block.items:
            if item.is_lateral:
                item.node = block.placed(item.node)
        self._read_filters(block)

    def _read_filters(self, block: Block) -> None:
        for clause in ("where", "having", "qualify"):
            for node in operands(whole.this, exp.And) if (whole := block.node.args.get(clause)) else ():
                if self._reads_own(node, set()):
                    # It picks the rows that one incremental run adds, and says nothing of the whole table.
                    node.replace(exp.true())
                    continue
                placed = block.placed(node, block.outputs)
                related = items_in(placed)
                join = block.joins.get(max(related)) if len(related) > 1 and clause == "where" else None
                if join and not any(map(join.node.args.get, ("on", "using", "method"))):
                    join.conditions.append(placed)
                else:
                    block.filters.append(Filter(block, clause, placed, line_of(node)))
                    node.meta[CLAUSE] = block.filters[-1]
        if limit := block.node.args.get("limit"):
            block.filters.append(Filter(block, "limit", limit.copy(), line_of(limit)))
            limit.meta[CLAUSE] = block.filters[-1]

    def _reads_own(self, node: exp.Expr, seen: set[Block]) -> bool:
        sources = [each.meta.get(SOURCE) for each in node.find_all(exp.Table)]
        blocks = {each for each in sources if isinstance(each, Block)} - seen
        seen |= blocks
        return self._table in sources or any(self._reads_own(each.node, seen) for each in blocks)

    def _item(self, index: int, node: exp.Expr, scope: _Scope) -> Item:
        alias = node.args.get("alias")
        if isinstance(node, exp.Subquery) and not node.args.get("pivots") and not _is_correlated(node):
            if not alias:
                node.set("alias", exp.TableAlias(this=exp.to_identifier(f"subquery_{index}")))
            return Item(
                index, node, self._block(node.this, scope, node.alias, alias.columns if alias else ())
            )
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            self._name_sources(node, scope)
            is_plain = not node.args.get("pivots") and not node.args["alias"].columns
            return Item(index, node, node.meta.get(SOURCE) if is_plain else None)
        return Item(index, node, None, is_lateral=index > 0 and node.find(exp.Column) is not None)

    def _name_sources(self, node: exp.Expr, scope: _Scope) -> None:
        inner = {cte.alias.lower() for cte in node.find_all(exp.CTE)}
        for table in node.find_all(exp.Table):
            if SOURCE in table.meta or not isinstance(table.this, exp.Identifier):
                continue
            if not table.args.get("alias"):
                table.set("alias", exp.TableAlias(this=table.this.copy()))
            name = "" if table.db else table.name.lower()
            if name not in inner:
                table.meta[SOURCE] = scope.get(name) or self._script.find(name_of(table, self._table.dialect))
        for column in node.find_all(exp.Column):
            if column.args.get("db") and any(t.name == column.table for t in node.find_all(exp.Table)):
                column.set("db", None)
                column.set("catalog", None)


def _conditions(block: Block, join: Join) -> list[exp.Expr]:
    if on := join.node.args.get("on"):
        return [block.placed(each) for each in operands(on, exp.And) if each != exp.true()]
    earlier = block.items[: join.item.index]
    names = [each.name.lower() for each in join.node.args.get("using") or ()]
    if join.node.method == "NATURAL":
        names = [name for name in join.item.outputs if any(name in item.outputs for item in earlier)]
    holders = (next((item for item in earlier if name in item.outputs), earlier[0]) for name in names)
    return [
        exp.EQ(this=holder.column(name), expression=join.item.column(name))
        for holder, name in zip(holders, names, strict=True)
    ]


def _branches(union: exp.Expr) -> list[exp.Expr]:
    found, node = [], union
    while isinstance(node, exp.Union) and (
        node is union or bool(node.args.get("distinct")) <= bool(union.args.get("distinct"))
    ):
        found.append(node.expression)
        node = node.this
    return [node, *reversed(found)]


def _has_list(target: object) -> bool:
    return isinstance(target, exp.Schema)


def _is_nested_join(node: exp.Expr) -> bool:
    return isinstance(node, exp.Subquery) and not isinstance(node.unnest(), exp.Query)


def _is_correlated(node: exp.Expr) -> bool:
    """DuckDB needs no `LATERAL` for a subquery to read the items before it."""
    select = node.parent_select
    start = select.args.get("from_") if select else None
    if not select or not start:
        return False
    beside = {each.this.alias_or_name.lower() for each in (start, *(select.args.get("joins") or ()))}
    own = {each.alias_or_name.lower() for each in node.this.find_all(exp.Table, exp.Subquery, exp.Unnest)}
    return any(column.table.lower() in beside - own - {""} for column in node.find_all(exp.Column))
