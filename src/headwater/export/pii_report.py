"""The answer of `pii` as a report for an audit, in CSV or Markdown. Both say which scans they rest on."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from headwater.analysis.pii.results import PersonKey, PiiHit, PiiReport, StoredCopy
from headwater.export.csv import cell
from headwater.export.markdown import code, prose, table
from headwater.export.wording import NO_OWNER
from headwater.model.times import second
from headwater.model.wording import counted, place_name

UNTYPED = "no type"

_HIT_FIELDS = (
    *("table", "column", "pii_type", "form", "basis", "certain", "fields", "origins", "path", "reason"),
    *("kind", "layer", "owners", "policies_broken", "id"),
)
_COPY_FIELDS = (
    "step",
    "table",
    "kind",
    "columns",
    "owners",
    "rebuild_clears",
    "action",
    "keys",
    "certain",
    "id",
)
_SCAN_FIELDS = ("as_of", "revision", "scanned_at", "inputs", "selectors")


def listed_hits(report: PiiReport) -> list[PiiHit]:
    """An audit shows what was cleared, whether or not all was asked for."""
    return [*(hit for hit in report.hits if hit.basis != "cleared"), *report.cleared]


def key_text(key: PersonKey) -> str:
    return f"{key.column} = {'the hash of ' if key.hashed else ''}{key.source}"


def path_text(hit: PiiHit) -> str:
    return " > ".join(place_name(hop.table, hop.column) for hop in hit.path)


def pii_csv(report: PiiReport) -> str:
    """Every row carries the scans, so that a row still proves itself after sorting or filtering."""
    inputs = " | ".join(
        f"{each.name} ({second(each.scanned_at)}{', failed since' if each.error else ''})"
        for each in report.inputs
    )
    scan = (
        second(report.at or report.scanned_at),
        str(report.revision),
        second(report.scanned_at),
        inputs,
        " ".join(report.selectors),
    )
    fields = _HIT_FIELDS if report.erasure is None else _COPY_FIELDS
    rows = list(_hit_rows(report) if report.erasure is None else map(_copy_row, report.copies))
    note = "reason" if report.erasure is None else "action"
    rows += (
        {"basis": "unknown", "certain": False, note: f"{each.location or each.table}: {each.reason}"}
        for each in report.unknown
    )
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow((*fields, *_SCAN_FIELDS))
    for row in rows or [{note: "nothing was found"}]:
        writer.writerow(map(cell, (*map(row.get, fields), *scan)))
    return text.getvalue()


def _hit_rows(report: PiiReport) -> Iterator[dict[str, str | bool | None]]:
    broken: dict[tuple[str, str | None, str | None], list[str]] = {}
    for each in report.violations:
        broken.setdefault((each.id, each.column, each.pii_type), []).append(each.policy)
    for hit in listed_hits(report):
        yield {
            **{name: getattr(hit, name, None) for name in _HIT_FIELDS},
            **{name: " | ".join(getattr(hit, name)) for name in ("fields", "origins", "owners")},
            "path": path_text(hit),
            "policies_broken": " | ".join(broken.get((hit.id, hit.column, hit.pii_type), ())),
        }


def _copy_row(copy: StoredCopy) -> dict[str, str | bool | None]:
    return {name: getattr(copy, name) for name in _COPY_FIELDS} | {
        "step": str(copy.step),
        "columns": " | ".join(f"{name} ({form})" for name, form in copy.columns.items()),
        "owners": " | ".join(copy.owners),
        "keys": " | ".join(map(key_text, copy.keys)),
    }


def pii_markdown(report: PiiReport) -> str:
    title = "Columns that look personal" if report.suggesting else "Personal data"
    blocks = [f"# {title if report.erasure is None else f'Erasing {code(report.erasure)}'}", _scope(report)]
    if report.erasure is None:
        blocks += _places(report)
    else:
        header = ("Step", "Asset", "Columns", "Owners", "A rebuild clears it", "Do", "Find a person by")
        blocks += _section("Copies, in the order to clear them", header, map(_copy_cells, report.copies))
    gaps = [
        (_name(hit), _data(hit), prose(hit.reason or "")) for hit in report.hits if hit.basis == "unknown"
    ]
    gaps += ((code(each.location or each.table or ""), "any", prose(each.reason)) for each in report.unknown)
    blocks += _section("Where lineage is unknown", ("Place", "May hold", "Why"), gaps)
    cleared = ((_name(hit), _data(hit), prose(hit.reason or "")) for hit in report.cleared)
    blocks += _section("Cleared", ("Column", "Would hold", "Reason"), cleared)
    inputs = ((code(each.name), second(each.scanned_at), prose(each.error or "")) for each in report.inputs)
    blocks += _section("Inputs", ("Input", "Last good scan", "Failed since"), inputs)
    return "\n\n".join(blocks) + "\n"


def _scope(report: PiiReport) -> str:
    columns = {(hit.id, hit.column) for hit in report.hits if hit.column and hit.basis != "cleared"}
    found = f"{counted(len(columns), 'column')} in {counted(len({each for each, _ in columns}), 'asset')}"
    chosen = f", among {_codes(report.selectors)}" if report.selectors else ""
    asked = f" As it was at {second(report.at)}." if report.at else ""
    return (
        f"Found: {found}{chosen}.{asked} Revision {report.revision}, scanned at {second(report.scanned_at)}."
    )


def _places(report: PiiReport) -> list[str]:
    broken = (
        (code(place_name(e.table, e.column)), prose(e.message), _codes([e.location]))
        for e in report.violations
    )
    blocks = _section("Policy violations", ("Place", "Violation", "Code"), broken)
    hits = [hit for hit in report.hits if hit.basis not in ("unknown", "cleared")]
    for pii_type in sorted({hit.pii_type or "" for hit in hits}):
        rows = (
            (
                _name(hit),
                hit.kind.replace("_", " "),
                hit.form if hit.certain else f"perhaps {hit.form}",
                hit.basis,
                _codes(hit.owners) or NO_OWNER,
                _codes(hit.origins),
                " → ".join(code(place_name(hop.table, hop.column)) for hop in hit.path if hit.path[1:]),
            )
            for hit in hits
            if (hit.pii_type or "") == pii_type
        )
        header = ("Column", "Kind", "Form", "Basis", "Owners", "Origins", "Path")
        blocks += _section(code(pii_type) if pii_type else UNTYPED.capitalize(), header, rows)
    return blocks


def _copy_cells(copy: StoredCopy) -> tuple[str, ...]:
    return (
        str(copy.step),
        code(copy.table),
        ", ".join(f"{code(name)} ({form})" for name, form in copy.columns.items()) or "unknown",
        _codes(copy.owners) or NO_OWNER,
        "yes" if copy.rebuild_clears else "no",
        copy.action,
        _codes(map(key_text, copy.keys)) or "no key is known",
    )


def _name(hit: PiiHit) -> str:
    return code(place_name(hit.table, hit.column)) + (f" at {_codes(hit.fields)}" if hit.fields else "")


def _data(hit: PiiHit) -> str:
    return f"{hit.form} {code(hit.pii_type) if hit.pii_type else 'personal data'}"


def _codes(names: Iterable[str | None]) -> str:
    return ", ".join(code(name) for name in names if name)


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    return [f"## {title}", table(header, body)] if (body := list(rows)) else []
