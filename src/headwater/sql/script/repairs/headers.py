"""Rebuild the part of a CREATE before its query from the clauses that bear on lineage and that parse."""

from headwater.sql.script.context import Context
from headwater.sql.script.repairs.trial import parses
from headwater.sql.script.span import STRING, Span, build, listed, word_set
from headwater.sql.script.words import TEMPORARY

_CONSTRAINTS = word_set(
    "CONSTRAINT PRIMARY+KEY FOREIGN+KEY UNIQUE CHECK INDEX KEY FULLTEXT SPATIAL EXCLUDE PERIOD PROJECTION "
    "SUPPLEMENTAL"
)
_SOURCE_CLAUSES = ("LIKE", "CLONE", "TO")
_PATH_OPTIONS = ("LOCATION", "FILENAME")


def takes(header: Span, body: Span, context: Context) -> bool:
    """The query is left out of the trial, since it may be long and its faults are not the header's."""
    return parses(build(context.dialect, header, "AS SELECT 1") if body else header, context)


def plain_header(header: Span, kind: int, end: int, body: Span, context: Context) -> Span:
    dialect = context.dialect
    modifiers = set(header.words[:kind])
    is_external = bool(modifiers & {"EXTERNAL", "FOREIGN"}) or header.find_phrase(
        "ORGANIZATION EXTERNAL"
    ) < len(header)
    words = ["CREATE", "OR REPLACE" * bool(modifiers & {"REPLACE", "ALTER", "REFRESH"})]
    words += ["TEMPORARY" * bool(modifiers & TEMPORARY), "EXTERNAL" * is_external]
    words += ["MATERIALIZED" * ("MATERIALIZED" in modifiers)]
    plain = build(dialect, " ".join(words), header[kind:end])
    options = header[end:]
    options = options[3:] if options.at(0, "ON CLUSTER") else options
    sources = _sources(options, context)
    if options.word(0) == "TO":
        plain, options, sources = plain + sources[0], options[len(sources[0]) :], []
    if options.word(0) == "(":
        plain = _with_columns(plain, options.inside(0), body, context)
    for clause in [*sources, *_storage(options, context)]:
        if takes(plain + clause, body, context):
            plain += clause
    return plain


def _sources(options: Span, context: Context) -> list[Span]:
    """Return the clauses that name another table."""
    clauses = []
    for index in options.outer():
        word = options.words[index]
        name = options[index + 1 : options.name_end(index + 1)] if word in (*_SOURCE_CLAUSES, "OF") else None
        if (
            word in _SOURCE_CLAUSES
            and name
            and (word != "TO" or options.word(index + 1) not in ("DISK", "VOLUME"))
        ):
            clauses.append(options[index : index + 1] + name)
        elif name and options.at(index - 1, "PARTITION OF"):
            clauses.append(build(context.dialect, "(LIKE", name, ")"))
        elif word == "INHERITS":
            clauses.append(options[index : options.close(index + 1) + 1])
    if options.word(0) == "TO" and not clauses:
        return [options[:1]]
    return clauses[:4]


def _storage(options: Span, context: Context) -> list[Span]:
    """Return the clauses that add columns or say where the files are."""
    clauses = []
    for index in options.outer():
        word = options.words[index]
        if word in ("PARTITIONED BY", "OPTIONS", "WITH") and options.word(index + 1) == "(":
            clauses.append(options[index : options.close(index + 1) + 1])
        elif word == "ENGINE" and options.word(opener := options.after(index + 1, "=") + 1) == "(":
            clauses.append(options[index : options.close(opener) + 1])
    for index, word in enumerate(options.words):
        path = options.after(index + 1, "=", "(") if word in _PATH_OPTIONS else -1
        if options.word(path) == STRING:
            return [*clauses[:4], build(context.dialect, "LOCATION", options.tokens[path])]
    return clauses[:4]


def _with_columns(plain: Span, given: Span, body: Span, context: Context) -> Span:
    def whole(columns: list[Span]) -> Span:
        return build(context.dialect, plain, "(", *listed(columns), ")")

    columns = []
    for column in definitions(given):
        if _is_constraint(column):
            continue
        with_type = column[: column.close(2) + 1] if column.word(2) == "(" else column[:2]
        if column.word(2) == "<":
            with_type = (
                column[: len(column) - column.words[::-1].index(">")] if ">" in column.words else column
            )
        spellings = (column, with_type, column[:2], column[:1])
        columns.append(next((s for s in spellings if takes(whole([s]), body, context)), column))
    return whole(columns) if columns else plain


def _is_constraint(column: Span) -> bool:
    word = column.word(0)
    if word in ("KEY", "INDEX", "PERIOD", "PROJECTION") and len(column) > 1:
        is_type = column.tokens[1].token_type.name not in ("VAR", "IDENTIFIER", "L_PAREN", "FOR")
        return not is_type
    return word in _CONSTRAINTS


def definitions(span: Span) -> list[Span]:
    """Cut at commas, but not at those in a type such as `MAP<STRING, INT>`."""
    parts = []
    depth = start = 0
    for index in span.outer():
        word = span.words[index]
        if word == "<" and span.word(index - 1) in ("ARRAY", "MAP", "STRUCT", "RANGE"):
            depth += 1
        elif word == ">" and depth:
            depth -= 1
        elif word == "," and not depth:
            parts.append(span[start:index])
            start = index + 1
    return [part for part in [*parts, span[start:]] if part]
