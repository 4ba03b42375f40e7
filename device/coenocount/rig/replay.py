"""A rig that shows photos from files, to try the service on a lab's own images."""

from collections.abc import Sequence
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.photos import read_colour
from coenocount.rig.camera import Frame
from coenocount.rig.imager import Imager
from coenocount.rig.lamp import ManualLamp
from coenocount.rig.microscope import Preview, Rig
from coenocount.rig.records import Exposure, View
from coenocount.rig.views import AREA_UM
from coenocount.vision.geometry import Box


class ReplayCamera:
    def __init__(self, photo: Path) -> None:
        self.photo = photo
        self._exposure = Exposure()

    def open(self) -> str:
        return "replay"

    def lock(self, exposure: Exposure) -> Exposure:
        self._exposure = exposure
        return exposure

    def frame(self) -> Frame:
        return Frame(read_colour(self.photo), self._exposure)

    def close(self) -> None:
        pass


class ReplayRig(Rig):
    """Each photo is one view of the same load."""

    source = "replay"

    def __init__(self, photos: Sequence[Path]) -> None:
        self._photos = tuple(photos)
        self._camera = ReplayCamera(photos[0])
        super().__init__(Imager(self._camera, exposure=Exposure()), ManualLamp())

    def calibrate(self) -> Exposure:
        raise UsageError("Photos replayed from files have no exposure to set.")

    def preview(self, view: View | None = None) -> Preview:
        return super().preview()  # nobody can move a file

    def plan(self) -> tuple[View, ...]:
        area = Box(0, 0, AREA_UM, AREA_UM)
        return tuple(View(i, f"photo-{i + 1}", "", area) for i in range(len(self._photos)))

    def go_to(self, view: View) -> None:
        self._camera.photo = self._photos[view.index]

    def rest(self) -> None:
        self._camera.photo = self._photos[0]
