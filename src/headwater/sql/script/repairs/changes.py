"""Repairs of queries, and of INSERT, UPDATE and DELETE."""

from sqlglot.tokenizer_core import TokenType

from headwater.sql.script.context import Context
from headwater.sql.script.repairs.create import create
from headwater.sql.script.repairs.files import copy_from, copy_to
from headwater.sql.script.repairs.targets import qualifier
from headwater.sql.script.span import STRING, Span, build, dotted_name, listed, token_after, word_set
from headwater.sql.script.words import COMPOUND_OPERATORS, OVERRIDING

_REMOTE_TABLES = word_set("REMOTE REMOTESECURE CLUSTER CLUSTERALLREPLICAS MYSQL POSTGRESQL")
_SUBQUERY = "_target"
"""The name of the CTE that stands for a subquery that is written to."""
_AFTER_SET = word_set("FROM WHERE OUTPUT WHEN OPTION")
_MYSQL_MODIFIERS = word_set("LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK")
_IGNORED_IN_INSERT = (*OVERRIDING, "IF NOT EXISTS", "BY POSITION")
_IGNORED_ENDINGS = ("LOG ERRORS", "WHERE CURRENT OF")


def query(span: Span, context: Context) -> list[Span]:
    if "INTO" not in span.words:
        return [span]
    into = span.find(("INTO",))
    if span.word(into + 1) in ("OUTFILE", "DUMPFILE") and span.word(into + 2) == STRING:
        rest = span[span.find(("FROM",), into) :]
        return [copy_to(span[:into] + rest, span[into + 2 : into + 3], context)]
    end = span.name_end(into + 1)
    return [span[:end] + span[end + 2 :] if span.word(end) == "ON" else span]  # T-SQL's filegroup.


def with_external_function(span: Span, context: Context) -> list[Span]:
    """Athena declares a function before the query that calls it."""
    return [span[span.find(("SELECT", "WITH", "INSERT")) :] or span]


def table(span: Span, context: Context) -> list[Span]:
    """`TABLE t` is short for a query."""
    if span.is_query(1):
        return [span[1:]]
    return [build(context.dialect, "SELECT * FROM", span[1:])] if len(span) > 1 else [span]


def replace(span: Span, context: Context) -> list[Span]:
    if span.word(1) == "TABLE":
        return create(build(context.dialect, "CREATE OR", span), context)
    return insert(build(context.dialect, "INSERT", span[1:]), context)


def insert(span: Span, context: Context) -> list[Span]:
    span = plain(span)
    head = span.words[:8]
    if "DIRECTORY" in head and span.word(1) == "OVERWRITE":
        return _insert_directory(span, head.index("DIRECTORY"), context)
    start = span.after(1, "IGNORE", "INTO", "OVERWRITE", "TABLE")
    if span.word(start) == "FUNCTION" and span.word(start + 1) in _REMOTE_TABLES:
        arguments = [each.spelling() for each in span.inside(start + 2).parts()[1:3]] or [""]
        parts = arguments[0].split(".") if "." in arguments[0] else arguments
        name = Span(dotted_name(span.tokens[start], [(part, False) for part in parts]))
        span = span[:start] + name + span[span.close(start + 2) + 1 :]
    source = span.find(("SELECT", "VALUES", "TABLE", "FORMAT", "INFILE"), start)
    word = span.word(source)
    if word == "INFILE" and span.word(source - 1) == "FROM":
        return [copy_from(span[start : source - 1], span[source + 1 : source + 2], context)]
    if word == "FORMAT" and context.flavour == "clickhouse" and span.word(source + 1) != "(":
        return []
    if span.word(start) == "(" and span.is_query(start):
        end = span.close(start) + 1
        end += span.is_name(end) and not span.is_query(end)
        name = Span([token_after(span.tokens[0], TokenType.VAR, _SUBQUERY)])
        return [
            build(
                context.dialect,
                "WITH",
                name,
                "AS",
                span[start : span.close(start) + 1],
                span[:start],
                name,
                span[end:],
            )
        ]
    if span.at(opener := span.name_end(start), "( FROM") and span.close(opener) == len(span) - 1:
        return [span[:opener] + span.inside(opener)]  # The parser would take it for a list of columns.
    for clause in _IGNORED_IN_INSERT:
        if (first := span[:source].find_phrase(clause)) < source:
            span, source = span[:first] + span[span.after(first, clause) :], first
    return [_with_one_upsert(_with_plain_columns(span, start, source, context))]


def _with_plain_columns(span: Span, start: int, source: int, context: Context) -> Span:
    """A list of columns may have `t.a` for `a`, and in Postgres `a.field` or `a[1]`."""
    opener = span[:source].find(("(",), start)
    listing = span.inside(opener)
    if opener >= source or listing.is_query() or {".", "["}.isdisjoint(listing.words):
        return span
    if context.flavour == "clickhouse" or span.word(opener - 1) == "PARTITION":
        return span
    columns = [each[:1] if context.flavour == "postgres" else each[-1:] for each in listing.parts()]
    return build(context.dialect, span[: opener + 1], *listed(columns), span[span.close(opener) :])


def _with_one_upsert(span: Span) -> Span:
    """SQLite may close a list of upserts with one that does nothing."""
    is_closing = span.at(len(span) - 4, "ON CONFLICT DO NOTHING") and span.words.count("CONFLICT") > 1
    return span[:-4] if is_closing else span


def _insert_directory(span: Span, directory: int, context: Context) -> list[Span]:
    start = span.find(("SELECT", "FROM", "VALUES"), directory)
    cte = next(
        (
            index
            for index in span[:start].outer()
            if span.words[index] == "WITH" and span.word(index + 2) == "AS"
        ),
        start,
    )
    path = span.words.index(STRING) if STRING in span.words[:start] else start
    if path > directory + 1 and "PATH" in span.words[:start]:
        path = span.after(span.words.index("PATH") + 1, "=")
    return [copy_to(span[cte:], span[path : path + 1], context)] if start < len(span) else [span]


def update(span: Span, context: Context) -> list[Span]:
    span = plain(span)
    if span.word(1) in ("IGNORE", "ONLY"):
        span = span[:1] + span[2:]
    if span.word(1) == "OR":
        span = span[:1] + span[3:]
    mark = span.find(("SET",))
    target = span[1:mark]
    if target.word(0) == "(" and target.is_query():
        return [_update_of_subquery(span, mark, context)]
    if target.word(0) == "(" or "STRAIGHT_JOIN" in target.words:
        items = target.unwrapped().parts(("STRAIGHT_JOIN",))
        span = build(context.dialect, span[:1], *listed(items, "JOIN"), span[mark:])
    return [with_plain_assignments(span, context)]


def _update_of_subquery(span: Span, mark: int, context: Context) -> Span:
    end = span.close(1) + 1
    name = (
        span[mark - 1 : mark] if end < mark else Span([token_after(span.tokens[0], TokenType.VAR, _SUBQUERY)])
    )
    return build(context.dialect, "WITH", name, "AS", span[1:end], span[:1], name, span[mark:])


def delete(span: Span, context: Context) -> list[Span]:
    span = plain(span)
    if span.word(1) == "IGNORE" or (span.word(1) == "FROM" and span.word(span.name_end(2)) == "FROM"):
        span = span[:1] + span[2:]
    end = span.find(("USING", "WHERE"))
    if context.flavour == "mysql" and "*" in span.words[:end]:
        stars = {at for index in span[:end].outer() if span.at(index, ". *") for at in (index, index + 1)}
        span = Span([token for index, token in enumerate(span.tokens) if index not in stars])
    return [span]


def plain(span: Span) -> Span:
    """Leave out what only says how, or on how many rows, a change runs."""
    if span.at(1, "TOP ("):
        span = span[:1] + span[span.after(span.close(2) + 1, "PERCENT") :]
    if span.at(1, "WITH SCHEMA EVOLUTION"):
        span = span[:1] + span[4:]
    while span.word(1) in _MYSQL_MODIFIERS:
        span = span[:1] + span[2:]
    for ending in _IGNORED_ENDINGS:
        if ending.split()[1] in span.words:
            span = span[: span.find_phrase(ending)]
    return span


def with_plain_assignments(span: Span, context: Context) -> Span:
    """Write T-SQL's `a += b` as `a = a + (b)`."""
    if context.flavour != "tsql":
        return span
    parts: list[str | Span] = []
    done = 0
    table = qualifier(span)
    for index in [index for index in span.outer() if span.words[index] == "SET"]:
        if index < done:
            continue
        end = span.find(_AFTER_SET, index)
        items = [_plain_assignment(item, table, context) for item in span[index + 1 : end].parts()]
        parts += [span[done : index + 1], *listed(items)]
        done = end
    return build(context.dialect, *parts, span[done:])


def _plain_assignment(item: Span, table: Span, context: Context) -> Span:
    mark = item.find(("=",))
    if mark == len(item) or item.word(mark - 1) not in COMPOUND_OPERATORS:
        return item
    # On the right, a bare name could also be a column of a joined table.
    owner: list[str | Span] = [table, "."] if mark == 2 else []
    value = build(context.dialect, *owner, item[:mark], "(", item[mark + 1 :], ")")
    return item[: mark - 1] + item[mark : mark + 1] + value
