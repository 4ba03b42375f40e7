"""The shapes of coenobia and single cells, each built near the origin with its row along x."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coenocount.arrays import Points
from coenocount.simulator.chance import factor, pick, sometimes
from coenocount.simulator.culture import SCENEDESMUS, SINGLE_CELLS, Culture
from coenocount.simulator.look import Look
from coenocount.simulator.things import Cell, Stroke, Thing, centroid_um

SMALLEST_SINGLE_UM = 3.0
SHORTEST_UM = {SINGLE_CELLS: SMALLEST_SINGLE_UM, SCENEDESMUS: 4.5}
SMALLEST_SCENEDESMUS_UM = 1.9


def make_organism(rng: Generator, culture: Culture) -> Thing:
    look = culture.second_look if rng.random() < culture.second_share else culture.look
    build = _coenobium if culture.profile == SCENEDESMUS else _single_cell
    return build(rng, culture, look.varied(rng, culture.look_spread))


def make_empty_walls(rng: Generator, culture: Culture) -> Thing:
    culture = replace(culture, roughness=rng.uniform(0, 0.05))
    if rng.random() < 0.5:  # most come apart, and some of those shrivel
        culture = replace(culture, classes={1: 1})
        if rng.random() < 0.4:
            width_um = rng.uniform(2, 4.5)
            culture = replace(culture, width_um=width_um, length_um=width_um, taper=0.5, spine_um=0)
    shed = _coenobium(rng, culture, culture.look)
    spines = tuple(replace(s, absorbance=0.6 * s.absorbance) for s in shed.strokes)
    return Thing("wall", culture.look, walls=shed.cells, strokes=spines, centre_um=shed.centre_um)


def _single_cell(rng: Generator, culture: Culture, look: Look) -> Thing:
    width_um = culture.width_um * factor(rng, culture.size_spread)
    if rng.random() < culture.budding:
        width_um *= rng.uniform(0.6, 0.9)  # a daughter, grown enough to count
    width_um = max(width_um, SMALLEST_SINGLE_UM)
    length_um = width_um * max(culture.length_um / culture.width_um * factor(rng, 0.1), 1.0)
    if rng.random() < culture.tilted:
        width_um = max(width_um * rng.uniform(0.55, 0.9), SMALLEST_SINGLE_UM)
    cell = Cell(
        (0.0, 0.0),
        length_um,
        width_um,
        0.0,
        culture.taper,
        bend=rng.normal(0, 0.05),
        roughness=culture.roughness * factor(rng, 0.5),
        phase=rng.uniform(0, math.tau),
    )
    buds: tuple[Cell, ...] = ()
    if rng.random() < culture.budding:
        bud_um, side = width_um * rng.uniform(0.22, 0.45), rng.normal(0, 0.6)
        x, y = (0.5 * span + 0.3 * bud_um for span in (length_um, width_um))
        buds = (Cell((x * math.cos(side), y * math.sin(side)), bud_um * 1.1, bud_um, side),)
    return Thing("coenobium", look, (cell,), buds)


def _coenobium(rng: Generator, culture: Culture, look: Look) -> Thing:
    living = pick(rng, culture.classes)
    # An odd number is a broken coenobium, or a whole one that has released some of its cells.
    whole = 2 ** math.ceil(math.log2(living))
    number = whole if whole - living <= 2 and culture.empty_walls and rng.random() < 0.4 else living
    size = factor(rng, culture.size_spread)
    width_um = max(culture.width_um * size * factor(rng, 0.06), SMALLEST_SCENEDESMUS_UM)
    length_um = culture.length_um * size**0.8 * factor(rng, 0.6 * culture.size_spread)
    if number == 1 and rng.random() < culture.needles:
        length_um = min(length_um * rng.uniform(1.3, 2.6), 40.0)
    length_um = max(length_um, 1.3 * width_um)
    taper = culture.taper * factor(rng, 0.08)
    dividing = number <= 4 and rng.random() < culture.dividing
    if dividing:
        width_um, length_um = width_um * rng.uniform(1.2, 1.6), length_um * rng.uniform(1.1, 1.25)
        taper = min(taper, 0.7)
    if number == 1:
        plump = culture.plump_singles * rng.uniform(0.5, 1)
        width_um *= 1 + 0.2 * plump
        length_um += plump * (1.15 * width_um - length_um)
        taper += plump * (0.5 - taper)
    length_um = max(length_um, 1.1 * width_um, SHORTEST_UM[SCENEDESMUS])
    model = Cell((0.0, 0.0), length_um, width_um, math.pi / 2, taper)
    shapes = _arranged(rng, culture, model, number)
    spines = _spines(rng, culture, look, shapes)
    order = rng.permutation(number)
    cells = tuple(shapes[k] for k in order[:living])
    walls = tuple(shapes[k] for k in order[living:])
    return Thing("coenobium", look, cells, (), walls, spines, centroid_um(cells), dividing=dividing)


def _lattice(rng: Generator, culture: Culture, model: Cell, number: int) -> Points:
    """Centres of cells that touch side by side: in a line, a zigzag or two interlocking rows."""
    index, slip = np.arange(number), 0.0
    if number > 5 and rng.random() < max(culture.two_rows, 0.7 * (number > 8)):
        # Pointed cells reach further in between those of the other row.
        pitch, slip = 0.52, sometimes(rng, 0.4, -1, 0)  # at -1 the rows stand end to end
        stagger = math.sqrt(1 - (pitch * (1 + slip)) ** (1 / model.taper)) * rng.uniform(0.8, 1.05)
    else:
        zigzag = rng.random() < culture.alternating
        stagger = min(culture.stagger * factor(rng, 0.2), 0.65) if zigzag else 0.0
        pitch = max((1 - stagger**2) ** model.taper, 0.55)
    x = (index + slip * (index % 2)) * pitch * model.width_um * culture.spacing * factor(rng, 0.03)
    x -= x.mean()
    y = (index % 2 - 0.5) * stagger * model.length_um * pick(rng, {-1: 1, 1: 1})
    slant, bow = rng.normal(0, 2.5 * culture.disorder), rng.normal(0, 0.6 * culture.disorder)
    return np.stack([x, y + slant * x + bow * x**2 / max(x[-1], model.width_um)], axis=1)


def _arranged(rng: Generator, culture: Culture, model: Cell, number: int) -> list[Cell]:
    centres = _lattice(rng, culture, model, number)
    length_um = model.length_um
    if rng.random() < culture.tilted:
        if rng.random() < 0.5:
            centres[:, 0] *= rng.uniform(0.7, 0.95)
        else:
            shortened = rng.triangular(0.45, 0.95, 0.95)
            centres[:, 1] *= shortened
            length_um = max(length_um * shortened, 1.15 * model.width_um)
    noise = culture.disorder * rng.standard_normal((number, 5)).clip(-2, 2)
    fan, shorter_ends = sometimes(rng, 0.3, -0.1, 0.2), rng.uniform(-0.08, 0.18)
    ends = np.linspace(-1, 1, number) if number > 1 else rng.uniform(-0.7, 0.7, 1)
    return [
        Cell(
            (x + 0.4 * dx * model.width_um, y + 0.6 * dy * length_um),
            length_um * (1 + 0.7 * longer - shorter_ends * (end**2 - 0.5)),
            model.width_um * (1 + 0.8 * wider),
            model.angle + turn + fan * end * min(number / 4, 1),
            model.taper,
            bend=-culture.bend * end**3,
            roughness=culture.roughness,
            phase=rng.uniform(0, math.tau),
        )
        for (x, y), (dx, dy, longer, wider, turn), end in zip(
            centres.tolist(), noise.tolist(), ends.tolist(), strict=True
        )
    ]


def _spines(rng: Generator, culture: Culture, look: Look, row: list[Cell]) -> tuple[Stroke, ...]:
    """One from each pole of the end cells, curving outwards, and any bristles."""
    if not culture.spine_um:
        return ()
    absorbance = min(look.contrast, 0.7) * rng.uniform(0.15, 0.9)
    width_um = row[0].width_um * rng.uniform(0.07, 0.2)
    along = np.linspace(0, 1, 6)[:, None]
    spines = []
    for cell, side in ((row[0], -1), (row[-1], 1)):
        outline = cell.outline_um(inset_um=0.2)
        for root, pole in ((outline[0], 1), (outline[len(outline) // 2], -1)):
            if rng.random() < 0.9:
                splay = rng.uniform(0.2, 1.2) + rng.uniform(-0.2, 0.4) * along
                heading = np.hstack([side * np.sin(splay), pole * np.cos(splay)])
                points = root + heading * along * culture.spine_um * factor(rng, 0.15)
                spines.append(Stroke(points, width_um, absorbance))
    for cell in row if culture.bristle_um else ():
        outline = cell.outline_um(inset_um=0.2)
        for root in outline[rng.integers(-3, 4, 4) + np.arange(4) % 2 * (len(outline) // 2)]:
            outwards = (root - cell.centre_um) / math.dist(root, cell.centre_um)
            tip = root + (outwards + rng.normal(0, 0.4, 2)) * culture.bristle_um * rng.random()
            spines.append(Stroke(np.array([root, tip]), width_um, absorbance))
    return tuple(spines)
