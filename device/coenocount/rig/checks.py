"""The doctor's checks of the hardware. Each says what it found and how to mend it."""

from collections.abc import Callable

import numpy as np

from coenocount.arrays import Floats
from coenocount.clock import Clock
from coenocount.errors import Refusal
from coenocount.rig.exposure import DARK_LEVEL, TARGET_LEVEL, background, is_well_exposed, too_dark
from coenocount.rig.microscope import Rig
from coenocount.rig.records import Check, Exposure, Status
from coenocount.rig.stage import Carriage
from coenocount.rig.views import describe_field, plan_views
from coenocount.settings import DIRECTIONS
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.ruling import find_ruling

# The ruling repeats every square, so this is a length that no common gearing error hides in it.
PROBE_UM = 43.0
SCALE_TOLERANCE = 0.15
MAX_UM_PER_PX = 1.1

_Finding = tuple[Status, str]


def check_rig(rig: Rig) -> list[Check]:
    """Switches the lamp, and moves a motor stage a little and back. Best with a chamber in view."""
    checks = [_run("camera", _camera, rig)]
    for name, check in (("lamp", _lamp), ("optics", _optics)):
        if checks[0].status == "failed":
            checks.append(Check(name, "warning", "Not checked. Mend the camera first."))
        else:
            checks.append(_run(name, check, rig))
    checks.append(_run("stage", _stage, rig))
    rig.lamp.switch(False)
    return checks


def check_clock(clock: Clock) -> Check:
    now = clock.now()
    shown = f"{now.utc:%Y-%m-%d %H:%M} UTC"
    if now.synchronised:
        return Check("clock", "ok", f"{shown}, synchronised.")
    return Check(
        "clock",
        "warning",
        f"{shown}, not synchronised, so no count is fit to act on. Connect the network and run "
        "`sudo timedatectl set-ntp true`. Without internet, name the lab's time server as NTP= "
        "in /etc/systemd/timesyncd.conf.",
    )


def _run(name: str, check: Callable[[Rig], _Finding], rig: Rig) -> Check:
    try:
        return Check(name, *check(rig))
    except Refusal as refusal:
        return Check(name, "failed", refusal.message)


def _camera(rig: Rig) -> _Finding:
    exposure = rig.imager.exposure()
    height, width = rig.imager.frame_at(exposure or Exposure()).colour.shape[:2]
    found = f"{rig.imager.sensor()}, {width} × {height} pixels"
    if exposure is None:
        return "warning", f"{found}, not calibrated. Focus on a chamber and calibrate or count."
    return "ok", f"{found}, locked at {exposure.time_us / 1000:.3g} ms, gain {exposure.gain:.3g}."


def _lamp(rig: Rig) -> _Finding:
    rig.lamp.switch(True)
    frame = rig.imager.preview_frame()
    lit = background(frame.colour)[1]
    if lit < DARK_LEVEL:
        raise too_dark()
    rig.lamp.switch(False)
    if rig.lamp.switched and background(rig.imager.frame_at(frame.exposure).colour)[1] > lit / 2:
        return "failed", (
            "The view stays bright with the lamp off. Check lamp.pin, lamp.active_high and the "
            "wiring, and shield the stage from the room's light."
        )
    found = f"The background is {lit:.0f} of 255"
    if not is_well_exposed(frame):
        return "warning", f"{found}, not about {TARGET_LEVEL}. Calibrate the camera again."
    return "ok", f"{found}."


def _optics(rig: Rig) -> _Finding:
    try:
        sight = rig.look()
    except Refusal as refusal:
        return "warning", f"Not checked. {refusal.message}"
    views = len(plan_views(sight.outline_um))
    found = (
        f"{sight.um_per_px:.3f} µm a pixel, a field of {describe_field(sight.outline_um)}, "
        f"{views} photo{'s' * (views > 1)} a load."
    )
    if sight.um_per_px > MAX_UM_PER_PX:
        return "warning", f"{found} Cells are too small: raise camera.min_width_px or magnify more."
    return "ok", found


def _stage(rig: Rig) -> _Finding:
    if rig.carriage is None:
        return "ok", "Moved by hand."
    settings = rig.carriage.settings
    rig.carriage.stage.connect()
    try:
        rig.look()
    except Refusal:
        return "warning", "It answers. To check its moves too, bring the central area into view."
    seen_um = _probe(rig, rig.carriage)
    scales = np.linalg.norm(seen_um, axis=1) / PROBE_UM
    if np.abs(scales - 1).max() > SCALE_TOLERANCE:
        scale_key = "stage.um_per_step" if settings.kind == "sangaboard" else "$100 and $101"
        return "failed", (
            f"Moves of {PROBE_UM:.0f} µm seemed to go {scales[0] * PROBE_UM:.0f} µm across and "
            f"{scales[1] * PROBE_UM:.0f} µm down the view. Check the motors' power, "
            f"stage.backlash_um and {scale_key}."
        )
    keys = {"x_moves": settings.x_moves, "y_moves": settings.y_moves}
    found = {key: _direction(np.array(DIRECTIONS[way]) @ seen_um) for key, way in keys.items()}
    if found != keys:
        lines = " and ".join(f'stage.{key} = "{way}"' for key, way in found.items())
        return "failed", f"The view moves the wrong way. Set {lines}."
    return "ok", "It answers, and the view moves as the settings say."


def _probe(rig: Rig, carriage: Carriage) -> Floats:
    """How the view really moves when it is sent right (first row) and down (second row)."""

    def phase_um() -> Floats:
        grey = rig.imager.preview_frame().grey
        return find_ruling(grey).to_um(np.array([grey.shape[::-1]]) / 2)

    start_um = carriage.position_um
    try:
        rig.jog(-PROBE_UM, -PROBE_UM)  # takes up the play
        phases_um = [phase_um()]
        for step_um in ((PROBE_UM, 0), (0, PROBE_UM)):
            rig.jog(*step_um)
            phases_um.append(phase_um())
    finally:
        carriage.move_to(start_um, rig.heartbeat)
    steps_um = np.diff(np.concatenate(phases_um), axis=0)
    return (steps_um + SQUARE_UM / 2) % SQUARE_UM - SQUARE_UM / 2


def _direction(step_um: Floats) -> str:
    return max(DIRECTIONS, key=lambda way: float(step_um @ DIRECTIONS[way]))
