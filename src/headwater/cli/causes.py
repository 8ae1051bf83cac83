"""Reports the causes, the hops, what was checked, and what else is reached."""

from collections.abc import Sequence

from headwater.cli.layout import aligned, cells, heading, paragraph, the_rest
from headwater.cli.terminal import Line, Span
from headwater.cli.trace import unknown_lines
from headwater.export.findings import by_asset, is_consumer
from headwater.export.text import one_line, printable, shorten
from headwater.export.wording import NO_OWNER
from headwater.model.wording import counted, listed, place_name, spelled
from headwater.project import Cause, Step, Why

MOST_CAUSES = 8
MOST_NOTES = 5
MOST_CONSUMERS = 10
MOST_MODELS = 8
LONGEST_FORMULA = 60
INDENT = 5


def why_lines(answer: Why, *, full: bool) -> list[Line]:
    lines = paragraph(answer.summary, "bold" if answer.causes or answer.unknown else "bold green")
    shown = answer.causes if full else answer.causes[:MOST_CAUSES]
    lines += heading("Causes") if shown else []
    for number, cause in enumerate(shown, 1):
        lines += _cause_lines(number, cause)
    lines += the_rest(len(answer.causes) - len(shown))
    lines += _hop_lines(answer, full)
    notes = answer.notes if full else answer.notes[:MOST_NOTES]
    lines += heading("Seen, and not taken for a cause") if notes else []
    for note in notes:
        lines += paragraph(": ".join(filter(None, (note.location, note.detail))), indent=2, hang="  ")
    lines += the_rest(len(answer.notes) - len(notes))
    if answer.checked:
        sent = f", with {counted(answer.queries, 'query')}" if answer.queries else ""
        lines += heading(f"Checked{sent}") + paragraph(f"{'; '.join(answer.checked)}", indent=2)
    return lines + unknown_lines(answer.unknown, full=full) + _reach_lines(answer, full)


def probe_text(answer: Why) -> str:
    start = (
        f"-- {counted(len(answer.probes), 'query')}, and none was sent. Their answers may call for more.\n"
    )
    return start + "".join(f"\n{printable(sql, lines=True)};\n" for sql in answer.probes)


def _cause_lines(number: int, cause: Cause) -> list[Line]:
    notes = [] if cause.because is None else [f"follows from {cause.because + 1}"]
    notes += [] if cause.certain else ["may be intended" if cause.join else "not certain"]
    title: Line = [
        (f"  {number}. ".ljust(INDENT), ""),
        (cause.cause, "bold red" if cause.certain else "bold yellow"),
    ]
    title += [("  ", ""), (place_name(cause.table, cause.column), "bold cyan")]
    title += [("".join(f"  {each}" for each in (cause.location, ", ".join(notes)) if each), "dim")]
    lines = [title, *paragraph(cause.detail, indent=INDENT)]
    if cause.sql:
        lines += paragraph("To see the rows, run:", "dim", INDENT)
        lines += ([(" " * (INDENT + 2), ""), (line, "magenta")] for line in cause.sql.split("\n"))
    return lines


def _hop_lines(answer: Why, full: bool) -> list[Line]:
    steps = [step for step in answer.steps if step.rows is not None]
    if not steps:
        return []
    is_scaled = any(step.comparable not in (None, step.sum) for step in steps) and steps[-1].sum is not None
    columns: dict[str, list[float | None]] = {
        "rows": [step.rows for step in steps],
        "sum": [step.sum for step in steps],
        "as the target": [step.comparable if is_scaled else None for step in steps],
        "nulls": [step.nulls for step in steps],
        "distinct keys": [step.keys for step in steps],
    }
    table: list[list[Span]] = [[("", ""), *((place_name(step.table, step.column), "cyan") for step in steps)]]
    table += (
        _numbers(title, values) for title, values in columns.items() if any(v is not None for v in values)
    )
    table.append(
        [("", ""), *((step.key or "", "dim") if step.keys is not None else ("", "") for step in steps)]
    )
    table.append([("", ""), *(_mark(step) for step in steps)])
    formulas = (shorten(one_line(step.formula or ""), None if full else LONGEST_FORMULA) for step in steps)
    table.append([("", ""), *((formula, "magenta") for formula in formulas)])
    lines = [*heading("Hops"), *_side_by_side(table)]
    if answer.first_mismatch and answer.last_match:
        said = f"The last hop that matches is {answer.last_match}"
        lines += paragraph(f"{said}, and the first that doesn't is {answer.first_mismatch}.", indent=2)
    elif answer.first_mismatch:
        lines += paragraph(f"No hop matches, from {answer.first_mismatch} on.", indent=2)
    return lines


def _side_by_side(columns: list[list[Span]]) -> list[Line]:
    widths = [max(cells(text) for text, _ in column) for column in columns]
    return [
        [
            (f"  {text}{' ' * (width - cells(text))}", style)
            for (text, style), width in zip(row, widths, strict=True)
            if width
        ]
        for row in zip(*columns, strict=True)
    ]


def _mark(step: Step) -> Span:
    return ("", "") if step.matches is None else ("matches", "green") if step.matches else ("differs", "red")


def _numbers(title: str, values: Sequence[float | None]) -> list[Span]:
    places = 0 if all(value is None or value == round(value) for value in values) else 2
    texts = [title, *("" if value is None else f"{value:,.{places}f}" for value in values)]
    width = max(map(cells, texts))
    return [(text.rjust(width), "" if at else "dim") for at, text in enumerate(texts)]


def _reach_lines(answer: Why, full: bool) -> list[Line]:
    entries = [asset.entry for asset in by_asset(answer.affected) if asset.entry.id != answer.id]
    consumers = [
        each for each in entries if is_consumer(each) and each.kind not in ("metric", "semantic_model")
    ]
    consumers.sort(key=lambda each: (each.kind in ("chart", "query"), not each.owners))
    others = [each.table for each in entries if not is_consumer(each)]
    lines = heading("The first cause also reaches") if consumers or others else []
    shown = consumers if full else consumers[:MOST_CONSUMERS]
    lines += aligned(
        (
            [(each.table, "cyan"), (spelled(each.kind), ""), (", ".join(each.owners) or NO_OWNER, "dim")]
            for each in shown
        ),
        indent=2,
    )
    lines += the_rest(len(consumers) - len(shown))
    if others:
        lines += paragraph(
            f"{counted(len(others), 'table')}: {listed(others, None if full else MOST_MODELS)}", indent=2
        )
    if answer.owners:
        lines += heading("Owners to tell") + paragraph(", ".join(answer.owners), indent=2)
    return lines
