"""What readers yield. Facts point at each other by keys, which are unique within one input."""

import hashlib
from typing import Any

from msgspec import Struct, msgpack

from headwater.model.assets import AssetKind, Column, DbtNode, Layer, Test
from headwater.model.declarations import Declarations
from headwater.model.edges import EdgeKind, Evidence, Role
from headwater.model.jobs import Job
from headwater.model.names import TableName
from headwater.model.problems import Problem
from headwater.model.runs import Run


class EdgeFact(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An edge into an asset that its system states outright, so that there is no SQL to bind.

    Columns match in any letter case, and an open asset gains them. The table edge is implied.
    """

    source: str
    """The key of the upstream asset."""
    source_column: str | None = None
    column: str | None = None
    kind: EdgeKind = "table"
    role: Role | None = None
    formula: str | None = None
    location: str | None = None
    path: str | None = None
    certain: bool = True
    evidence: Evidence = "parsed"
    job: str | None = None


class AssetFact(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One input's description of an asset. Facts that name the same relation become one asset."""

    key: str
    kind: AssetKind
    name: str
    relation: TableName = ()
    """Folded. Empty for what is no relation, such as a metric or an ephemeral model."""
    platform: str | None = None
    """The dialect of the warehouse that holds it."""
    server: str | None = None
    """The address or namespace that holds it, as in `postgres://db.example.com:5432`, without credentials."""
    refers: bool = False
    """It names a relation as a query does: it means the one that another input defines, if only one fits."""
    aliases: tuple[str, ...] = ()
    """Its other names. A dbt exposure is this asset if its URL is among them, or is `url`."""
    columns: tuple[Column, ...] | None = None
    """All its columns, folded and in order, where a catalog or a file's header gives them."""
    column_order: tuple[str, ...] = ()
    """The order that the table keeps, in whatever order its SQL gives the same columns."""
    documented: tuple[Column, ...] = ()
    """What people wrote about some columns. Matched in any letter case."""
    reads: tuple[str, ...] = ()
    """Keys of the assets that it depends on. Each becomes a table edge."""
    reads_evidence: Evidence = "parsed"
    edges: tuple[EdgeFact, ...] = ()
    layer: Layer | None = None
    description: str | None = None
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    file: str | None = None
    url: str | None = None
    loader: str | None = None
    materialization: str | None = None
    meta: dict[str, Any] = {}
    details: dict[str, Any] = {}
    dbt: DbtNode | None = None
    tests: tuple[Test, ...] = ()
    jobs: tuple[str, ...] = ()
    """Ids of the jobs whose runs or usage are this asset's."""
    problems: tuple[Problem, ...] = ()
    """Why its lineage is missing, such as `not_compiled`. Linking fills in `table` and `id`."""


class SqlFact(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """SQL to bind."""

    key: str
    sql: str
    dialect: str
    file: str | None = None
    """The file that a person edits."""
    asset: str | None = None
    """The key of the asset that a bare query defines. That asset's reading of itself is no edge."""
    name: str | None = None
    """Without `asset`: the dotted name for the result of a bare query."""
    namespace: TableName = ()
    """The `(database, schema)` or `(schema,)` that unqualified names are looked up in."""
    stand_ins: dict[str, str] = {}
    """Lower-case names in the SQL that mean an asset, by its key. A CTE of such a name is passed over."""
    template: str | None = None
    """The text of `file`, where `sql` was compiled from it. Lines are mapped back to it."""
    compiled_file: str | None = None
    """The place to give for a line of `sql` that is not in the template."""
    generated: bool = False
    """The reader wrote this SQL, so without `lines` only `file` is given as the place."""
    stored: bool = False
    """The result of its bare query is kept as a table or a view."""
    checks: bool = False
    """It is a test's query. It writes nothing, and is bound only to see whether a change breaks it."""
    evidence: Evidence = "parsed"
    """`observed` for SQL from a log or an event. Where a table also has code, that decides its columns."""
    job: str | None = None
    """The id of the job that runs it. What it writes gets that job, and what it reads gets its usage."""
    location: str | None = None
    """The place to give for all of it, such as a query id or a URL, where it is in no file."""
    formulas: dict[str, str] = {}
    """For some columns, the formula as its author wrote it, to show in place of generated SQL.

    A clause goes by its role and the column that it names, in lower case: `filter:status`.
    """
    places: dict[str, str] = {}
    """For some columns, the line that defines them."""
    lines: tuple[str, ...] = ()
    """The place of each line, where the SQL was gathered from other code."""
    guessed: tuple[str, ...] = ()
    """The columns of its result whose edges are uncertain. `*` means all, and that it may have others."""
    adds: bool = False
    """Its result is added to `asset`, and so does not decide that asset's columns."""
    passing: bool = False
    """It is a query that makes no asset and no edge. It is bound only to see which columns it reads."""
    superseded: tuple[TableName, ...] = ()
    """Tables that it wrote, and that have been dropped or rebuilt since. It gives them nothing."""


class Facts(Struct, frozen=True, kw_only=True):
    """All that one input says."""

    assets: tuple[AssetFact, ...] = ()
    scripts: tuple[SqlFact, ...] = ()
    declarations: Declarations | None = None
    problems: tuple[Problem, ...] = ()
    """Those of the input as a whole, or of a file that gave no asset."""
    runs: tuple[Run, ...] = ()
    jobs: tuple[Job, ...] = ()
    interrupted: str | None = None
    """Why a stream stopped early. Its facts are kept, and the input counts as failed."""


Digests = dict[tuple[str, str, str], bytes]
"""The digests of facts, by input, `asset` or `script`, and key."""

_encode = msgpack.Encoder().encode


def digest(record: object) -> bytes:
    """Return a short fingerprint of a record, or of plain data that holds records."""
    return hashlib.sha256(_encode(record)).digest()[:16]


def digest_of(encoded: bytes) -> bytes:
    """Return the `digest` of a record that is already in MessagePack."""
    return hashlib.sha256(encoded).digest()[:16]
