"""One filling of the chamber: organisms and dirt, settled on its floor."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats, Points
from coenocount.simulator.chance import new_seed
from coenocount.simulator.culture import SINGLE_CELLS, Culture, typical_culture
from coenocount.simulator.dirt import make_bubble, make_debris, make_specks
from coenocount.simulator.look import SINGLE_STYLES, random_look
from coenocount.simulator.organisms import SHORTEST_UM, make_empty_walls, make_organism
from coenocount.simulator.things import Thing
from coenocount.vision.geometry import Box

TOUCH_UM = 0.5
_SLIDE_UM = 60.0  # a thing that finds no room within this distance lies on top of the others


@dataclass(frozen=True, eq=False)
class Load:
    culture: Culture
    area_um: Box
    things: tuple[Thing, ...]
    specks: Floats  # rows of x, y, radius in µm and absorbance


def make_load(
    rng: Generator,
    culture: Culture,
    coenobia_per_mm2: float,
    area_um: tuple[float, float, float, float],
) -> Load:
    """Fill an area (left, top, right, bottom). The density is the mean of a Poisson number."""
    area = Box(*area_um)
    area_mm2 = (area.right - area.left) * (area.bottom - area.top) / 1e6

    def how_many(per_mm2: float) -> int:
        return int(rng.poisson(per_mm2 * area_mm2))

    def anywhere(number: int) -> Points:
        return rng.uniform(area[:2], area[2:], (number, 2))

    things = [make_organism(rng, culture) for _ in range(how_many(coenobia_per_mm2))]
    things += _foreign_cells(rng, how_many(coenobia_per_mm2 * culture.foreign))
    walls = how_many(coenobia_per_mm2 * culture.empty_walls)
    things += [make_empty_walls(rng, culture) for _ in range(walls)]
    things += [
        make_debris(rng, SHORTEST_UM[culture.profile])
        for _ in range(how_many(culture.debris_per_mm2))
    ]
    things += [make_bubble(rng) for _ in range(how_many(culture.bubbles_per_mm2))]
    settled = _settle(rng, culture, things, anywhere(len(things)))
    specks = make_specks(rng, anywhere(how_many(culture.specks_per_mm2)))
    return Load(culture, area, settled, specks)


def _foreign_cells(rng: Generator, number: int) -> list[Thing]:
    width_um = rng.uniform(4.5, 9)
    species = replace(
        typical_culture(SINGLE_CELLS),
        width_um=width_um,
        length_um=width_um * rng.uniform(1, 1.1),
        look=random_look(rng, SINGLE_STYLES, width_um),
    )
    return [replace(make_organism(rng, species), kind="foreign") for _ in range(number)]


def _settle(
    rng: Generator, culture: Culture, things: list[Thing], places_um: Points
) -> tuple[Thing, ...]:
    """Drop each thing at its place, or on a neighbour, and slide it until it has room."""
    places = places_um @ (1, 1j)  # points are complex numbers here
    angles = rng.uniform(0, math.tau, len(things))
    reaches = np.array([thing.reach_um for thing in things])
    touching = np.zeros(len(things), bool)
    discs: list[Floats] = []
    for k, thing in enumerate(things):
        own = _discs(thing, angles[k])
        gap_um, chance = culture.gap_um, rng.random()
        if k and thing.cells and chance < culture.touching + culture.clumping:
            nearest = np.abs(places[:k] - places[k]).argmin()
            places[k] = places[nearest if chance < culture.touching else rng.integers(k)]
            gap_um = -culture.overlap_um * rng.random() ** 2
        heading = cmath.rect(1, rng.uniform(0, math.tau))
        ahead = (places[:k] - places[k]) / heading
        room_um = reaches[:k] + reaches[k] + max(gap_um, TOUCH_UM)
        if own.size and (np.abs(ahead) < room_um).any():
            near = np.flatnonzero(np.abs(ahead - ahead.real.clip(0, _SLIDE_UM)) < room_um)
            others = np.hstack([discs[j] for j in near])
            offsets = (others[0, :, None] - places[k] - own[0]) / heading
            contact_um = others[1, :, None].real + own[1].real
            slide_um = _first_room_um(offsets, contact_um + gap_um)
            places[k] += slide_um * heading
            met = (np.abs(offsets - slide_um) < contact_um + TOUCH_UM).any(axis=1)
            if thing.cells and met.any():  # organisms settle first, so it met only organisms
                owners = np.repeat(near, [discs[j].shape[1] for j in near])
                touching[[k, *owners[met]]] = True
        own[0] += places[k]
        discs.append(own)
    return tuple(
        replace(
            thing.placed((place.real, place.imag), angle),
            touching=touches,
            height=max(-2.5, min(2.5, rng.standard_normal())),
            seed=new_seed(rng),
        )
        for thing, place, angle, touches in zip(
            things, places.tolist(), angles.tolist(), touching.tolist(), strict=True
        )
    )


def _discs(thing: Thing, angle: float) -> Floats:
    """Discs that roughly fill a thing once it is turned: a row of centres and a row of radii."""
    centres, radii = [], []
    for shape in thing.cells + thing.lumps + thing.walls:
        middle = (complex(*shape.centre_um) - complex(*thing.centre_um)) * cmath.rect(1, angle)
        tip = cmath.rect(shape.length_um / 2, shape.angle + angle)
        for along in (-0.8, -0.45, 0, 0.45, 0.8):
            centres.append(middle + along * tip)
            across_um = shape.width_um * (1 - along**2) ** shape.taper
            radii.append(min(across_um, shape.length_um * (1 - abs(along))) / 2)
    return np.array([centres, radii], complex)


def _first_room_um(offsets: Floats, contact_um: Floats) -> float:
    """How far to slide along the real axis until each complex offset is beyond its contact."""
    in_the_way = np.abs(offsets.imag) < contact_um
    ahead = offsets[in_the_way]
    half_chord = np.sqrt(contact_um[in_the_way] ** 2 - ahead.imag**2)
    enters, leaves = ahead.real - half_chord, ahead.real + half_chord
    slide_um = 0.0
    while slide_um < _SLIDE_UM and (blocked := (enters < slide_um) & (slide_um < leaves)).any():
        slide_um = float(leaves[blocked].max())
    return slide_um
