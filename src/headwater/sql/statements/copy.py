"""Statements that load files and write them: `COPY`, `UNLOAD`, `EXPORT DATA` and `LOAD DATA`."""

from sqlglot import exp

from headwater.sql.binding.binder import Binder
from headwater.sql.binding.scopes import Scope
from headwater.sql.binding.tables import Table
from headwater.sql.flow.relations import Relation
from headwater.sql.flow.values import NOTHING
from headwater.sql.sources import files
from headwater.sql.sources.tables import file_path
from headwater.sql.statements.create import store
from headwater.sql.statements.targets import fill, fill_by_name, named, target_of


def bind_copy(node: exp.Copy, scope: Scope) -> None:
    binder = scope.binder
    others = node.args.get("files") or []
    stage = file_path(node.this, scope) if isinstance(node.this, exp.Table) else None
    if stage and others:
        unload(stage, binder.query(others[0], scope), node, binder)
    elif not node.args.get("kind"):
        relation = _selected(node.this, scope)
        for path in _paths(others, scope):
            unload(path, relation, node, binder)
    elif others and isinstance(others[0], exp.Query):
        table, columns = target_of(node.this, scope)
        relation = binder.query(others[0], scope)
        if columns is None and binder.rules.hive_loads:
            fill_by_name(table, relation, node, binder, strict=False)
        else:
            fill(table, columns, relation, node, binder)
    else:
        _load(*target_of(node.this, scope), _paths(others, scope), node, scope)


def unload(path: str, relation: Relation, node: exp.Expr, binder: Binder) -> None:
    if not path:
        binder.report("dynamic_sql", node, files.UNKNOWN_PATH)
    table = binder.session.create_file(files.without_secrets(path)) if path else binder.session.result
    store(table, named(relation, exp.Select(), binder), binder)


def _paths(nodes: list[exp.Expr], scope: Scope) -> list[str]:
    names = (
        file_path(node, scope) or node.name if isinstance(node, exp.Table) else node.name for node in nodes
    )
    return [name for name in names if name and name.lower() not in files.STREAMS]


def _selected(node: exp.Expr, scope: Scope) -> Relation:
    if not isinstance(node, exp.Schema):
        return scope.binder.query(node, scope)
    table, columns = target_of(node, scope)
    relation = scope.binder.read(table, node)
    return Relation(
        columns or [], [relation.column(name) or NOTHING for name in columns or ()], relation.rows
    )


def _load(table: Table, columns: list[str] | None, paths: list[str], node: exp.Expr, scope: Scope) -> None:
    """A file whose columns are not known takes the names of the columns that it fills."""
    binder = scope.binder
    if not paths:
        binder.write(table, [])
        return
    stored = files.read(paths, node, scope)
    if not stored.unknowns:
        fill(table, columns, stored, node, binder)
        return
    names = columns or [name for name in table.names if name not in table.generated]
    unknowns = stored.unknowns if table.open and not columns else None
    binder.write(table, [(name, stored.column(name) or NOTHING) for name in names], stored.rows, unknowns)
