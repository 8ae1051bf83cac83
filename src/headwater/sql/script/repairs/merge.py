"""Repairs of MERGE."""

from itertools import pairwise

from headwater.sql.script.context import Context
from headwater.sql.script.repairs.changes import plain, with_plain_assignments
from headwater.sql.script.span import Span, build
from headwater.sql.script.words import OVERRIDING

_BY_NAME, _BY_POSITION = "INSERT *", "INSERT VALUES (*)"
_ACTIONS = {
    "ERROR": "DELETE",
    "INSERT BY NAME": _BY_NAME,
    "INSERT BY POSITION": _BY_POSITION,
    "INSERT DEFAULT VALUES": "DELETE",
    "UPDATE BY NAME": _BY_NAME,
    "UPDATE BY POSITION": _BY_POSITION,
    "INSERT ALL BY NAME": _BY_NAME,
    "UPDATE ALL BY NAME": _BY_NAME,
}
"""For actions that don't parse, others that have the same lineage."""


def merge(span: Span, context: Context) -> list[Span]:
    span = with_plain_assignments(plain(span), context)
    if span.words[-2:] == ["REMOVE", "DUPLICATES"]:
        return [build(context.dialect, span[:-2], "WHEN NOT MATCHED THEN", _BY_POSITION)]
    cuts = [*(index for index in span.outer() if span.words[index] == "WHEN"), len(span)]
    clauses = [part for start, end in pairwise(cuts) for part in _clauses(span[start:end], context)]
    return [build(context.dialect, _head(span[: cuts[0]], context), *clauses)]


def _head(head: Span, context: Context) -> Span:
    """Put brackets around a source that is a join."""
    using = head.find(("USING",)) + 1
    if head.find(("JOIN", "APPLY"), using) == len(head):
        return head
    on = max((index for index in head.outer(using) if head.words[index] == "ON"), default=len(head))
    return build(context.dialect, head[:using], "(", head[using:on], ")", head[on:])


def _clauses(clause: Span, context: Context) -> list[Span]:
    then = clause.find(("THEN",)) + 1
    ending = clause[clause.find(("RETURNING", "OUTPUT"), then) :]
    stars = dict.fromkeys(context.grammar.positional_merges, _BY_POSITION)
    for words, action in (_ACTIONS | stars).items():
        if clause.at(then, words):
            return [build(context.dialect, clause[:then], action, ending)]
    for words in OVERRIDING:
        start = clause.find_phrase(words, then)
        clause = clause[:start] + clause[clause.after(start, words) :]
    if clause.words[-2:] == [")", "ROW"]:
        return [build(context.dialect, clause[:-1], "VALUES (*)")]
    return _with_conditions(clause, then - 1, context) if "WHERE" in clause.words else [clause]


def _with_conditions(clause: Span, then: int, context: Context) -> list[Span]:
    """Move Oracle's `WHERE` and `DELETE WHERE`, which follow an action, into the clause's condition."""
    deletion = clause.find_phrase("DELETE WHERE", then + 2)
    where = clause[:deletion].find(("WHERE",), then)
    condition: list[str | Span] = ["AND (", clause[where + 1 : deletion], ")"] if where < deletion else []
    clauses = [build(context.dialect, clause[:then], *condition, clause[then:where])]
    if deletion < len(clause):
        clauses.append(
            build(context.dialect, clause[:then], "AND (", clause[deletion + 2 :], ") THEN DELETE")
        )
    return clauses
