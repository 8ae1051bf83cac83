"""Adds the edges that systems state outright, with no SQL to bind."""

from collections.abc import Mapping

from msgspec.structs import replace

from headwater.link.entities import Entity
from headwater.link.evidence import stated
from headwater.model.errors import did_you_mean
from headwater.model.facts import AssetFact, EdgeFact
from headwater.model.problems import Problem
from headwater.model.wording import listed

MOST_NAMED = 4


def add_stated(entities: list[Entity], by_fact: Mapping[tuple[str, str], Entity]) -> None:
    spellings: dict[Entity, dict[str, str]] = {}

    def column(entity: Entity, name: str, *, certain: bool) -> str | None:
        """Return a column's own spelling. An asset whose columns are not all known gains it."""
        if entity not in spellings:
            names = [*(entity.shape.names if entity.shape else ()), *entity.learned]
            spellings[entity] = {each.lower(): each for each in names} | {each: each for each in names}
        known = spellings[entity]
        own = known.get(name) or known.get(name.lower())
        if own is None and (entity.open or entity.shape is None):
            own = known[name.lower()] = name
            entity.learned[name] = certain
        elif own in entity.learned:
            entity.learned[own] |= certain
        return own

    for entity in entities:
        for input, fact in entity.facts:
            gone: dict[str, None] = {}
            tables: set[tuple[object, ...]] = set()
            for said in fact.edges:
                if (source := by_fact.get((input, said.source))) is None:
                    continue
                place = said.location or fact.file or fact.url
                edge = stated(source, entity, input, said.evidence, place, job=said.job, certain=said.certain)
                # A guess at a column is no doubt that the table is read.
                whole = replace(edge, certain=said.certain or said.source_column is not None)
                if (
                    source is not entity
                    and (key := (source, said.evidence, said.job, whole.certain)) not in tables
                ):
                    tables.add(key)
                    entity.upstream[source] = None
                    entity.edges.append(whole)
                if said.kind == "table" or said.source_column is None:
                    continue
                upstream = column(source, said.source_column, certain=said.certain)
                downstream = said.column and column(entity, said.column, certain=True)
                if upstream is None and said.evidence == "parsed" and said.certain and not fact.loader:
                    entity.problems.append(_broken(said, source, place))
                elif upstream is None or (said.column and downstream is None):
                    gone[
                        f"{entity.table}.{said.column}"
                        if upstream
                        else f"{source.table}.{said.source_column}"
                    ] = None
                else:
                    entity.edges.append(
                        replace(
                            edge,
                            upstream_column=upstream,
                            downstream_column=downstream if said.kind == "value" else None,
                            kind=said.kind,
                            role=said.role,
                            formula=said.formula,
                            path=said.path,
                        )
                    )
            if gone:
                entity.problems.append(_outdated(input, fact, list(gone)))


def _broken(said: EdgeFact, source: Entity, place: str | None) -> Problem:
    name = said.source_column or ""
    hint = did_you_mean(name, source.shape.names if source.shape else ()) or ". Correct or remove the field."
    return Problem("unknown_column", None, place, f'no column "{name}" in {source.table}{hint}', column=name)


def _outdated(input: str, fact: AssetFact, names: list[str]) -> Problem:
    message = (
        f"{input} has edges for {listed(names, MOST_NAMED)}, "
        "which the catalog or the code does not have, so they are left out. Renew the one that is older."
    )
    return Problem("stale_artifact", None, fact.file, message)
