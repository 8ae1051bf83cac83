"""Says what the replayed log implies: scripts to bind, recorded edges, consumers and jobs."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from headwater.link.replay.intake import UNNAMED
from headwater.link.replay.memory import Memory
from headwater.link.replay.names import is_same, is_staging
from headwater.link.replay.recipes import script_of, steady, through, under
from headwater.link.replay.records import Activity, Fill, Gap, Recipe, Source, Table
from headwater.link.replay.tallies import iso
from headwater.model.facts import AssetFact, EdgeFact, Facts, SqlFact, digest
from headwater.model.jobs import Job, Usage
from headwater.model.names import GENERIC, quote, quote_parts, short_name
from headwater.model.problems import Problem
from headwater.sql.masking.literals import is_masked, quoted

REPEATED = 2
"""A query that ran this often is a consumer."""
MOST_OWNERS = 3

_SYSTEMS = {
    GENERIC: "SQL",
    "bigquery": "BigQuery",
    "duckdb": "DuckDB",
    "mysql": "MySQL",
    "postgres": "PostgreSQL",
    "tsql": "SQL Server",
    "sqlite": "SQLite",
    "clickhouse": "ClickHouse",
}
_LOSSES: dict[Gap, tuple[str, str]] = {
    "cut": ("cut short", "Export the log with its whole text, or raise the warehouse's limit on it."),
    "redacted": ("redacted", "Read the log as a user who may see the text of all queries."),
    "unparsable": ("unparsable", "Check the input's dialect; if the SQL is valid, please report it."),
    "unseen": ("read from a staging table whose own SQL is not in the log", "Scan a log that has it."),
}


def facts_of(memory: Memory, input: str) -> Facts:
    return _Telling(memory, input).facts()


class _Telling:
    def __init__(self, memory: Memory, input: str) -> None:
        self._memory = memory
        self._input = input
        self._tables = _committed(memory)
        self._staging = {name: table for name, table in self._tables.items() if _is_dlt_staging(table)}
        self._assets: dict[str, AssetFact] = {}
        self._scripts: dict[str, SqlFact] = {}
        self._jobs: dict[str, Job] = {}

    def facts(self) -> Facts:
        for name, table in sorted(self._tables.items(), key=lambda each: str(each[0])):
            if not is_staging(name) and name not in self._staging:
                for job, fill in sorted(table.fills.items()):
                    if activity := self._memory.activities.get(job):
                        self._write(name, job, activity, self._recipe(fill, name))
        for job, activity in sorted(self._memory.activities.items()):
            if activity.read and activity.uses:
                self._read(job, activity, activity.read)
            elif activity.has_failed:
                self._failure(job, activity)
        return Facts(
            assets=tuple(self._assets.values()),
            scripts=tuple(self._scripts.values()),
            jobs=tuple(self._jobs.values()),
            problems=tuple(self._losses()),
        )

    def _recipe(self, fill: Fill, name: Source) -> Recipe:
        """A table that was dropped only to be built again, in the same way, is no staging table."""
        now = [tuple(table.fills) if (table := self._tables.get(each)) else () for each, _ in fill.dropped]
        recipe = fill.recipe if now == [jobs for _, jobs in fill.dropped] else fill.deepest
        if staging := {source: self._staging[source] for source in recipe.sources if source in self._staging}:
            recipe = through(recipe, staging)
        return under(steady(recipe), name)

    def _write(self, name: Source, job: str, activity: Activity, recipe: Recipe) -> None:
        self._job(job, activity, [name])
        if recipe.lines:
            sql, namespace = script_of(recipe)
            key = f"{job}/{digest(sql).hex()[:8]}"
            self._script(key, sql, job, activity, namespace=namespace)
            if lost := tuple(each for each in recipe.targets if self._has_lost(each, job, recipe)):
                self._scripts[key] = replace(self._scripts[key], superseded=lost)
        if any(map(is_masked, name)) or (recipe.lines and not recipe.columns and not isinstance(name, str)):
            return
        key = self._asset(name, recipe.dialect)
        fact = self._assets[key]
        edges = self._edges(name, job, activity, recipe)
        problems = fact.problems
        is_loaded = recipe.sources and all(isinstance(each, str) for each in recipe.sources)
        if recipe.gap and not recipe.columns and not is_loaded:
            cause, remedy = _LOSSES[recipe.gap]
            message = f"the statement that writes it is {cause}, so only its tables are known. {remedy}"
            problems = (*problems, Problem("unreadable_statements", None, activity.first, message))
        self._assets[key] = replace(
            fact,
            kind="file" if isinstance(name, str) else "view" if recipe.is_view else "table",
            edges=(*fact.edges, *edges),
            jobs=(*fact.jobs, job),
            owners=_owners(activity) if isinstance(name, str) else (),
            problems=problems,
        )

    def _has_lost(self, name: Source, job: str, recipe: Recipe) -> bool:
        """A table that was dropped stays where the script's other tables were filled from it."""
        table = self._tables.get(name)
        if table is None or job in table.fills:
            return False
        return not (table.is_dropped and name in recipe.sources)

    def _edges(self, name: Source, job: str, activity: Activity, recipe: Recipe) -> list[EdgeFact]:
        common = EdgeFact(source="", evidence="observed", job=job, location=activity.first)
        edges = [
            replace(
                common,
                source=self._asset(source, recipe.dialect),
                source_column=read,
                column=column,
                kind="value",
            )
            for column, source, read in recipe.columns
            if not (is_same(source, name) and column == read)
        ]
        others = [] if recipe.lines else [each for each in recipe.sources if not is_same(each, name)]
        return [*edges, *(replace(common, source=self._asset(each, recipe.dialect)) for each in others)]

    def _read(self, job: str, activity: Activity, recipe: Recipe) -> None:
        sql, namespace = script_of(recipe) if recipe.lines else (_queries(recipe), ())
        subject = f"{activity.tool} {activity.title or 'query'}" if activity.is_signed else "query"
        name = f"{subject} on {_label(job, recipe.sources)}"
        self._job(job, activity, recipe.sources)
        count = sum(sum(tally.days.values()) for tally in activity.uses.values())
        is_gone = any((table := self._tables.get(each)) and table.is_dropped for each in recipe.sources)
        if is_gone or (count < REPEATED and not activity.is_signed):
            for source in recipe.sources:
                if not (table := self._tables.get(source)) or not (table.is_dropped or table.fills):
                    self._asset(source, recipe.dialect)
            self._script(job, sql, job, activity, namespace=namespace, passing=True)
            return
        key = job.replace(":", "/")
        self._assets[key] = AssetFact(
            key=key,
            kind="query",
            name=name,
            platform=recipe.dialect,
            layer="consumer",
            owners=_owners(activity),
            url=activity.url,
            jobs=(job,),
        )
        self._script(job, sql, job, activity, namespace=namespace, asset=key)

    def _failure(self, job: str, activity: Activity) -> None:
        """A failure stands on its table until something else has written that."""
        name = activity.failed_on
        self._job(job, activity, [name] if name else [])
        fills = table.fills if (table := self._tables.get(name)) and not is_staging(name) else {}
        if fills and job not in fills and all(fill.at <= activity.at for fill in fills.values()):
            key = self._asset(name, activity.dialect)
            self._assets[key] = replace(self._assets[key], jobs=(*self._assets[key].jobs, job))

    def _script(
        self,
        key: str,
        sql: str,
        job: str,
        activity: Activity,
        *,
        namespace: tuple[str, ...],
        asset: str | None = None,
        passing: bool = False,
    ) -> None:
        self._scripts[key] = SqlFact(
            key=key,
            sql=sql,
            dialect=activity.dialect,
            namespace=namespace,
            asset=asset,
            evidence="observed",
            job=job,
            location=activity.first,
            passing=passing,
        )

    def _asset(self, name: Source, dialect: str) -> str:
        if isinstance(name, str):
            fact = AssetFact(key=name, kind="file", name=name)
        else:
            key = f"log/{dialect}/{quote_parts(name, dialect)}"
            fact = AssetFact(
                key=key, kind="source", name=name[-1], relation=name, platform=dialect, refers=True
            )
        return self._assets.setdefault(fact.key, fact).key

    def _job(self, job: str, activity: Activity, tables: Sequence[Source]) -> None:
        days = self._memory.expire_days if self._memory.summary.clock else None
        usage = (
            Usage(
                count=sum(tally.days.values()),
                user=user,
                tool=tool,
                days=None if tally.is_total else days,
                last_at=iso(tally.last),
            )
            for (user, tool), tally in activity.uses.items()
        )
        is_built = activity.title and not activity.read
        system = _SYSTEMS.get(activity.dialect, activity.dialect.title())
        self._jobs.setdefault(
            job,
            Job(
                id=job,
                name=activity.title if is_built and activity.title else _label(job, tables),
                system=activity.tool if is_built and activity.tool else system,
                kind="query",
                url=activity.url,
                owners=_owners(activity),
                last_seen=iso(max((tally.last for tally in activity.uses.values()), default=activity.at)),
                usage=tuple(usage),
            ),
        )

    def _losses(self) -> Iterable[Problem]:
        for gap, losses in sorted(self._memory.summary.losses.items()):
            count, (cause, remedy) = sum(losses.days.values()), _LOSSES[gap]
            subject = "1 logged statement is" if count == 1 else f"{count:,} logged statements are"
            message = (
                f"{subject} {cause}, such as {losses.example}. Only the tables that they name, and what the "
                f"warehouse recorded, are known of such statements. {remedy}"
            )
            yield Problem("unreadable_statements", None, self._input, message)
        if count := sum(self._memory.summary.too_old.values()):
            subject = "1 statement" if count == 1 else f"{count:,} statements"
            message = (
                f"{subject} ran over {self._memory.expire_days} days before the log's newest, and expired at "
                "once. To keep more, raise the input's expire_days in headwater.yml, run "
                f"`headwater forget {self._input}`, and scan again."
            )
            yield Problem("expired_statements", None, self._input, message)


def _committed(memory: Memory) -> dict[Source, Table]:
    """Return the tables as they are outside the transactions that are still open."""
    tables = dict(memory.tables)
    for key, session in memory.sessions.items():
        undos = session.transaction.undos if session.transaction and key[0] != UNNAMED else []
        for undo in reversed(undos):
            now = tables.get(undo.name)
            if not undo.is_temporary and (now is None or now.session == key):
                tables.pop(undo.name, None)
                tables.update({undo.name: undo.before} if undo.before else {})
    return tables


def _is_dlt_staging(table: Table) -> bool:
    """dlt keeps its staging tables, in a schema whose name dbt's own may share."""
    name, recipes = table.name, [fill.recipe for fill in table.fills.values()]
    if isinstance(name, str) or len(name) < 2 or not name[-2].endswith("_staging"):
        return False
    is_loaded = all(isinstance(source, str) for recipe in recipes for source in recipe.sources)
    return is_loaded and any(
        each.defines and "_dlt_id" in line.sql.lower() for each in recipes for line in each.lines
    )


def _label(job: str, tables: Sequence[Source]) -> str:
    names = [each if isinstance(each, str) else short_name(each) for each in tables[:1]]
    others = [f"and {len(tables) - 1} more"] if len(tables) > 1 else []
    return " ".join([*names, *others, f"({job[-6:]})"])


def _owners(activity: Activity) -> tuple[str, ...]:
    """The first users, who change less often than the most frequent."""
    return tuple(dict.fromkeys(user for user, _ in activity.uses if user))[:MOST_OWNERS]


def _queries(recipe: Recipe) -> str:
    """Return SQL that reads what the warehouse recorded of a query."""
    queries = []
    for source in recipe.sources:
        columns = [quote(read, recipe.dialect) for _, each, read in recipe.columns if each == source]
        name = (
            quoted(source, recipe.dialect) if isinstance(source, str) else quote_parts(source, recipe.dialect)
        )
        queries.append(f"SELECT {', '.join(columns) or 'count(*) AS row_count'} FROM {name}")
    return ";\n".join(queries)
