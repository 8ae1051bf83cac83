"""What replay remembers. None of it is a literal's value, a comment or a credential."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from headwater.model.names import TableName

Source = TableName | str
"""A table, or the path of a file."""
Gap = Literal["cut", "redacted", "unparsable", "unseen"]
"""Why SQL can't be bound. `unseen`: it reads a staging table whose own SQL is not in the log."""


class Place(NamedTuple):
    """Where names that are not qualified are looked up."""

    database: str | None = None
    schemas: tuple[str, ...] = ()


NOWHERE = Place()


class Line(Struct, frozen=True, array_like=True, gc=False):
    """One masked statement."""

    sql: str
    place: Place = NOWHERE


class Recipe(Struct, frozen=True, array_like=True, gc=False):
    """One write or read, with all that filled the temporary and staging tables which it reads."""

    job: str
    dialect: str
    lines: tuple[Line, ...]
    """Empty where the SQL is not to be had."""
    sources: tuple[Source, ...]
    columns: tuple[tuple[str, Source, str], ...] = ()
    """What the warehouse recorded, each as `(column, source, source column)`. A read's column is empty."""
    staged: tuple[TableName, ...] = ()
    """The staging tables that its lines create, and that are no temporary ones."""
    temporaries: tuple[TableName, ...] = ()
    origin: Source = ()
    """The name that its lines give the table, which may have been renamed since."""
    defines: bool = False
    is_view: bool = False
    has_rows: bool = True
    gap: Gap | None = None
    targets: tuple[TableName, ...] = ()
    """The lasting tables that it writes, if they are several."""


class Fill(Struct, frozen=True, array_like=True, gc=False):
    recipe: Recipe
    at: float
    order: int
    through: Recipe | None = None
    """The same, looking through the tables of `dropped`."""
    dropped: tuple[tuple[TableName, tuple[str, ...]], ...] = ()
    """Short-lived tables that it read, each with the jobs that had filled it."""

    @property
    def deepest(self) -> Recipe:
        return self.through or self.recipe


class Table(Struct, array_like=True, gc=False):
    """What a table or a file holds now."""

    name: Source
    fills: dict[str, Fill] = field(default_factory=dict)
    """By job."""
    at: float = 0.0
    """When it last changed."""
    since: float = 0.0
    """When it was last rebuilt or dropped. A write from before then comes too late."""
    born: float | None = None
    """When the log created it."""
    is_dropped: bool = False
    is_emptied: bool = False
    """Its rows are gone, and its fills go as soon as a new one comes."""
    readers: set[Source] = field(default_factory=set)
    """While it is young, the tables that were filled from it."""
    session: str = ""
    """The last to change it."""


class Tally(Struct, array_like=True, gc=False):
    last: float = 0.0
    days: dict[int, int] = field(default_factory=dict)
    is_total: bool = False
    """Its first count came from a row of totals, and so covers an unknown time."""


class Activity(Struct, array_like=True, gc=False):
    """The runs of one shape."""

    dialect: str
    first: str
    """The id or the time of the first that was seen. It stays, so that facts don't move."""
    title: str | None = None
    """What signed it: a dbt node, a task or a chart."""
    tool: str | None = None
    url: str | None = None
    is_signed: bool = False
    at: float = 0.0
    uses: dict[tuple[str | None, str | None], Tally] = field(default_factory=dict)
    """By user and tool."""
    read: Recipe | None = None
    failed_on: TableName = ()
    """The table that it meant to write, if its last run failed."""
    has_failed: bool = False


class Undo(Struct, frozen=True, array_like=True, gc=False):
    name: Source
    before: Table | None
    is_temporary: bool


class Transaction(Struct, array_like=True, gc=False):
    place: Place | None
    """The session's, as it will be again after a rollback."""
    keeps_place: bool = True
    undos: list[Undo] = field(default_factory=list)
    savepoints: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each, how many undos and runs there were."""
    runs: list[tuple[str, str, float, float | None, int | None]] = field(default_factory=list)
    """The job, id, start, end and rows of each write."""
    is_aborted: bool = False


class Session(Struct, array_like=True, gc=False):
    at: float = 0.0
    temporaries: dict[str, Table] = field(default_factory=dict)
    """By the last part of their names."""
    place: Place | None = None
    basis: tuple[str | None, str | None] = (None, None)
    """The database and schema that the log gave when `place` was chosen. If they change, they count."""
    transaction: Transaction | None = None
    prepared: dict[str, str] = field(default_factory=dict)

    @property
    def is_plain(self) -> bool:
        return not (self.temporaries or self.place or self.transaction or self.prepared)


class Losses(Struct, array_like=True, gc=False):
    """The statements that one gap kept from being bound."""

    example: str
    days: dict[int, int] = field(default_factory=dict)


class Summary(Struct, gc=False):
    clock: float = 0.0
    """The time of the newest statement. Zero for a log with no times."""
    order: int = 0
    losses: dict[Gap, Losses] = field(default_factory=dict)
    too_old: dict[int, int] = field(default_factory=dict)
    """How many statements expired in the very scan that brought them, by the newest day of that scan."""
