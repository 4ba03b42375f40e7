"""The doctor's round. Where no service runs it checks what it can, since that may tell why."""

from contextlib import closing

from coenocount.clock import SystemClock
from coenocount.errors import Refusal, UsageError
from coenocount.rig.assembly import open_rig
from coenocount.rig.checks import check_rig
from coenocount.rig.records import Check
from coenocount.service import places
from coenocount.service.checks import check_surroundings
from coenocount.service.client import NoService
from coenocount.service.operations import Operations
from coenocount.settings import load_settings
from coenocount.store.lock import owning

MAX_PROBLEMS = 5


def examine(operations: Operations, verify_store: bool) -> list[Check]:
    try:
        checks = [Check("service", "ok", "It answers."), *operations.monitor.doctor()]
    except NoService as refusal:
        return [Check("service", "failed", refusal.message), *_without_service()]
    return [*checks, _check_store(operations)] if verify_store else checks


def _check_store(operations: Operations) -> Check:
    if not (problems := operations.monitor.verify()):
        return Check("store", "ok", "The records and every photo are intact.")
    found = " ".join(problems[:MAX_PROBLEMS])
    remedy = "`coenocount restore --photos` mends photos; damaged records need a whole restore."
    return Check("store", "failed", f"{found} Faults: {len(problems)}. {remedy}")


def _without_service() -> list[Check]:
    try:
        settings = load_settings()
    except UsageError as error:
        return [Check("settings", "failed", str(error))]
    folder = places.records_folder()
    try:
        with owning(folder), closing(open_rig(settings, folder)) as rig:
            hardware = check_rig(rig)
    except Refusal as refusal:
        hardware = [Check("rig", "warning", f"Not checked. {refusal.message}")]
    return hardware + check_surroundings(settings, folder, SystemClock())
