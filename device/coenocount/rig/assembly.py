"""From the settings to a rig."""

from pathlib import Path

from coenocount.rig.grbl import GrblStage
from coenocount.rig.imager import Imager
from coenocount.rig.lamp import GpioLamp, ManualLamp
from coenocount.rig.microscope import Rig
from coenocount.rig.pi_camera import PiCamera
from coenocount.rig.replay import ReplayRig
from coenocount.rig.sangaboard import Sangaboard
from coenocount.rig.stage import Carriage
from coenocount.settings import Settings


def open_rig(settings: Settings, state_folder: Path) -> Rig:
    """Devices open at their first use, so a service can start while one is unplugged.

    The exposure is kept in `state_folder`, which must exist.
    """
    if settings.camera.kind == "replay":
        return ReplayRig(settings.camera.photos)
    lamp = ManualLamp() if settings.lamp.pin is None else GpioLamp(settings.lamp)
    carriage = None
    if settings.stage.kind != "manual":
        driver = GrblStage if settings.stage.kind == "grbl" else Sangaboard
        carriage = Carriage(driver(settings.stage), settings.stage)
    return Rig(Imager(PiCamera(settings.camera), state_folder), lamp, carriage)
