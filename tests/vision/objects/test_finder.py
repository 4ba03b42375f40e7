import numpy as np
import pytest

from coenocount.models import load_model
from coenocount.simulator import Culture, Optics, make_load, photograph
from coenocount.vision.flatten import flatten
from coenocount.vision.objects import finder
from coenocount.vision.objects.candidates import find_candidates
from coenocount.vision.objects.sheet import plan_packing


def test_a_sheet_in_strips_gives_the_maps_of_the_whole(monkeypatch):
    rng = np.random.default_rng(0)
    load = make_load(rng, Culture(), 600, (300, 300, 700, 700))
    shot = photograph(load, Optics(), (500, 500), (700, 700), rng)
    flat = flatten(shot.grey, shot.ruling)
    sheet, network = (
        plan_packing(find_candidates(flat)).sheet(flat),
        load_model("scenedesmus").finder,
    )
    whole = network(sheet)
    monkeypatch.setattr(finder, "_STRIP_PIXELS", sheet.absorbance.size // 3)
    in_strips = network(sheet)

    assert np.mean((in_strips.body > 0) != (whole.body > 0)) < 0.002
    density = finder.probabilities_of(in_strips.density[sheet.owned])
    assert density.sum() == pytest.approx(sum(len(t.cells) for t in load.things), rel=0.08)
