"""Rules on what code refers to: tables named outright, and columns that are gone or deprecated."""

import re
from collections.abc import Iterator

from headwater.analysis.lint.subject import Flaw, Subject, lasting_name
from headwater.link.broken_fields import is_passed_on
from headwater.model.assets import COLUMN_TESTS, Asset
from headwater.model.errors import did_you_mean

# What is no SQL of the author's own: Jinja's expressions and comments, SQL's comments, and strings.
_NOT_SQL = re.compile(r"(\{\{.*?\}\})|\{#.*?#\}|\{%.*?%\}|--[^\n]*|/\*.*?\*/|'[^'\n]*'", re.DOTALL)
_QUOTES = re.compile(r'["`\[\]]')
_JINJA = "\0"
_SYSTEM = frozenset({"information_schema", "pg_catalog", "sys", "system", "account_usage"})
_SYSTEM_TABLES = ("pg_", "stl_", "stv_", "svl_", "svv_", "sys_", "duckdb_", "__tables")


def hard_coded_tables(subject: Subject) -> Iterator[Flaw]:
    scripts = {
        (input, script.key): script for input, said in subject.facts.items() for script in said.scripts
    }
    for input, fact, asset in subject.nodes:
        script = scripts.get((input, fact.key))
        if fact.kind not in ("model", "snapshot") or not script or not (script.file or "").endswith(".sql"):
            continue
        parents, typed = subject.parents(fact), _typed_sql(script.template or "")
        for table in (subject.assets[each] for each in subject.hops.above[asset.id]):
            if not table.relation or _is_system(table):
                continue
            # Beside a ref() of the same table, a bare name is most likely that of a CTE.
            line = _line_naming(table, typed, qualified=table.id in parents)
            if line is None and table.id in parents:
                continue
            for edge in subject.graph.edges_into([asset.id], ["table"]):
                if (
                    edge.upstream_id == table.id
                    and edge.certain
                    and any(w.input == input for w in edge.witnesses)
                ):
                    place = edge.location if line is None else f"{script.file}:{line}"
                    how = "by name" if line else "by a name that a macro or a variable gives"
                    message = f"reads {table.table} {how}. {_remedy(table)}"
                    yield Flaw(asset, message, place or asset.file, (lasting_name(table),))


def _typed_sql(template: str) -> str:
    """Every line keeps its number."""
    blanked = _NOT_SQL.sub(
        lambda match: (_JINJA if match[1] else " ") + "\n" * match[0].count("\n"), template
    )
    return _QUOTES.sub("", blanked).lower()


def _line_naming(table: Asset, sql: str, *, qualified: bool) -> int | None:
    *_, schema, name = ("", *map(str.lower, table.relation))
    if name not in sql:
        return None
    part, name = rf"[\w${_JINJA}-]+\.", re.escape(name)
    lead = rf"(?:{part})?(?:{re.escape(schema)}|{_JINJA})\." if qualified else rf"(?:{part}){{0,2}}"
    opening = r"\b(?:from|join)\s" if qualified else r"(?:\b(?:from|join)\s|,(?=\s*[^\s.]+\.))"
    match = re.search(rf"{opening}\s*({lead}{name})(?![\w$.(])", sql)
    return sql.count("\n", 0, match.start(1)) + 1 if match else None


def _is_system(table: Asset) -> bool:
    *places, name = map(str.lower, table.relation)
    return not table.dbt and (not _SYSTEM.isdisjoint(places) or name.startswith(_SYSTEM_TABLES))


def _remedy(table: Asset) -> str:
    if not table.dbt:
        return "Declare it as a source, and use source()"
    node = min(table.dbt, key=lambda each: each.resource_type == "source")
    call = f"source({node.source_name!r}, {node.name!r})" if node.source_name else f"ref({node.name!r})"
    return f"Use {{{{ {call} }}}}"


def missing_columns(subject: Subject) -> Iterator[Flaw]:
    for problem in subject.graph.problems():
        if problem.code == "unknown_column" and not is_passed_on(problem):
            asset = subject.assets.get(problem.id or "")
            yield Flaw(asset, problem.message, problem.location, (problem.column or problem.message,))
    for asset in subject.assets.values():
        names = [column.name for column in subject.columns[asset.id]]
        if asset.open or not names or not subject.is_traced([asset.id]):
            continue
        known = {name.lower() for name in names}
        for test in (test for test in asset.tests if test.type in COLUMN_TESTS):
            for name in (name for name in test.columns if name.lower().partition(".")[0] not in known):
                message = (
                    f'its {test.type} test names "{name}", which it does not have{did_you_mean(name, names)}'
                )
                words = [*(node.name for node in asset.dbt[:1] if not test.names_asset), name]
                place = subject.locate(asset, test.file, words) if test.file else asset.file
                yield Flaw(asset, message, place, (name, test.type))


def deprecated_columns(subject: Subject) -> Iterator[Flaw]:
    notes = {
        (asset_id, column.name): note
        for asset_id, columns in subject.columns.items()
        for column in columns
        if (note := column.deprecation) is not None
    }
    for edge in subject.graph.edges_from({asset_id for asset_id, _ in notes}, ["value", "rows", "mention"]):
        source, reader, column = edge.upstream_id or "", edge.downstream_id or "", edge.upstream_column or ""
        # A column that is deprecated itself will go with the one that it is made of.
        if (source, column) in notes and (reader, edge.downstream_column) not in notes and reader != source:
            advice = f": {notes[source, column]}" if notes[source, column] else ""
            verb = "reads" if edge.certain else "may read"
            message = f"{verb} {edge.upstream_table}.{column}, which is deprecated{advice}"
            about = lasting_name(subject.assets[source]), column
            yield Flaw(subject.assets[reader], message, edge.location, about, edge.downstream_column)
