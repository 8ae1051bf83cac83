"""The routes of `pii`, `unused`, `lint` and `history`."""

import threading
from typing import Annotated

from fastapi import Query

from headwater.project import HistoryEvent, LintReport, PiiReport, UnusedReport
from headwater.project.site import Editions
from headwater.server.limits import LONGEST_TEXT
from headwater.server.questions import HEAVY_AT_ONCE, Limit, Offset, Selectors, Time
from headwater.server.routing import Page, Routes, page


def audit_routes(editions: Editions) -> Routes:
    routes = Routes("audit")
    # Each of these walks the whole graph.
    heavy = threading.Semaphore(HEAVY_AT_ONCE)

    @routes.add("GET", "/pii")
    def pii(
        select: Selectors,
        exclude: Selectors,
        all: Annotated[bool, Query(description="Also list aggregates and cleared columns.")] = False,
        suggest: Annotated[bool, Query(description="List unmarked columns that look personal.")] = False,
        erasure: Annotated[str | None, Query(max_length=LONGEST_TEXT, description="A type, or all.")] = None,
        at: Time = None,
    ) -> PiiReport:
        """Say where personal data is, in what form, and how it got there."""
        with heavy:
            return editions.project().pii(
                *select, exclude=exclude, all=all, suggest=suggest, erasure=erasure, at=at
            )

    @routes.add("GET", "/unused")
    def unused(select: Selectors, exclude: Selectors) -> UnusedReport:
        """List the columns and assets that reach no consumer."""
        with heavy:
            return editions.project().unused(*select, exclude=exclude)

    @routes.add("GET", "/lint")
    def lint(select: Selectors, exclude: Selectors, rule: Selectors) -> LintReport:
        """Check that the lineage is healthy. No link is tried, and no baseline is written."""
        with heavy:
            return editions.project().lint(*select, exclude=exclude, rules=rule)

    @routes.add("GET", "/history")
    def history(
        target: Annotated[str | None, Query(max_length=LONGEST_TEXT, description="By default, all.")] = None,
        since: Time = None,
        revisions: Annotated[
            int, Query(ge=1, le=2**31, description="The newest so many that changed it.")
        ] = 100,
        limit: Limit = 1000,
        offset: Offset = 0,
    ) -> Page[HistoryEvent]:
        """List what changed and when, the newest first."""
        with heavy:
            return page(editions.project().history(target, since=since, limit=revisions), limit, offset)

    return routes
