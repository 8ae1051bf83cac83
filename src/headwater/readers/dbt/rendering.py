"""Stands in for `dbt compile` on models that use only ref, source, config, var, this and is_incremental."""

import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from jinja2 import nodes

from headwater.model.errors import HeadwaterError
from headwater.readers.dbt.artifacts import Node
from headwater.readers.dbt.location import settings_of
from headwater.readers.dbt.sandbox import NO_DEFAULT, RENDERING_COST, NeedsDbt, Sandbox
from headwater.readers.dbt.spelling import EPHEMERAL_PREFIX
from headwater.readers.dbt.workspace import Workspace

_INLINED = re.compile(rf"{EPHEMERAL_PREFIX}\w+")
_WITH = re.compile(r"\bwith(?:\s+recursive)?\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Relation:
    sql: str
    database: str | None
    schema: str | None
    identifier: str
    name: str
    table: str

    def __str__(self) -> str:
        return self.sql


@dataclass
class Renderer:
    workspace: Workspace
    sandbox: Sandbox = field(default_factory=Sandbox)

    def render(self, node: Node, template: str) -> tuple[str, list[str]]:
        """Return a node's SQL, and the variables whose default was taken on trust."""
        if not template.strip():
            raise NeedsDbt("the manifest lacks its code")
        self.sandbox.refill()
        context = _Context(self, node)
        sql = context.render(template)
        if context.assumed and not context.read.issuperset(node.parents):
            raise NeedsDbt(f"it needs the value of var({next(iter(context.assumed))!r})")
        return sql, list(context.assumed)

    def could_give(self, node: Node, template: str, sql: str) -> bool:
        """Tell whether compiled SQL has, in order, all that the template writes unconditionally."""
        if not template.strip():
            return True
        try:
            pieces = _Context(self, node).pieces(self.sandbox.tree(template))
        except NeedsDbt:
            return False
        # Fixed pieces that touch in the template must touch in the SQL.
        runs = "".join("\0" if piece is None else piece for piece in pieces)
        if EPHEMERAL_PREFIX in sql:
            # dbt puts inlined models after the query's own `with`, and Fusion wraps the query.
            runs = "\0" + _WITH.sub("\0", runs) + "\0"
            # Older versions name an inlined model by its name, not its alias.
            runs = _INLINED.sub(lambda name: name[0] if name[0] in sql else "\0", runs)
        first, *rest = "".join(runs.split()).split("\0")
        text = "".join(sql.split())
        if not rest or not text.startswith(first):
            return text == first
        position = len(first)
        for run in rest[:-1]:
            if (position := text.find(run, position)) < 0:
                return False
            position += len(run)
        return text[position:].endswith(rest[-1])

    def variables(self, package: str | None) -> list[dict[str, Any]]:
        """Return the places that dbt looks a variable up in, in its order."""
        workspace = self.workspace
        results = workspace.results
        same_run = results.metadata and results.metadata.invocation_id == workspace.metadata.invocation_id
        scopes = [results.args.vars if same_run and results.args else None]
        if workspace.root:
            for settings in (workspace.location.settings, self._settings(package)):
                own = settings.get("vars")
                scopes += [own.get(package), own] if isinstance(own, dict) else []
        return [scope for scope in scopes if isinstance(scope, dict)]

    def _settings(self, package: str | None) -> dict[str, Any]:
        known = self.workspace.package_settings
        if package not in known:
            known[package] = {}
            folder = self.workspace.on_disk(f"{self.workspace.location.packages_folder}/{package}")
            with suppress(HeadwaterError):
                known[package] = settings_of(folder) if folder else {}
        return known[package]

    def knows_variables(self, package: str | None) -> bool:
        workspace = self.workspace
        return bool(
            workspace.root and (package == workspace.location.settings["name"] or self._settings(package))
        )


@dataclass
class _Context:
    """dbt's functions, for one node."""

    renderer: Renderer
    node: Node
    read: set[str] = field(default_factory=set)
    assumed: dict[str, None] = field(default_factory=dict)

    def render(self, template: str) -> str:
        tree = self.renderer.sandbox.tree(template)
        pieces = self.pieces(tree)
        # Most models hold no logic, and Jinja takes far longer to compile one than to parse it.
        if None not in pieces:
            return "".join(filter(None, pieces))
        for output in tree.find_all(nodes.Output):
            output.nodes = [child for child in output.nodes if _called(child) != "config"]
        names = {
            "ref": self.ref,
            "source": self.source,
            "var": self.var,
            "this": self.relation(self.node),
            # The incremental form is the one that runs from day to day.
            "is_incremental": lambda: self.node.settings.materialized == "incremental",
        }
        return self.renderer.sandbox.run(tree, names)

    def pieces(self, tree: nodes.Template) -> list[str | None]:
        """Return what the template's top level writes, with None for each part that takes rendering."""
        pieces: list[str | None] = []
        for statement in tree.body:
            pieces += map(self.piece, statement.nodes) if isinstance(statement, nodes.Output) else [None]
        return pieces

    def piece(self, node: nodes.Expr) -> str | None:
        if isinstance(node, nodes.TemplateData):
            return node.data
        name = _called(node)
        if name == "config":
            return ""
        if name in ("ref", "source") and isinstance(node, nodes.Call) and not node.kwargs:
            arguments = [argument.value for argument in node.args if isinstance(argument, nodes.Const)]
            if len(arguments) == len(node.args) == 2 or (
                name == "ref" and len(arguments) == len(node.args) == 1
            ):
                return str(self.ref(*arguments) if name == "ref" else self.source(*arguments))
        return None

    def relation(self, node: Node) -> _Relation:
        sql = self.renderer.workspace.relation_sql(node)
        return _Relation(sql, node.database, node.schema, node.table, node.table, node.table)

    def parents(self) -> list[tuple[str, Node]]:
        known = self.renderer.workspace.nodes
        return [(key, known[key]) for key in dict.fromkeys(self.node.parents) if key in known]

    def ref(self, *names: str, version: object = None, v: object = None) -> _Relation:
        wanted = v if version is None else version
        found = [
            (key, node)
            for key, node in self.parents()
            if not node.source_name
            and list(names) in ([node.name], [node.package_name, node.name])
            and (wanted is None or str(node.version) == str(wanted))
        ]
        if len(found) > 1 and wanted is None:
            found = [(key, node) for key, node in found if str(node.version) == str(node.latest_version)]
        if len(found) > 1:
            found = [(key, node) for key, node in found if node.package_name == self.node.package_name]
        return self.only(found, f"ref({', '.join(map(repr, names))})")

    def source(self, source_name: str, name: str) -> _Relation:
        found = [
            (key, node)
            for key, node in self.parents()
            if (node.source_name, node.name) == (source_name, name)
        ]
        return self.only(found, f"source({source_name!r}, {name!r})")

    def only(self, found: list[tuple[str, Node]], call: str) -> _Relation:
        if len(found) != 1:
            raise NeedsDbt(f"{call} is not among its parents in the manifest")
        self.read.add(found[0][0])
        return self.relation(found[0][1])

    def var(self, name: str, default: Any = NO_DEFAULT) -> Any:
        package = self.node.package_name
        for scope in self.renderer.variables(package):
            if name in scope:
                value = scope[name]
                if not isinstance(value, str) or "{" not in value:
                    # A template may append to a list, and the next model must not see that.
                    return deepcopy(value)
                self.renderer.sandbox.spend(RENDERING_COST)
                return self.render(value)
        if default is NO_DEFAULT:
            raise NeedsDbt(f"it needs the value of var({name!r})")
        if not self.renderer.knows_variables(package):
            self.assumed[name] = None
        return default


def _called(node: nodes.Node) -> str | None:
    return node.node.name if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) else None
