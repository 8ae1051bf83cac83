"""Assets, their columns and their tests."""

from typing import Any, Literal

from msgspec import Struct

from headwater.model.names import TableName

AssetKind = Literal[
    "source",
    "seed",
    "model",
    "snapshot",
    "table",
    "view",
    "api",
    "topic",
    "file",
    "semantic_model",
    "metric",
    "chart",
    "dashboard",
    "sync",
    "query",
    "notebook",
    "ml",
    "application",
    "export",
]
FIELDED = frozenset({"semantic_model", "metric", "chart"})
"""A BI tool puts their fields into the query of whatever uses those fields, and leaves the others out."""
Layer = Literal["source", "staging", "intermediate", "mart", "consumer"]

Coverage = Literal["origin", "full", "partial", "table", "unknown"]
"""How well the way into an asset is known.

`origin`: nothing feeds it. `full`: column by column. `partial`: by column, with problems or guesses.
`table`: its system tells only which assets it reads, as for a dbt exposure. `unknown`: it has code
that could not be analysed, so only its table edges are known.
"""


class Column(Struct, frozen=True):
    name: str
    type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    pii: bool = False
    pii_type: str | None = None
    meta: dict[str, Any] | None = None
    certain: bool = True
    """False for a column that is only a candidate for an ambiguous name."""

    @property
    def deprecation(self) -> str | None:
        """What `meta.deprecated` advises, which may be nothing. None if the column is not deprecated."""
        flag = (self.meta or {}).get("deprecated")
        if not flag or str(flag).lower() in ("false", "no"):
            return None
        return "" if str(flag).lower() in ("true", "yes") else str(flag)


COLUMN_TESTS = frozenset({"unique", "not_null", "accepted_values", "relationships"})
"""The types of test that come with dbt. They name no columns but those that they are given."""
KEY_TESTS = ("unique", "unique_combination_of_columns", "expect_compound_columns_to_be_unique")


class Test(Struct, frozen=True):
    """A check on an asset. Its results are the runs of `job`."""

    __test__ = False  # Not a pytest class.

    job: str
    name: str
    type: str
    """`unique`, `not_null`, `relationships`, another generic test's name, or `singular`."""
    columns: tuple[str, ...] = ()
    """The columns of this asset that the test names."""
    severity: str = "error"
    file: str | None = None
    script: str | None = None
    """The key of its own SQL, for a test that may name more than `columns`."""
    names_asset: bool = False
    """It refers to this asset by name, and is not written under it."""


class DbtNode(Struct, frozen=True):
    """What dbt's selection syntax needs to know. One asset can be several nodes: a seed and a source."""

    unique_id: str
    resource_type: str
    package: str
    name: str
    fqn: tuple[str, ...] = ()
    file: str | None = None
    source_name: str | None = None
    group: str | None = None
    access: str | None = None
    version: str | None = None
    latest_version: str | None = None
    described_in: str | None = None
    """The YAML file that gives a model's description, columns and tests."""


class Script(Struct, frozen=True, gc=False):
    """Where the SQL that writes an asset is kept: an input's name, and the key of a `SqlFact` in it."""

    input: str
    key: str


class Asset(Struct, frozen=True, kw_only=True):
    """Anything that has columns or reads them: a table, a file, a metric, a dashboard."""

    id: str
    table: str
    """`schema.table` for a relation, and the asset's own name for anything else."""
    kind: AssetKind
    layer: Layer
    coverage: Coverage = "origin"
    open: bool = False
    """It may have more columns than are known."""
    relation: TableName = ()
    platform: str | None = None
    server: str | None = None
    """The address or namespace that holds it, where an input gives one."""
    aliases: tuple[str, ...] = ()
    """Its other names: dbt's, a title, other spellings of the relation."""
    description: str | None = None
    owners: tuple[str, ...] = ()
    """Each is a name, an address, or `Name <address>`."""
    tags: tuple[str, ...] = ()
    file: str | None = None
    url: str | None = None
    loader: str | None = None
    materialization: str | None = None
    meta: dict[str, Any] = {}
    """The user's own keys."""
    details: dict[str, Any] = {}
    """What only some systems have, such as an exposure's `maturity` or a source's `freshness`."""
    dbt: tuple[DbtNode, ...] = ()
    tests: tuple[Test, ...] = ()
    jobs: tuple[str, ...] = ()
    """The jobs whose runs build or measure it."""
    scripts: tuple[Script, ...] = ()
    inputs: tuple[str, ...] = ()
    keys: tuple[Script, ...] = ()
    """The keys that inputs' SQL may know it by, where they are not its id or its aliases."""
    stated_by: tuple[str, ...] = ()
    """The inputs that state its column edges outright, so that there is no SQL to bind again."""
