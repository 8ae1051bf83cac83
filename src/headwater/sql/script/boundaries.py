"""Where a T-SQL statement ends, since it needs no semicolon."""

from headwater.sql.script.span import Span, word_set
from headwater.sql.script.words import CHANGES

_ALWAYS_START = word_set(
    "DECLARE WHILE BEGIN END ELSE PRINT RETURN RAISERROR COMMIT ROLLBACK SAVE USE GRANT DENY REVOKE OPEN "
    "CLOSE DEALLOCATE BREAK CONTINUE GOTO WAITFOR BULK DBCC BACKUP RESTORE CHECKPOINT CREATE TRUNCATE "
    "RECONFIGURE UPDATE+STATISTICS"
)
_SOMETIMES_START = CHANGES | word_set(
    "SELECT SET IF DROP ALTER EXEC EXECUTE FETCH WITH THROW ENABLE DISABLE VALUES ( :"
)
_BEFORE_QUERY = word_set("UNION ALL EXCEPT INTERSECT AS FOR")
_BEFORE_IF_EXISTS = word_set(
    "TABLE VIEW COLUMN CONSTRAINT INDEX PROC PROCEDURE FUNCTION TRIGGER SCHEMA DATABASE SEQUENCE SYNONYM "
    "TYPE USER ROLE"
)
_PERMISSIONS = ("GRANT", "DENY", "REVOKE")


def statement_end(span: Span, start: int) -> int:
    """Return the index after the statement, or the condition, that starts at `start`."""
    words = span.words
    verb = words[start]
    first = span.find(("TO", "FROM"), start) if verb in _PERMISSIONS else start + (verb == "BULK")
    is_waiting = verb in ("INSERT", "UPDATE", "WITH")
    for index in span.outer(first):
        word = words[index]
        if index == first:
            continue
        if word in _ALWAYS_START:
            return index
        if word not in _SOMETIMES_START:
            continue
        if is_waiting and _is_awaited(span, index, verb):
            verb = word if verb == "WITH" else verb
            is_waiting = word in ("INSERT", "UPDATE")
        elif word == "WITH" and (
            words[index - 1] in ("AS", "FOR") or (is_waiting and _is_cte(span, index + 1))
        ):
            verb, is_waiting = word, True
        elif word == ":":
            if index - 1 > start and span.touches(index) and span.is_name(index - 1):
                return index - 1
        elif _starts_another(span, index, verb):
            return index
    return span.end(first)


def _is_awaited(span: Span, index: int, verb: str) -> bool:
    word = span.words[index]
    if verb == "WITH":
        return word == "SELECT" or word in CHANGES
    if verb == "UPDATE":
        return word == "SET"
    return word in ("SELECT", "VALUES", "EXEC", "EXECUTE") or (word == "(" and span.is_query(index))


def _starts_another(span: Span, index: int, verb: str) -> bool:
    word, before, following = span.words[index], span.words[index - 1], span.word(index + 1)
    in_definition = verb in ("CREATE", "ALTER")
    if word == "SELECT":
        return before not in _BEFORE_QUERY
    if word in CHANGES:
        is_action = in_definition and before == "ON" and following in ("CASCADE", "NO", "SET")
        is_function = word == "UPDATE" and following == "(" and verb in ("IF", "WHILE")
        return not (
            before in ("THEN", "FOR", "AFTER", "BEFORE")
            or is_action
            or is_function
            or following in ("JOIN", "RANGE")
        )
    if word == "SET":
        return before not in ("UPDATE", "DELETE") and (verb != "ALTER" or following != "(")
    if word == "IF":
        return before not in _BEFORE_IF_EXISTS
    if word in ("DROP", "ALTER"):
        return before != "OR" and following not in ("COLUMN", "CONSTRAINT", "PERIOD", "MEMBER")
    if word in ("ENABLE", "DISABLE"):
        return following == "TRIGGER" and verb != "ALTER"
    if word == "FETCH":
        return before not in ("ROW", "ROWS")
    if word == "WITH":
        return _is_cte(span, index + 1)
    if word == "THROW":
        return following in ("", ";", "END", "@") or following.isdigit()
    return word in ("EXEC", "EXECUTE")


def _is_cte(span: Span, name: int) -> bool:
    if not span.is_name(name):
        return False
    return span.at(span.close(name + 1) + 1 if span.word(name + 1) == "(" else name + 1, "AS (")
