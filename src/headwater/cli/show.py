"""The `show` command."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from headwater.cli import terminal
from headwater.cli.formulas import remarks, steps
from headwater.cli.layout import aligned, heading, paragraph, the_rest
from headwater.cli.options import Debug, Full, Json, Store, Target, open_project
from headwater.cli.terminal import Line, Span
from headwater.cli.trace import unknown_lines
from headwater.export.text import one_line, printable, shorten
from headwater.model.times import minute
from headwater.model.wording import counted, place_name

if TYPE_CHECKING:
    from headwater.model.assets import Column
    from headwater.model.edges import Edge
    from headwater.project import AssetDetails, Code, Deprecation

MOST_ROWS = 40
MOST_RUNS = 5
MOST_WRITERS = 3
LONGEST_CELL = 160

_COVERAGE = {
    "origin": ("nothing scanned feeds it", ""),
    "full": ("known column by column", ""),
    "partial": ("partly known", "yellow"),
    "table": ("known by table only", ""),
    "unknown": ("not analysed; known by table only", "yellow"),
}
_STAND_IN = "headwater wrote this SQL to follow the columns. It may compute other values than the original."
_STATUS_STYLES = {"success": "green", "warning": "yellow", "failed": "bold red"}


def show(
    context: typer.Context,
    target: Target,
    full: Full = False,
    json: Json = False,
    store: Store = None,
    debug: Debug = False,
) -> None:
    """Describe an asset or a column, with its neighbours."""
    shown = open_project(context).show(target)
    if json:
        terminal.print_json(shown)
    else:
        terminal.print_lines(_lines(shown, full))


def _lines(shown: "AssetDetails", full: bool) -> list[Line]:
    column = shown.columns[0] if shown.column is not None else None
    lines: list[Line] = [[(place_name(shown.table, shown.column), "bold cyan")]]
    if description := column.description if column else shown.description:
        lines += paragraph(shorten(description, None if full else 5 * LONGEST_CELL))
    lines += [*_writer_lines(shown, full), [], *aligned(_properties(shown, column), indent=2)]
    if column is None:
        reads = {use.column: use.summary for use in shown.usage}
        title = "Columns (it may have more)" if shown.open else "Columns"
        lines += _section(
            title, [_column_row(each, reads.get(each.name, "")) for each in shown.columns], full
        )
    for deprecation in shown.deprecated:
        lines += _deprecation_lines(deprecation, full)
    lines += _section("Reads", _neighbours(shown.upstream, up=True), full)
    lines += _section("Read by", _neighbours(shown.downstream, up=False), full)
    if not shown.downstream:
        lines += heading("Read by") + paragraph("nothing that was scanned", "dim", indent=2)
    lines += _section("Jobs", _job_rows(shown), full)
    lines += _section("Usage", _usage_rows(shown), full)
    lines += _section("Tests", _test_rows(shown), full)
    lines += _section("Runs", _run_rows(shown)[: None if full else MOST_RUNS], full)
    problems = [[(problem.code, "yellow"), (str(problem), "")] for problem in shown.problems]
    lines += _section("Problems", problems, full)
    for code in shown.code if column is None else ():
        lines += _code_lines(code, full)
    told = {problem.message for problem in shown.problems}
    return lines + unknown_lines(
        [u for u in shown.unknown if u.id != shown.id or u.reason not in told], full=full
    )


def _writer_lines(shown: "AssetDetails", full: bool) -> list[Line]:
    lines: list[Line] = []
    for writer in shown.writers[: None if full else MOST_WRITERS]:
        text = one_line(", ".join(filter(None, (writer.summary, writer.outcome))))
        style = "bold red" if writer.failed else "green"
        lines += paragraph(shorten(text, None if full else 3 * LONGEST_CELL), style, hang="  ")
    return lines


def _properties(shown: "AssetDetails", column: "Column | None") -> list[list[Span]]:
    kind = shown.kind.replace("_", " ") + (f", {shown.materialization}" if shown.materialization else "")
    meta = (column.meta or {}) if column else shown.meta
    simple = {} if column else {k: v for k, v in shown.details.items() if isinstance(v, str | int | float)}
    properties = {
        "type": column and column.type,
        "personal": column and _personal(column),
        "asset" if column else "kind": kind,
        "layer": shown.layer,
        "id": shown.id,
        "owners": ", ".join(shown.owners),
        "tags": ", ".join(column.tags if column else shown.tags),
        "loader": shown.loader,
        "server": shown.server,
        "file": shown.file,
        "url": shown.url,
        "meta": ", ".join(f"{key}: {value}" for key, value in meta.items()),
        "details": ", ".join(f"{key}: {value}" for key, value in simple.items()),
        "inputs": ", ".join(shown.inputs),
    }
    rows = [[(name, "dim"), (str(value), "")] for name, value in properties.items() if value]
    return [*rows, [("lineage", "dim"), _COVERAGE[shown.coverage]]]


def _personal(column: "Column") -> str:
    return (column.pii_type or "yes") if column.pii or column.pii_type else ""


def _column_row(column: "Column", usage: str) -> list[Span]:
    marks = [
        f"personal: {_personal(column)}" if _personal(column) else "",
        "" if column.certain else "uncertain",
    ]
    return [
        (column.name, "cyan"),
        (column.type or "", ""),
        (", ".join(filter(None, marks)), "yellow"),
        (usage, "green"),
        (column.description or "", "dim"),
    ]


def _deprecation_lines(deprecation: "Deprecation", full: bool) -> list[Line]:
    lines = heading(f"Deprecated: {deprecation.column}", "bold yellow")
    if deprecation.note:
        lines += paragraph(deprecation.note, indent=2)
    places: defaultdict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in deprecation.readers:
        places[place_name(edge.downstream_table, edge.downstream_column), edge.location or ""].append(edge)
    rows = [
        [(name, "cyan"), (", ".join(remarks(edges)), "dim"), (location, "")]
        for (name, location), edges in sorted(places.items())
    ]
    kept = rows if full else rows[:MOST_ROWS]
    lines += paragraph("Still read by:" if rows else "Nothing that was scanned still reads it.", indent=2)
    return [*lines, *aligned(kept, indent=4), *the_rest(len(rows) - len(kept), indent=4)]


def _neighbours(edges: Sequence["Edge"], *, up: bool) -> list[list[Span]]:
    groups: defaultdict[tuple[str, str | None], list[Edge]] = defaultdict(list)
    for edge in edges:
        if up:
            groups[place_name(edge.upstream_table, edge.upstream_column), edge.upstream_id].append(edge)
        else:
            groups[place_name(edge.downstream_table, edge.downstream_column), edge.downstream_id].append(edge)
    return [
        [(name, "cyan"), (", ".join(remarks(group)), "dim"), ("; ".join(steps(group)), "")]
        for (name, _), group in sorted(groups.items(), key=lambda item: item[0][0])
    ]


def _status(status: str | None) -> Span:
    return (status, _STATUS_STYLES.get(status, "")) if status else ("not run", "dim")


def _test_rows(shown: "AssetDetails") -> list[list[Span]]:
    return [
        [
            _status(test.status),
            (test.name if test.type == "singular" else test.type, ""),
            (", ".join(test.columns), "cyan"),
            (f"failing rows: {test.failures:,}" if test.failures else "", ""),
        ]
        for test in sorted(shown.tests, key=lambda test: test.status not in ("failed", "warning"))
    ]


def _job_rows(shown: "AssetDetails") -> list[list[Span]]:
    jobs = {(job.input, job.id): job for writer in shown.writers for job in writer.jobs}
    return [
        [
            _status(job.last_run.status) if job.last_run else ("", ""),
            (f"{job.system} {job.kind} {job.name}", "cyan"),
            (", ".join(filter(None, (job.schedule, "paused" * job.paused))), ""),
            (" ".join(filter(None, (job.file, job.url))), ""),
            ((job.last_run.message or "") if job.last_run and job.last_run.status == "failed" else "", "dim"),
        ]
        for job in jobs.values()
    ]


def _usage_rows(shown: "AssetDetails") -> list[list[Span]]:
    use = next((use for use in shown.usage if use.column == shown.column), None)
    return [
        [
            (reader.user or "anyone", "cyan"),
            (reader.tool or "", ""),
            (
                counted(reader.count, "time") + (f" in {counted(reader.days, 'day')}" if reader.days else ""),
                "",
            ),
            (f"last {minute(reader.last_at)}" if reader.last_at else "", "dim"),
        ]
        for reader in (use.readers if use else ())
    ]


def _run_rows(shown: "AssetDetails") -> list[list[Span]]:
    names = {job.id: job.name for writer in shown.writers for job in writer.jobs}
    return [
        [
            _status(run.status),
            (names.get(run.job, run.kind), ""),
            (run.ended_at or run.started_at or "", ""),
            (f"newest row {run.loaded_at}" if run.loaded_at else run.message or "", "dim"),
            ("" if run.rows is None else counted(run.rows, "row"), "dim"),
        ]
        for run in shown.runs
    ]


def _section(title: str, rows: list[list[Span]], full: bool) -> list[Line]:
    if not rows:
        return []
    if full:
        return [*heading(title), *aligned(rows, indent=2)]
    kept = [
        [(shorten(one_line(text), 3 * LONGEST_CELL), style) for text, style in row]
        for row in rows[:MOST_ROWS]
    ]
    return [*heading(title), *aligned(kept, indent=2), *the_rest(len(rows) - MOST_ROWS)]


def _code_lines(code: "Code", full: bool) -> list[Line]:
    text = printable(code.template or code.sql, lines=True).rstrip().split("\n")
    kept = text if full else text[:MOST_ROWS]
    digits = len(str(len(kept)))
    numbered = [[(f"  {number:>{digits}}  ", "dim"), (line, "")] for number, line in enumerate(kept, 1)]
    return [
        *heading(f"Code ({code.file})" if code.file else "Code"),
        *(paragraph(_STAND_IN, "dim", indent=2) if code.stands_in else ()),
        *numbered,
        *the_rest(len(text) - len(kept)),
    ]
