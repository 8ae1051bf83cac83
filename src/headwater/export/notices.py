"""Words an incident or an impact as a message, in plain text and in Markdown."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from headwater.analysis.impact.results import Impact
from headwater.export.findings import by_asset, gravest_first
from headwater.export.markdown import code, prose
from headwater.export.text import one_line, printable, shorten
from headwater.export.ticket import impact_ticket
from headwater.export.wording import VERDICTS, proposal
from headwater.model.alerts import Message
from headwater.model.incidents import Incident
from headwater.model.times import minute
from headwater.model.wording import counted, listed, place_name, spelled

MOST_LISTED = 15
MOST_IMPACTED = 200
LONGEST_TITLE = 200

_ENDS = {"resolved": "Resolved", "accepted": "Accepted as normal", "merged": "Merged"}


class _Style(NamedTuple):
    """How users' text is made harmless."""

    name: Callable[[str], str]
    sentence: Callable[[str], str]


def _plain(text: str) -> str:
    return shorten(printable(one_line(text)), 600)


_PLAIN, _MARKDOWN = _Style(_plain, _plain), _Style(code, prose)


def incident_message(incident: Incident) -> Message:
    """For one that has closed, the message of its end."""
    subject = f"{incident.check} of {place_name(incident.table, incident.column)}"
    if incident.asset_id is None:
        subject = f"{incident.table} can't be reached"
    title = f"Incident {incident.id}: {subject}"
    if not incident.is_live:
        title = f"{_ENDS[incident.state]}: incident {incident.id}, {subject}"
    blocks = _opening if incident.is_live else _closing
    return Message(
        title=shorten(_plain(title), LONGEST_TITLE),
        text="\n\n".join(blocks(incident, _PLAIN)) + "\n",
        markdown="\n\n".join(blocks(incident, _MARKDOWN)) + "\n",
        data={"incident": msgspec.to_builtins(incident)},
    )


def _opening(incident: Incident, style: _Style) -> list[str]:
    blocks = [f"{style.name(incident.table)}: {style.sentence(incident.detail)}."]
    if symptoms := incident.findings[1:]:
        items = [f"{style.name(each.table)}: {style.sentence(each.detail)}" for each in symptoms]
        blocks += _list("With it", items, style)
    if consumers := [each for each in incident.affected if each.layer == "consumer"]:
        items = [
            f"{style.name(each.table)} ({', '.join([spelled(each.kind), *map(style.name, each.owners)])})"
            for each in consumers
        ]
        blocks += _list("It reaches", items, style)
    elif incident.affected:
        blocks.append(
            f"It reaches {listed([style.name(each.table) for each in incident.affected], MOST_LISTED)}."
        )
    if incident.owners:
        blocks.append(f"Owners: {listed([style.name(owner) for owner in incident.owners], MOST_LISTED)}.")
    command = style.name(f"headwater incidents {incident.id}")
    return [*blocks, f"Open since {minute(incident.opened_at)}. For its history and causes, run: {command}"]


def _closing(incident: Incident, style: _Style) -> list[str]:
    end = "Its checks pass again" if incident.state == "resolved" else "It was accepted as the new normal"
    note = incident.log[-1].note
    return [
        f"{end}, as of {minute(incident.closed_at or '')}."
        + (f" Note: {style.sentence(note)}" if note else ""),
        f"It opened at {minute(incident.opened_at)}. The last finding on {style.name(incident.table)} was: "
        f"{style.sentence(incident.detail)}.",
    ]


def _list(heading: str, items: Sequence[str], style: _Style, most: int = MOST_LISTED) -> list[str]:
    shown = items if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most:,} more"]
    gap = "\n\n" if style is _MARKDOWN else "\n"
    return [f"{heading}:{gap}" + "\n".join(f"- {item}" for item in shown)]


def impact_message(impact: Impact) -> Message:
    title = _plain("Planned change: " + " ".join(proposal(impact)))
    assets = gravest_first(by_asset(impact.affected))
    blocks = [f"Verdict: {VERDICTS[impact.verdict].lower()}. It affects {counted(len(assets), 'asset')}."]
    edits = [
        _plain(f"{each.entry.table}{_owned(each.entry.owners)}: {edit.location or 'its code'}: {edit.reason}")
        for each in by_asset(impact.affected)
        for edit in each.entry.edits
    ]
    others = [
        _plain(f"{each.entry.table}{_owned(each.entry.owners)}: {each.entry.reason}")
        for each in assets
        if not each.entry.edits
    ]
    unknown = [_plain(f"{each.table or each.location}: {each.reason}") for each in impact.unknown]
    for heading, items in (
        ("To edit, in this order", edits),
        ("Not analysed", unknown),
        ("Also affected", others),
    ):
        blocks += _list(heading, items, _PLAIN, MOST_IMPACTED) if items else []
    return Message(
        title=shorten(title, LONGEST_TITLE),
        text="\n\n".join(blocks) + "\n",
        markdown=impact_ticket(impact),
        data={"impact": msgspec.to_builtins(impact)},
    )


def _owned(owners: Sequence[str]) -> str:
    return f" ({', '.join(owners)})" if owners else ""
