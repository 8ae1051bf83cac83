"""Finds what breaks when columns go or are renamed, by binding the readers' SQL again."""

from collections.abc import Iterable, Iterator, Mapping

from headwater.analysis.impact.checks import (
    break_contract,
    break_test,
    contract_of,
    keys_naming,
    own_name,
    tests_naming,
)
from headwater.analysis.impact.findings import Findings
from headwater.analysis.impact.holders import Fault, break_frames, break_users, decides_rows, is_of_tool
from headwater.analysis.impact.readers import Readers
from headwater.analysis.impact.rebound import Comparison, Fates, Reshape, new_errors, reshaped
from headwater.analysis.impact.values import Changed
from headwater.link.rebinding import Rebinder
from headwater.link.tasks import Shape
from headwater.model.assets import FIELDED, Asset, Script
from headwater.model.edges import Edge, Witness
from headwater.model.facts import SqlFact
from headwater.model.problems import Problem


class Reshaping:
    """A broken asset is supposed to be mended and to keep its columns, so only its own code counts."""

    def __init__(self, readers: Readers, rebinder: Rebinder, findings: Findings) -> None:
        self.shifted: list[Changed] = []
        """The places where a name has come to mean another column."""
        self._readers = readers
        self._rebinder = rebinder
        self._findings = findings
        self._changes: dict[str, Reshape] = {}
        self._shapes: dict[str, Shape] = {}
        self._assets: dict[str, Asset] = {}

    def run(self, changes: Mapping[str, Reshape], assets: Mapping[str, Asset]) -> None:
        for asset_id, change in changes.items():
            self._change(assets[asset_id], change)
        self._readers.visit(changes, self._visit)
        for asset_id, change in self._changes.items():
            if asset_id not in self._readers.settled:
                self._check(self._assets[asset_id], change.fates, is_edited=asset_id in changes)

    def _change(self, asset: Asset, change: Reshape) -> None:
        self._changes[asset.id], self._shapes[asset.id], self._assets[asset.id] = change, change.shape, asset

    def _visit(self, asset: Asset, arrivals: list[Edge]) -> bool:
        if asset.id in self._changes:
            return False
        for arrival in arrivals:
            self._by_edges(asset, arrival)
        change, notes = None, list[tuple[str, str | None, str | None]]()
        shifted: dict[str | None, Edge] = {}
        for script in asset.scripts:
            if comparison := self._rebind(asset, script):
                shifted |= comparison.shifted()
                if (fates := comparison.fates()) or comparison.added():
                    change = reshaped(self._rebinder.shape(asset), fates, comparison.added())
                    notes += ((old, new, comparison.location(old)) for old, new in fates.items())
        if change:
            self._check_settings(asset, change)
        if self._findings.is_broken(asset):
            self._shapes[asset.id] = self._rebinder.shape(asset)
            break_holders(asset, self._lost_edges(asset, arrivals), self._readers, self._findings)
            return False
        for column, edge in shifted.items():
            reason = f"a name in it now means another column: see {edge.upstream_column}"
            self._findings.add(asset, column, "changes", reason, edge.location, formula=edge.formula)
            self.shifted.append(Changed(asset.id, column))
        for old, new, location in notes:
            reason = f"takes it through *, so it {f'becomes {new}' if new else 'vanishes'}"
            refresh = "; its table needs a full refresh" if asset.materialization == "incremental" else ""
            self._findings.add(asset, old, "follows", reason + refresh, location)
        if change:
            self._change(asset, change)
        return change is not None

    def _by_edges(self, asset: Asset, arrival: Edge) -> None:
        """Judge what binding can't: declared edges, guesses, and readers that are known by table only."""
        source = arrival.upstream_id or ""
        fates = self._changes[source].fates
        if not fates:
            return
        for column in fates:
            for edge in self._readers.column_edges(source, column):
                if edge.downstream_id != asset.id:
                    continue
                self._findings.doubt(asset)
                reason = loses(f"{edge.upstream_table}.{column}", fates[column])
                if "declared" in edge.evidence:
                    for place in (p for w in edge.witnesses if w.evidence == "declared" for p in w.locations):
                        self._findings.add(asset, None, "breaks", reason, place)
                elif stating := [w for w in edge.witnesses if w.input in asset.stated_by]:
                    self._by_statement(asset, edge, stating[0], reason)
                elif not edge.certain and edge.formula != column:
                    self._findings.add(
                        asset, None, "breaks", f"perhaps {reason}", edge.location, certain=False
                    )
        doubt_reader(arrival, asset, fates, self._readers, self._findings)

    def _by_statement(self, asset: Asset, edge: Edge, witness: Witness, reason: str) -> None:
        """An event shows that a job read a column, but not whether its code names it or takes them all."""
        if witness.evidence == "observed" and asset.scripts:
            return
        place = next(iter(witness.locations), None)
        if asset.loader and edge.role == "identity" and asset.layer == "source":
            said = f"is loaded from {edge.upstream_table}.{edge.upstream_column}, so it stops being filled"
            self._findings.add(asset, edge.downstream_column, "changes", said, place, certain=edge.certain)
            self.shifted.append(Changed(asset.id, edge.downstream_column, edge.certain))
        elif edge.certain and (
            witness.evidence == "parsed"
            or edge.role != "identity"
            or edge.upstream_column != edge.downstream_column
        ):
            self._findings.add(asset, None, "breaks", reason, place)
        else:
            self._findings.add(asset, None, "breaks", f"perhaps {reason}", place, certain=False)

    def _rebind(self, asset: Asset, script: Script) -> Comparison | None:
        """Report what is newly wrong in one script."""
        before, after = (self._rebinder.bind(script, asset, shapes) for shapes in ({}, self._shapes))
        if not before or not after or before is after:
            return None
        old, new = before.written(asset), after.written(asset)
        if not old or not new:
            return None
        for error in new_errors(old.problems, new.problems):
            is_sure = "*" not in after.script.guessed
            for location in _defining(before.script, old.edges, error) or [error.location]:
                place = self._findings.place(asset, location, own_name(asset), error.column)
                self._findings.add(asset, None, "breaks", self._reason(error), place, certain=is_sure)
        return Comparison((before, old), (after, new), self._changes)

    def _reason(self, error: Problem) -> str:
        if error.code == "unknown_column" and error.column:
            for change in reversed(self._changes.values()):
                for column, fate in change.fates.items():
                    if column.lower() == error.column.lower():
                        return loses(column, fate)
        return error.message

    def _check_settings(self, asset: Asset, change: Reshape, *, is_edited: bool = False) -> None:
        """Report what in an asset's own settings, or its reading of itself, needs its columns as they are."""
        findings, fates = self._findings, change.fates
        if contract := contract_of(asset):
            for column in (name for name in fates if name.lower() in contract):
                reason = f"its contract {loses(column, fates[column])}"
                break_contract(findings, asset, column, reason, is_edited=is_edited)
            for column in (
                set(change.shape.names) - set(self._rebinder.shape(asset).names) - set(fates.values())
            ):
                break_contract(findings, asset, column, f"its contract lacks {column}", is_edited=is_edited)
        for column in keys_naming(asset, fates):
            setting = "unique_key" if asset.scripts else "loaded_at_field"
            location = findings.place(asset, asset.file, setting)
            findings.add(asset, None, "breaks", f"its {setting} {loses(column, fates[column])}", location)
        for script in asset.scripts if asset.materialization == "incremental" else ():
            now = self._rebinder.bind(script, asset, {})
            for edge in written.edges if now and (written := now.written(asset)) else ():
                source = now.asset_of(edge.upstream_table) if now else None
                if source and source.id == asset.id and (column := edge.upstream_column or "") in fates:
                    reason = f"its incremental run {loses(column, fates[column])}"
                    findings.add(asset, None, "breaks", reason, edge.location)

    def _check(self, asset: Asset, fates: Fates, *, is_edited: bool) -> None:
        if is_edited:
            self._check_settings(asset, self._changes[asset.id], is_edited=True)
            for script in asset.scripts:
                # Other statements may fill the table, and name its columns.
                if (fact := self._rebinder.script(script)) and fact.asset is None:
                    self._rebind(asset, script)
        for test, column in tests_naming(asset, fates):
            break_test(self._findings, asset, test, column, loses(f"{asset.table}.{column}", fates[column]))
        for test in asset.tests:
            for input in asset.inputs if test.script and not set(test.columns) & set(fates) else ():
                script = Script(input, test.script or "")
                before, after = (self._rebinder.bind(script, asset, shapes) for shapes in ({}, self._shapes))
                old, new = (
                    [p for w in each.bound.written for p in w.problems] if each else []
                    for each in (before, after)
                )
                for error in new_errors(old, new):
                    break_test(self._findings, asset, test, None, self._reason(error), error.location)

    def _lost_edges(self, asset: Asset, arrivals: list[Edge]) -> Iterator[tuple[Edge, str | None]]:
        for source in (arrival.upstream_id or "" for arrival in arrivals):
            for column, fate in self._changes[source].fates.items():
                edges = self._readers.column_edges(source, column)
                yield from ((edge, fate) for edge in edges if edge.downstream_id == asset.id)


def _defining(script: SqlFact, edges: Iterable[Edge], error: Problem) -> list[str | None]:
    """Return the lines of the fields that name a lost column, where the SQL was written for a BI tool."""
    name = (error.column or "").lower()
    fields = (edge.downstream_column or "" for edge in edges if (edge.upstream_column or "").lower() == name)
    return list(dict.fromkeys(script.places[field] for field in fields if field in script.places))


def break_holders(
    asset: Asset, lost: Iterable[tuple[Edge, str | None]], readers: Readers, findings: Findings
) -> None:
    """Report what has no code of its own but a broken asset's. `lost` are its edges from lost columns."""
    break_frames(asset, readers, findings)
    for arriving, fate in lost if asset.kind in FIELDED else ():
        column, element = arriving.upstream_column or "", arriving.downstream_column or ""
        if is_of_tool(asset):
            if element or decides_rows(arriving):
                field = element if element and asset.kind != "metric" else None
                cause = f"{asset.table} {loses(column, fate)}"
                break_users(Fault(asset, field, cause, arriving.certain), readers, findings)
            continue
        for edge in readers.column_edges(asset.id, element):
            metric = readers.columns.assets[edge.downstream_id or ""]
            if metric.kind == "metric" and asset.kind == "semantic_model":
                location = findings.place(asset, asset.file, own_name(asset), column)
                findings.add(
                    metric,
                    None,
                    "breaks",
                    f'its "{element}" in {asset.table} {loses(column, fate)}',
                    location,
                )
                break_frames(metric, readers, findings)


def doubt_reader(edge: Edge, reader: Asset, fates: Fates, readers: Readers, findings: Findings) -> None:
    """Note a reader that may name a lost column, though no edge shows it."""
    readers.columns.load([edge.upstream_id or ""])
    if readers.columns.may_carry_any_column(edge):
        names = ", ".join(f"{edge.upstream_table}.{column}" for column in list(fates)[:3])
        more = f" or {len(fates) - 3} more" if len(fates) > 3 else ""
        reason = f"it is known by table only, so check by hand whether it names {names}{more}"
        findings.doubt(reader, None if reader.coverage in ("partial", "unknown") else reason)


def loses(column: str, fate: str | None) -> str:
    return f'names "{column}", which ' + (f'becomes "{fate}"' if fate else "is dropped")
