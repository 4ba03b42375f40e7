"""A count depends on what lies in the chamber, not on how the photos are handed over."""

import cmath
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import coenocount
from coenocount.simulator import Optics, make_load, photograph, truth_in, typical_culture

TOLERANCE = 0.03
AREA_UM = (200, 200, 800, 1000)  # the 3 × 4 squares that the two photos show whole
CENTRES_UM, SIZE_PX = ((500, 450), (505, 760)), (1130, 940)


def shoot(load, optics, centre_um):
    return photograph(load, optics, centre_um, SIZE_PX, np.random.default_rng(0))


@pytest.fixture(scope="module", params=[("scenedesmus", 2.0), ("single-cells", -1.5)], ids=str)
def scene(request):
    profile, rotation_deg = request.param
    optics = Optics(rotation_deg=rotation_deg)
    load = make_load(np.random.default_rng(5), typical_culture(profile), 400, (50, 50, 950, 1150))
    shots = [shoot(load, optics, centre_um) for centre_um in CENTRES_UM]
    photos = [shot.colour for shot in shots]

    def count(photos, **options):
        return coenocount.count(photos, profile=profile, **options)

    return SimpleNamespace(
        load=load, optics=optics, shots=shots, photos=photos, count=count, plain=count(photos)
    )


def assert_alike(count, plain):
    assert len(count.squares) == len(plain.squares) == 12
    assert count.cells == pytest.approx(plain.cells, rel=TOLERANCE)
    assert count.coenobia == pytest.approx(plain.coenobia, rel=TOLERANCE)


def test_the_order_of_the_photos_changes_nothing(scene):
    swapped = scene.count(scene.photos[::-1])
    for figure in ("square_totals", "by_class", "cells_per_ml", "status"):
        assert getattr(swapped, figure) == getattr(scene.plain, figure)


@pytest.mark.parametrize("turns", [(1, 1), (2, 2), (3, 3), (0, 1)], ids=str)
def test_quarter_turns_change_little(scene, turns):
    assert_alike(scene.count(map(np.rot90, scene.photos, turns)), scene.plain)


@pytest.mark.parametrize("mirror", [np.fliplr, np.flipud])
def test_a_mirror_changes_little(scene, mirror):
    assert_alike(scene.count(map(mirror, scene.photos)), scene.plain)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp", ".jpg"])
def test_a_lossless_format_changes_nothing_and_jpeg_little(scene, tmp_path, suffix):
    paths = [tmp_path / f"{half}{suffix}" for half in ("upper", "lower")]
    for path, photo in zip(paths, scene.photos, strict=True):
        cv2.imwrite(str(path), photo)
    count = scene.count(paths)
    assert_alike(count, scene.plain)
    assert suffix == ".jpg" or count.objects == scene.plain.objects


@pytest.mark.parametrize("rule", ["centroid", "top-left", "bottom-right"])
def test_each_object_is_counted_once_and_in_one_square(scene, rule):
    count = scene.count(scene.photos, rule=rule)
    assert np.sum(count.square_totals, axis=0).tolist() == [count.cells, count.coenobia]
    organisms = [item for item in count.objects if item.cells]
    centres_um = np.array([item.centre_um for item in organisms])
    fields = np.array([item.field for item in organisms])
    apart_um = np.linalg.norm(centres_um[:, None] - centres_um, axis=2)
    assert apart_um[fields[:, None] != fields].min() > 3  # none is reported by both photos
    boxes_um = np.array([square.box_um for square in count.squares])
    low_um, high_um = boxes_um[:, :2], boxes_um[:, 2:]
    for item in organisms:
        points_um = np.array([item.centre_um] if rule == "centroid" else item.outline_um)
        touched = ((points_um.max(axis=0) >= low_um) & (points_um.min(axis=0) < high_um)).all(1)
        if item.square is not None:
            assert touched[item.square]
        else:  # only the area's rim may leave one out
            corners_um = np.array([points_um.min(axis=0), points_um.max(axis=0)])
            assert not ((corners_um > low_um.min(0)) & (corners_um < high_um.max(0))).all()


def drifted(load, distance_um, flowing):
    """The organisms all flow across the seam, or each wanders its own way. Dirt stays."""
    rng = np.random.default_rng(1)

    def moved(thing):
        step = distance_um * (1j if flowing else cmath.rect(1, rng.uniform(0, 2 * np.pi)))
        x, y = thing.centre_um
        return thing.placed((x + step.real, y + step.imag), 0) if thing.cells else thing

    return replace(load, things=tuple(map(moved, load.things)))


@pytest.mark.parametrize("flowing", [True, False])
def test_drift_between_the_photos_is_doubted_before_it_is_a_tenth_out(scene, flowing):
    cells = truth_in(scene.load, AREA_UM).cells
    for distance_um in (2, 7, 15, 100):
        later = shoot(drifted(scene.load, distance_um, flowing), scene.optics, CENTRES_UM[1])
        try:
            count = scene.count([scene.photos[0], later.colour])
        except coenocount.Refusal:
            assert distance_um > 2
            continue
        is_flagged = "drift" in [flag.code for flag in count.flags]
        assert is_flagged == (distance_um > 2)
        assert is_flagged or count.cells == pytest.approx(cells, rel=0.1)
