"""Grey thresholds that maximise the variance between classes, found by a particle swarm."""

from collections.abc import Callable

import numpy as np

from coenocount.arrays import Floats, Grey, Ints

_PARTICLES_PER_LEVEL = 30
_STEPS = 60
_INERTIA = (0.9, 0.4)  # falls over the run, from roaming to settling
_PULL = 1.7  # towards the particle's own best place, and towards the swarm's
_TOP_SPEED = 48.0
_BRIGHTEST = 255


def between_class_variance(histogram: Ints) -> Callable[[Ints], Floats]:
    """As a function of rows of rising thresholds. Each is the brightest grey of its class."""
    shares = histogram / histogram.sum()
    running = np.cumsum([shares, shares * np.arange(len(shares))], axis=1)

    def variance(thresholds: Ints) -> Floats:
        below = np.zeros((2, len(thresholds), thresholds.shape[1] + 2))
        below[..., 1:-1], below[..., -1] = running[:, thresholds], running[:, -1:]
        weights, sums = below[..., 1:] - below[..., :-1]
        squares: Floats = (sums**2 / np.maximum(weights, 1e-12)).sum(axis=1)
        return squares - float(running[1, -1]) ** 2

    return variance


def swarm_thresholds(grey: Grey, levels: int = 1, seed: int = 0) -> Ints:
    """`levels` thresholds in rising order (Kennedy and Eberhart, 1995)."""
    rng = np.random.default_rng(seed)
    variance = between_class_variance(np.bincount(grey.ravel(), minlength=_BRIGHTEST + 1))
    places = np.sort(rng.uniform(0, _BRIGHTEST, (_PARTICLES_PER_LEVEL * levels, levels)))
    speeds, bests, best_scores = np.zeros_like(places), places.copy(), np.full(len(places), -1.0)
    for inertia in np.linspace(*_INERTIA, _STEPS):
        scores = variance(np.sort(places).astype(int))
        better = scores > best_scores
        bests[better], best_scores[better] = places[better], scores[better]
        own, common = _PULL * rng.random((2, *places.shape))
        leader = bests[best_scores.argmax()]
        speeds = inertia * speeds + own * (bests - places) + common * (leader - places)
        places = (places + speeds.clip(-_TOP_SPEED, _TOP_SPEED)).clip(0, _BRIGHTEST - 0.5)
    return np.sort(leader).astype(int)
