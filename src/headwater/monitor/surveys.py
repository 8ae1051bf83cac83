"""Decides what to measure of a table, and writes the one query that does it."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from headwater.model.assets import KEY_TESTS, Asset
from headwater.model.names import quote, quote_parts
from headwater.monitor.settings import Limits

MOST_COLUMNS = 100
MOST_KEYS = 4

_DOUBLES = {"bigquery": "float64", "postgres": "double precision", "redshift": "double precision"}
_WHOLE = r"u?(?:tiny|small|big|huge|byte)?int(?:eger|\d+)?|long|short|byte|(?:big)?(?:numeric|decimal)|number"
_FLOATING = r"real|float\d*|double(?: precision)?"
_NUMERIC = re.compile(rf"(?:{_WHOLE}|(?P<floating>{_FLOATING}))(?:\([\d, ]+\))?", re.IGNORECASE)
_TEMPORAL = re.compile(r"(?:timestamp|date)[^\[]*", re.IGNORECASE)
# The mean of these says nothing.
_LABEL = re.compile(r"(?i:(?:^|_)(?:id|key|sk|pk|fk|uuid|code|zip|year|month|week|day|at|ts))$|[a-z]Id$|^_")
_KEY = re.compile(r"(?i:_(?:id|key|sk|pk))$|[a-z]Id$")
_LOADERS_COLUMNS = (
    "_fivetran_synced",
    "_airbyte_extracted_at",
    "_airbyte_emitted_at",
    "_sdc_batched_at",
    "_etl_loaded_at",
    "_loaded_at",
    "loaded_at",
)


class Field(NamedTuple):
    spelling: str
    """The column's name, exactly as the warehouse has it."""
    type: str


class Key(NamedTuple):
    columns: tuple[str, ...]
    is_declared: bool
    """Otherwise it is a guess, which counts only if the history bears it out."""

    @property
    def name(self) -> str:
        return ", ".join(self.columns)


class Survey(NamedTuple):
    newest: str | None = None
    """SQL for the time at which a row was loaded."""
    nullable: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    keys: tuple[Key, ...] = ()
    where: str | None = None
    unknown: tuple[str, ...] = ()
    """Columns that the settings name, and the table lacks."""


def survey_of(
    asset: Asset,
    limits: Limits,
    fields: Mapping[str, Field],
    dialect: str,
    *,
    read: Collection[str] = (),
    personal: Collection[str] = (),
) -> Survey:
    """The columns that others `read` come first. The values of `personal` ones are left alone."""
    spellings = {name.lower(): name for name in fields} | {name: name for name in fields}

    def known(names: Collection[str]) -> tuple[str, ...]:
        found = (spellings.get(name) or spellings.get(name.strip('"`').lower()) for name in names)
        return tuple(name for name in found if name)

    wanted = (
        sorted(fields, key=lambda name: name not in read) if limits.columns is None else known(limits.columns)
    )
    wanted = wanted[:MOST_COLUMNS]
    # A key of which a column is missing would be another key.
    keys: dict[frozenset[str], Key] = {}
    for key in _keys(asset, limits, list(fields)):
        if key.columns and len(columns := known(key.columns)) == len(key.columns):
            keys.setdefault(frozenset(columns), Key(columns, key.is_declared))
    numeric = [name for name in wanted if _NUMERIC.fullmatch(fields[name].type) and name not in personal]
    if limits.columns is None:
        numeric = [name for name in numeric if not _LABEL.search(name) and frozenset([name]) not in keys]
    stated = limits.loaded_at or asset.details.get("loaded_at_field")
    # A model only passes a loader's column on, and its filters may hold the newest rows back.
    guessed = known(_LOADERS_COLUMNS) if asset.layer == "source" else ()
    times = (
        known([stated]) if stated else [name for name in guessed if _TEMPORAL.fullmatch(fields[name].type)]
    )
    is_expression = bool(stated and not times and not re.fullmatch(r'["`]?\w+["`]?', stated))
    newest = f"{stated}\n" if is_expression else quote(fields[times[0]].spelling, dialect) if times else None
    if newest and (condition := asset.details.get("freshness", {}).get("filter")):
        newest = f"case when {condition}\nthen {newest} end"
    named = [
        *(limits.columns or ()),
        *(limits.key or ()),
        *([stated] if stated and not is_expression else []),
    ]
    return Survey(
        newest=newest if "freshness" in limits.checks else None,
        nullable=tuple(wanted) if "nulls" in limits.checks else (),
        numeric=tuple(numeric) if "distribution" in limits.checks else (),
        keys=tuple(keys.values())[:MOST_KEYS] if "uniqueness" in limits.checks else (),
        where=limits.where,
        unknown=tuple(name for name in named if not known([name])),
    )


def _keys(asset: Asset, limits: Limits, names: list[str]) -> list[Key]:
    if limits.key is not None:
        return [Key(limits.key, True)]
    # A `unique` test with more columns has a filter or an expression. One that only warns expects to fail.
    tested = [
        Key(test.columns, test.severity == "error" and (test.type != "unique" or len(test.columns) == 1))
        for test in asset.tests
        if test.type.rpartition(".")[2] in KEY_TESTS and not test.names_asset
    ]
    if asset.kind == "snapshot":
        return [*tested, Key(("dbt_scd_id",), False)]
    own = re.sub(r"^(?:stg|fct|dim|int|raw)_|s$", "", asset.relation[-1].lower())
    guesses = ["id", "uuid", f"{own}_id", *filter(_KEY.search, names[:1])]
    merged_by = Key(tuple(asset.details.get("unique_key") or ()), False)
    return [*tested, merged_by, *(Key((name,), False) for name in guesses)]


def survey_sql(survey: Survey, spelling: tuple[str, ...], fields: Mapping[str, Field], dialect: str) -> str:
    """Every result is an aggregate. Its name holds the column's position, so that no name needs quoting."""
    source = quote_parts(spelling, dialect) + (f" where ({survey.where}\n)" if survey.where else "")
    names = {name: quote(field.spelling, dialect) for name, field in fields.items()}
    results = ["count(*) as row_count", *([f"max({survey.newest}) as newest"] if survey.newest else [])]
    results += (f"count({names[name]}) as present_{at}" for at, name in enumerate(survey.nullable))
    for at, name in enumerate(survey.numeric):
        value = f"cast({names[name]} as {_DOUBLES.get(dialect, 'double')})"
        # One NaN or infinity would void the mean, or stop the query. Only PostgreSQL's decimals hold them.
        if (kind := _NUMERIC.fullmatch(fields[name].type)) and (kind["floating"] or dialect == "postgres"):
            value = f"case when abs({value}) < 1e140 then {value} end"
        results += (
            f"count({value}) as numbers_{at}",
            f"avg({value}) as mean_{at}",
            f"stddev_pop({value}) as spread_{at}",
        )
    for at, key in enumerate(survey.keys):
        columns = ", ".join(names[name] for name in key.columns)
        if len(key.columns) == 1:
            results.append(f"count({columns}) - count(distinct {columns}) as duplicates_{at}")
        else:
            # The engines share no way to count distinct pairs.
            distinct = f"select count(*) from (select distinct {columns} from {source}) distinct_keys"
            results.append(f"count(*) - ({distinct}) as duplicates_{at}")
    return "select\n    " + ",\n    ".join(results) + f"\nfrom {source}"
