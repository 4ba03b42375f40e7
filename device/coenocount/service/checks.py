"""The doctor's checks of all but the hardware."""

from pathlib import Path

from coenocount.clock import Clock
from coenocount.errors import Refusal, UsageError
from coenocount.models import load_model
from coenocount.rig.checks import check_clock
from coenocount.rig.records import Check
from coenocount.settings import CountingSettings, Settings
from coenocount.store.outbox import OutboxState
from coenocount.store.space import free_space
from coenocount.telemetry.check import check_broker


def check_surroundings(
    settings: Settings, folder: Path, clock: Clock, outbox: OutboxState | None = None
) -> list[Check]:
    return [
        _check_model(settings.counting),
        _check_disk(settings, folder),
        check_clock(clock),
        check_broker(settings.mqtt, settings.rig.id, outbox),
    ]


def _check_model(settings: CountingSettings) -> Check:
    try:
        model = load_model(settings.profile, settings.model)
    except UsageError as error:
        return Check("model", "failed", f"{error} Check counting.model, or install again.")
    return Check("model", "ok", f"{model.profile}, version {model.version}.")


def _check_disk(settings: Settings, folder: Path) -> Check:
    try:
        space = free_space(folder, settings.storage)
    except Refusal as refusal:
        return Check("disk", "failed", refusal.message)
    if space.level == "ok":
        return Check("disk", "ok", f"{space.free_mb:,} MB are free.")
    return Check("disk", "warning" if space.level == "low" else "failed", space.message)
