"""The chamber's ruling, the microscope and the camera."""

import math
from dataclasses import dataclass, replace

from numpy.random import Generator

from coenocount.simulator.chance import log_uniform, new_seed, sometimes
from coenocount.simulator.culture import SINGLE_CELLS, Culture


@dataclass(frozen=True)
class Optics:
    """The defaults are a good rig with a bright-line chamber. Blurs are Gaussian sigmas."""

    um_per_px: float = 0.62  # at the centre of the photo
    rotation_deg: float = 1.2  # within ±45
    distortion: float = 0.004  # share by which the corners see further out; barrel when positive

    line_contrast: float = 0.55  # share of light that a line adds: below 0 dark, 0 no ruling
    line_width_um: float = 2.4
    triple_gap_um: float = 5.0  # from a middle line to each of its neighbours
    line_blur_um: float = 0.3  # beyond `blur_um`, as the focus is on the cells
    line_fringe: float = 0.1  # flanks of the other sign
    line_relief: float = 0.0  # one flank bright and one dark, as in plain glass
    line_wear: float = 0.03  # variation between lines and along them
    crossing_gain: float = 0.0  # 0: a crossing is as strong as a line; 1: twice as strong
    line_scatter: float = 0.2  # how far a cell smears the line beneath it

    blur_um: float = 0.4
    focus_um: float = 0.1  # signed defocus of the cells, as a blur
    focus_spread_um: float = 0.2  # between one object and another
    focus_tilt_um: float = 0.1  # from the centre of the photo to its corner
    relief: float = 0.0  # shading across each cell, from oblique light

    level: float = 150.0  # of the background, out of 255
    lamp: tuple[float, float, float] = (0.97, 1.0, 1.01)  # blue, green, red
    vignette: float = 0.12  # light lost in the corners
    gradient: float = 0.03
    mottle: float = 0.003
    mottle_um: float = 15.0
    glare: float = 0.0  # share of stray light in a patch of the photo
    dust_per_mm2: float = 4.0  # shadows that stay with the camera
    dust_depth: float = 0.13  # the most light that one takes
    seed: int = 0  # of the dust, mottle, glare and wear

    shoulder: float = 0.0  # 0: highlights clip; 1: they roll off
    noise: float = 1.5  # in grey levels
    noise_grain_px: float = 1.0
    sharpening: float = 0.0
    grey_camera: bool = False
    jpeg_quality: int | None = None


def random_optics(rng: Generator, culture: Culture | None = None) -> Optics:
    """A rig from a range meant to be wider than any one lab's, at 0.25 to 1 µm/px.

    Given the culture, the rig is one with which a person could count it: finer for thin cells, as
    coarse as 3 µm/px for large single ones, and cleaner for faint ones.
    """
    width_um = culture.width_um if culture else 4.5
    single = culture is not None and culture.profile == SINGLE_CELLS
    coarsest = min(width_um / 4.5, 3.0) if single else min(width_um / 3.7, 1.0)
    um_per_px = rng.triangular(0.2 if single else 0.25, 0.6 * coarsest, coarsest)
    softest_um = width_um * (0.14 if single else 0.17)
    bright_lines = rng.random() < 0.72
    level = rng.uniform(70, 195) if bright_lines else rng.uniform(110, 235)
    glare, gradient = sometimes(rng, 0.25, 0.1, 0.45), rng.uniform(0, 0.15)
    level = min(level, 240 / (1 + 0.6 * glare) / (1 + gradient / 2))
    brightest = min(rng.uniform(260, 340) / level - 1, 1.7)  # lines may saturate, but not far
    gap_um = rng.uniform(4.3, 5.5) if rng.random() < 0.75 else rng.uniform(2.5, 4.3)
    optics = Optics(
        um_per_px=um_per_px,
        rotation_deg=rng.uniform(-44, 44) if rng.random() < 0.15 else rng.normal(0, 2.5),
        distortion=sometimes(rng, 0.7, -0.012, 0.02),
        line_contrast=log_uniform(rng, 0.16, brightest)
        if bright_lines
        else -log_uniform(rng, 0.12, 0.6),
        line_width_um=rng.triangular(1.0, 2.3, 4.2),
        triple_gap_um=gap_um,
        line_blur_um=log_uniform(rng, 0.1, 1.2),
        line_fringe=sometimes(rng, 0.5, 0, 0.7),
        line_relief=sometimes(rng, 0.15 if bright_lines else 0.5, -0.6, 0.6),
        line_wear=log_uniform(rng, 0.01, 0.12),
        crossing_gain=sometimes(rng, 0.3 if bright_lines else 0.7, 0, 0.8),
        line_scatter=sometimes(rng, 0.65, 0, 0.9),
        blur_um=log_uniform(rng, max(0.15, softest_um / 5), softest_um),
        focus_um=softest_um * rng.normal(0, 0.25),
        focus_spread_um=softest_um * log_uniform(rng, 0.08, 0.48),
        focus_tilt_um=softest_um * sometimes(rng, 0.5, 0, 0.4),
        relief=sometimes(rng, 0.35, 0, 1),
        level=level,
        lamp=(rng.uniform(0.8, 1.15), 1.0, rng.uniform(0.88, 1.12)),
        vignette=rng.uniform(0, 0.4),
        gradient=gradient,
        mottle=log_uniform(rng, 0.002, 0.035),
        mottle_um=log_uniform(rng, 4, 30),
        glare=glare,
        dust_per_mm2=log_uniform(rng, 2, 200),
        seed=new_seed(rng),
        shoulder=sometimes(rng, 0.5, 0.3, 1),
        noise=log_uniform(rng, 0.6, 6) * level / 150,
        noise_grain_px=1 + sometimes(rng, 0.5, 0.2, 1.2),
        sharpening=sometimes(rng, 0.35, 0.2, 1.4),
        grey_camera=bool(rng.random() < 0.25),
        jpeg_quality=int(rng.integers(45, 97)) if rng.random() < 0.65 else None,
    )
    return _legible(optics, culture) if culture else optics


def _legible(optics: Optics, culture: Culture) -> Optics:
    """Hold the background below the cells: labels on what nobody can see would teach guessing."""
    blur_um = math.hypot(optics.blur_um, optics.focus_um, optics.focus_spread_um)
    looks = (culture.look, culture.second_look) if culture.second_share else (culture.look,)
    contrast = (1 - optics.glare) * min(look.contrast_under(blur_um) for look in looks)
    grains_across = culture.width_um / optics.um_per_px / optics.noise_grain_px
    glow = max(look.glow - look.pigment for look in looks)
    level = min(optics.level, 270 * math.exp(-glow))
    return replace(
        optics,
        level=level,
        noise=min(optics.noise, level * contrast * grains_across / 28),
        mottle=min(optics.mottle, contrast / 8),
        dust_depth=min(optics.dust_depth, contrast / 2),
    )
