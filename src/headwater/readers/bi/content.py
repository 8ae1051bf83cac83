"""Collects a BI tool's semantic models, metrics, charts and dashboards, and turns them into facts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from headwater.model.assets import AssetKind, Column
from headwater.model.errors import HeadwaterError
from headwater.model.facts import AssetFact, EdgeFact, Facts, SqlFact
from headwater.model.jobs import Job, Usage
from headwater.model.names import TableName, short_name
from headwater.model.problems import Problem
from headwater.readers.bi.query import Gap, Missing, NotUnderstood, Query
from headwater.readers.loose import stripped

_UNITING = "duckdb"
"""The dialect of a dashboard's SQL. It can unite queries by name, whatever their columns turn out to be."""
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""What reading a definition of an unforeseen shape raises."""


class Item(Struct, frozen=True, kw_only=True):
    """What a tool says of one thing, but for its lineage."""

    key: str
    kind: AssetKind
    name: str
    within: str | None = None
    """Its model, folder or workbook. It is added to the name if another of its kind has that name."""
    file: str | None = None
    url: str | None = None
    aliases: tuple[str, ...] = ()
    """Its other names, and other URLs that lead to it."""
    description: str | None = None
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    documented: tuple[Column, ...] = ()
    views: int | None = None
    viewed_days: int | None = None
    """The length of the period that `views` covers. None if it covers all time."""
    last_viewed: str | None = None
    details: dict[str, Any] = {}

    @property
    def place(self) -> str | None:
        return self.file or self.url


class Content:
    """`system` is as its makers spell it. `site` tells one server or project from another in every key."""

    def __init__(self, system: str, site: str) -> None:
        self.system = system
        self.problems: list[Problem] = []
        self._prefix = f"{system.lower().replace(' ', '')}/{site}"
        self._items: dict[str, Item] = {}
        self._assets: dict[str, AssetFact] = {}
        self._scripts: dict[str, SqlFact] = {}

    def key(self, *parts: object) -> str:
        return "/".join([self._prefix, *map(str, parts)])

    def __contains__(self, key: str) -> bool:
        return key in self._assets

    def add(self, item: Item, query: Query, *, reads: Iterable[str] = (), namespace: TableName = ()) -> None:
        """Add what is followed column by column. `reads` are the keys of what it may read besides."""
        guesses = [
            EdgeFact(
                source=source,
                source_column=column,
                column=gap.column,
                kind="value",
                role="transformation",
                location=gap.place or item.place,
                certain=False,
            )
            for gap in query.gaps
            for source, column in gap.guesses
        ]
        problems = [self._problem(item, gap) for gap in query.gaps]
        self._keep(item, [*reads, *query.stand_ins.values()], problems, guesses)
        if not query.is_empty:
            self._script(item, query.sql(), query, namespace)

    def add_sql(
        self, item: Item, sql: str, query: Query, *, namespace: TableName = (), template: str | None = None
    ) -> None:
        """Add a person's SQL, as typed in `template`. `query` gives its dialect, stand-ins and gaps."""
        self._keep(item, query.stand_ins.values(), [self._problem(item, gap) for gap in query.gaps])
        self._script(item, sql, query, namespace)
        if template and template != sql:
            self._scripts[item.key] = replace(self._scripts[item.key], template=template)

    def add_by_table(self, item: Item, reads: Iterable[str], reason: NotUnderstood | None = None) -> None:
        """Add what is known by table only: with no reason, because that is all that its tool tells."""
        problems = [self._problem(item, Gap("it", reason))] if reason else []
        self._keep(item, reads, problems)

    def add_dashboard(self, item: Item, charts: Iterable[str], filters: Query | None = None) -> None:
        """Add a dashboard after its charts, whose columns it carries.

        `filters` is from `dashboard_filters`, and holds conditions on the assets that its own filters read.
        """
        query = filters or dashboard_filters()
        held = [key for key in dict.fromkeys(charts) if key in self._assets]
        carried = [key for key in held if key in self._scripts]
        branches = [f"select * from {query.stand_in(key)}" for key in carried[1:]]
        if carried:
            query.everything(query.asset(carried[0], "chart"))
            self._script(item, "\nunion all by name\n".join([query.sql(), *branches]), query, ())
        self._keep(item, [*held, *query.stand_ins.values()], [self._problem(item, gap) for gap in query.gaps])

    def table(self, relation: TableName, dialect: str, columns: Iterable[str] = ()) -> str:
        """Return a key for a warehouse's table. SQL needs none, as it just names the table.

        `columns` are all that the tool knows it to have, folded.
        """
        key = f"{dialect}:{'.'.join(relation)}"
        listed = tuple(map(Column, columns))
        if key in self._assets and not listed:
            return key
        self._assets[key] = AssetFact(
            key=key,
            kind="source",
            name=short_name(relation),
            relation=relation,
            platform=dialect,
            refers=True,
            aliases=(key,),
            columns=listed or None,
        )
        return key

    def outside(self, kind: AssetKind, name: str) -> str:
        """Return the key of a file or an API that the tool reads, by its path or address."""
        self._assets.setdefault(name, AssetFact(key=name, kind=kind, name=name))
        return name

    @contextmanager
    def reading(self, place: str, item: Item | None = None, reads: Iterable[str] = ()) -> Iterator[None]:
        """Turn a failure to read one thing into a problem. With `item`, it is kept, known by table."""
        try:
            yield
        except HeadwaterError as error:
            # A server that fails must fail the input, so that it keeps its last good facts.
            if hasattr(error, "status"):
                raise
            # The error may name the file by a path of this machine, which must not be stored.
            name = re.escape(place.rpartition("/")[2])
            found = re.fullmatch(rf"(?:.*?[/\\])??{name}(:[0-9]+)?: (.*)", str(error), re.DOTALL)
            line, message = (found[1] or "", found[2]) if found else ("", str(error))
            self.problems.append(Problem("unreadable_file", None, place + line, message))
        except (NotUnderstood, *_MALFORMED) as error:
            if not isinstance(error, NotUnderstood):
                error = NotUnderstood(f"it is not laid out as {self.system} writes it")
            if item:
                self.add_by_table(item, reads, error)
            else:
                message = f"{error}, so it is left out. Save or export it again in {self.system}."
                self.problems.append(Problem("unreadable_file", None, place, message))

    def facts(self) -> Facts:
        names = Counter((item.kind, item.name.lower()) for item in self._items.values())
        assets, jobs = [], []
        for key, asset in self._assets.items():
            if item := self._items.get(key):
                name = self._name(item, is_shared=names[item.kind, item.name.lower()] > 1)
                reads = tuple(each for each in asset.reads if each in self._assets and each != key)
                asset = replace(asset, name=name, reads=reads)
                if item.views is not None:
                    jobs.append(job := self._job(item, name))
                    asset = replace(asset, jobs=(job.id,))
            assets.append(asset)
        return Facts(
            assets=tuple(assets),
            scripts=tuple(self._scripts.values()),
            problems=tuple(self.problems),
            jobs=tuple(jobs),
        )

    def _name(self, item: Item, *, is_shared: bool) -> str:
        """A semantic model is mostly named after its table, which that name must still find."""
        notes = [self.system] * (item.kind == "semantic_model") + [item.within or ""] * is_shared
        return f"{item.name} ({', '.join(filter(None, notes))})" if any(notes) else item.name

    def _job(self, item: Item, name: str) -> Job:
        usage = Usage(
            count=item.views or 0, tool=self.system, days=item.viewed_days, last_at=item.last_viewed
        )
        job = item.key.replace("/", ":", 1)
        return Job(id=job, name=name, system=self.system, kind=item.kind, url=item.url, usage=(usage,))

    def _keep(
        self, item: Item, reads: Iterable[str], problems: list[Problem], edges: Iterable[EdgeFact] = ()
    ) -> None:
        self._items[item.key] = item
        self._assets[item.key] = AssetFact(
            key=item.key,
            kind=item.kind,
            name=item.name,
            aliases=tuple(dict.fromkeys(filter(None, (item.url, *item.aliases)))),
            documented=item.documented,
            reads=tuple(dict.fromkeys(reads)),
            edges=tuple(edges),
            layer="consumer",
            description=stripped(item.description),
            owners=item.owners,
            tags=item.tags,
            file=item.file,
            url=item.url,
            details={"system": self.system} | {name: value for name, value in item.details.items() if value},
            problems=tuple(dict.fromkeys(problems)),
        )

    def _script(self, item: Item, sql: str, query: Query, namespace: TableName) -> None:
        self._scripts[item.key] = SqlFact(
            key=item.key,
            sql=sql,
            dialect=query.dialect,
            file=item.file,
            location=None if item.file else item.url,
            asset=item.key,
            namespace=namespace,
            stand_ins=query.stand_ins,
            generated=True,
            formulas=query.formulas,
            places=query.places,
        )

    def _problem(self, item: Item, gap: Gap) -> Problem:
        place = gap.place or item.place
        if isinstance(gap.reason, Missing):
            message = f"{gap.what} is broken: {gap.reason}. Correct it in {self.system}."
            return Problem("unknown_column", None, place, message, column=gap.column)
        message = f"{gap.what} is not understood: {gap.reason}. Check by hand which columns it reads."
        return Problem("unsupported_expression", None, place, message, column=gap.column)


def united(parts: list[Facts]) -> Facts:
    """Return the facts of several sites as one input's."""
    return Facts(
        assets=tuple({asset.key: asset for part in parts for asset in part.assets}.values()),
        scripts=tuple(script for part in parts for script in part.scripts),
        problems=tuple(problem for part in parts for problem in part.problems),
        jobs=tuple(job for part in parts for job in part.jobs),
    )


def dashboard_filters() -> Query:
    return Query(_UNITING)


def person(name: object = None, address: object = None) -> tuple[str, ...]:
    """Return an item's `owners`, from what is known of one."""
    parts = [part.strip() for part in (name, address) if isinstance(part, str) and part.strip()]
    return (f"{parts[0]} <{parts[1]}>",) if len(set(parts)) == 2 else tuple(parts[:1])
