"""Turns a Metabase dashboard into an asset."""

from headwater.readers.bi.clauses import chosen
from headwater.readers.bi.content import Item, dashboard_filters
from headwater.readers.bi.query import Missing, NotUnderstood, Query
from headwater.readers.loose import Data, mapping, mappings, number, stripped
from headwater.readers.metabase.cards import Cards, owner
from headwater.readers.metabase.mbql import Clause, parsed, stages_of


def add_dashboard(cards: Cards, dashboard: Data, url: str | None) -> None:
    id, content = dashboard.get("id"), cards.content
    item = Item(
        key=content.key("dashboard", id),
        kind="dashboard",
        name=str(dashboard.get("name") or id),
        within=f"#{id}",
        url=url and f"{url}/dashboard/{id}",
        description=stripped(dashboard.get("description")),
        owners=owner(
            mapping(dashboard.get("creator")) or cards.site.user(number(dashboard.get("creator_id")))
        ),
        views=number(dashboard.get("view_count")),
        last_viewed=stripped(dashboard.get("last_viewed_at")),
        details={"collection": stripped(mapping(dashboard.get("collection")).get("name"))},
    )
    held: list[str] = []
    with content.reading(item.place or item.name, item, held):
        filters = dashboard_filters()
        for tile in mappings(dashboard.get("dashcards") or dashboard.get("ordered_cards")):
            for card_id in filter(
                None, [tile.get("card_id"), *(each.get("id") for each in mappings(tile.get("series")))]
            ):
                with filters.part("a card"):
                    cards.add(card_id)
                    held.append(cards.key(card_id))
            for rule in mappings(tile.get("parameter_mappings")):
                card_id = rule.get("card_id") or tile.get("card_id")
                with filters.part("a filter"):
                    if cards.key(card_id) in held and (column := _column(cards, filters, card_id, rule)):
                        filters.filter(chosen(column))
        content.add_dashboard(item, held, filters)


def _column(cards: Cards, query: Query, card_id: object, rule: Data) -> str | None:
    """A filter that fills a template tag names no column that the card does not name itself."""
    target = parsed(rule.get("target"))
    reference = target.arguments[0] if isinstance(target, Clause) and target.arguments else None
    if not isinstance(reference, Clause) or reference.operator != "field":
        return None
    card, id = cards.add(card_id), reference.arguments[0]
    database = cards.database(card)
    if not isinstance(id, int):
        stages = stages_of(card["dataset_query"])
        is_of_source = stages[0].card is not None and not target.options.get("stage-number")
        holder = stages[0].card if is_of_source else card_id
        if stages[0].table is not None and len(stages) == 1 and not target.options.get("stage-number"):
            raise NotUnderstood(f'it names "{id}" without its table')
        return query.field(cards.key(holder), "card", str(id))
    if id not in database.fields:
        raise Missing(f"the column with the id {id} no longer exists")
    field = database.fields[id]
    return query.field(
        cards.table_key(database, field.table), database.tables[field.table].parts[-1], field.path[0]
    )
