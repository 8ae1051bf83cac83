"""Shapes answers for a language model: what matters first, nothing empty, and never more than a bound."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from headwater.model.wording import place_name
from headwater.project import (
    AssetDetails,
    Effect,
    Impact,
    Incident,
    IncidentDetails,
    PiiReport,
    Trace,
)
from headwater.project.site import Hit

DEFAULT_ITEMS = 50
MOST_ITEMS = 200
LONGEST_STRING = 8_000
LARGEST_ANSWER = 40_000
"""Characters of JSON."""
DEEPEST_NESTING = 8

# An edge's own fields already say what its first witness does.
_BULK = frozenset({"witnesses", "siblings", "upstream_id", "downstream_id"})


def hits(found: Sequence[Hit]) -> dict[str, Any]:
    targets = (hit.id if hit.column is None else f"{hit.id}.{hit.column}" for hit in found)
    return {"hits": [{"target": target} | plain(hit) for target, hit in zip(targets, found, strict=True)]}


def details(shown: AssetDetails) -> dict[str, Any]:
    answer = plain(shown)
    for code in answer["code"]:
        # The compiled text would say the same again, and is not what anyone edits.
        code["sql"] = code.pop("template") or code["sql"]
    return answer | {side: _edges(answer[side]) for side in ("upstream", "downstream")}


def path(walked: Trace) -> dict[str, Any]:
    answer = plain(walked)
    places = [{key: value for key, value in node.items() if key != "edges"} for node in answer["nodes"]]
    return {
        "target": places[0],
        "direction": walked.direction,
        "unknown": answer["unknown"],
        "ends": [place for place in places if place["stop"]],
        **{name: _edges(answer[name]) for name in ("edges", "other_uses", "conditions")},
    }


def effects(found: Impact) -> dict[str, Any]:
    answer = plain(found)
    del answer["links"]
    gravest_first = sorted(answer["affected"], key=lambda entry: get_args(Effect).index(entry["effect"]))
    return answer | {"affected": gravest_first}


def incidents(found: Sequence[Incident], last_round: str | None) -> dict[str, Any]:
    """Without a round, an empty list would pass for good news."""
    long = ("findings", "affected", "log")
    brief = [{key: value for key, value in plain(each).items() if key not in long} for each in found]
    return {"last_round": last_round or "never: `headwater monitor` has not run", "incidents": brief}


def incident(details: IncidentDetails) -> dict[str, Any]:
    answer = plain(details)
    # A list is cut at its end, so the newest points come first.
    series = [each | {"points": each["points"][::-1]} for each in answer.pop("series")[:1]]
    return {**answer.pop("incident"), **answer, "series": series}


def personal_data(report: PiiReport) -> dict[str, Any]:
    """The places where lineage is unknown have a list of their own, so that no cut hides them."""
    answer = plain(report)
    for hit in (*answer["hits"], *answer["cleared"]):
        hit["path"] = [place_name(hop["table"], hop["column"]) for hop in hit["path"]]
    unknown = [hit for hit in answer["hits"] if hit["basis"] == "unknown"] + answer["unknown"]
    found = {"hits": [hit for hit in answer["hits"] if hit["basis"] != "unknown"]}
    if report.erasure is not None:
        found = {"copies": answer["copies"]}
    return (
        found | {"unknown": unknown} | {key: answer[key] for key in ("violations", "cleared", "scanned_at")}
    )


def bounded(answer: dict[str, Any], limit: int, main: str, offset: int) -> tuple[dict[str, Any], str]:
    """Return the answer and its JSON, with lists and strings cut to fit. `left_out` tells of the cuts."""
    if offset:
        answer = answer | {main: answer[main][offset:]}
    items, characters = limit, LONGEST_STRING
    while True:
        left_out: dict[str, int] = {}
        # Here an empty list is itself the answer, and the names of the fields are never cut.
        cut = {
            name: _cut(value, name, items, characters, left_out)
            for name, value in answer.items()
            if value not in (None, {}, "")
        }
        cut |= {"left_out": left_out} if left_out else {}
        text = msgspec.json.encode(cut).decode()
        if len(text) <= LARGEST_ANSWER:
            return cut, text
        items, characters = items * 3 // 4, max(characters // 2, 300)


def _cut(value: Any, place: str, items: int, characters: int, left_out: dict[str, int]) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… ({len(value) - characters:,} more characters)"
    if not isinstance(value, list | tuple | dict):
        return value
    # A record is kept whole. A user's own mapping can be of any size.
    is_record = isinstance(value, dict) and not {"meta", "details"} & set(place.split("."))
    kept = 0 if place.count(".") >= DEEPEST_NESTING else len(value) if is_record else items
    if len(value) > kept:
        left_out[place] = left_out.get(place, 0) + len(value) - kept
    if isinstance(value, dict):
        return {
            key[:characters]: _cut(each, f"{place}.{key[:40]}", items, characters, left_out)
            for key, each in list(value.items())[:kept]
            if each not in (None, [], (), {}, "")
        }
    return [_cut(each, place, items, characters, left_out) for each in value[:kept]]


def plain(record: object) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(record)
    return fields


def _edges(edges: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: value for key, value in edge.items() if key not in _BULK} for edge in edges]
