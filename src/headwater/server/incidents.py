"""The routes of the monitor: incidents, the measurements behind them, and each asset's health."""

from typing import Annotated

from fastapi import Depends, Query
from msgspec import Struct

from headwater.model.incidents import Action, Incident
from headwater.project import HealthMarks, IncidentDetails, Series, Why
from headwater.project.monitoring import investigate
from headwater.project.site import Editions
from headwater.server.limits import LONGEST_TEXT
from headwater.server.routing import Page, Routes, body_of, page


class IncidentAction(Struct, kw_only=True, forbid_unknown_fields=True, rename={"lasting": "for"}):
    action: Action
    lasting: str | None = None
    """For `mute`: a duration, such as `12h`."""
    note: str | None = None


def incident_routes(editions: Editions) -> Routes:
    routes = Routes("monitor")

    @routes.add("GET", "/incidents")
    def incidents(
        closed: Annotated[bool, Query(description="List the closed ones too, the newest first.")] = False,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0)] = 0,
    ) -> Page[Incident]:
        """List the incidents that are open, acknowledged or muted, the gravest first."""
        return page(editions.project().incidents(closed=closed), limit, offset)

    @routes.add("GET", "/incidents/{id}")
    def incident(id: int) -> IncidentDetails:
        """Describe an incident, with its measurements against their bands, its stored causes and alerts."""
        return editions.project().incident(id)

    @routes.add("POST", "/incidents/{id}/actions", body=IncidentAction)
    def act_on_incident(
        id: int, asked: Annotated[IncidentAction, Depends(body_of(IncidentAction))]
    ) -> Incident:
        """Acknowledge, mute or unmute an incident, or accept it as the new normal."""
        return editions.project().act_on(id, asked.action, lasting=asked.lasting, note=asked.note)

    @routes.add("POST", "/incidents/{id}/causes")
    def investigate_incident(id: int) -> Why:
        """Look for an incident's causes in the warehouse, with read-only queries, and give the hop table."""
        return investigate(editions.project(), id)

    @routes.add("GET", "/health")
    def health_marks() -> HealthMarks:
        """Tell which assets are failing, affected, healthy or still being learned."""
        return editions.project().health()

    @routes.add("GET", "/measurements")
    def measurements(target: Annotated[str, Query(max_length=LONGEST_TEXT)]) -> list[Series]:
        """Give each figure of an asset or a column over time, with its expected band."""
        return editions.project().measurements(target)

    return routes
