"""How a cell looks in bright field, apart from its shape."""

import math
from dataclasses import dataclass, replace

from numpy.random import Generator

from coenocount.simulator.chance import factor, log_uniform, pick, sometimes

# Blue, green and red gained for each unit of pigment. The grey level does not depend on them.
Tint = tuple[float, float, float]
GREEN: Tint = (-0.85, 0.27, -0.2)
LUGOL_BROWN: Tint = (-0.8, -0.05, 0.4)
STARVED_YELLOW: Tint = (-1.2, 0.14, 0.18)
STAIN_BLUE: Tint = (0.7, -0.02, -0.23)
COLOURLESS: Tint = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Look:
    """Strengths are absorbances: 0.1 darkens by about a tenth, and a negative one brightens."""

    pigment: float = 0.0
    tint: Tint = COLOURLESS
    dome: float = 0.5  # 0: evenly filled; 1: pigment follows the cell's thickness
    mottle: float = 0.0
    granules: float = 0.0
    grain_um: float = 0.8
    pyrenoid: float = 0.0  # or a nucleus or vacuole: a spot in a ring of the other sign
    clear_patch: float = 0.0  # share of the pigment missing from one part of each cell
    rim: float = 0.0
    rim_um: float = 0.4
    halo: float = 0.0  # brightens just outside the wall
    halo_um: float = 0.8
    glow: float = 0.0  # brightens the inside
    glow_reach: float = 0.6  # share of the half width that glows
    dimple: float = 0.0  # darkens the very centre
    septum: float = 0.0  # where two cells of a coenobium meet
    lensing: float = 0.0  # how strongly the cell gathers or spreads light when out of focus
    caustic: float = 0.0  # the light that it gathers along its axis even in focus

    @property
    def contrast(self) -> float:
        return max(self.pigment, 0.6 * abs(self.rim), 0.7 * self.glow, 0.5 * self.caustic)

    def contrast_under(self, blur_um: float) -> float:
        """Roughly what is left of the contrast once blur has washed out a thin rim."""
        rim = self.rim * self.rim_um / math.hypot(self.rim_um, 1.4 * blur_um)
        return max(abs(self.pigment - self.glow), 0.5 * self.pigment + 0.7 * rim)

    def varied(self, rng: Generator, spread: float) -> "Look":
        """One individual's version of this look."""
        return replace(
            self,
            pigment=self.pigment * factor(rng, spread),
            mottle=self.mottle * factor(rng, 2 * spread),
            granules=self.granules * factor(rng, 2 * spread),
            rim=self.rim * factor(rng, spread),
            halo=self.halo * factor(rng, spread),
            glow=self.glow * factor(rng, 1.5 * spread),
            caustic=self.caustic * factor(rng, 2 * spread),
            dimple=self.dimple * rng.uniform(0, 1.5),
        )


# A living Scenedesmus always takes some light. One that takes none is an empty wall.
COLONY_STYLES = {"pigmented": 0.44, "lens": 0.29, "thick-walled": 0.19, "pale": 0.08}
SINGLE_STYLES = {"pigmented": 0.25, "rimmed": 0.22, "faint": 0.2, "clear": 0.15, "glowing": 0.18}


def random_look(rng: Generator, styles: dict[str, float], width_um: float) -> Look:
    """A look in one of the styles, for cells of about the given width."""
    style = pick(rng, styles)
    caustic = 0.0
    if style == "lens":
        pigment = log_uniform(rng, 0.2, 0.9)
        rim, glow = rng.uniform(0.05, 0.4), pigment * sometimes(rng, 0.65, 0.1, 0.9)
        caustic = rng.uniform(0.25, 1.2) * (0.3 + pigment)
    elif style == "thick-walled":
        pigment = log_uniform(rng, 0.2, 0.7)
        rim, glow = rng.uniform(0.3, 1), pigment * rng.uniform(0.3, 1.1) + rng.uniform(0, 0.2)
    elif style == "pale":
        pigment = rng.uniform(0.15, 0.3)
        rim, glow = rng.uniform(0, 0.25), pigment * sometimes(rng, 0.4, 0, 0.4)
    elif style == "pigmented":
        pigment = log_uniform(rng, 0.25, 1.3)
        rim, glow = sometimes(rng, 0.8, 0, 0.55), pigment * sometimes(rng, 0.5, 0.1, 0.8)
    elif style == "rimmed":
        pigment = log_uniform(rng, 0.12, 0.7)
        rim, glow = rng.uniform(0.3, 1), pigment * rng.uniform(0.3, 1.2) + rng.uniform(0, 0.3)
    elif style == "faint":
        pigment = rng.uniform(0.13, 0.3)
        rim, glow = rng.uniform(0, 0.2), pigment * sometimes(rng, 0.4, 0, 0.6)
    elif style == "clear":
        pigment = rng.uniform(0, 0.08)
        rim, glow = log_uniform(rng, 0.28, 0.95), sometimes(rng, 0.6, 0, 0.2)
    else:
        pigment = sometimes(rng, 0.3, 0, 0.15)
        rim, glow = sometimes(rng, 0.85, 0.15, 0.9), rng.uniform(0.25, 0.7) + pigment
    tints = {GREEN: 4.0, LUGOL_BROWN: 2.0, STARVED_YELLOW: 2.0, STAIN_BLUE: 1.0, COLOURLESS: 1.0}
    look = Look(pigment, pick(rng, tints), rim=rim, glow=glow, caustic=caustic)
    contrast, size = min(look.contrast, 0.7), (width_um / 4.5) ** 0.7
    # Cells seen by their rim alone must keep it where they meet, or nobody could count them.
    filled = pigment - glow - caustic > max(0.15, 0.4 * rim)
    joins = {"rim": 4.0, "dark": 1.0} | ({"bright": 3.5, "faint": 1.0} if filled else {})
    septum = {
        "rim": rim * rng.uniform(0.7, 1.4),
        "dark": rim + contrast * rng.uniform(0.3, 0.9),
        "bright": -pigment * rng.uniform(0.2, 0.9),
        "faint": rim * rng.uniform(0.2, 0.6),
    }[pick(rng, joins)]
    texture = contrast * rng.uniform(0.2, 1)
    return replace(
        look,
        dome=rng.uniform(*((0, 0.5) if caustic else (0.5 * (abs(septum) < 0.25 * contrast), 1))),
        mottle=texture * sometimes(rng, 0.85, 0.05, 0.5),
        granules=texture * sometimes(rng, 0.6, 0.08, 0.8),
        grain_um=log_uniform(rng, 0.45, 1.2) * size**0.6,
        pyrenoid=contrast * sometimes(rng, 0.65, 0.2, 1.0) * pick(rng, {-1: 0.7, 1: 0.3}),
        clear_patch=sometimes(rng, 0.4, 0.2, 0.9),
        rim_um=log_uniform(rng, 0.25, 0.8)
        * size
        * (1.4 if style in ("rimmed", "thick-walled") else 1),
        halo=contrast * sometimes(rng, 0.75, 0.05, 0.6),
        halo_um=log_uniform(rng, 0.4, 1.4) * size,
        glow_reach=rng.uniform(0.7, 1) if style == "glowing" else rng.uniform(0.3, 0.95),
        dimple=glow * sometimes(rng, 0.4 if styles is SINGLE_STYLES else 0.0, 0.4, 1.3),
        septum=septum,
        lensing=contrast * sometimes(rng, 0.7, 0, 0.4 if caustic else 1.0),
    )


def empty_wall_look(rng: Generator, living: Look) -> Look:
    """A thin outline, fainter than the living cells. Most walls bend light and take little of it,
    so what the outline lacks shows as a glow on either side."""
    rim = min(1.1 * living.contrast, 0.7) * rng.uniform(0.2, 0.9)
    rim_um, bent = rng.uniform(0.22, 0.55), sometimes(rng, 0.7, 0.3, 1)
    return Look(
        pigment=rim * rng.uniform(0, 0.15) * (1 - bent),
        mottle=rim * rng.uniform(0, 0.1),
        rim=rim,
        rim_um=rim_um,
        halo=rim * bent * rng.uniform(0.25, 0.6),
        halo_um=rim_um * rng.uniform(1, 2),
        glow=rim * bent * rng.uniform(0, 0.35),
        glow_reach=1.0,
        septum=rim * rng.uniform(1, 1.6),
    )
