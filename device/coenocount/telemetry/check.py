"""The doctor's check of the broker."""

from coenocount.errors import Refusal, UsageError
from coenocount.rig.records import Check
from coenocount.settings.mqtt import MqttSettings
from coenocount.store.outbox import OutboxState
from coenocount.telemetry.access import Access
from coenocount.telemetry.connection import Connection
from coenocount.telemetry.topics import Topics


def check_broker(settings: MqttSettings, rig: str, outbox: OutboxState | None = None) -> Check:
    """Logs in beside the service, and publishes nothing."""
    if settings.host is None:
        return Check("broker", "ok", "None is set, so nothing is published.")
    try:
        access = Access.read(settings)
        with Connection(access):
            pass
    except (Refusal, UsageError) as error:
        return Check("broker", "failed", str(error))
    if outbox and outbox.parked:
        return Check(
            "broker",
            "failed",
            f"{access} has refused counts: {outbox.parked} parked, {outbox.waiting} waiting. "
            f"Let the rig read and write {Topics(rig).all_counts} in its ACL, and send them again.",
        )
    return Check("broker", "ok", f"Logged in to {access}{' over TLS' if access.tls else ''}.")
