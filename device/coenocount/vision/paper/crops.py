"""Square crops of one size, each turned by the angle of its own spectrum."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Ints, Points

CROP_PX = 42

_MARGIN_PX = 3.0
_AXIS = np.arange(CROP_PX) - (CROP_PX - 1) / 2


@dataclass(frozen=True, eq=False)
class Frames:
    """Where each crop lies in the field. Points are complex numbers here."""

    centres: Floats
    steps: Floats  # one crop pixel to the right, in field pixels

    @classmethod
    def around(cls, contours: list[Ints]) -> Self:
        circles = [cv2.minEnclosingCircle(contour) for contour in contours]
        return cls(
            np.array([complex(*centre) for centre, _ in circles]),
            np.array([2 * (radius + _MARGIN_PX) / CROP_PX for _, radius in circles], complex),
        )

    def turned(self, angles: Floats) -> Self:
        return replace(self, steps=self.steps * np.exp(1j * angles))

    def cut(self, image: Grey | Floats, interpolation: int) -> Floats:
        grid = _AXIS + 1j * _AXIS[:, None]
        places = self.centres[:, None, None] + self.steps[:, None, None] * grid
        x, y = (part.astype(np.float32).reshape(-1, CROP_PX) for part in (places.real, places.imag))
        crops = cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)
        return crops.reshape(-1, CROP_PX, CROP_PX)

    def to_field(self, index: int, points_px: Points) -> Points:
        places = self.centres[index] + self.steps[index] * ((points_px + _AXIS[0]) @ (1, 1j))
        return np.stack([places.real, places.imag], axis=-1)


def spectrum_angles(crops: Floats) -> Floats:
    """The direction across each crop's cells, from the x axis.

    Cells side by side make stripes, whose edges put the spectrum's power along a line. The line
    is fitted by orthogonal regression, which has no trouble with a vertical one.
    """
    side = crops.shape[1]
    tall = crops.reshape(-1, side)  # the crops' borders are background, so they do not interact
    slopes = (cv2.Sobel(tall, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    power = sum(np.abs(np.fft.fft2(slope.reshape(crops.shape))) ** 2 for slope in slopes)
    frequencies = np.fft.fftfreq(side) + 1j * np.fft.fftfreq(side)[:, None]
    angles: Floats = np.angle(np.tensordot(power, frequencies**2, 2)) / 2
    return angles
