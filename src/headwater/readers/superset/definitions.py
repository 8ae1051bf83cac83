"""What an export or the API holds, in one shape."""

from dataclasses import dataclass, field
from typing import NamedTuple

from headwater.readers.loose import Data


class Database(NamedTuple):
    backend: str
    """As SQLAlchemy names it."""
    name: str | None = None
    """Of the warehouse's database, where the connection gives it."""
    schema: str | None = None


class Definition(NamedTuple):
    data: Data
    file: str | None = None
    parent: str | None = None
    """The id of a dataset's database, or of a chart's dataset."""
    charts: tuple[str, ...] = ()
    """The ids of a dashboard's charts, beyond those that its layout gives by uuid."""


@dataclass
class Site:
    """Everything is by its id: a uuid in an export, and a number on a server."""

    databases: dict[str, Database] = field(default_factory=dict)
    datasets: dict[str, Definition] = field(default_factory=dict)
    charts: dict[str, Definition] = field(default_factory=dict)
    dashboards: dict[str, Definition] = field(default_factory=dict)
