"""Lays out incidents, and a round of the monitor."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from headwater.cli.layout import aligned, heading, paragraph, the_rest
from headwater.cli.terminal import Line
from headwater.model.alerts import Alert
from headwater.model.incidents import Incident
from headwater.model.times import minute
from headwater.model.wording import counted, listed, place_name, spelled

if TYPE_CHECKING:
    from headwater.project import IncidentDetails, Round, Series

MOST_LISTED = 6
MOST_POINTS = 10

_STYLES = {"error": "bold red", "warning": "bold yellow"}
_ENDS = {"resolved": "its checks pass again", "accepted": "it was accepted", "merged": "it joined another"}


def round_lines(round: "Round", *, full: bool) -> list[Line]:
    measured = [each for each in round.watched if each.status != "unmeasured"]
    lines = paragraph(f"Measured {counted(len(measured), 'table')} at {minute(round.at)}", "bold")
    if learning := [each for each in round.watched if each.learning]:
        fewest = min(each.measurements for each in learning)
        which = "" if round.learning == len(measured) else f" for {listed([e.table for e in learning], 3)}"
        note = (
            f"Still learning what is normal{which}: {fewest} of 7 measurements. Fixed limits apply meanwhile."
        )
        lines += paragraph(note, "dim", 2)
    for note in round.notes:
        lines += paragraph(note, "", 2)
    gaps = defaultdict(list)
    for each in round.watched:
        for gap in each.gaps:
            gaps[gap].append(each.table)
    for gap, tables in gaps.items():
        lines += paragraph(f"{listed(tables, None if full else 3)}: {gap}.", "yellow", 2, "  ")
    if full:
        rows = [
            [(e.table, ""), (e.status, "dim"), ("" if e.rows is None else counted(e.rows, "row"), "")]
            for e in round.watched
        ]
        lines += aligned(rows, indent=2)
    for incident in round.incidents:
        lines += [[], *incident_lines(incident, full=full, is_new=incident.id in round.opened)]
    lines += [[]] if round.closed else []
    for closed in round.closed:
        subject = f"{closed.check} of {place_name(closed.table, closed.column)}"
        lines += paragraph(f"Incident {closed.id} ({subject}) is closed: {_ENDS[closed.state]}.", "green")
    return [*lines, *alert_lines(round.alerts), *heading(tally(round.incidents))]


def tally(incidents: Sequence[Incident]) -> str:
    muted = sum(each.state == "muted" for each in incidents)
    standing = sum(each.is_live for each in incidents) - muted
    words = counted(standing, "open incident") if standing else "No open incidents"
    return f"{words}, {muted:,} muted" if muted else words


def incident_lines(incident: Incident, *, full: bool, is_new: bool = False) -> list[Line]:
    most = None if full else MOST_LISTED
    state = "new" if is_new else f"{incident.state}, since {minute(incident.opened_at)}"
    if incident.muted_until:
        state = f"muted until {minute(incident.muted_until)}"
    if incident.closed_at:
        state = f"{incident.state} at {minute(incident.closed_at)}"
    kind = incident.check + " (warning)" * (incident.severity == "warning")
    style = _STYLES[incident.severity] if incident.state in ("open", "acknowledged") else "bold"
    name = place_name(incident.table, incident.column)
    lines = [[(f"Incident {incident.id}  ", style), (f"{kind}  ", ""), (name, "bold"), (f"  {state}", "dim")]]
    lines += paragraph(incident.detail, indent=2)
    symptoms = incident.findings[1:]
    rows = [
        [("with it" * (not at), "dim"), (f"{e.table}: {e.detail}", "")]
        for at, e in enumerate(symptoms[:most])
    ]
    if most and len(symptoms) > most:
        rows.append([("", ""), (f"and {len(symptoms) - most:,} more; --full lists them", "dim")])
    consumers = [f"{e.table} ({spelled(e.kind)})" for e in incident.affected if e.layer == "consumer"]
    if reached := consumers or [each.table for each in incident.affected]:
        rows.append([("reaches", "dim"), (listed(reached, most), "")])
    if incident.owners:
        rows.append([("owners", "dim"), (listed(incident.owners, most), "")])
    return [*lines, *aligned(rows, indent=2)]


def alert_lines(alerts: Sequence[Alert]) -> list[Line]:
    rows = [
        [
            (alert.state, "green" if alert.state == "sent" else "yellow"),
            (alert.channel + (f" ({alert.recipient})" if alert.recipient else ""), ""),
            (alert.title + (f". {alert.error}" if alert.error else ""), "dim"),
        ]
        for alert in alerts
    ]
    return [*heading("Alerts"), *aligned(rows, indent=2)] if rows else []


def details_lines(details: "IncidentDetails", *, full: bool) -> list[Line]:
    lines = incident_lines(details.incident, full=full)
    for series in details.series if full else details.series[:1]:
        lines += series_lines(series, full=full)
    rows = [
        [(minute(each.at), "dim"), (each.event, ""), (each.note or "", "")] for each in details.incident.log
    ]
    return [*lines, *heading("History"), *aligned(rows, indent=2), *alert_lines(details.alerts)]


def series_lines(series: "Series", *, full: bool) -> list[Line]:
    def shown(value: float | None) -> str:
        if value is None:
            return ""
        if series.unit == "seconds":
            return f"{value / 3600:,.1f} h"
        if series.unit == "fraction":
            return f"{value:.2%}"
        return f"{value:,.0f}" if series.unit == "rows" or abs(value) >= 1000 else f"{value:.4g}"

    points = series.points if full else series.points[-MOST_POINTS:]
    rows = [
        [
            (minute(each.at), "dim"),
            (shown(each.value), "red" if each.standing == "anomalous" else ""),
            ("" if each.low is None else f"{shown(each.low)} to {shown(each.high) or 'any'}", "dim"),
            ("" if each.standing == "normal" else each.standing, "dim"),
        ]
        for each in points
    ]
    header = [("time", "dim"), ("value", "dim"), ("expected", "dim"), ("", "")]
    return [
        *heading(f"{series.title}: {series.table}"),
        *aligned([header, *rows], indent=2),
        *the_rest(len(series.points) - len(points)),
    ]
