"""Statements that declare variables or give them values."""

from sqlglot.tokenizer_core import TokenType

from headwater.sql.script import dynamic
from headwater.sql.script.context import Context, Variable
from headwater.sql.script.cursors import define_cursor
from headwater.sql.script.operands import INTO, cut_into, listed_variables, query_of
from headwater.sql.script.pieces import Statement
from headwater.sql.script.repairs import repaired
from headwater.sql.script.span import Span, build, listed, placed_after, word_set
from headwater.sql.script.strings import evaluate, variable_name
from headwater.sql.script.tables import folded_name
from headwater.sql.script.words import COMPOUND_OPERATORS

_NOT_VARIABLES = word_set("PRAGMA TYPE SUBTYPE LANGUAGE EXTERNAL")
_BUILT_INS = word_set(
    "SQLERRM SQLCODE SQLSTATE SQLROWCOUNT SQLID TG_OP TG_NAME TG_TABLE_NAME TG_TABLE_SCHEMA"
)
_BEFORE_VALUE = word_set("= := DEFAULT")
_RUN_FOR_A_RESULT = word_set("INSERT UPDATE DELETE MERGE CREATE COPY CALL SHOW DESCRIBE DESC")
_AFTER_SELECT_LIST = word_set("FROM WHERE UNION ORDER+BY GROUP+BY OPTION")
_INTO_TABLE = word_set("TEMP TEMPORARY UNLOGGED TABLE OUTFILE DUMPFILE #")


def introduce(name: str, kind: Span, context: Context) -> None:
    """Declare a variable that has no value yet."""
    row_type = folded_name(kind[: kind.name_end(0)], context.dialect) if "ROWTYPE" in kind.words else ()
    is_record = bool(row_type) or kind.word(0) == "RECORD"
    context.store(name, Variable(is_record=is_record, row_type=row_type))
    context.assign([name], None)


def declare_built_ins(span: Span, context: Context) -> None:
    """Declare the variables that the language itself gives a block, so that none is taken for a column."""
    if context.grammar.declare_section != "never":
        for word in sorted(_BUILT_INS.intersection(span.words)):
            if context.variable(word.lower()) is None:
                context.assign([word.lower()], None)


def declare(span: Span, context: Context) -> None:
    """Read what follows DECLARE or LET."""
    span = span[span.after(0, "OR REPLACE", "VARIABLE", "VAR") :]
    if not span or span.word(0) in _NOT_VARIABLES or span.word(1) == "CONDITION":
        return
    cursor = span.find(("CURSOR", "REFCURSOR"))
    query = span.find(("FOR", "IS"), cursor) + 1
    if query < len(span):
        for parameter in span.inside(span.find(("(",))).parts() if span.find(("(",)) < query else []:
            introduce(variable_name(parameter[:1]), parameter[1:], context)
        define_cursor(
            span[1:2] if span.word(0) == "CURSOR" else span[: span.name_end(0)], span[query:], context
        )
    elif span.word(0) == "@":
        for part in span.parts():
            _declare_one(part, context)
    elif span.at(1, "ALIAS FOR"):
        context.assign([variable_name(span[:1])], query_of(span[3:], context))
    else:
        _declare_one(span, context)


def _declare_table(name: Span, columns: Span, context: Context) -> None:
    for statement in repaired(build(context.dialect, "CREATE TABLE", name, columns), context):
        context.emit(statement)


def _declare_one(span: Span, context: Context) -> None:
    names, end = listed_variables(span, 0)
    kind = span.after(end, "AS")
    if span.word(0) == "@" and span.at(kind, "TABLE ("):
        _declare_table(span[:end], span[kind + 1 :], context)
        return
    is_own_type = span.tokens[-1].token_type is TokenType.VAR or span.word(len(span) - 2) == "."
    if span.word(0) == "@" and is_own_type and kind < span.name_end(kind) == len(span):
        # A type of the user's own may be a table's.
        columns = context.table_types.get(span.tokens[-1].text.lower(), [])
        _declare_table(span[:end], placed_after(span.tokens[end - 1], columns), context)
    mark = span.find(_BEFORE_VALUE, end)
    for name in names:
        introduce(variable_name(name), span[end:mark], context)
        if mark < len(span):
            context.pieces.pop()
            _assign(name, span[mark + 1 :], context)


def _assign(target: Span, value: Span, context: Context) -> None:
    name = variable_name(target)
    inner = value[value.after(0, "ASYNC") :].unwrapped()
    if inner.word(0) in _RUN_FOR_A_RESULT and inner.is_name(1):
        context.follow(context.written(inner))
        context.assign([name], None)
    elif inner.word(0) == "EXECUTE":
        queries = dynamic.execute(inner, context, keep_query=True)
        context.assign([name], queries[-1] if queries else None)
        context.revise(name, queries=tuple(queries))
    elif "." in name or "(" in name or "[" in name:
        _assign_part(target, value, context)
    else:
        text = (
            None
            if inner.is_query() and "FROM" in inner.words
            else evaluate(inner[inner.after(0, "SELECT") :], context)
        )
        query = query_of(value, context)
        context.assign([name], query, text)
        if query and inner.is_query():
            context.revise(name, queries=(query,))


def _assign_part(target: Span, value: Span, context: Context) -> None:
    """One field or element of a variable changes, and its others stay."""
    names = [target.tokens[index].text.lower() for index in target.outer() if target.is_name(index)]
    if len(names) > 1 and context.variable(names[0]) is None and context.variable(names[1]):
        del names[0]  # It is the label of a block, or the name of the routine.
    is_element = "(" in target.words or "[" in target.words
    if names and (context.reads_data(value) or not is_element):
        context.assign([".".join(names[: 1 if is_element else 2])], query_of(value, context), adds=is_element)


def assign_bare(span: Span, context: Context) -> bool:
    """Read `x := value`. Tell whether the statement was one."""
    start = int(span.word(0) == ":")
    end = span.name_end(start)
    while span.word(end) in ("(", "[") and end > start:
        end = span.close(end) + 1
        end = span.name_end(end + 1) if span.word(end) == "." else end
    if end == start or span.word(end) not in (":=", "=") or (span.word(end) == "=" and not context.in_block):
        return False
    _assign(span[:end], span[end + 1 :], context)
    return True


def set_variables(span: Span, context: Context) -> None:
    """Read `SET x = value`, unless it sets an option."""
    start = span.after(1, "VARIABLE", "VAR") if span.word(2) != "=" else 1
    for part in span[start:].parts():
        mark = part.find(("=", ":="))
        target, value = part[:mark], part[mark + 1 :]
        if target.word(0) == "(":
            _assign_several(target.inside(0).parts(), value, context)
            continue
        if target.word(mark - 1) in COMPOUND_OPERATORS:
            target, value = target[:-1], _compound(target, value, context)
        name = variable_name(target)
        is_variable = (
            start > 1 or context.grammar.set_assigns or target.word(0) == "@" or target.word(0) == "NEW"
        )
        if not target or not value or target.at(0, "@ @") or not (is_variable or context.variable(name)):
            continue
        if value.word(0) == "CURSOR":
            define_cursor(target, value[value.find(("FOR",)) + 1 :], context)
        else:
            _assign(target, value, context)


def _compound(target_and_operator: Span, value: Span, context: Context) -> Span:
    return build(context.dialect, target_and_operator, "(", value, ")")


def _assign_several(targets: list[Span], value: Span, context: Context) -> None:
    value = value.inside(0)[1:] if value.at(0, "( VALUES") else value
    values = value.inside(0).parts() if value.word(0) == "(" and not value.is_query() else []
    names = [variable_name(target) for target in targets]
    if len(values) == len(targets):
        texts = [evaluate(part, context) for part in values]
        context.assign(names, query_of(build(context.dialect, *listed(values)), context))
        for name, text in zip(names, texts, strict=True):
            context.revise(name, value=text)
    else:
        query = value.unwrapped()
        if query.at(0, "SELECT AS STRUCT"):
            query = query[:1] + query[3:]
        context.assign(names, query_of(query, context))


def select_into(span: Span, context: Context) -> bool:
    """Read a query that fills variables. Tell whether the statement was one."""
    if "@" in span.words and _select_assigning(span, context):
        return True
    if "INTO" not in span.words and INTO[1] not in span.words:
        return False
    select = span.find(("SELECT", "INSERT", "MERGE", "REPLACE"))
    into = span.find(INTO, select)
    if span.word(select) != "SELECT" or into == len(span) or span.word(into + 1) in _INTO_TABLE:
        return False
    names, rest = cut_into(span, into)
    mode = context.grammar.into_variables
    in_block = context.blocks[-1].routine is None
    if not names or mode == "never" or (mode == "in_blocks" and not in_block and span.word(into + 1) != "@"):
        return False
    if span.word(into) != "INTO" and len(names) == 1:
        context.revise(names[0], is_record=True)
    context.assign(names, query_of(rest, context))
    return True


def _select_assigning(span: Span, context: Context) -> bool:
    """Read T-SQL's `SELECT @a = x, @b = y FROM t`."""
    select = span.find(("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"))
    if span.word(select) != "SELECT" or context.flavour not in ("tsql", "mysql"):
        return False
    start = span.after(select + 1, "DISTINCT")
    if span.word(start) == "TOP":
        start = span.after(span.close(start + 1) + 1, "PERCENT")
    mark = "=" if context.flavour != "mysql" else ":="
    end = span.find(_AFTER_SELECT_LIST, start)
    items = [item for item in span[start:end].parts() if item.word(0) == "@" and mark in item.words[2:4]]
    if not items:
        return False
    if mark == ":=" and end < len(span):
        context.emit(span)  # MySQL gives the rows back as well.
    values = [item[3:] if item.word(2) == mark else _compound(item[:3], item[4:], context) for item in items]
    if end == len(span):
        for item, value in zip(items, values, strict=True):
            _assign(item[:2], value, context)
    else:
        query = build(context.dialect, span[:start], *listed(values), span[end:])
        context.assign([variable_name(item[:2]) for item in items], query_of(query, context))
    return True


def note_set_list(span: Span, context: Context) -> None:
    """T-SQL's `UPDATE t SET @a = x` fills a variable too."""
    for index, word in enumerate(span.words):
        if word == "@" and span.word(index - 1) in ("SET", ",") and span.word(index + 2) == "=":
            context.revise(span.word(index + 1), value=None, has_data=True)


def returning_into(span: Span, context: Context) -> tuple[Span, list[str], Statement | None]:
    """Take `RETURNING x INTO v` off a change. Return the rest, and what the variables get."""
    returning = span.find(("RETURNING",)) if "RETURNING" in span.words else len(span)
    into = span.find(INTO, returning)
    if into == len(span):
        return span, [], None
    verb = span.find(("INSERT", "UPDATE", "DELETE", "MERGE"))
    table = span.after(verb + 1, "INTO", "FROM", "ONLY")
    end = span.name_end(table)
    if span.word(end) == "AS" or span.word(end + 1) in ("SET", "WHERE"):
        end = span.after(end, "AS") + 1
    has_others = span.find(("FROM", "USING", "SELECT"), end) < returning or span.word(verb) == "INSERT"
    where = (
        returning
        if has_others or "CURRENT" in span.words or verb
        else min(span.find(("WHERE",), end), returning)
    )
    values = span[returning + 1 : into]
    query = build(context.dialect, "SELECT", values, "FROM", span[table:end], span[where:returning])
    return span[:returning], cut_into(span, into)[0], context.statement(query)
