"""What is in the sample: the strain, its state and the dirt that comes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from numpy.random import Generator

from coenocount.errors import UsageError
from coenocount.simulator.chance import log_uniform, pick, sometimes
from coenocount.simulator.look import (
    COLONY_STYLES,
    GREEN,
    SINGLE_STYLES,
    STAIN_BLUE,
    Look,
    random_look,
)

SCENEDESMUS = "scenedesmus"
SINGLE_CELLS = "single-cells"

_LIVE_GREEN = Look(
    pigment=0.5,
    tint=GREEN,
    mottle=0.08,
    granules=0.08,
    pyrenoid=-0.25,
    rim=0.5,
    halo=0.14,
    glow=0.2,
    septum=0.55,
    lensing=0.15,
)


@dataclass(frozen=True)
class Culture:
    """The defaults are a healthy green Scenedesmus. Shares run from 0 to 1."""

    profile: str = SCENEDESMUS
    # Relative numbers of coenobia, by their number of cells.
    classes: Mapping[int, float] = field(default_factory=lambda: {1: 10, 2: 38, 4: 47, 8: 5})
    width_um: float = 4.2
    length_um: float = 11.5
    size_spread: float = 0.12  # between coenobia, on a log scale, whatever their class
    taper: float = 0.6  # 0.3 is a capsule, 0.5 an ellipse, 1 a spindle
    bend: float = 0.15  # of the end cells, in half widths; outwards when positive
    roughness: float = 0.0
    spacing: float = 0.95  # of neighbouring cells, in cell widths
    alternating: float = 0.2  # share of coenobia in zigzag
    stagger: float = 0.3  # of a zigzag, in cell lengths
    two_rows: float = 0.4  # share of the coenobia of over five cells
    disorder: float = 0.04
    spine_um: float = 0.0
    bristle_um: float = 0.0  # short teeth at the poles of a spiny strain
    plump_singles: float = 0.2  # how far a lone cell rounds up
    needles: float = 0.0  # share of the lone cells that have grown long
    tilted: float = 0.08
    dividing: float = 0.02  # enlarged mother cells, each of which is one cell
    budding: float = 0.0
    look: Look = _LIVE_GREEN
    look_spread: float = 0.12
    second_look: Look = _LIVE_GREEN  # stained, starved or dead individuals, which count too
    second_share: float = 0.0
    touching: float = 0.15  # share moved up to their nearest neighbour, beyond chance contacts
    clumping: float = 0.0  # share stuck to a random other, which makes counts overdispersed
    overlap_um: float = 1.0  # the most by which touching organisms overlap
    gap_um: float = 0.0  # the least between the others; set it to keep them apart
    foreign: float = 0.0  # round cells of another species, for each coenobium
    empty_walls: float = 0.04  # for each coenobium
    debris_per_mm2: float = 15.0
    specks_per_mm2: float = 80.0  # under 2.5 µm across
    bubbles_per_mm2: float = 0.0


def typical_culture(profile: str = SCENEDESMUS) -> Culture:
    """A clean, well-behaved culture: live green Scenedesmus, or stained yeast."""
    if profile == SCENEDESMUS:
        return Culture()
    if profile != SINGLE_CELLS:
        raise UsageError(f"Cannot simulate {profile!r}: choose {SCENEDESMUS} or {SINGLE_CELLS}.")
    return Culture(
        profile=SINGLE_CELLS,
        classes={1: 1},
        width_um=6.2,
        length_um=7.0,
        taper=0.5,
        bend=0.0,
        plump_singles=0.0,
        tilted=0.0,
        dividing=0.0,
        budding=0.08,
        look=replace(_LIVE_GREEN, tint=STAIN_BLUE, glow=0.25),
        overlap_um=0.6,
        empty_walls=0.0,
    )


def random_culture(rng: Generator, profile: str = SCENEDESMUS) -> Culture:
    """A culture from a range meant to be wider than any one lab's. It has no foreign cells."""
    typical = typical_culture(profile)
    colonial = profile == SCENEDESMUS
    strain = _random_scenedesmus(rng) if colonial else _random_single_cells(rng, typical)
    styles = COLONY_STYLES if colonial else SINGLE_STYLES
    return replace(
        strain,
        look=random_look(rng, styles, strain.width_um),
        look_spread=rng.uniform(0.05, 0.28),
        second_look=random_look(rng, styles, strain.width_um),
        second_share=sometimes(rng, 0.25 if colonial else 0.5, 0.03, 0.4),
        touching=rng.uniform(0.02, 0.3),
        clumping=sometimes(rng, 0.25, 0, 0.12),
        overlap_um=strain.width_um * rng.uniform(0.05, 0.45 if colonial else 0.25),
        debris_per_mm2=log_uniform(rng, 4, 120),
        specks_per_mm2=log_uniform(rng, 20, 4000),
        bubbles_per_mm2=sometimes(rng, 0.25, 0.5, 6),
    )


def _random_classes(rng: Generator) -> dict[int, float]:
    usual = {
        (1.2, 2.5, 3.0, 0.7, 0.08): 0.7,
        (0.3, 0.3, 1.0, 3.0, 1.5): 0.18,
        (4, 1, 1, 0.2, 0.02): 0.12,
    }
    shares = rng.dirichlet(pick(rng, usual)).tolist()
    classes = dict(zip((1, 2, 4, 8, 16), shares, strict=True))
    broken = log_uniform(rng, 0.03, 0.5)
    return classes | {3: broken * classes[4]} | dict.fromkeys((5, 6, 7), broken * classes[8] / 2)


def _random_scenedesmus(rng: Generator) -> Culture:
    form = pick(rng, {"spindle": 0.4, "ovoid": 0.27, "spiny": 0.33})
    spindle = form == "spindle"
    width_um = rng.triangular(2.2, 4.0, 7.0)
    slenderness = rng.triangular(2.0, 2.9, 5.5) if spindle else rng.triangular(1.5, 2.6, 4.2)
    length_um = min(max(width_um * slenderness, 6.0), 22.0)
    return Culture(
        classes=_random_classes(rng),
        width_um=width_um,
        length_um=length_um,
        size_spread=rng.uniform(0.06, 0.26),
        taper=rng.uniform(0.6, 1.25) if spindle else rng.uniform(0.27, 0.62),
        bend=sometimes(rng, 0.6, 0, 1.3) if spindle else rng.uniform(-0.3, 0.3),
        roughness=sometimes(rng, 0.3, 0, 0.025),
        spacing=rng.triangular(0.8, 1.0, 1.22),
        alternating=sometimes(rng, 0.3 if form == "spiny" else 0.8, 0.1, 1),
        stagger=rng.uniform(0.12, 0.55),
        two_rows=rng.uniform(0, 1),
        disorder=log_uniform(rng, 0.015, 0.11),
        spine_um=length_um * rng.uniform(0.15, 1.2) if form == "spiny" else 0.0,
        bristle_um=sometimes(rng, 0.3, 1, 4),
        plump_singles=sometimes(rng, 0.55, 0.1, 1),
        needles=sometimes(rng, 0.3, 0, 0.3),
        tilted=rng.uniform(0, 0.25),
        dividing=sometimes(rng, 0.6, 0, 0.1),
        empty_walls=sometimes(rng, 0.85, 0, 0.25),
    )


def _random_single_cells(rng: Generator, typical: Culture) -> Culture:
    width_um = log_uniform(rng, 3.5, 9) if rng.random() < 0.6 else log_uniform(rng, 9, 26)
    return replace(
        typical,
        width_um=width_um,
        length_um=width_um * rng.triangular(1.0, 1.05, 1.7),
        size_spread=rng.uniform(0.06, 0.24),
        taper=rng.uniform(0.43, 0.58),
        roughness=sometimes(rng, 0.5, 0, 0.05),
        tilted=sometimes(rng, 0.3, 0, 0.15),
        budding=sometimes(rng, 0.3, 0.05, 0.4),
    )
