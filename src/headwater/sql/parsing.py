"""Parses one statement, within limits."""

import gc
import logging
import re
import sys
import threading
from itertools import pairwise

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from headwater.model.names import DIALECTS, TableName, fold
from headwater.sql.binding.notes import Fault
from headwater.sql.script.dialects import bounded_parser
from headwater.sql.script.span import token_at
from headwater.sql.script.stack import parsed

RECURSION_LIMIT = 12_000


class Unparsed(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def parse(tokens: list[Token], text: str, dialect: str) -> exp.Expr:
    parser = bounded_parser(dialect, len(tokens))
    line = tokens[0].line if tokens else 1
    try:
        trees = parsed(parser, tokens, text)
    except ParseError as error:
        if (named := _with_names_after_dots(tokens)) is not tokens:
            return parse(named, text, dialect)
        raise Unparsed(_fault(error, line, dialect)) from None
    except RecursionError:
        raise
    except Exception:  # Its builders of functions fail in their own ways on wrong arguments.
        trees = []
    if len(trees) != 1 or trees[0] is None:
        raise Unparsed(Fault("parse_error", line, f"can't parse this statement as {dialect}. {_REMEDY}"))
    return trees[0]


def name_of(table: exp.Expr, dialect: str) -> TableName:
    case = DIALECTS[dialect].tables
    parts = table.parts if isinstance(table, exp.Table) else [table]
    return tuple(fold(part.name, case, quoted=bool(part.args.get("quoted"))) for part in parts)


def _with_names_after_dots(tokens: list[Token]) -> list[Token]:
    """Any word is a name after a dot, but the parser refuses some, such as `values` and `sample`."""
    keywords = {
        index
        for index, (dot, token) in enumerate(pairwise(tokens), 1)
        if dot.token_type is TokenType.DOT
        and token.token_type is not TokenType.VAR
        and token.text.isalpha()
        and token.start == dot.end + 1 == token.end + 1 - len(token.text)
    }
    if not keywords:
        return tokens
    return [
        token_at(each, TokenType.VAR, each.text) if at in keywords else each for at, each in enumerate(tokens)
    ]


_REMEDY = "Check the SQL and the dialect."


def _fault(error: ParseError, line: int, dialect: str) -> Fault:
    first = error.errors[0] if error.errors else {}
    cause, near = str(first.get("description") or "it is malformed"), str(first.get("highlight") or "")
    if cause.startswith("Maximum number"):
        message = "this statement takes too long to parse. Give each join an ON, or split it into CTEs."
        return Fault("too_large", line, message)
    if "<" in cause:
        cause = re.sub(
            r"Required keyword: '\w+' missing for <class '[\w.]*\.(\w+)'>", r"an incomplete \1", cause
        )
        cause = re.sub(r",? but got <Token.*", "", cause, flags=re.DOTALL)
    column = max(int(first.get("col") or 1) - len(near) + 1, 1)
    place = f'at "{near[:40]}", column {column}' if near else f"at column {column}"
    message = f"can't parse this as {dialect} {place}: {cause[0].lower()}{cause[1:].rstrip('.')}. {_REMEDY}"
    return Fault("parse_error", int(first.get("line") or line), message)


class _Silence(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        return False


class _Room:
    """Allows deep trees, pauses the collector that they would keep busy, and mutes the parser's warnings."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._logger = logging.getLogger("sqlglot")
        self._silence = _Silence()
        self._users = 0
        self._before = (0, False)

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = sys.getrecursionlimit(), gc.isenabled()
                sys.setrecursionlimit(max(RECURSION_LIMIT, self._before[0]))
                gc.disable()
                self._logger.addFilter(self._silence)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._logger.removeFilter(self._silence)
                sys.setrecursionlimit(self._before[0])
                if self._before[1]:
                    gc.enable()


room_to_work = _Room()
