"""Writes each sync as a SELECT from its model, so that the SQL engine says what a change breaks."""

import re

from msgspec.structs import replace

from headwater.model.facts import AssetFact, Facts, SqlFact
from headwater.model.jobs import Job
from headwater.model.names import DIALECTS, GENERIC, dialect_named, listed_column, quote, table_name
from headwater.model.problems import Problem
from headwater.model.runs import Run
from headwater.readers.hightouch.mappings import Mapping, mappings_of
from headwater.readers.hightouch.workspace import Model, Sync, Workspace
from headwater.readers.loading.runs import seen
from headwater.readers.loading.systems import platform_of
from headwater.readers.sql_text import identifier

_MODEL = "__hightouch__model"
_DECLARE = "Declare its edges in headwater.yml."


def facts_of(workspace: Workspace, name: str, dialect: str | None, schema: str | None) -> Facts:
    writing = _Writing(workspace, f"hightouch/{name}", dialect, schema)
    for slug in sorted(workspace.models):
        writing.add_model(workspace.models[slug])
    for sync in sorted(workspace.syncs, key=lambda each: each.slug):
        writing.add_sync(sync)
    return Facts(
        assets=tuple(writing.assets),
        scripts=tuple(writing.scripts),
        jobs=seen(writing.jobs, writing.runs),
        runs=tuple(writing.runs),
        problems=tuple(workspace.problems),
    )


class _Writing:
    def __init__(self, workspace: Workspace, prefix: str, dialect: str | None, schema: str | None) -> None:
        self.assets: list[AssetFact] = []
        self.scripts: list[SqlFact] = []
        self.jobs: list[Job] = []
        self.runs: list[Run] = []
        self._models, self._prefix = workspace.models, prefix
        self._dialect, self._schema = dialect, schema

    def add_model(self, model: Model) -> None:
        """One that only points at a table is no asset: its syncs read that table."""
        if model.table:
            return
        key, place = self._key(model), model.file or model.url
        problems = []
        if model.sql:
            self.scripts.append(replace(self._script(key, model.sql, model, model), template=model.text))
        elif parent := self._models.get(model.parent or ""):
            self.scripts.append(self._select(key, "*", parent, model))
            message = f"this audience's conditions are not followed. {_DECLARE}"
            problems.append(Problem("unsupported_expression", None, place, message))
        else:
            message = f"this model has no SQL, table or dbt model that headwater can follow. {_DECLARE}"
            problems.append(Problem("unsupported_sql", None, place, message))
        self.assets.append(
            AssetFact(
                key=key,
                kind="query",
                name=f"Hightouch model {model.name}",
                layer="consumer",
                description=model.description,
                file=model.file,
                url=model.url,
                problems=tuple(problems),
            )
        )

    def add_sync(self, sync: Sync) -> None:
        key, place = f"{self._prefix}/{sync.slug}", sync.file or sync.url
        job = Job(
            id=key.replace("/", ":", 1),
            name=sync.slug,
            system="Hightouch",
            kind="sync",
            url=sync.url,
            file=sync.file,
            schedule=sync.schedule,
            paused=sync.paused,
        )
        self.jobs.append(job)
        self.runs += [replace(run, job=job.id) for run in sync.runs]
        if model := self._models.get(sync.model):
            gaps = [
                Problem("unsupported_expression", None, place, gap) for gap in self._map(key, sync, model)
            ]
        else:
            message = (
                f'its model "{sync.model}" is missing or can\'t be read. Restore it, or correct the sync.'
            )
            gaps = [Problem("unknown_target", None, place, message)]
        about = {
            name: value for name in ("object", "mode") if isinstance(value := sync.config.get(name), str)
        }
        self.assets.append(
            AssetFact(
                key=key,
                kind="sync",
                name=sync.slug,
                description=" ".join(filter(None, ("Sends to", sync.destination, about.get("object")))) + ".",
                details={"destination": sync.destination, **about},
                file=sync.file,
                url=sync.url,
                jobs=(job.id,),
                problems=tuple(gaps),
            )
        )

    def _map(self, key: str, sync: Sync, model: Model) -> list[str]:
        """Add the sync's SQL, and return what it leaves out."""
        dialect = self._dialect_of(model)
        mappings = list(mappings_of(sync.config))
        gaps = [
            f'the mapping of "{each.field}" does not name all its columns. {_DECLARE}'
            for each in mappings
            if not each.is_whole
        ]
        used = {name.lower() for each in mappings for name in each.columns} | {
            (model.primary_key or "").lower()
        }
        mappings += [Mapping(name, (name,)) for name in sync.referenced if name.lower() not in used]
        sends_all = sync.config.get("autoSyncColumns") is True
        if not sends_all and not mappings:
            gaps.append(f"this sync has no mapping that headwater knows, and may send any column. {_DECLARE}")
        fields: dict[str, list[Mapping]] = {}
        for each in mappings:
            if not (sends_all and [name.lower() for name in each.columns] == [each.field.lower()]):
                fields.setdefault(listed_column(each.field, dialect), []).append(each)
        outputs = [f"{_value(own, dialect)} as {quote(own[0].field, dialect)}" for own in fields.values()]
        script = self._select(key, ", ".join(["*"] * (sends_all or not mappings) + outputs), model, sync)
        # Hightouch tells rows apart by the key, and leaves out those that have none.
        where = f" where {_column(model.primary_key, dialect)} is not null" if model.primary_key else ""
        self.scripts.append(
            replace(
                script,
                sql=script.sql + where,
                formulas={
                    name: own[0].template for name, own in fields.items() if len(own) == 1 and own[0].template
                },
                places={name: place for name, own in fields.items() if (place := _place(sync, own[0]))},
            )
        )
        return gaps

    def _select(self, key: str, outputs: str, model: Model, owner: Model | Sync) -> SqlFact:
        script = self._script(key, f"select {outputs} from {model.table or _MODEL}", model, owner)
        return replace(script, generated=True, stand_ins={} if model.table else {_MODEL: self._key(model)})

    def _script(self, key: str, sql: str, model: Model, owner: Model | Sync) -> SqlFact:
        dialect = self._dialect_of(model)
        namespace = table_name(self._schema or "", dialect)
        if len(namespace) == 1 and model.database:
            namespace = (*table_name(model.database, dialect), *namespace)
        return SqlFact(
            key=key,
            sql=sql,
            dialect=dialect,
            asset=key,
            namespace=namespace,
            file=owner.file,
            location=None if owner.file else owner.url,
        )

    def _key(self, model: Model) -> str:
        return f"{self._prefix}/{model.slug}/model"

    def _dialect_of(self, model: Model) -> str:
        return platform_of(model.source_type) or (dialect_named(self._dialect) if self._dialect else GENERIC)


def _column(name: str, dialect: str) -> str:
    """Hightouch spells a column as the warehouse returns it."""
    is_plain = listed_column(name, dialect) == name.lower() and (
        name.islower() or DIALECTS[dialect].columns != "kept"
    )
    return identifier(name, dialect) if is_plain else quote(name, dialect)


def _value(mappings: list[Mapping], dialect: str) -> str:
    columns = list(dict.fromkeys(_column(name, dialect) for each in mappings for name in each.columns))
    if len(columns) == 1 and not any(each.template for each in mappings):
        return columns[0]
    return f"mapping({', '.join(columns)})" if columns else "null"


def _place(sync: Sync, mapping: Mapping) -> str | None:
    """Return the line that names the field, where only one does."""
    named = rf"""^[ -]*to: *["']?{re.escape(mapping.field)}["']? *$"""
    found = list(re.finditer(named, sync.text or "", re.MULTILINE))
    return (
        f"{sync.file}:{(sync.text or '').count(chr(10), 0, found[0].start()) + 1}"
        if len(found) == 1
        else None
    )
