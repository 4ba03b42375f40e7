"""Real photos, as they are and as another rig might have taken them."""

import json

import cv2
import numpy as np
import pytest

from coenocount.errors import Refusal
from coenocount.vision.flatten import flatten
from coenocount.vision.placement import place
from coenocount.vision.ruling import find_ruling

SAME = np.eye(2, 3)


def mirrored(grey, um_per_px):
    return cv2.transpose(grey), SAME[::-1]


def turned(grey, um_per_px):
    height, width = grey.shape
    side = int(np.hypot(width, height))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 33, 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(grey, matrix, (side, side)), matrix


def coarse_and_noisy(grey, um_per_px):
    scale = um_per_px / 2.5
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng(0).normal(0, 8, small.shape)
    return (small + noise).clip(0, 255).astype(np.uint8), scale * SAME


@pytest.fixture(scope="module")
def cases(shared_data):
    folder = shared_data / "photos"
    cases = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    for case in cases:
        case["greys"] = [cv2.imread(str(folder / n), cv2.IMREAD_GRAYSCALE) for n in case["files"]]
    return cases


def centres_px(greys):
    """Of the whole squares, in the first photo; none if the photos are refused."""
    try:
        rulings = [find_ruling(grey) for grey in greys]
        layout = place(rulings, list(map(flatten, greys, rulings)))
    except Refusal:
        return np.empty((0, 2))
    centres_um = np.array([np.add(square.box_um[:2], 100) for square in layout.squares])
    return rulings[0].to_px(layout.to_frame(0, centres_um))


def verdict(case, found_px, matrix):
    if not len(found_px):
        return "right" if case["expect"] == "refuse" else "short"
    if case["expect"] == "refuse":
        return "wrong"
    found_px = (found_px - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T
    apart_px = np.linalg.norm(found_px[:, None] - np.mean(case["squares"], axis=1), axis=2)
    if apart_px.min(axis=1).max() * case["um_per_px"] > 10:
        return "wrong"
    return "right" if len(found_px) == case["whole_squares"] else "short"


def test_every_case_is_right(cases):
    verdicts = {case["id"]: verdict(case, centres_px(case["greys"]), SAME) for case in cases}
    assert {name: v for name, v in verdicts.items() if v != "right"} == {}


@pytest.mark.parametrize("change", [mirrored, turned, coarse_and_noisy])
def test_changed_photos_are_never_wrong_and_seldom_short(cases, change):
    verdicts = {}
    for case in cases:
        greys, matrices = zip(
            *(change(grey, case.get("um_per_px", 0.6)) for grey in case["greys"]), strict=True
        )
        verdicts[case["id"]] = verdict(case, centres_px(greys), matrices[0])
    faults = {name: v for name, v in verdicts.items() if v != "right"}
    assert "wrong" not in faults.values(), faults
    assert len(faults) <= len(cases) / 10, faults
