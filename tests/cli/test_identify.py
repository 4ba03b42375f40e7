import json

import cv2
import numpy as np
import pytest

from coenocount.simulator import Optics, make_load, photograph, truth_in, typical_culture


def test_objects_are_listed_without_a_ruling(run, tmp_path):
    rng, area_um = np.random.default_rng(0), (0, 0, 500, 500)
    load = make_load(rng, typical_culture("scenedesmus"), 200, area_um)
    shot = photograph(load, Optics(um_per_px=0.5, line_contrast=0), (250, 250), (1200, 1200), rng)
    cv2.imwrite(str(tmp_path / "drop.png"), shot.colour)
    command = ("identify", tmp_path / "drop.png", "--um-per-px", 0.5)

    result = json.loads(run(*command, "--json").stdout)
    assert result["cells"] == pytest.approx(truth_in(load, area_um).cells, rel=0.15)
    assert f"drop.png: {result['cells']} cells" in run(*command).stdout
