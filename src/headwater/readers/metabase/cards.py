"""Turns questions, models and metrics into assets, each after those that it is built on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from headwater.model.assets import AssetKind
from headwater.model.names import DIALECTS, TableName, fold, quote
from headwater.readers.bi.clauses import chosen, parameter
from headwater.readers.bi.content import Content, Item, person
from headwater.readers.bi.query import Missing, NotUnderstood, Query, subquery
from headwater.readers.loose import Data, mapping, mappings, number, stripped
from headwater.readers.metabase.mbql import Clause, Stage, parsed, stages_of, tags_of
from headwater.readers.metabase.native import bare_tables, filled
from headwater.readers.metabase.site import Database, Field, Site
from headwater.readers.metabase.stages import Output, Source, StageWriter
from headwater.readers.sql_text import closed, identifier

MAX_DEPTH = 40
"""Of questions built on questions, and of snippets in snippets."""

_KINDS: dict[str, AssetKind] = {"question": "chart", "model": "semantic_model", "metric": "metric"}
_CARD_TAG = re.compile(r"#\s*([0-9]{1,18})\b")


class Cards:
    def __init__(self, site: Site, content: Content, url: str | None) -> None:
        self.site, self.content, self._url = site, content, url
        self.outputs: dict[int, list[Output] | None] = {}
        self._open: list[int] = []

    def key(self, id: object) -> str:
        return self.content.key("card", id)

    def add(self, id: object) -> Data:
        """Add a card, unless that is done, and return it."""
        card = self.site.card(id)
        if card is None or not isinstance(id, int):
            raise NotUnderstood(f"it is built on question {id}, which Metabase did not give")
        if id in self._open:
            raise Missing(f'it is built on "{card.get("name")}", which is built on it')
        if len(self._open) > MAX_DEPTH:
            raise NotUnderstood(f"it is built on a chain of more than {MAX_DEPTH} questions")
        if id not in self.outputs:
            item = self._item(id, card)
            self._open.append(id)
            self.outputs[id] = None
            try:
                with self.content.reading(item.place or item.name, item, self._tables(card)):
                    self.outputs[id] = self._write(card, item)
            finally:
                self._open.pop()
        return card

    def database(self, card: Data) -> Database:
        id = mapping(card.get("dataset_query")).get("database")
        # A question on another question may give a made-up database.
        database = self.site.database(id if isinstance(id, int) and id > 0 else card.get("database_id"))
        if database is None:
            raise NotUnderstood("this input's user may not see its database")
        if not database.is_sql:
            raise NotUnderstood(f"its database is {database.engine}, which has no SQL")
        return database

    def table_key(self, database: Database, id: int, *, with_columns: bool = False) -> str:
        case = DIALECTS[database.dialect].columns
        columns = [fold(name, case, quoted=True) for name in database.columns(id)] if with_columns else []
        return self.content.table(database.folded(database.tables[id].parts), database.dialect, columns)

    def _tables(self, card: Data) -> Iterator[str]:
        """Yield what a card surely reads, for when its query can't be followed."""
        with suppress(NotUnderstood):
            if number(card.get("source_card_id")):
                yield self.key(card["source_card_id"])
            elif number(card.get("table_id")) in (database := self.database(card)).tables:
                yield self.table_key(database, card["table_id"])

    def _write(self, card: Data, item: Item) -> list[Output] | None:
        database = self.database(card)
        query, writer = Query(database.dialect), CardWriter(self, card, database)
        stages = stages_of(mapping(card.get("dataset_query")))
        if len(stages) == 1 and stages[0].native is not None:
            sql = writer.native(query, stages[0].native, stages[0].tags)
            self.content.add_sql(item, sql, query, namespace=writer.namespace, template=stages[0].native)
            return None
        if item.kind == "metric":
            # Its grouping only says how to show it when it is opened alone.
            stages[-1] = stages[-1]._replace(breakouts=[], sorts=[])
        outputs = writer.write(query, stages, [item.name] if item.kind == "metric" else [])
        self.content.add(item, query, namespace=writer.namespace)
        return outputs

    def _item(self, id: int, card: Data) -> Item:
        type = type_of(card)
        pages = [
            f"{self._url}/{page}/{id}" for page in dict.fromkeys((type, "question", "card")) if self._url
        ]
        return Item(
            key=self.key(id),
            kind=_KINDS[type],
            name=str(card.get("name") or id),
            within=f"#{id}",
            url=pages[0] if pages else None,
            aliases=tuple(pages[1:]),
            description=stripped(card.get("description")),
            owners=owner(mapping(card.get("creator")) or self.site.user(number(card.get("creator_id")))),
            views=number(card.get("view_count")),
            last_viewed=stripped(card.get("last_used_at")),
            details={
                "type": stripped(card.get("display")),
                "collection": stripped(mapping(card.get("collection")).get("name")),
            },
        )


class CardWriter:
    """Gives the stages of one card what they refer to."""

    def __init__(self, cards: Cards, card: Data, database: Database) -> None:
        self.database = database
        self._cards, self._card = cards, card
        self._bare_tables: set[str] = set()
        self._snippets: dict[str, str] = {}

    @property
    def namespace(self) -> TableName:
        return self.database.namespace(self._bare_tables) if self._bare_tables else ()

    def write(self, query: Query, stages: list[Stage], names: list[str]) -> list[Output] | None:
        *before, last = stages
        source = self.source(query, before) if before else self._start(query, last)
        return StageWriter(self, query, last, source).write(names)

    def source(self, query: Query, stages: list[Stage]) -> Source:
        if len(stages) == 1 and (stages[0].is_bare or stages[0].native is not None):
            return self._start(query, stages[0])
        inner = query.inner()
        outputs = self.write(inner, stages, [])
        return Source(subquery(inner.sql()), "source", outputs)

    def _start(self, query: Query, stage: Stage) -> Source:
        if stage.native is not None:
            return Source(subquery(self.native(query, stage.native, stage.tags)), "source", None)
        if stage.card is None:
            return self.table(query, stage.table)
        card = self._cards.add(stage.card)
        if type_of(card) == "metric":
            # A question that starts from a metric sees the columns of what the metric measures.
            return self._start(query, stages_of(card["dataset_query"])[0])
        outputs = self._cards.outputs[card["id"]]
        return Source(query.stand_in(self._cards.key(stage.card)), str(card.get("name")), outputs)

    def table(self, query: Query, id: object) -> Source:
        if not isinstance(id, int) or id not in self.database.tables:
            raise NotUnderstood(f"Metabase lists no table {id}: it is gone, or hidden from this input's user")
        parts = self.database.tables[id].parts
        outputs = [
            Output(name, query.exact(name), field) for name, field in self.database.columns(id).items()
        ]
        return Source(".".join(map(self._spelled, parts)), parts[-1].lower(), outputs, id)

    def expect_all(self, source: Source) -> None:
        if source.table is not None:
            self._cards.table_key(self.database, source.table, with_columns=True)

    def metric(self, query: Query, id: object) -> tuple[str, str]:
        """Return SQL for a metric's value, and its name."""
        card = self._cards.site.card(id)
        if card is None or type_of(card) != "metric":
            raise NotUnderstood(f"metric {id} is not among the cards, as those before Metabase 0.51 are not")
        name = str(self._cards.add(id).get("name") or id)
        return query.field(self._cards.key(id), name, name), name

    def segment(self, id: object) -> list[Clause]:
        segment = self._cards.site.segments.get(id)
        if segment is None:
            raise NotUnderstood(f"Metabase did not give segment {id}")
        return stages_of(mapping(segment.get("definition")))[0].filters

    def field(self, id: int) -> Field:
        if id not in self.database.fields:
            known = (
                each.get("name")
                for each in mappings(self._card.get("result_metadata"))
                if each.get("id") == id
            )
            name = next(known, None)
            column = f'"{name}"' if name else f"with the id {id}"
            raise Missing(f"the column {column} no longer exists")
        return self.database.fields[id]

    def native(self, query: Query, template: str, tags: dict[str, Data], path: tuple[str, ...] = ()) -> str:
        sql = filled(template, partial(self._tag, query, tags, path))
        self._bare_tables |= bare_tables(sql)
        return sql

    def _tag(self, query: Query, tags: dict[str, Data], path: tuple[str, ...], name: str) -> str:
        tag = tags.get(name, {})
        try:
            if numbered := _CARD_TAG.match(name):
                id = tag.get("card-id") or int(numbered[1])
                self._cards.add(id)
                return f"(select * from {query.stand_in(self._cards.key(id))})"
            if name.startswith("snippet:"):
                return self._snippet(query, tags, path, tag, name.removeprefix("snippet:").strip())
            if tag.get("type") == "table":
                return self.table(query, tag.get("table-id")).sql
            if tag.get("type") in ("dimension", "temporal-unit"):
                column = self._column(query, tag)
                return (
                    chosen(column)
                    if tag["type"] == "dimension"
                    else f"part_of_date({column}, 'chosen by the viewer')"
                )
        except NotUnderstood as reason:
            query.skipped(f"the tag {{{{{name}}}}}", reason)
            return "(select null)" if name.startswith("#") else "null"
        return parameter(name)

    def _snippet(
        self, query: Query, tags: dict[str, Data], path: tuple[str, ...], tag: Data, name: str
    ) -> str:
        snippets = self._cards.site.snippets
        found = [each for each in snippets if each.get("id") == tag.get("snippet-id")]
        found += [each for each in snippets if each.get("name") == name]
        if not found:
            raise NotUnderstood("Metabase did not give this snippet")
        if name in path or len(path) > MAX_DEPTH:
            raise Missing("this snippet holds itself")
        if name not in self._snippets:
            own = tags_of(found[0].get("template_tags")) | tags
            self._snippets[name] = closed(
                self.native(query, str(found[0].get("content")), own, (*path, name))
            )
        return self._snippets[name]

    def _column(self, query: Query, tag: Data) -> str:
        """Metabase writes the column with its table's name, unless the tag gives the SQL for it."""
        if alias := stripped(tag.get("alias")):
            return query.checked(alias)
        reference = parsed(tag.get("dimension"))
        id = tag.get("field-id") or (reference.arguments[0] if isinstance(reference, Clause) else None)
        if not isinstance(id, int):
            raise NotUnderstood("it is tied to no column")
        field = self.field(id)
        return f"{self._spelled(self.database.tables[field.table].parts[-1])}.{query.exact(field.path[0])}"

    def _spelled(self, name: str) -> str:
        dialect = self.database.dialect
        case = DIALECTS[dialect].tables
        is_bare = fold(name, case, quoted=True) == fold(name, case, quoted=False)
        return identifier(name, dialect) if is_bare else quote(name, dialect)


def type_of(card: Data) -> str:
    return (
        str(card["type"])
        if card.get("type") in tuple(_KINDS)
        else "model"
        if card.get("dataset")
        else "question"
    )


def owner(user: Data) -> tuple[str, ...]:
    return person(user.get("common_name"), user.get("email"))
