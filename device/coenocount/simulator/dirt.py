"""What a count must leave out: debris, scratches, bubbles and specks."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats
from coenocount.simulator.chance import log_uniform, pick, sometimes
from coenocount.simulator.look import LUGOL_BROWN, Look
from coenocount.simulator.things import Cell, Stroke, Thing, centroid_um


def make_debris(rng: Generator, smallest_cell_um: float) -> Thing:
    crumb = partial(_crumb, longest_um=0.9 * smallest_cell_um)
    makers: dict[Callable[[Generator], Thing], float]
    makers = {
        _floc: 3,
        _swarm: 4,
        _flake: 1.5,
        crumb: 2.5,
        _fibre: 0.7,
        _scratch: 0.8,
        _smudge: 0.8,
    }
    return pick(rng, makers)(rng)


def make_bubble(rng: Generator) -> Thing:
    across_um = log_uniform(rng, 8, 70)
    look = Look(
        rim=rng.uniform(1.3, 3),
        rim_um=min(across_um * rng.uniform(0.1, 0.25), 5),
        halo=rng.uniform(0, 0.25),
        halo_um=1.5,
        glow=rng.uniform(0, 0.25),
    )
    return Thing("bubble", look, lumps=(Cell((0.0, 0.0), across_um, across_um, 0.0),))


def make_specks(rng: Generator, places_um: Floats) -> Floats:
    """Rows of x, y, radius in µm and absorbance. Bright ones are pits in the chamber's coating."""
    number = len(places_um)
    radius_um = 0.3 + 0.9 * rng.random(number) ** 2.5
    sign = np.where(rng.random(number) < rng.random(), -1, 1)
    absorbance = sign * rng.uniform(0.1, 1, number) * rng.uniform(0.25, 0.8)
    return np.column_stack([places_um, radius_um, absorbance])


def _grime(rng: Generator) -> Look:
    strength = log_uniform(rng, 0.1, 1.2)
    return Look(
        pigment=strength * rng.uniform(-0.3, 1),
        tint=LUGOL_BROWN,
        dome=rng.random(),
        mottle=strength * rng.uniform(0.1, 0.4),
        granules=strength * rng.uniform(0.1, 0.6),
        rim=strength * sometimes(rng, 0.6, 0, 0.8),
        halo=strength * sometimes(rng, 0.5, 0, 0.3),
        septum=strength * rng.uniform(-0.3, 0.5),
        lensing=strength * rng.uniform(0, 0.6),
    )


def _lump(rng: Generator, at_um: Floats, width_um: float, stretch: float, rough: float) -> Cell:
    angle, phase = rng.uniform(0, math.tau, 2)
    centre_um = (float(at_um[0]), float(at_um[1]))
    return Cell(centre_um, width_um * stretch, width_um, angle, roughness=rough, phase=phase)


def _floc(rng: Generator) -> Thing:
    """A heap of grains or bacteria, loose or packed, round or drawn out."""
    number, grain_um = int(log_uniform(rng, 3, 90)), rng.uniform(0.9, 2.8)
    stretch = 1 + sometimes(rng, 0.3, 0.2, 1.5)
    spread_um = grain_um * math.sqrt(number) * rng.uniform(0.15, 0.45)
    places_um = rng.normal(0, 1, (number, 2)).clip(-2, 2) * [stretch, 1 / stretch] * spread_um
    lumps = tuple(
        _lump(rng, at_um, grain_um * rng.uniform(0.5, 1.3), rng.uniform(1, 1.8), 0.0)
        for at_um in places_um
    )
    look = _grime(rng)
    if rng.random() < 0.35:  # clear grains, seen by their rims
        look = replace(look, pigment=0.2 * look.pigment, rim=look.contrast, septum=look.contrast)
    haze_um = sometimes(rng, 0.35, 0.3, 1.2)
    return Thing("debris", look, lumps=lumps, centre_um=centroid_um(lumps), haze_um=haze_um)


def _swarm(rng: Generator) -> Thing:
    """Grains that lie over each other, and over cells, each with a darkness of its own."""
    number, grain_um = int(log_uniform(rng, 3, 160)), log_uniform(rng, 0.7, 2.6)
    stretch = 1 + sometimes(rng, 0.4, 0.1, 1.2)
    places = rng.normal(0, 1, (number, 2)).clip(-2.2, 2.2)
    places = places[np.argsort(-np.hypot(*places.T))]  # the middle is drawn last, and is deepest
    piled = 1 + rng.uniform(0, 1.5) * np.exp(-(places**2).sum(axis=1))
    darkness = log_uniform(rng, 0.1, 0.8) * piled * rng.uniform(0.4, 1.2, number)
    places_um = places * [stretch, 1 / stretch] * grain_um * number**0.5 * rng.uniform(0.13, 0.42)
    widths_um = grain_um * rng.uniform(0.6, 1.4, number)
    ends_um = places_um + rng.normal(0, rng.uniform(0, 0.6) * grain_um, (number, 2))
    centre = sometimes(rng, 0.45, -1.6, -0.4)  # clear grains are bright inside a dark ring
    strokes = []
    for path, width_um, dark in zip(
        np.stack([places_um, ends_um], 1), widths_um, darkness, strict=True
    ):
        strokes.append(Stroke(path, width_um * (1.3 if centre else 1), dark))
        if centre:
            strokes.append(Stroke(path, 0.6 * width_um, dark * (1 + centre)))
    return Thing("debris", Look(), strokes=tuple(strokes), haze_um=sometimes(rng, 0.4, 0.3, 1))


def _flake(rng: Generator) -> Thing:
    width_um = log_uniform(rng, 2.5, 16)
    lumps = tuple(
        _lump(
            rng, at_um, width_um * rng.uniform(0.5, 1), rng.uniform(1, 2.2), rng.uniform(0.13, 0.25)
        )
        for at_um in rng.normal(0, 0.3 * width_um, (int(rng.integers(1, 4)), 2))
    )
    return Thing("debris", _grime(rng), lumps=lumps, centre_um=centroid_um(lumps))


def _crumb(rng: Generator, longest_um: float) -> Thing:
    """A grain too short to be a cell, or a rod too thin."""
    width_um = rng.uniform(0.8, longest_um)
    stretch = rng.uniform(1, max((2.4 / width_um) ** 1.7, longest_um / width_um))
    lump = _lump(rng, np.zeros(2), width_um, stretch, rng.uniform(0, 0.12))
    return Thing("debris", _grime(rng), lumps=(lump,))


def _wandering(rng: Generator, length_um: float, curl: float) -> Floats:
    headings = np.cumsum(rng.normal(0, curl, 12))
    points = np.cumsum([np.cos(headings), np.sin(headings)], axis=1).T * length_um / 12
    centred: Floats = points - points[6]
    return centred


def _fibre(rng: Generator) -> Thing:
    path = _wandering(rng, log_uniform(rng, 12, 90), 0.2)
    width_um, absorbance = log_uniform(rng, 0.6, 4), log_uniform(rng, 0.1, 0.7)
    core = Stroke(path, width_um / 2, absorbance * rng.uniform(-0.5, 1))
    strokes = (Stroke(path, width_um, absorbance), core)
    return Thing("debris", Look(), strokes=strokes, haze_um=sometimes(rng, 0.4, 0.5, 2))


def _scratch(rng: Generator) -> Thing:
    path = _wandering(rng, log_uniform(rng, 5, 120), 0.04)
    stroke = Stroke(path, log_uniform(rng, 0.5, 2), -log_uniform(rng, 0.08, 0.6))
    return Thing("debris", Look(), strokes=(stroke,))


def _smudge(rng: Generator) -> Thing:
    """Dirt on the coverslip, far out of focus."""
    width_um = log_uniform(rng, 5, 22)
    look = Look(pigment=rng.uniform(0.04, 0.25), rim=sometimes(rng, 0.4, 0, 0.2), rim_um=2)
    lump = _lump(rng, np.zeros(2), width_um, rng.uniform(1, 1.6), 0.08)
    return Thing("debris", look, lumps=(lump,), haze_um=max(width_um * rng.uniform(0.25, 0.4), 2.5))
