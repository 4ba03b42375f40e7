"""Grey thresholds that maximise the variance between classes, found by a particle swarm."""

import numpy as np

from coenocount.arrays import Floats, Grey, Ints

_PARTICLES_PER_LEVEL = 30
_STEPS = 60
_INERTIA = (0.9, 0.4)  # falls over the run, from roaming to settling
_PULL = 1.7  # towards the particle's own best place, and towards the swarm's
_TOP_SPEED = 48.0
_BRIGHTEST = 255


def between_class_variance(histogram: Ints, thresholds: Ints) -> Floats:
    """For each row of rising thresholds. A threshold is the brightest grey of its class."""
    shares = histogram / histogram.sum()
    edges = np.pad(thresholds + 1, ((0, 0), (1, 1)), constant_values=(0, len(shares)))
    weights, sums = (
        np.diff(np.append(0, np.cumsum(values))[edges])
        for values in (shares, shares * np.arange(len(shares)))
    )
    variance: Floats = (sums**2 / np.maximum(weights, 1e-12)).sum(axis=1) - sums.sum(axis=1) ** 2
    return variance


def swarm_thresholds(grey: Grey, levels: int = 1, seed: int = 0) -> Ints:
    """`levels` thresholds in rising order (Kennedy and Eberhart, 1995)."""
    rng = np.random.default_rng(seed)
    histogram = np.bincount(grey.ravel(), minlength=_BRIGHTEST + 1)
    places = np.sort(rng.uniform(0, _BRIGHTEST, (_PARTICLES_PER_LEVEL * levels, levels)))
    speeds, bests, best_scores = np.zeros_like(places), places.copy(), np.full(len(places), -1.0)
    for inertia in np.linspace(*_INERTIA, _STEPS):
        scores = between_class_variance(histogram, np.sort(places).astype(int))
        better = scores > best_scores
        bests[better], best_scores[better] = places[better], scores[better]
        own, common = _PULL * rng.random((2, *places.shape))
        leader = bests[best_scores.argmax()]
        speeds = inertia * speeds + own * (bests - places) + common * (leader - places)
        places = (places + speeds.clip(-_TOP_SPEED, _TOP_SPEED)).clip(0, _BRIGHTEST - 0.5)
    return np.sort(leader).astype(int)
