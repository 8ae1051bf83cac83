"""The steps of statements that read, fill, create, rename or drop tables."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from sqlglot import exp
from sqlglot.tokenizer_core import Token

from headwater.model.names import TableName
from headwater.sql.parsing import Unparsed, name_of
from headwater.sql.script import Assignment, Piece, Routine, Statement, Unread, tables_named
from headwater.sql.script.source import read
from headwater.sql.sources.files import STREAMS
from headwater.sql.sources.spelling import parse_respelled
from headwater.sql.statements.conditions import constant, has_no_rows
from headwater.sql.steps.step import Kind, Step

_NO_PATHS = STREAMS | {"?", ""}
_CREATES = re.compile(r"create\s+(?:\w+\s+){0,4}?(table|view)\s+(if\s+not\s+exists)?", re.IGNORECASE)
_IDLE_DEFINITIONS = re.compile(
    r"(?:create|alter)\s+(?:or\s+replace\s+)?(?:task|pipe|alert|trigger|event|rule|policy)\b", re.IGNORECASE
)
_REBUILDS = re.compile(r"(?:truncate|create (?:\w+ ){0,3}?table) (?!if |.* partition\b)", re.IGNORECASE)
_NESTS = re.compile(r"(?:do|begin|declare|exec|execute|if|for|while|loop)\b", re.IGNORECASE)


def table_steps(sql: str, pieces: list[Piece], dialect: str) -> list[Step]:
    if _IDLE_DEFINITIONS.match(sql):
        return []
    plain = [piece for piece in pieces if isinstance(piece, Statement)]
    if len(plain) == len(pieces):
        steps = [step for statement in plain for step in _statement_steps(sql, statement, dialect)]
        kinds = {step.kind for step in steps}
        if kinds <= {"drop", "empty", "rename"} or (len(plain) == 1 and not _NESTS.match(sql)):
            return steps
        if kinds == {"alter"}:
            return steps[:1]
    # Anything else is replayed whole, as one write to each of its tables.
    step = _joined(sql, [_by_tokens(sql, tokens, dialect) for tokens in _tokens(pieces)])
    if step.reads:
        sure = (tables_named(tokens, dialect).writes for tokens in _rebuilding(pieces))
        step = replace(step, rebuilds=tuple(name for names in sure for name in names))
    is_broken = any(isinstance(each, Unread) and each.code in ("parse_error", "too_large") for each in pieces)
    if step.reads or step.targets:
        return [replace(step, parsed=not is_broken)]
    # Nothing will bind it, so only here can it show that a statement does not parse.
    is_broken |= not all(each.parsed for one in plain for each in _statement_steps(sql, one, dialect))
    return [replace(step, parsed=False)] if is_broken else []


def named_step(sql: str, dialect: str) -> Step | None:
    """Return what the tokens alone show of a statement."""
    step = _unparsed(sql, read(sql, dialect).tokens, dialect)
    return step if step.reads or step.targets else None


def _tokens(pieces: Iterable[Piece]) -> Iterator[list[Token]]:
    for piece in pieces:
        if isinstance(piece, Statement | Unread):
            yield piece.tokens
        elif isinstance(piece, Assignment) and piece.query:
            yield piece.query.tokens
        elif isinstance(piece, Routine):
            yield from _tokens(piece.pieces)


def _rebuilding(pieces: Iterable[Piece]) -> Iterator[list[Token]]:
    """Yield the statements outside any branch that do away with all that a table held."""
    for piece in pieces:
        if isinstance(piece, Routine):
            yield from _rebuilding(piece.pieces)
        elif isinstance(piece, Statement) and not piece.branches:
            head = " ".join(token.text for token in piece.tokens[:12])
            yield from [piece.tokens] if _REBUILDS.match(head) else []


def _joined(sql: str, steps: list[Step]) -> Step:
    temporaries = tuple({name: None for step in steps for name in step.temporaries})
    targets = tuple({name: None for step in steps for name in step.targets})
    reads = tuple({name: None for step in steps for name in step.reads if name not in temporaries})
    unloads = next((step.unloads for step in steps if step.unloads), None)
    return Step("fill" if targets or unloads else "read", sql, reads, targets, temporaries, unloads=unloads)


def _by_tokens(sql: str, tokens: list[Token], dialect: str) -> Step:
    named = tables_named(tokens, dialect)
    targets = (*named.writes, *named.temporary, *named.marked_writes)
    kind: Kind = "fill" if targets or named.file_written else "read"
    reads = (*named.reads, *named.marked_reads)
    return Step(kind, sql, reads, targets, tuple(named.temporary), unloads=named.file_written)


def _unparsed(sql: str, tokens: list[Token], dialect: str) -> Step:
    step = replace(_by_tokens(sql, tokens, dialect), parsed=False)
    if step.targets and (creates := _CREATES.match(sql)):
        is_view = creates[1].lower() == "view"
        return replace(step, kind="create", is_view=is_view, if_absent=bool(creates[2]))
    return step


def _statement_steps(sql: str, statement: Statement, dialect: str) -> list[Step]:
    tokens = statement.tokens
    step = _by_tokens(sql, tokens, dialect)
    try:
        node = parse_respelled(tokens, statement.text, dialect)
    except (Unparsed, RecursionError):
        # Only binding can tell whether a query with pipes parses.
        return [replace(_unparsed(sql, tokens, dialect), parsed="|>" in sql)]
    if isinstance(node, exp.Query):
        return [_query(step, node)] if step.reads or step.targets else []
    if isinstance(node, exp.Create):
        return [_creation(step, node, dialect)] if node.kind in ("TABLE", "VIEW") and step.targets else []
    if isinstance(node, exp.Drop):
        drop = Step("drop", targets=step.targets, cascades=sql.upper().endswith("CASCADE"))
        return [drop] if node.kind in ("TABLE", "VIEW") else []
    if isinstance(node, exp.TruncateTable):
        return [] if node.args.get("partition") else [Step("empty", targets=step.targets)]
    if isinstance(node, exp.Delete) and not step.reads and constant(node.args.get("where")):
        return [Step("empty", targets=step.targets)]
    if isinstance(node, exp.Alter):
        return _alteration(step, node, dialect) if node.kind in ("TABLE", "VIEW") and step.targets else []
    if isinstance(node, exp.Copy):
        return [_copy(step, node, dialect)]
    if isinstance(node, exp.Insert):
        overwrites = bool(node.args.get("overwrite")) and not node.find(exp.Partition)
        return [replace(step, overwrites=overwrites)]
    if isinstance(node, exp.Command | exp.Condition | exp.Alias):
        return [_unparsed(sql, tokens, dialect)] if step.reads or step.targets else []
    return [step] if step.reads or step.targets else []


def _query(step: Step, node: exp.Query) -> Step:
    if node.args.get("into") and step.targets:
        step = replace(step, kind="create")
    return replace(step, has_rows=False) if has_no_rows(node) else step


def _creation(step: Step, node: exp.Create, dialect: str) -> Step:
    query = node.expression
    is_filled = bool(node.args.get("clone")) or (isinstance(query, exp.Query) and not has_no_rows(query))
    return replace(
        step,
        kind="create",
        targets=step.targets[:1],
        is_view=node.kind == "VIEW",
        if_absent=bool(node.args.get("exists")),
        has_rows=is_filled,
        reads=step.reads or _liked(node, dialect),
    )


def _liked(node: exp.Create, dialect: str) -> tuple[TableName, ...]:
    like = node.find(exp.LikeProperty)
    if like is None or not isinstance(like.this, exp.Table):
        return ()
    return (name_of(like.this, dialect),)


def _alteration(step: Step, node: exp.Alter, dialect: str) -> list[Step]:
    actions = node.args.get("actions") or []
    first, own = actions[0] if actions else None, step.targets[0]
    if isinstance(first, exp.AlterRename | exp.SwapTable):
        kind: Kind = "rename" if isinstance(first, exp.AlterRename) else "swap"
        return [Step(kind, step.sql, targets=(own, name_of(first.this, dialect)))]
    if isinstance(first, exp.Query):
        return [replace(step, kind="create", is_view=True)]
    return [Step("alter", step.sql, targets=(own,))]


def _copy(step: Step, node: exp.Copy, dialect: str) -> Step:
    others = node.args.get("files") or []
    if isinstance(node.this, exp.Table) and _is_file(node.this) and others:
        tables = tuple(name_of(each, dialect) for each in others if isinstance(each, exp.Table))
        return Step("fill", step.sql, step.reads or tables, unloads=node.this.name)
    files = (each for other in others for each in (other, *other.find_all(exp.Table)) if _is_file(each))
    paths = tuple({each.name: None for each in files if each.name.lower() not in _NO_PATHS})
    if node.args.get("kind"):
        return Step("fill", step.sql, targets=step.targets, loads=paths)
    return Step("fill" if paths else "read", step.sql, step.reads, unloads=paths[0] if paths else None)


def _is_file(node: exp.Expr) -> bool:
    if isinstance(node, exp.Table):
        return node.name.startswith("@") or "://" in node.name or isinstance(node.this, exp.Literal)
    return isinstance(node, exp.Literal)
