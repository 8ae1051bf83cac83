"""Finds the fields in a report's JSON, in the one-file layout and in PBIR."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from headwater.readers.loose import mapping, mappings, unpacked

AGGREGATIONS = ("Sum", "Average", "Distinct count", "Min", "Max", "Count", "Median", "Deviation", "Variance")

_LEFT_OVER = frozenset({"selector", "cachedFilterDisplayItems", "filterExpressionMetadata"})
"""These keep the names of fields that the visual once had, to no effect."""


class Named(NamedTuple):
    table: str
    name: str
    kind: str
    """`Column`, `Measure` or `HierarchyLevel`."""
    aggregation: str | None = None
    hierarchy: str | None = None

    def __str__(self) -> str:
        text = f"[{self.name}]" if self.kind == "Measure" else f"{self.table}[{self.name}]"
        return f"{self.aggregation} of {text}" if self.aggregation else text


class Shown(NamedTuple):
    label: str
    fields: tuple[Named, ...]
    dax: str | None = None
    """A visual calculation, which names other fields of the visual by their `reference`."""
    reference: str = ""


@dataclass
class Visual:
    id: str
    type: str
    title: str | None
    shown: list[Shown] = field(default_factory=list)
    filters: list[Named] = field(default_factory=list)
    sorts: list[Named] = field(default_factory=list)
    formats: list[Named] = field(default_factory=list)
    """What its colours, its texts and its links are worked out from."""


def read_visual(container: Mapping[str, Any]) -> Visual:
    config = mapping(unpacked(container.get("config"))) or container
    body = mapping(config.get("singleVisual") or config.get("visual"))
    frames = mapping(body.get("vcObjects") or body.get("visualContainerObjects"))
    visual = Visual(str(config.get("name") or ""), str(body.get("visualType") or "visual"), _title(frames))
    visual.filters += filters_of(container)
    query = mapping(body.get("prototypeQuery") or body.get("query"))
    tables = _aliases(query, {})
    labels = mapping(body.get("columnProperties"))
    for each in mappings(query.get("Select")):
        label = mapping(labels.get(each.get("Name", ""))).get("displayName")
        visual.shown.append(_shown(each, tables, label, each.get("NativeReferenceName")))
    for well in mapping(query.get("queryState")).values():
        for each in mappings(mapping(well).get("projections")):
            visual.shown.append(
                _shown(
                    mapping(each.get("field")), tables, each.get("displayName"), each.get("nativeQueryRef")
                )
            )
        for each in mappings(mapping(well).get("fieldParameters")):
            visual.formats += fields_in(each, tables)
    visual.formats += fields_in(body.get("queryFieldParametersByRole"), tables)
    visual.sorts += fields_in([query.get("OrderBy"), query.get("sortDefinition")], tables)
    objects = dict(mapping(body.get("objects")))
    for general in mappings(objects.pop("general", None)):
        properties = dict(mapping(general.get("properties")))
        visual.filters += fields_in([properties.pop(key, None) for key in ("filter", "selfFilter")], tables)
        visual.formats += fields_in(properties, tables)
    visual.formats += fields_in([objects, frames], tables)
    return visual


def filters_of(holder: Mapping[str, Any]) -> list[Named]:
    """A card of the filter pane in which nothing is chosen filters nothing, but on a drill-through page."""
    cards = mappings(unpacked(holder.get("filters")) or mapping(holder.get("filterConfig")).get("filters"))
    chosen = [card for card in cards if card.get("filter") or card.get("howCreated") in (5, "Drillthrough")]
    return list(fields_in([card.get("filter") or card for card in chosen], {}))


def _title(frames: Mapping[str, Any]) -> str | None:
    for each in mappings(frames.get("title")):
        text = _at(each, "properties", "text", "expr", "Literal").get("Value")
        if isinstance(text, str) and text.strip("' "):
            return " ".join(text.strip("'").replace("''", "'").split())
    return None


def _shown(node: Mapping[str, Any], tables: Mapping[str, str], label: object, reference: object) -> Shown:
    if calculation := mapping(node.get("NativeVisualCalculation")):
        name = str(label or calculation.get("Name") or "calculation")
        return Shown(name, (), str(calculation.get("Expression") or ""), str(reference or name))
    fields = tuple(fields_in(node, tables))
    name = next((f"{f.aggregation} of {f.name}" if f.aggregation else f.name for f in fields), "")
    return Shown(str(label or name), fields, None, str(reference or name))


def _aliases(node: Mapping[str, Any], outer: Mapping[str, str]) -> Mapping[str, str]:
    own = {str(each.get("Name")): str(each.get("Entity") or "") for each in mappings(node.get("From"))}
    return {**outer, **own} if own else outer


def _at(node: object, *path: str) -> Mapping[str, Any]:
    for key in path:
        node = mapping(node).get(key)
    return mapping(node)


def fields_in(node: object, tables: Mapping[str, str], aggregation: str | None = None) -> Iterator[Named]:
    for each in node if isinstance(node, list) else ():
        yield from fields_in(each, tables, aggregation)
    tables = _aliases(mapping(node), tables)
    for key, value in mapping(node).items():
        if not isinstance(value, dict | list) or key in _LEFT_OVER:
            continue
        if key == "Aggregation":
            number = mapping(value).get("Function")
            word = next((each for at, each in enumerate(AGGREGATIONS) if at == number), "Aggregate")
            yield from fields_in(value, tables, word)
        elif key in ("Column", "Measure", "HierarchyLevel") and (
            named := _field(key, mapping(value), tables)
        ):
            yield named._replace(aggregation=aggregation)
        else:
            yield from fields_in(value, tables, aggregation)


def _field(kind: str, node: Mapping[str, Any], tables: Mapping[str, str]) -> Named | None:
    hierarchy = _at(node, "Expression", "Hierarchy")
    # A level of a date's automatic calendar stands for the date.
    if variation := _at(hierarchy or node, "Expression", "PropertyVariationSource"):
        kind, node, hierarchy = "Column", variation, {}
    source = _at(hierarchy or node, "Expression", "SourceRef")
    table = source.get("Entity") or tables.get(str(source.get("Source")))
    name = node.get("Level" if hierarchy else "Property")
    if not table or not name:
        return None
    return Named(str(table), str(name), kind, None, str(hierarchy.get("Hierarchy")) if hierarchy else None)
