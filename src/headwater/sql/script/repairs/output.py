"""T-SQL's `OUTPUT ... INTO t`, as an INSERT of its own beside the change that it reports."""

from headwater.sql.script.context import Context
from headwater.sql.script.repairs.targets import qualifier, target
from headwater.sql.script.span import Span, build, tokens_for, word_set
from headwater.sql.script.words import CHANGES

_AFTER_OUTPUT = word_set("INTO FROM WHERE SELECT VALUES DEFAULT OPTION OUTPUT")
_CHANGED_ROWS = ("INSERTED", "DELETED")


def separated(span: Span, context: Context) -> list[Span]:
    verb = span.find(CHANGES)
    output = span.find(("OUTPUT",), verb + 2) if verb + 2 < len(span) else len(span)
    end = span.find(_AFTER_OUTPUT, output + 1) if output < len(span) else output
    # OUTPUT is not reserved, so it may be a column.
    if end <= output + 1 or not (span.is_name(output + 1) or span.word(end) == "INTO"):
        return [span]
    if span.word(end) != "INTO":
        has_rows = any(word in _CHANGED_ROWS or word == "$ACTION" for word in span.words[output:end])
        return [span[:output] + span[end:]] if has_rows else [span]
    after = span.name_end(end + 1)
    if span.word(after) == "(" and not span.is_query(after):
        after = span.close(after) + 1
    rest = span.find(_AFTER_OUTPUT, after + 1) if span.word(after) == "OUTPUT" else after
    change = span[:output] + span[rest:]
    source = _source(change[verb:], context)
    values = _values(span[output + 1 : end], qualifier(change[verb:]), context)
    insert = build(context.dialect, span[:verb], "INSERT", span[end:after], "SELECT", values, source)
    return [insert, change] if span.words[verb] == "DELETE" else [change, insert]


def _source(change: Span, context: Context) -> Span:
    """Return a FROM clause that gives the changed rows."""
    if change.word(0) == "INSERT":
        return build(context.dialect, "FROM", target(change))
    if change.word(0) == "MERGE":
        using = change.find(("USING",))
        joined = change[using + 1 : change.find(("WHEN",))]
        return build(context.dialect, "FROM", change[change.after(1, "INTO") : using], "JOIN", joined)
    clause = change.find(("FROM", "WHERE"), 2)
    if change.word(clause) == "FROM":
        own = target(change)
        name = own[-1:].spelling().lower()
        items = change[clause : change.find(("WHERE",), clause)]
        if any(items.tokens[at].text.lower() == name and items.word(at + 1) != "." for at in items.outer()):
            return change[clause:]
        return build(context.dialect, "FROM", own, ",", change[clause + 1 :])
    return build(context.dialect, "FROM", target(change), change[clause:])


def _values(values: Span, name: Span, context: Context) -> Span:
    parts: list[str | Span] = []
    for index, (token, word) in enumerate(zip(values.tokens, values.words, strict=True)):
        if word in _CHANGED_ROWS and values.word(index + 1) == ".":
            parts.append(Span(tokens_for(token, [(part.token_type, part.text) for part in name.tokens])))
        else:
            parts.append("NULL" if word == "$ACTION" else values[index : index + 1])
    return build(context.dialect, *parts)
