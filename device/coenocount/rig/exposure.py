"""Find the exposure and white balance that suit the chamber, and keep them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from coenocount.arrays import Colour
from coenocount.errors import Refusal, UsageError
from coenocount.files import write_whole
from coenocount.rig.camera import Frame
from coenocount.rig.records import Exposure

TARGET_LEVEL = 180  # of 255; leaves room for bright lines and the halos of cells
TOLERANCE = 0.03
DARK_LEVEL = 20
WHITE_LEVEL = 250
USABLE_LEVELS = (125, 235)
MAX_TIME_US = 50_000  # cells drift, so past this the gain rises instead
MAX_GAIN = 8.0
COLOUR_GAINS = (0.25, 8.0)
MAX_ROUNDS = 20
GAMMA = 2.0  # near enough to the camera's tone curve for each round to come closer

_RECORD = TypeAdapter(Exposure)


def background(colour: Colour) -> tuple[float, float, float]:
    """The blue, green and red levels of the empty chamber, in the middle of the frame."""
    height, width = colour.shape[:2]
    middle = colour[height // 4 : -height // 4 : 4, width // 4 : -width // 4 : 4]
    blue, green, red = np.median(middle.reshape(-1, 3), axis=0).tolist()
    return blue, green, red


def is_well_exposed(frame: Frame) -> bool:
    return USABLE_LEVELS[0] <= background(frame.colour)[1] <= USABLE_LEVELS[1]


def too_dark() -> Refusal:
    return Refusal(
        "too-dark",
        "The camera sees almost no light. Check the lamp and its wiring, open the diaphragm, "
        "and send the light to the camera port. If the lamp was dimmed, calibrate again.",
    )


def find_exposure(try_exposure: Callable[[Exposure], Frame]) -> Exposure:
    """Adjust until the background is a neutral grey at the target level."""
    wanted = Exposure()
    for _ in range(MAX_ROUNDS):
        frame = try_exposure(wanted)
        blue, green, red = (max(level, 1.0) for level in background(frame.colour))
        wanted = _corrected(frame.exposure, blue, green, red)
        # A colour gain held at its limit passes: a strongly tinted lamp still serves for counting.
        errors = (
            green / TARGET_LEVEL,
            wanted.red_gain / frame.exposure.red_gain,
            wanted.blue_gain / frame.exposure.blue_gain,
        )
        if all(abs(error - 1) <= TOLERANCE for error in errors):
            return frame.exposure
        if wanted == frame.exposure:
            break
    raise _failure(frame.exposure, green)


def _corrected(exposure: Exposure, blue: float, green: float, red: float) -> Exposure:
    factor = 0.25 if green >= WHITE_LEVEL else min((TARGET_LEVEL / green) ** GAMMA, 8.0)
    time_us = exposure.time_us * factor
    gain = min(exposure.gain * max(time_us / MAX_TIME_US, 1.0), MAX_GAIN)
    if not DARK_LEVEL < green < WHITE_LEVEL:  # black or clipped levels say nothing about colour
        red = blue = green
    # The colour matrix exaggerates a cast, so these steps leave the tone curve out.
    return Exposure(
        round(min(max(time_us, 1), MAX_TIME_US)),
        gain,
        float(np.clip(exposure.red_gain * green / red, *COLOUR_GAINS)),
        float(np.clip(exposure.blue_gain * green / blue, *COLOUR_GAINS)),
    )


def _failure(exposure: Exposure, green: float) -> Refusal:
    if exposure.gain >= MAX_GAIN and green < TARGET_LEVEL:
        return too_dark()
    if green >= WHITE_LEVEL:
        return Refusal("too-bright", "Even the shortest exposure is white. Dim the lamp.")
    return Refusal(
        "unsteady-light",
        "No exposure gives a steady background. Run the lamp from a steady supply, without a "
        "dimmer. If it is very bright, dim it with a grey filter.",
    )


def load_exposure(path: Path) -> Exposure | None:
    """None where none has been saved yet."""
    try:
        return _RECORD.validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValidationError):
        message = f"The saved exposure, {path}, cannot be read. Calibrate the camera again."
        raise Refusal("exposure-unreadable", message) from None


def save_exposure(path: Path, exposure: Exposure) -> None:
    try:
        write_whole(path, _RECORD.dump_json(exposure))
    except UsageError as error:
        message = f"{error} Free some space or mend its permissions, then calibrate again."
        raise Refusal("exposure-unsaved", message) from None
