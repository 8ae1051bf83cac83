"""Finds the changes of schema and of code that bear on a target."""

from collections.abc import Iterator, Sequence

from headwater.analysis.history import Step, history
from headwater.model.assets import Asset
from headwater.model.times import minute
from headwater.monitor.causes.findings import Finding, Measure
from headwater.monitor.causes.inquiry import Inquiry, are_same
from headwater.monitor.causes.past import Before, Change
from headwater.monitor.causes.probing import Figures
from headwater.monitor.causes.scope import Scope
from headwater.monitor.causes.wording import figure
from headwater.sql.probes.drafts import Variation
from headwater.sql.probes.outline import Entry
from headwater.sql.probes.relations import Table

MOST_SHOWN = 3


def check_changes(inquiry: Inquiry, scope: Scope, measures: Sequence[Measure]) -> None:
    for asset in map(inquiry.pipeline.asset, scope.depths):
        inquiry.checked["history"].add(asset.id)
        if (before := inquiry.past.before(asset)) is None:
            continue
        columns = scope.bearing.get(asset.id, set())
        for finding in _of_schema(inquiry, asset, before, scope):
            inquiry.keep(("column", asset.id, (finding.column or "").lower()), finding)
        table = inquiry.pipeline.table(asset) if inquiry.pipeline.is_in_warehouse(asset) else None
        change = table and inquiry.past.change(table)
        if table and change and change.earlier:
            found = _of_a_query(inquiry, table, change, scope, measures)
        else:
            found = _of_other_code(inquiry, asset, before, columns) if asset.id in scope.bearing else None
        if found:
            inquiry.keep(("code", asset.id), found)


def _of_schema(inquiry: Inquiry, asset: Asset, before: Before, scope: Scope) -> Iterator[Finding]:
    """A model's new type follows from its code or its sources, so only a source's is news."""
    if set(asset.inputs) != set(before.asset.inputs):
        return
    now, bearing = inquiry.pipeline.columns(asset.id), scope.bearing.get(asset.id, set())
    then = {column.name.lower(): column for column in before.graph.columns([asset.id]).get(asset.id, [])}
    added = [column.name for name, column in now.items() if name not in then]
    for name, old in then.items():
        new, more = now.get(name), []
        if new is None and not asset.open and _is_still_read(inquiry, asset, name, before, scope):
            clause = f"{asset.table} lost the column {old.name}"
            more = [f"It gained {', '.join(added[:MOST_SHOWN])}."] if added else []
        elif new and name in bearing and not asset.scripts and old.type and new.type and old.type != new.type:
            clause = f"the type of {asset.table}.{old.name} changed from {old.type} to {new.type}"
        else:
            continue
        yield Finding(
            kind="schema_change",
            asset=asset,
            column=old.name,
            clause=clause,
            more=[*more, _seen(before)],
            location=asset.file,
            certain=new is None,
        )


def _is_still_read(inquiry: Inquiry, asset: Asset, column: str, before: Before, scope: Scope) -> bool:
    readers = {
        edge.downstream_id or ""
        for edge in before.graph.edges_from([asset.id], ["value", "rows", "mention"])
        if (edge.upstream_column or "").lower() == column and edge.downstream_id in scope.bearing
    }
    problems = inquiry.pipeline.graph.problems(sorted(readers)) if readers else []
    is_missed = any(each.severity == "error" and column in each.message.lower() for each in problems)
    return is_missed or column in scope.bearing.get(asset.id, ())


def _of_a_query(
    inquiry: Inquiry, table: Table, change: Change, scope: Scope, measures: Sequence[Measure]
) -> Finding | None:
    """Where the warehouse can run both versions, only a change that moves the target is a cause."""
    added, removed, column = list(change.added), list(change.removed), None
    for name in sorted(scope.bearing.get(table.id, ())):
        come, gone = inquiry.past.formula_change(table, name)
        added, removed, column = added + come, removed + gone, column or (name if come or gone else None)
    if not (added or removed) or change.earlier is None:
        return None
    finding = _code_finding(inquiry.asset_of(table), change.before, added, removed)
    finding.column, finding.is_cause = column, table.id in scope.bearing
    finding.undoing = (table, Variation(definitions={table: change.earlier}))
    was_measured = False
    for measure in measures:
        inquiry.measure = measure
        if (effect := inquiry.effect_of_change(table)) and not are_same(*effect):
            finding.more.insert(0, _moved(measure, *effect))
            finding.is_cause = finding.certain = True
            return finding
        # Counts can't show that a text has other values.
        was_measured |= effect is not None and (measure.is_amount or column is None)
    if was_measured:
        finding.is_cause = False
        finding.more.insert(0, "On today's rows, the earlier code gives the same result.")
    return finding


def _moved(measure: Measure, before: Figures, after: Figures) -> str:
    names = {
        "total": "the sum of",
        "n": "the rows of",
        "filled": "the values of",
        "kinds": "the distinct values of",
    }
    moved = (name for name in names if name in before and not are_same({name: before[name]}, after))
    name = next((each for each in moved if each != "total" or measure.shows_sums), None)
    if name is None:
        return f"On today's rows it changes {measure.name}."
    subject = measure.table.label if name == "n" else measure.name
    move = f"from {figure(before[name])} to {figure(after[name])}"
    return f"On today's rows it moves {names[name]} {subject} {move}."


def _of_other_code(inquiry: Inquiry, asset: Asset, before: Before, columns: set[str]) -> Finding | None:
    """Compare the edges of a chart, a metric, or a script that is not one query."""
    if set(asset.inputs) != set(before.asset.inputs):
        return None
    if asset.details.get("rows_checksum") != before.asset.details.get("rows_checksum"):
        return _code_finding(asset, before, [], [])
    moments = history([asset.id], [Step(0, before.changed_at, (), before.graph, inquiry.pipeline.graph)])
    differences = [each for moment in moments for each in moment.differences]
    found = [
        d
        for d in differences
        if d.what == "rows" or (d.what == "formula" and (d.subject or "").lower() in columns)
    ]
    if not found or not any(each.what == "code" for each in differences):
        return None
    then, now = (
        {line for each in found for line in (getattr(each, side) or "").splitlines()}
        for side in ("before", "after")
    )
    added, removed = (
        [Entry(text, asset.file) for text in sorted(lines)] for lines in (now - then, then - now)
    )
    finding = _code_finding(asset, before, added, removed)
    finding.column = next((each.subject for each in found if each.subject), None)
    return finding


def _code_finding(asset: Asset, before: Before, added: list[Entry], removed: list[Entry]) -> Finding:
    come, gone = (
        ", ".join(dict.fromkeys(f"`{each.text}`" for each in side[:MOST_SHOWN])) for side in (added, removed)
    )
    what = (
        f": {gone} became {come}"
        if come and gone
        else f": it gained {come}"
        if come
        else f": it lost {gone}" * bool(gone)
    )
    return Finding(
        kind="code_change",
        asset=asset,
        clause=f"the {'file' if asset.kind == 'seed' else 'code'} of {asset.table} changed{what}",
        more=[_seen(before)],
        location=next((each.location for each in added if each.location), asset.file or asset.url),
        certain=False,
    )


def _seen(before: Before) -> str:
    return f"A scan found the change at {minute(before.changed_at)}."
