"""Runs the monitor on a project's store, and acts on its incidents."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from headwater.analysis.impact.results import Impact
from headwater.analysis.selection import select
from headwater.analysis.targets import resolve
from headwater.export.notices import impact_message
from headwater.model.alerts import Alert
from headwater.model.errors import HeadwaterError
from headwater.model.incidents import LIVE, Action, Incident
from headwater.model.times import minute, stamp
from headwater.monitor import acting, memory, status
from headwater.monitor.amounts import duration
from headwater.monitor.causes.results import Why
from headwater.monitor.results import HealthMarks, IncidentDetails, Round, Series
from headwater.monitor.settings import Settings, settings_in
from headwater.notify.channels import routes
from headwater.project.alert_channels import channels_in
from headwater.project.alerting import announce, deliver, enqueue
from headwater.project.moments import parse_start, stopped_clock
from headwater.project.plan import plan_scan

if TYPE_CHECKING:
    from headwater.project.project import Project

Time = str | date | datetime


def monitor(
    project: "Project",
    selectors: Sequence[str],
    now: Time | None,
    warehouse: str | None,
    scan: bool | None,
    dry_run: bool,
) -> Round:
    from headwater.monitor.connections import Warehouses
    from headwater.monitor.rounds import gather, settle
    from headwater.monitor.watchlist import watchlist

    config = project._home.read_config()
    moment = _moment(now or stopped_clock(config))
    settings, channels = settings_in(config), channels_in(config)
    warnings: list[str] = []
    if not dry_run and (settings.scan if scan is None else scan):
        warnings += _scanned(project)
    store, at = project._store(), stamp(moment)
    graph = store.graph()
    only = {asset.id for asset in select(graph, selectors, (), warnings.append)} if selectors else None
    if only is not None:
        if not only:
            raise HeadwaterError(f"nothing is selected: {warnings[-1] if warnings else ' '.join(selectors)}")
        settings = replace(settings, select=tuple(selectors))
    watches = watchlist(graph, settings, warnings.append if only is None else lambda _: None)
    watches = [watch for watch in watches if only is None or watch.asset.id in only]
    with store.health() as health:
        last, live = memory.last_round(health), health.incidents.among(LIVE)
    if last and last.at > at:
        warnings.append(
            f"the last round was at {minute(last.at)}, which is later. Only earlier ones count here."
        )
    inputs = plan_scan(project._home, project._inputs(), (), None, None).read.values()
    with Warehouses(inputs, project.folder, url=warehouse) as warehouses:
        found = gather(store, graph, watches, warehouses, at, dry_run=dry_run)
    if dry_run:
        warnings += (f"{each.table}: {each.detail}" for each in found.findings if each.asset_id is None)
        return Round(at=at, incidents=live, watched=found.watched, queries=found.queries, warnings=warnings)
    result = settle(
        store,
        graph,
        found,
        only,
        lambda health, incident, before: announce(health, channels, incident, before, at),
    )
    # Without the file, every waiting alert would be taken for one of a channel that was removed.
    alerts = deliver(store, channels, moment) if config else []
    warnings += (f"{channel.name}: {channel.fault}" for channel in channels if channel.fault and not alerts)
    return replace(result, incidents=_gravest_first(result.incidents), warnings=warnings, alerts=alerts)


def settings_of(project: "Project") -> Settings:
    """Raises for a fault in either section."""
    config = project._home.read_config()
    channels_in(config)
    return settings_in(config)


def retry_alerts(project: "Project") -> list[Alert]:
    config = project._home.read_config()
    return deliver(project._store(), channels_in(config), datetime.now(UTC)) if config else []


def incidents(project: "Project", closed: bool) -> list[Incident]:
    with project._store().health() as health:
        found = health.incidents.among(None if closed else LIVE)
    return _gravest_first([each for each in found if each.is_live]) + [
        e for e in reversed(found) if not e.is_live
    ]


def details(project: "Project", id: int) -> IncidentDetails:
    found = _details(project, id)
    if found.target is None:
        return found
    return replace(found, causes=project.why(found.target, now=found.incident.seen_at, probe=False).causes)


def investigate(project: "Project", id: int) -> Why:
    """Look for an incident's causes in the warehouse."""
    found = _details(project, id)
    if found.target is None:
        raise HeadwaterError(
            f"incident {id} is closed, or is not about an asset. Ask `why` about one instead."
        )
    return project.why(found.target, now=found.incident.seen_at)


def _details(project: "Project", id: int) -> IncidentDetails:
    store = project._store()
    with store.health() as health:
        return status.details_of(health, store.graph(), acting.incident_numbered(health, id))


def marks(project: "Project") -> HealthMarks:
    with project._store().health() as health:
        return status.marks_of(health)


def measurements(project: "Project", target: str) -> list[Series]:
    store = project._store()
    asset, column, _ = resolve(store.graph(), target)
    with store.health() as health:
        series = status.series_of(health, asset.id, asset.table)
    return [each for each in series if column is None or each.column == column.name]


def act(project: "Project", id: int, action: Action, lasting: str | None, note: str | None) -> Incident:
    if action not in get_args(Action):
        raise HeadwaterError(f'"{action}" is no action. Use one of: {", ".join(get_args(Action))}.')
    if lasting is not None and action != "mute":
        raise HeadwaterError("only a mute lasts for a time. Leave the duration out.")
    store, channels, now = project._store(), channels_in(project._home.read_config()), datetime.now(UTC)
    with store.health(write=True) as health:
        before = acting.incident_numbered(health, id)
        # Rounds that were given their time may be ahead of the clock.
        now = max(now, datetime.fromisoformat(before.seen_at))
        until = None if lasting is None else stamp(now + timedelta(seconds=duration(lasting, "--for")))
        incident = acting.act(health, before, action, stamp(now), until, note)
        announce(health, channels, incident, before, stamp(now))
        own = [alert.id for alert in health.outbox.of_incident(id)]
    if channels and action == "accept":
        deliver(store, channels, now, own)
    return incident


def notify(project: "Project", impact: Impact) -> list[Alert]:
    store, channels, now = project._store(), channels_in(project._home.read_config()), datetime.now(UTC)
    if not channels:
        raise HeadwaterError('there is no channel to notify. Add one under "alerts" in headwater.yml.')
    message = impact_message(impact)
    with store.health(write=True) as health:
        # The same ticket, asked for again after a failure, is not sent twice.
        waiting = {(a.channel, a.recipient): a for a in health.outbox.waiting() if a.title == message.title}
        found = routes(channels, impact.owners) if impact.affected or impact.unknown else []
        own = [
            (waiting.get(route) or enqueue(health, route, "impact", message, stamp(now))).id
            for route in found
        ]
    return deliver(store, channels, now, own)


def _moment(now: Time | None) -> datetime:
    moment = parse_start(now) or datetime.now(UTC)
    if not isinstance(moment, datetime) or not 1971 <= moment.year <= 9000:
        raise HeadwaterError(f'"{now}" is no time to monitor at. Write it as 2025-03-31T09:30Z.')
    return moment


def _scanned(project: "Project") -> list[str]:
    """A warehouse that is down fails the scan, and the round must still report that."""
    try:
        return [f"{each.name} could not be scanned: {each.error}" for each in project.scan().failed]
    except HeadwaterError as error:
        if not project._has_store():
            raise
        return [f"the scan failed: {error}"]


def _gravest_first(found: Sequence[Incident]) -> list[Incident]:
    return sorted(
        found, key=lambda each: (LIVE.index(each.state), each.severity, -each.affected_count, each.id)
    )
