"""The dosing automation: `dosing.Controller` between Pioreactor's broker and its pumps."""

import json
import queue
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pioreactor.automations import events
from pioreactor.automations.dosing.base import DosingAutomationJobContrib
from pioreactor.background_jobs.dosing_automation import (
    check_pump_calibrations_and_pwm_channels_are_configured,
)
from pioreactor.config import config
from pioreactor.utils.timing import RepeatedTimer

from pioreactor_coenocount.dosing import NUMBERS, Controller, Policy
from pioreactor_coenocount.notice import Notices
from pioreactor_coenocount.reading import Reading, counts_topic, parse

# A backlog comes as a burst, whose last message may retract its first.
QUIET_S = 2.0
TICK_S = 0.5
JOURNAL = "coenocount_doses.sqlite"
_PIOREACTORS_OWN = {
    "unit",
    "experiment",
    "automation_name",
    "skip_first_run",
    "duration",
    "alt_media_fraction",
    "current_volume_ml",
    "efflux_tube_volume_ml",
}


class CellDensity(DosingAutomationJobContrib):  # type: ignore[misc]
    automation_name = "coenocount_density"
    published_settings = {  # noqa: RUF012
        "target_cells_per_ml": {"datatype": "float", "settable": True, "unit": "cells/mL"},
        "rig": {"datatype": "string", "settable": False},
        "culture": {"datatype": "string", "settable": False},
        "alarm": {"datatype": "string", "settable": False},
    }
    _timer = None

    def __init__(self, rig: str = "", culture: str = "", **given: Any) -> None:
        numbers = {name: _number(name, given.pop(name)) for name in NUMBERS if name in given}
        # Pioreactor drops options that it does not know, and a misspelt cap must not vanish.
        if unknown := given.keys() - _PIOREACTORS_OWN:
            raise ValueError(f"Unknown option {min(unknown)}. There are {', '.join(NUMBERS)}.")
        if "target_cells_per_ml" not in numbers:
            raise ValueError("Give target_cells_per_ml.")
        policy = Policy(str(rig).strip(), str(culture), **numbers)
        check_pump_calibrations_and_pwm_channels_are_configured(("media_pump", "waste_pump"))
        super().__init__(**given)
        journal = Path(config.get("storage", "persistent_cache")).with_name(JOURNAL)
        self._controller = Controller(policy, journal, time.time, self._raise_alarm)
        self._notices = Notices(policy.rig, policy.culture, journal)
        self._inbox: queue.SimpleQueue[Reading] = queue.SimpleQueue()
        self._last_arrival = 0.0
        self.rig, self.culture, self.alarm = policy.rig, policy.culture, ""
        self.target_cells_per_ml = policy.target_cells_per_ml
        self._tell_rig()  # the last job may have stopped before it could
        self._timer = RepeatedTimer(TICK_S, self._tick, logger=self.logger).start()

    def set_target_cells_per_ml(self, value: float) -> None:
        self._controller.policy = replace(self._controller.policy, target_cells_per_ml=value)
        self.target_cells_per_ml = value

    def start_passive_listeners(self) -> None:
        super().start_passive_listeners()
        doses = f"pioreactor/{self.unit}/{self.experiment}/dosing_events"
        self.subscribe_and_callback(self._on_count, counts_topic(self.rig), allow_retained=False)
        self.subscribe_and_callback(self._on_dosing_event, doses, allow_retained=False)

    def execute(self) -> Any:
        readings = [self._inbox.get() for _ in range(self._inbox.qsize())]
        outcomes = self._controller.handle(readings, self.current_volume_ml, self._exchange)
        if not outcomes:
            return None
        message = " ".join(outcome.message for outcome in outcomes)
        if dose_ml := sum(outcome.dose_ml for outcome in outcomes):
            return events.DilutionEvent(message, {"exchange_volume_ml": dose_ml})
        return events.NoEvent(message)

    def on_disconnected(self) -> None:
        if self._timer:
            self._timer.cancel()
        super().on_disconnected()

    def _tick(self) -> None:
        self._controller.check_silence()
        quiet = time.monotonic() - self._last_arrival >= QUIET_S
        idle = self.state == self.READY and not self._automation_execution_lock.locked()
        if quiet and idle and not self._inbox.empty():
            self.trigger_run_once_from_event()

    def _on_count(self, message: Any) -> None:
        try:
            reading = parse(message.topic, message.payload)
        except ValueError as error:
            self.logger.warning(f"{error}.")
            return
        # Other cultures' counts hold off a dose too: they may lie between two of this one's.
        self._last_arrival = time.monotonic()
        if reading.is_of(self.rig, self.culture):
            self._inbox.put(reading)

    def _on_dosing_event(self, message: Any) -> None:
        if json.loads(message.payload)["event"] != "remove_waste":
            self._controller.diluted()

    def _exchange(self, ml: float) -> None:
        volume_ml = self.current_volume_ml
        moved_ml = self.execute_io_action(media_ml=ml, waste_ml=ml)["media_ml"]
        self._notices.add(moved_ml, volume_ml, time.time())
        self._tell_rig()
        if moved_ml < 0.99 * ml:
            raise RuntimeError(f"Only {moved_ml:.2f} of {ml:.2f} mL were pumped.")

    def _tell_rig(self) -> None:
        self.publish(self._notices.topic, self._notices.payload(), qos=1, retain=True)

    def _raise_alarm(self, message: str) -> None:
        self.logger.error(message)
        self.alarm = message


def _number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a number such as 2.5 or 5e6, not {value!r}.") from None
