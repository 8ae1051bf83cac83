"""Turns a dataset into a semantic model, and its saved metrics into assets."""

from collections.abc import Callable
from functools import partial

from headwater.model.assets import Column
from headwater.model.names import DIALECTS, TableName, fold, quote
from headwater.readers.bi.content import Content, Item, person
from headwater.readers.bi.query import Missing, NotUnderstood, Query, subquery
from headwater.readers.bi.sources import Source, over
from headwater.readers.loose import Data, mappings
from headwater.readers.sql_text import identifier
from headwater.readers.superset.definitions import Database, Definition
from headwater.readers.superset.jinja import rendered


class Dataset:
    """`other` gives the key of the dataset with a number, where numbers can be trusted."""

    def __init__(
        self,
        key: str,
        definition: Definition,
        database: Database,
        dialect: str,
        other: Callable[[str], str | None],
    ) -> None:
        self.key, self.dialect, self._other = key, dialect, other
        self.data, self.file = definition.data, definition.file
        self.name = str(self.data["table_name"])
        self.columns = {str(each["column_name"]): each for each in mappings(self.data.get("columns"))}
        self.metrics = {str(each["metric_name"]): each for each in mappings(self.data.get("metrics"))}
        self._fields = {name.lower(): name for name in self.columns}
        self._plain = {low: name for low, name in self._fields.items() if not _formula(self.columns[name])}
        schema = self.data.get("schema") or database.schema
        self._place = [str(each) for each in (self.data.get("catalog") or database.name, schema) if each]
        self._place = self._place if schema else []

    @property
    def namespace(self) -> TableName:
        return tuple(
            fold(part, DIALECTS[self.dialect].tables, quoted=part != part.lower()) for part in self._place
        )

    def column(self, query: Query, name: str) -> str:
        if name.lower() not in self._fields:
            raise Missing(f'the dataset {self.name} has no column "{name}"')
        return query.field(self.key, self.name, self._fields[name.lower()])

    def metric(self, query: Query, name: str) -> str:
        if name not in self.metrics:
            raise Missing(f'the dataset {self.name} has no metric "{name}"')
        return query.field(f"{self.key}/{name}", name, name)

    def expression(self, query: Query, sql: str) -> str:
        """Return SQL for a formula that a person wrote against the dataset's table."""
        source = Source(self.key, self.name, partial(self._table, query), self._fields, self._plain)
        return over(query, source, self._plain_sql(query, sql))

    def add(self, content: Content, url: str | None) -> None:
        query = Query(self.dialect)
        notes = [Column(name, description=each.get("description")) for name, each in self.columns.items()]
        item = Item(
            key=self.key,
            kind="semantic_model",
            name=self.name,
            within=".".join(self._place) or None,
            file=self.file,
            url=url,
            description=self.data.get("description"),
            owners=owners_of(self.data),
            documented=tuple(note for note in notes if isinstance(note.description, str)),
        )
        with content.reading(item.place or self.name, item):
            alias = query.table(self._table(query), self.name)
            for name, column in self.columns.items():
                own = f"{alias}.{self._spelled(name)}"
                query.attempt(name, partial(self._plain_sql, query, _formula(column) or own))
            if not self.columns:
                query.everything(alias)
            content.add(item, query, namespace=self.namespace)
        for name, metric in self.metrics.items():
            query = Query(self.dialect)
            query.asset(self.key, self.name)
            query.attempt(name, partial(self.expression, query, _formula(metric)))
            own_item = Item(
                key=f"{self.key}/{name}",
                kind="metric",
                name=name,
                within=self.name,
                file=self.file,
                description=metric.get("description"),
                owners=item.owners,
                details={"label": metric.get("verbose_name")},
            )
            content.add(own_item, query, namespace=self.namespace)

    def _table(self, query: Query) -> str:
        sql = str(self.data.get("sql") or "")
        if not sql.strip():
            return ".".join(map(self._spelled, [*self._place, self.name]))
        unknown = partial(query.skipped, "its query")
        texts = list(map(subquery, rendered(sql, partial(self._called, query), unknown)))
        branches = "\nunion all\n".join(f"select * from {text} branch" for text in texts)
        return subquery(branches) if len(texts) > 1 else texts[0]

    def _plain_sql(self, query: Query, sql: str) -> str:
        texts = rendered(sql, partial(self._called, query), partial(query.skipped, "a formula"))
        texts = [text.strip() for text in texts if text.strip()]
        return "coalesce(" + "\n, ".join(texts) + "\n)" if len(texts) > 1 else "".join(texts)

    def _called(self, query: Query, function: str, argument: str) -> str:
        if function == "metric":
            return self.metric(query, argument)
        if key := self._other(argument):
            return query.stand_in(key)
        raise NotUnderstood(f"it reads dataset {argument}, and only the server knows which that is")

    def _spelled(self, name: str) -> str:
        """SQLAlchemy quotes a name unless it is all in lower case."""
        is_bare = name == name.lower() or DIALECTS[self.dialect].columns == "ignored"
        return identifier(name, self.dialect) if is_bare else quote(name, self.dialect)


def owners_of(data: Data) -> tuple[str, ...]:
    return tuple(
        owner
        for each in mappings(data.get("owners"))
        for owner in person(
            f"{each.get('first_name') or ''} {each.get('last_name') or ''}", each.get("email")
        )
    )


def _formula(definition: Data) -> str:
    return str(definition.get("expression") or "").strip()
