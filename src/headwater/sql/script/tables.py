"""The tables that a statement names, found from its tokens alone."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlglot.tokenizer_core import Token

from headwater.model.names import DIALECTS, TableName, fold
from headwater.sql.script.span import CLOSERS, OPENERS, QUOTED, STRING, Span, word_set
from headwater.sql.script.words import TEMPORARY

UNKNOWN = "\ue100"
"""Stands for text that only exists at run time. A name that holds it is no table."""

_ENDS_FROM = word_set(
    "WHERE GROUP+BY ORDER+BY HAVING QUALIFY WINDOW LIMIT UNION EXCEPT INTERSECT MINUS SELECT SET WHEN "
    "RETURNING CONNECT+BY CLUSTER+BY DISTRIBUTE+BY SORT+BY SETTINGS FETCH OPTION VALUES INTO UPDATE "
    "INSERT VIEW ARRAY FOR PREWHERE OUTPUT |> ;"
)
_NOT_TABLES = _ENDS_FROM | word_set("WITH LATERAL UNNEST TABLE FROM JOIN ON AS USING STDIN STDOUT DUAL OF")
_BEFORE_NAME = ("ONLY", "IF NOT EXISTS", "IF EXISTS")
_VERB_OPTIONS = word_set(
    "INTO OVERWRITE TABLE IGNORE LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK OR REPLACE ABORT FAIL FROM"
)
_WRITING_VERBS = word_set("INSERT UPDATE DELETE MERGE TRUNCATE REPLACE UPSERT")
_NO_VERB_AFTER = word_set("THEN FOR ON DO KEY OR OF AFTER BEFORE , * . SELECT")
_DOTS_IN_QUOTES = frozenset({"bigquery"})


class NamedTables(NamedTuple):
    reads: list[TableName]
    writes: list[TableName]
    """Lasting tables that are created, filled, changed or dropped."""
    temporary: list[TableName]
    """Tables that the statement creates as temporary."""
    marked_reads: list[TableName]
    """Those of the form `#name` or `@name`, which are in no other list."""
    marked_writes: list[TableName]
    file_written: str | None


def folded_name(name: Span, dialect: str) -> TableName:
    """Fold the tokens of a dotted name."""
    parts = [("", False)]
    for token, word in zip(name.tokens, name.words, strict=True):
        quoted = word in (QUOTED, STRING)
        first, *rest = [token.text] if quoted and dialect not in _DOTS_IN_QUOTES else token.text.split(".")
        parts[-1] = (parts[-1][0] + first, parts[-1][1] or quoted)
        parts += [(text, quoted) for text in rest]
    case = DIALECTS[dialect].tables
    return tuple(fold(text, case, quoted=quoted) for text, quoted in parts if text)


def tables_named(tokens: list[Token], dialect: str) -> NamedTables:
    """Return the tables that the tokens read and write, whether or not they would parse."""
    return _Search(Span(tokens), dialect).run()


def _by_mark(names: Iterable[TableName]) -> tuple[list[TableName], list[TableName]]:
    plain: list[TableName] = []
    marked: list[TableName] = []
    for name in filter(None, dict.fromkeys(names)):
        if name[-1][0] in "#@":
            marked.append(name[-1:])
        elif name[0][0] != "@":
            plain.append(name)
    return plain, marked


def _unclosed(span: Span) -> set[int]:
    openers: list[int] = []
    for index, word in enumerate(span.words):
        if word in OPENERS:
            openers.append(index)
        elif word in CLOSERS and openers:
            openers.pop()
    return set(openers)


class _Level:
    """What is known inside one pair of brackets."""

    __slots__ = ("has_join", "in_from", "is_query", "opener")

    def __init__(self, opener: int, *, is_query: bool = False, in_from: bool = False) -> None:
        self.opener = opener
        self.is_query = is_query
        self.in_from = in_from
        self.has_join = False


class _Search:
    def __init__(self, span: Span, dialect: str) -> None:
        self.span = span
        self.dialect = dialect
        self.reads: dict[TableName, None] = {}
        self.writes: dict[TableName, None] = {}
        self.temporary: dict[TableName, None] = {}
        self.ctes: set[TableName] = set()
        self.aliases: dict[TableName, TableName] = {}
        self.targets: set[int] = set()
        self.source_expected = -1
        self.verb = ""
        self.file_written: str | None = None

    def run(self) -> NamedTables:
        span = self.span
        levels = [_Level(-1, is_query=True)]
        last_opener, unclosed = -1, _unclosed(span)
        for index, word in enumerate(span.words):
            level = levels[-1]
            if word in OPENERS:
                joined = index == self.source_expected
                is_query = joined or index in unclosed or span.word(index + 1) in ("SELECT", "WITH", "FROM")
                levels.append(_Level(index, is_query=is_query, in_from=joined))
                if joined:
                    self._source(index + 1)
            elif word in CLOSERS:
                last_opener = levels.pop().opener if len(levels) > 1 else -1
            elif word == "AS":
                self._cte(last_opener - 1 if span.word(index - 1) == ")" else index - 1, index)
            elif word == "," and level.in_from:
                self._source(index + 1)
            else:
                self._keyword(index, word, level)
        writes = [self.aliases.get(name, name) for name in self.writes]
        (reads, marked_reads), (lasting, marked_writes), (temporary, marked) = map(
            _by_mark, (self.reads, writes, self.temporary)
        )
        return NamedTables(reads, lasting, temporary, marked_reads, marked_writes + marked, self.file_written)

    def _keyword(self, index: int, word: str, level: _Level) -> None:
        span = self.span
        before = span.word(index - 1)
        level.is_query |= word == "SELECT"
        if word in _ENDS_FROM:
            level.in_from = False
        if (
            word in _WRITING_VERBS
            and before not in _NO_VERB_AFTER
            and span.word(index + 1) not in ("(", ",", "AS")
        ):
            if self.verb != "ALTER" and not self.verb == "CREATE" == span.word(index - 2):
                self.verb = word
                level.is_query = True
                level.in_from = word == "UPDATE"
                self._written(index + 1)
        elif word in ("CREATE", "ALTER", "DROP") and before in ("", ";"):
            self.verb = word
            self._defined(index)
        elif word == "COPY" and not index:
            self._copied()
        elif word == "INTO":
            self._written(index + 1)
        elif self._joins(index, word, level):
            level.in_from = True
            self._source(index + 1)
        elif self.verb == "ALTER" and span.at(index, "SWAP WITH"):
            self._target(index + 2, temporary=False)
            self.reads |= self.writes
        elif self.verb == "ALTER" and span.at(index, "RENAME TO") and self.writes:
            new = self._name(index + 2)
            old = next(iter(self.writes))
            if new:
                self.reads[old] = self.writes[old[: -len(new)] + new] = None

    def _joins(self, index: int, word: str, level: _Level) -> bool:
        span = self.span
        if word == "FROM":
            compares = span.word(index - 1) == "DISTINCT" and span.word(index - 2) in ("IS", "NOT")
            return level.is_query and not compares
        if word == "USING":
            return self.verb in ("MERGE", "DELETE") and level.opener < 0 and not level.has_join
        if word in ("JOIN", "STRAIGHT_JOIN"):
            level.has_join = True
            return span.word(index - 1) != "ARRAY"
        return word == "CLONE" and self.verb == "CREATE" and bool(self.targets)

    def _name(self, start: int) -> TableName:
        span = self.span
        end = span.name_end(start)
        if end == start or (end == start + 1 and span.word(start) in _NOT_TABLES):
            return ()
        name = folded_name(span[start:end], self.dialect)
        return () if UNKNOWN in "".join(name) else name

    def _cte(self, name: int, as_index: int) -> None:
        span = self.span
        opener = span.after(as_index + 1, "NOT", "MATERIALIZED")
        if span.word(opener) == "(" and span.word(name - 1) in ("WITH", "RECURSIVE", ","):
            self.ctes.add(folded_name(span[name : name + 1], self.dialect))

    def _source(self, start: int) -> None:
        span = self.span
        start = self.source_expected = span.after(start, "LATERAL", "ONLY")
        end = span.name_end(start)
        is_call = span.word(end) == "(" and span.word(end + 1) != "NOLOCK"
        if end == start or is_call or start in self.targets:
            return
        name = self._name(start)
        alias = span.after(end, "AS")
        is_path = len(name) > 1 and name[:1] in self.aliases and span.word(start - 1) != "FROM"
        has_alias = (
            span.is_name(alias) and span.word(alias) not in _NOT_TABLES and span.word(alias + 1) != "."
        )
        if has_alias and name[:1] != self._name(alias):
            self.aliases.setdefault(self._name(alias), () if name in self.ctes else name)
        if name and name not in self.ctes and not is_path:
            self.reads[name] = None

    def _written(self, start: int) -> None:
        span = self.span
        first = start
        while span.word(start) in _VERB_OPTIONS | TEMPORARY and start < first + 5:
            start += 1
        if span.at(start, "TOP ("):
            start = span.after(start + 4, "PERCENT", "INTO", "FROM")
        start = span.after(start, *_BEFORE_NAME)
        if span.word(start) not in ("ALL", "FIRST", "DIRECTORY", "LOCAL", "OUTFILE"):
            self._target(start, temporary=not TEMPORARY.isdisjoint(span.words[first:start]))

    def _defined(self, verb: int) -> None:
        span = self.span
        head = span.words[verb : verb + 12]
        kind = next((i for i, word in enumerate(head) if word in ("TABLE", "VIEW", "(", "AS", "ON")), 0)
        if head[kind] in ("TABLE", "VIEW"):
            start = span.after(verb + kind + 1, *_BEFORE_NAME)
            self._target(start, temporary=not TEMPORARY.isdisjoint(head[:kind]))
            end = span.name_end(start)
            while (self.verb, span.word(end)) in (("DROP", ","), ("CREATE", "TO")):
                self._target(end + 1, temporary=False)
                end = span.name_end(end + 1)

    def _copied(self) -> None:
        span = self.span
        if span.word(mark := span.find(("FROM", "TO"))) == "TO":
            self._source(1)
            self.file_written = span.tokens[mark + 1].text if span.word(mark + 1) == STRING else None
        else:
            self._written(1)

    def _target(self, start: int, *, temporary: bool) -> None:
        self.targets.add(start)
        if name := self._name(start):
            (self.temporary if temporary else self.writes)[name] = None
