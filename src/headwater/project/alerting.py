"""Puts alerts in the outbox, in the transaction that gave cause for them, and delivers them afterwards."""

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from msgspec.structs import replace

from headwater.export.notices import incident_message
from headwater.model.alerts import Alert, Event, Message
from headwater.model.errors import HeadwaterError
from headwater.model.incidents import LIVE, Incident
from headwater.model.times import stamp
from headwater.notify.channels import Channel, DeliveryError, Route, routes
from headwater.store import Health, Store

CLAIM = timedelta(minutes=10)
"""Longer than any one delivery can take."""
LONGEST_PAUSE = 86_400

Sender = Callable[[Channel, Alert, Message, Alert | None], str | None]


def enqueue(
    health: Health,
    route: Route,
    event: Event,
    message: Message,
    at: str,
    incident: int | None = None,
    follows: int | None = None,
) -> Alert:
    alert = Alert(
        key=uuid4().hex,
        incident=incident,
        event=event,
        channel=route.channel,
        recipient=route.recipient,
        title=message.title,
        created_at=at,
        follows=follows,
    )
    return health.outbox.add(alert, message)


def announce(
    health: Health, channels: Sequence[Channel], incident: Incident, before: Incident | None, at: str
) -> None:
    """Each route hears once of an incident, which may be later than its opening, and once of its end."""
    if incident.state == "merged":
        # Those who were told of it are told when the incident that took it in ends.
        for alert in health.outbox.of_incident(incident.id):
            health.outbox.move(alert, incident.merged_into)
        return
    told = [each for each in health.outbox.of_incident(incident.id) if each.state != "dropped"]
    if incident.state == "open":
        known = {Route(each.channel, each.recipient) for each in told}
        for route in routes(channels, incident.owners, incident.severity):
            if route not in known:
                enqueue(health, route, "opened", incident_message(incident), at, incident.id)
    elif incident.state == "muted":
        for alert in (each for each in told if each.state == "waiting"):
            health.outbox.put(replace(alert, state="dropped", error="its incident was muted"))
    elif incident.state not in LIVE:
        # An issue would stay open for ever, so each is closed, muted or not.
        issues = {each.name for each in channels if each.type == "github"}
        ends = {(a.channel, a.id if a.channel in issues else a.recipient): a for a in reversed(told)}
        for alert in reversed(ends.values()):
            if alert.channel in issues or not (before and before.state == "muted"):
                route = Route(alert.channel, alert.recipient)
                enqueue(health, route, "closed", incident_message(incident), at, incident.id, alert.id)


def deliver(
    store: Store, channels: Sequence[Channel], now: datetime, only: Collection[int] | None = None
) -> list[Alert]:
    """Try each waiting alert once, in order, and return them as they then stand."""
    with store.health() as health:
        waiting = [each for each in health.outbox.waiting() if only is None or each.id in only]
    named = {channel.name: channel for channel in channels}
    down: set[str] = set()
    tried = []
    for alert in waiting:
        if alert.not_before and (alert.tried_at or "") <= stamp(now) < alert.not_before:
            down.add(alert.channel)
        if alert.channel not in down:
            alert, is_down = _attempt(store, named.get(alert.channel), alert, now)
            down.update([alert.channel] if is_down else [])
        tried.append(alert)
    return tried


def _attempt(store: Store, channel: Channel | None, alert: Alert, now: datetime) -> tuple[Alert, bool]:
    """Also tell whether the channel as a whole fails, so that it is spared the rest."""
    # Claims go by the clock, whatever time the round supposes.
    clock = datetime.now(UTC)
    with store.health(write=True) as health:
        earlier = health.outbox.get(alert.follows) if alert.follows else None
        if earlier and earlier.state == "waiting":
            return alert, False
        if (message := health.outbox.claim(alert, stamp(clock), stamp(clock + CLAIM))) is None:
            return health.outbox.get(alert.id) or alert, False
    after, is_down = replace(alert, attempts=alert.attempts + 1, tried_at=stamp(now), not_before=None), False
    try:
        if channel is None:
            after = replace(after, state="dropped", error="headwater.yml no longer has this channel")
        elif channel.fault:
            raise DeliveryError(channel.fault)
        else:
            receipt = _sender(channel)(channel, alert, message, earlier)
            after = replace(after, state="sent", error=None, receipt=receipt)
    except HeadwaterError as error:
        failure = error if isinstance(error, DeliveryError) else DeliveryError(str(error))
        resume = now + timedelta(seconds=min(failure.wait, LONGEST_PAUSE)) if failure.wait else None
        after, is_down = (
            replace(after, error=str(error), not_before=resume and stamp(resume)),
            not failure.is_own,
        )
    finally:
        with store.health(write=True) as health:
            health.outbox.put(after)
    return after, is_down


def _sender(channel: Channel) -> Sender:
    from headwater.notify.hooks import send_to_slack, send_to_webhook
    from headwater.notify.issues import send_issue
    from headwater.notify.mail import send_mail

    senders: dict[str, Sender] = {
        "slack": send_to_slack,
        "webhook": send_to_webhook,
        "email": send_mail,
        "github": send_issue,
    }
    return senders[channel.type]
