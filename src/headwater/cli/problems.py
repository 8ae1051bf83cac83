"""Lists problems, grouped by cause, the gravest first."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from headwater.cli.layout import heading, paragraph, the_rest
from headwater.cli.terminal import Line
from headwater.model.wording import counted

if TYPE_CHECKING:
    from headwater.model.problems import Problem

EXAMPLES = 3
UNCOMPILED = "not_compiled"

_TITLES = {
    "unknown_column": "Columns that their table lacks",
    "unknown_table": "Names that are no table of the query",
    "ambiguous_column": "Column names that several tables have",
    "duplicate_column": "Columns that are defined twice",
    "column_count": "Column lists of the wrong length",
    "parse_error": "SQL that does not parse",
    "unsupported_sql": "SQL that headwater can't follow",
    "dynamic_sql": "SQL that is built at run time",
    "too_large": "SQL past the size limits",
    "unexpanded_star": "A * over a table whose columns are unknown",
    "unknown_position": "Columns matched by an unknown position",
    "uncertain_column": "Columns whose table had to be guessed",
    "ambiguous_table": "Names that fit several tables",
    "python_model": "Python models, known by table only",
    "unreadable_file": "Files that could not be read",
    "unknown_target": "Names that match no asset or column",
    "assumed_variable": "Models rendered with a variable's default",
    "stale_artifact": "Artifacts that may be out of date",
    "linked_by_name": "Tables linked by name alone",
}
_ORDER = {"error": 0, "gap": 1, "note": 2}
_STYLES = {"error": "bold red", "gap": "bold yellow", "note": "bold"}


def uncompiled_warning(problems: Sequence["Problem"]) -> str | None:
    count = len({problem.id or problem.table for problem in problems if problem.code == UNCOMPILED})
    if not count:
        return None
    return (
        f"{counted(count, 'dbt model')} {'is' if count == 1 else 'are'} not compiled, "
        f"so {'it has' if count == 1 else 'they have'} no column lineage.\n"
        "To mend it, run `dbt compile` (or `dbt docs generate`) and scan again, or scan with --compile."
    )


def problem_lines(problems: Sequence["Problem"], *, full: bool) -> list[Line]:
    groups: defaultdict[str, list[Problem]] = defaultdict(list)
    for problem in problems:
        groups[problem.code].append(problem)
    uncompiled = groups.pop(UNCOMPILED, [])
    lines: list[Line] = []
    for code, group in sorted(groups.items(), key=lambda item: (_ORDER[item[1][0].severity], -len(item[1]))):
        title = _TITLES.get(code, code.replace("_", " ").capitalize())
        lines += heading(f"{title} ({len(group):,})", _STYLES[group[0].severity])
        lines += _examples([str(problem) for problem in group], full)
    # Last, so that it is on the screen when the scan ends.
    if warning := uncompiled_warning(uncompiled):
        cause, remedy = warning.splitlines()
        lines += heading(f"WARNING: {cause}", "bold red")
        lines += _examples(
            [str(each) if full else each.location or each.table or "" for each in uncompiled], full
        )
        lines += paragraph(remedy, "bold")
    return lines


def _examples(texts: list[str], full: bool) -> list[Line]:
    shown = texts if full or len(texts) == EXAMPLES + 1 else texts[:EXAMPLES]
    lines = [line for text in shown for line in paragraph(text, indent=2, hang="  ")]
    return lines + the_rest(len(texts) - len(shown))
