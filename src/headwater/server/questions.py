"""The routes that answer what the command line answers."""

import threading
from typing import Annotated

from fastapi import Depends, Query
from msgspec import Meta, Struct

from headwater import Lineage, sql_lineage
from headwater.export.site.documents import InputState, ListedProblem, WhatIf
from headwater.model.problems import Severity
from headwater.project import AssetDetails, AssetSummary, Diff, Impact, Trace
from headwater.project.site import Editions, Hit, Revision
from headwater.server.limits import DEEPEST, LONGEST_TEXT, LONGEST_TIME
from headwater.server.routing import PREFIX, Page, Routes, body_of, page

LARGEST_PAGE = 10_000
MOST_HITS = 200
MOST_SELECTORS = 100
HEAVY_AT_ONCE = 2

READING_POSTS = frozenset({f"{PREFIX}/sql"})

Target = Annotated[
    str, Query(min_length=1, max_length=LONGEST_TEXT, description="An asset, or asset.column.")
]
Time = Annotated[str | None, Query(max_length=LONGEST_TIME, description="An ISO 8601 date or time.")]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
Offset = Annotated[int, Query(ge=0, le=2**31)]
Drop = Annotated[bool, Query(description="The column or asset is removed.")]
Rename = Annotated[str | None, Query(max_length=LONGEST_TEXT, description="It gets this name.")]
Type = Annotated[str | None, Query(max_length=LONGEST_TEXT, description="The column gets this SQL type.")]
Selectors = Annotated[list[str], Query(default_factory=list, max_length=MOST_SELECTORS)]
RevisionNumber = Annotated[int, Query(ge=1, le=2**31, description="A number that `/revisions` lists.")]


class Script(Struct, forbid_unknown_fields=True):
    sql: Annotated[str, Meta(min_length=1)]
    dialect: str | None = None
    schema: dict[str, dict[str, str | None] | list[str]] | None = None
    """The columns of the tables that it reads."""


def question_routes(editions: Editions) -> Routes:
    routes = Routes("questions")
    # These parse SQL that may be large, and should leave the app its share of the machine.
    heavy = threading.Semaphore(HEAVY_AT_ONCE)

    @routes.add("GET", "/ls")
    def ls(
        select: Selectors, exclude: Selectors, limit: Limit = 1000, offset: Offset = 0
    ) -> Page[AssetSummary]:
        """List assets, by dbt's selection syntax."""
        return page(editions.project().ls(*select, exclude=exclude), limit, offset)

    @routes.add("GET", "/search")
    def search(
        q: Annotated[str, Query(min_length=1, max_length=LONGEST_TEXT, description="Words, or a URL.")],
        limit: Annotated[int, Query(ge=1, le=MOST_HITS)] = 20,
    ) -> list[Hit]:
        """Find assets and columns by name, description or URL."""
        return editions.current().search(q, limit)

    @routes.add("GET", "/show")
    def show(target: Target) -> AssetDetails:
        """Describe one asset or column."""
        return editions.project().show(target)

    @routes.add("GET", "/trace")
    def trace(
        target: Target,
        down: bool = False,
        depth: Annotated[int | None, Query(ge=0, le=DEEPEST, description="By default, to the end.")] = None,
        rows: Annotated[bool, Query(description="Also follow what decides the rows.")] = False,
        at: Time = None,
    ) -> Trace:
        """Walk from an asset or a column to its sources, or down to its consumers."""
        return editions.project().trace(target, down=down, depth=depth, rows=rows, at=at)

    @routes.add("GET", "/impact")
    def impact(target: Target, drop: Drop = False, rename: Rename = None, type: Type = None) -> Impact:
        """Say what a change would do. With no drop, rename or type, the change is one of values."""
        return editions.project().impact(target, drop=drop, rename=rename, type=type)

    @routes.add("GET", "/what-if")
    def what_if(
        id: Annotated[str, Query(max_length=LONGEST_TEXT, description="An asset's id.")],
        column: Annotated[str | None, Query(max_length=LONGEST_TEXT)] = None,
        drop: Drop = False,
        rename: Rename = None,
        type: Type = None,
    ) -> WhatIf:
        """Give an impact with its migration ticket, for an exact id and column."""
        return editions.current().what_if(id, column, drop=drop, rename=rename, type=type)

    @routes.add("GET", "/diff")
    def diff(base: RevisionNumber, head: RevisionNumber) -> Diff:
        """Say what changed between two revisions of the store, and its impact.

        Paths and git refs are not taken, since they would read the server's files.
        """
        with heavy:
            return editions.project().diff(f"scan:{base}", f"scan:{head}")

    @routes.add("GET", "/revisions")
    def revisions(limit: Limit = 1000, offset: Offset = 0) -> Page[Revision]:
        """List the store's revisions, the newest first."""
        return page(editions.revisions()[::-1], limit, offset)

    @routes.add("GET", "/problems")
    def problems(
        severity: Severity | None = None, limit: Limit = 1000, offset: Offset = 0
    ) -> Page[ListedProblem]:
        """List what the scans could not read or resolve."""
        found = editions.current().problems().problems
        return page([each for each in found if severity in (None, each.severity)], limit, offset)

    @routes.add("GET", "/inputs")
    def inputs() -> list[InputState]:
        """List the inputs, and how each one's latest scan went."""
        return editions.current().source.inputs

    @routes.add("POST", "/sql", body=Script)
    def sql(script: Annotated[Script, Depends(body_of(Script))]) -> Lineage:
        """Give the lineage of one script. Nothing is run or stored."""
        with heavy:
            return sql_lineage(script.sql, script.dialect, script.schema)

    return routes
