"""Tells operators how the server does: a line for each request, Prometheus metrics, and readiness."""

import json
import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime

from fastapi import APIRouter, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from headwater.model.errors import HeadwaterError
from headwater.model.times import epoch, stamp
from headwater.project.events import pending
from headwater.project.site import Editions
from headwater.server.routing import failure, json_response

ROUTE = "headwater.route"
"""The key of a request's scope under which its route's pattern is noted."""

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)

requests_log = logging.getLogger("headwater.requests")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": stamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        return json.dumps(
            line | ({"traceback": self.formatException(record.exc_info)} if record.exc_info else {})
        )


class _StoreFigures(Collector):
    def __init__(self, editions: Editions) -> None:
        self._editions = editions

    def collect(self) -> Iterator[Metric]:
        try:
            figures = list(self._figures())
        except HeadwaterError:
            figures = []
        yield GaugeMetricFamily("headwater_store_up", "Whether the store answers.", value=bool(figures))
        yield from (
            GaugeMetricFamily(f"headwater_{name}", told, value=value) for name, told, value in figures
        )

    def _figures(self) -> Iterator[tuple[str, str, float]]:
        store = self._editions.follow()
        revision, inputs, health = store.graph().revision, store.inputs(), self._editions.project().health()
        yield "revision", "The newest revision's number.", revision.number
        yield "assets", "Assets in the graph.", revision.counts.assets
        yield "edges", "Edges in the graph.", revision.counts.edges
        yield "failed_inputs", "Inputs whose last scan failed.", sum(bool(each.error) for each in inputs)
        yield "open_incidents", "Incidents that are open or acknowledged.", health.open
        yield "events_waiting", "Whether acknowledged events are not yet in the graph.", pending(store.place)
        times = {"scan": max((each.scanned_at or "" for each in inputs), default=""), "monitor": health.at}
        for name, at in times.items():
            if at:
                seconds = epoch(at)
                yield f"last_{name}_timestamp_seconds", f"When the {name} last ran.", seconds


class Observer:
    def __init__(self, editions: Editions) -> None:
        registry = CollectorRegistry()
        self._count = Counter(
            "headwater_requests", "Requests.", ["method", "route", "status"], registry=registry
        )
        self._time = Histogram(
            "headwater_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=registry
        )
        registry.register(_StoreFigures(editions))
        ProcessCollector(registry=registry)
        self.router = APIRouter(tags=["server"])

        @self.router.get(
            "/metrics",
            operation_id="metrics",
            response_class=Response,
            responses={200: {"content": {"text/plain": {}}}},
        )
        def metrics() -> Response:
            """Give metrics in Prometheus's text format."""
            return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

        @self.router.get(
            "/readyz",
            operation_id="readiness",
            responses={503: {"description": "The store does not answer."}},
        )
        def readiness() -> Response:
            """Tell whether the store answers."""
            try:
                return json_response(
                    {"status": "ready", "revision": editions.follow().graph().revision.number}
                )
            except HeadwaterError as error:
                return failure(503, str(error))

    def around(self, app: ASGIApp) -> ASGIApp:
        """Only a route's pattern is told, since URLs hold what people searched for."""

        async def observed(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                await app(scope, receive, send)
                return
            started, status, routes = time.perf_counter(), 500, scope.setdefault(ROUTE, ["other"])

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, noting)
            finally:
                self._note(scope["method"], routes[-1], status, time.perf_counter() - started)

        return observed

    def _note(self, method: str, route: str, status: int, seconds: float) -> None:
        method = method if method in _METHODS else "other"
        self._count.labels(method, route, status).inc()
        self._time.labels(route).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        requests_log.info("request", extra={"fields": fields})


def naming_routes(app: ASGIApp) -> ASGIApp:
    """Stands inside the guard, which hands on a copy of the scope under a sub-path."""

    async def named(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        finally:
            if ROUTE in scope and "endpoint" in scope:
                scope[ROUTE].append(getattr(scope.get("route"), "path", scope["path"]))

    return named
