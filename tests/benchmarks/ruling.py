"""Ruling and stitching on simulated rigs: `python -m tests.benchmarks.ruling`."""

import time
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from coenocount.errors import Refusal
from coenocount.simulator import Optics, random_culture, random_optics, simulate_pair
from coenocount.vision.flatten import flatten
from coenocount.vision.placement import place
from coenocount.vision.ruling import find_ruling
from tests.vision.ruling.patterns import OTHERS, draw
from tests.vision.ruling.shots import corner_error_um, random_shot, shoot, squares_in_view

FIRST_SEED = 5000
WRONG_UM = 5


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def whole_squares(grey):
    try:
        ruling = find_ruling(grey)
    except Refusal:
        return None, ()
    return ruling, squares_in_view(ruling, 0)


def single_photos():
    verdicts, errors_um = Counter(), []
    for seed in seeds(240):
        shot = random_shot(seed, reach_um=(400, 400, 1400)[seed % 3])
        (ruling, squares_um), expected = whole_squares(shot.grey), squares_in_view(shot.ruling, 3)
        if len(squares_um):
            errors_um.append(corner_error_um(ruling, squares_um, shot.ruling))
        if len(squares_um) and errors_um[-1] > WRONG_UM:
            verdicts["wrong"] += 1
        elif len(squares_um) < len(expected):
            verdicts["squares missed"] += 1
        else:
            verdicts["all squares" if len(squares_um) else "none in view, none found"] += 1
    median_um, high_um = np.quantile(errors_um, [0.5, 0.95])
    return f"{dict(verdicts)}; worst corner: median {median_um:.2f} µm, 95% {high_um:.2f} µm"


def other_rulings():
    verdicts = Counter()
    for name, pattern in OTHERS.items():
        for rng in map(np.random.default_rng, seeds(25)):
            _, squares_um = whole_squares(draw(pattern, rng, 300 * 9 ** rng.random()))
            verdicts[f"{name} accepted" if len(squares_um) else "refused"] += 1
    return dict(verdicts)


def pair_verdict(shots):
    try:
        rulings = [find_ruling(shot.grey) for shot in shots]
        layout = place(rulings, [flatten(s.grey, r) for s, r in zip(shots, rulings, strict=True)])
    except Refusal as refusal:
        return f"refused: {refusal.reason}"
    for square in layout.squares:
        centre_px = rulings[square.field].to_px(np.array([square.centre_um]))
        true_um = shots[square.field].ruling.to_um(centre_px)[0]
        if np.abs(true_um - square.box_um[:2] - 100).max() > WRONG_UM:
            return "wrong"
    return f"{len(layout.squares)} squares"


def pairs():
    same, mixed = Counter(), Counter()
    for seed in seeds(60):
        rng, coenobia = np.random.default_rng(seed), (0, 5, 30, 300)[seed % 4]
        culture = random_culture(rng, "scenedesmus")
        scene = {"culture": culture, "optics": replace(random_optics(rng, culture), um_per_px=1.2)}
        pair = simulate_pair(seed, coenobia=coenobia, **scene)
        same[pair_verdict(pair.shots)] += 1
        if coenobia >= 30:
            other = simulate_pair(seed + FIRST_SEED, coenobia=coenobia, **scene)
            mixed[pair_verdict((pair.upper, other.lower))] += 1
    return f"one load {dict(same)}; two loads {dict(mixed)}"


def least_ms(function, *arguments):
    times_ms = []
    for _ in range(7):
        start = time.process_time()
        function(*arguments)
        times_ms.append(1000 * (time.process_time() - start))
    return min(times_ms)


def speed():
    """Tiles are cut from one large photo, two by two to five by five."""
    sets = {
        f"{name} pair": [s.grey for s in simulate_pair(1, optics=Optics(um_per_px)).shots]
        for name, um_per_px in (("3 MP", 0.62), ("12 MP", 0.31))
    }
    whole = shoot((500, 500), 1600, Optics(0.5, 0, 0, dust_per_mm2=0), density=300).grey
    for side in (2, 5):
        corners = np.mgrid[:side, :side].reshape(2, -1).T * 400 + (400, 100)
        sets[f"{side**2} tiles"] = [whole[y : y + 600, x : x + 800].copy() for x, y in corners]
    lines = []
    for name, greys in sets.items():
        rulings = list(map(find_ruling, greys))
        ruling_ms = sum(least_ms(find_ruling, grey) for grey in greys)
        place_ms = least_ms(place, rulings, list(map(flatten, greys, rulings)))
        lines.append(f"{name}: ruling {ruling_ms:.0f} ms, placement {place_ms:.0f} ms")
    return "; ".join(lines)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in (single_photos, other_rulings, pairs, speed):
        print(f"{part.__name__}: {part()}", flush=True)
