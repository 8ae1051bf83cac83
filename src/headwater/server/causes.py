"""The routes of `why`."""

import threading
from typing import Annotated

from fastapi import Depends, Query
from msgspec import Meta, Struct

from headwater.project import Why
from headwater.project.site import Editions
from headwater.server.limits import LONGEST_TEXT, LONGEST_TIME
from headwater.server.questions import Target
from headwater.server.routing import Routes, body_of


class Suspicion(Struct, kw_only=True, forbid_unknown_fields=True):
    target: Annotated[str, Meta(min_length=1, max_length=LONGEST_TEXT)]
    expected: float | None = None
    """What the column should add up to."""
    since: Annotated[str, Meta(max_length=LONGEST_TIME)] | None = None
    """When it was last right."""
    dry_run: bool = False


def cause_routes(editions: Editions) -> Routes:
    routes = Routes("why")
    # Each question has a budget of queries, which several at once would multiply.
    probing = threading.Lock()

    @routes.add("GET", "/why")
    def stored_causes(
        target: Target,
        since: Annotated[
            str | None, Query(max_length=LONGEST_TIME, description="When it was last right.")
        ] = None,
    ) -> Why:
        """Rank the causes that the store knows of. No warehouse is asked."""
        return editions.project().why(target, since=since, probe=False)

    @routes.add("POST", "/why", body=Suspicion)
    def measured_causes(asked: Annotated[Suspicion, Depends(body_of(Suspicion))]) -> Why:
        """Also measure the warehouse. Its queries may cost money, so a token that only reads is refused."""
        with probing:
            return editions.project().why(
                asked.target, expected=asked.expected, since=asked.since, dry_run=asked.dry_run
            )

    return routes
