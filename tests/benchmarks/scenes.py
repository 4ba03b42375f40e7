"""Simulated loads as JPEG files, each rendered once."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from coenocount.simulator import Optics, make_load, photograph, simulate_pair, typical_culture

UM_PER_PX = {3: 0.62, 12: 0.31}  # by megapixels: an IMX477 binned, and whole
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 90)
TILE_BORDER_UM = 70


@dataclass(frozen=True)
class Scenes:
    folder: Path

    def pair(self, megapixels=3, coenobia=300):
        paths = [self.folder / f"{megapixels}-{coenobia}-{half}.jpg" for half in ("upper", "lower")]
        if not paths[0].exists():
            optics = Optics(um_per_px=UM_PER_PX[megapixels])
            pair = simulate_pair(1, coenobia=coenobia, optics=optics)
            for path, shot in zip(paths, pair.shots, strict=True):
                cv2.imwrite(str(path), shot.colour, JPEG)
        return paths

    def tiles(self, per_side):
        """One and the same load, whatever the number of tiles that it is cut into."""
        rng, optics = np.random.default_rng(1), Optics()
        load = make_load(rng, typical_culture("scenedesmus"), 300, (-150, -150, 1150, 1150))
        step_um = 1000 / per_side
        side_px = round((step_um + 2 * TILE_BORDER_UM) / optics.um_per_px)
        paths = []
        for row, column in np.ndindex(per_side, per_side):
            centre_um = ((column + 0.5) * step_um, (row + 0.5) * step_um)
            shot = photograph(load, optics, centre_um, (side_px, side_px), rng)
            paths.append(self.folder / f"{per_side}-tile-{row}{column}.jpg")
            cv2.imwrite(str(paths[-1]), shot.colour, JPEG)
        return paths
