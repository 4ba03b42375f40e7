"""Shape: Hu's invariants and Zernike magnitudes, each one matrix product for all masks."""

from functools import cache
from math import factorial

import numpy as np
from numpy.polynomial.polynomial import polyvander

from coenocount.arrays import Floats, Mask


def hu_moments(masks: Mask) -> Floats:
    """Hu's seven invariants."""
    weights = masks.astype(np.float32)
    axis = np.arange(masks.shape[1]) - (masks.shape[1] - 1) / 2
    ones = np.ones(len(axis), np.float32)
    columns, rows = ones @ weights, weights @ ones  # far faster than summing short axes
    area = np.maximum(rows.sum(axis=1), 1).astype(float)
    x_powers, y_powers = (
        polyvander(axis - (sums @ axis / area)[:, None], 3) for sums in (columns, rows)
    )
    central = x_powers.transpose(0, 2, 1) @ weights.transpose(0, 2, 1) @ y_powers
    # In complex form, each invariant is one product.
    c11 = (central[:, 2, 0] + central[:, 0, 2]) / area**2
    c20 = (central[:, 2, 0] - central[:, 0, 2] + 2j * central[:, 1, 1]) / area**2
    m30, m21, m12, m03 = (central[:, 3 - k, k] / area**2.5 for k in range(4))
    c30, c21 = m30 - 3 * m12 + 1j * (3 * m21 - m03), m30 + m12 + 1j * (m21 + m03)
    third, second = c30 * c21.conj() ** 3, c20 * c21.conj() ** 2
    squares = np.abs([c20, c30, c21]) ** 2
    return np.stack([c11, *squares, third.real, second.real, third.imag], axis=1)


def zernike_magnitudes(masks: Mask, degree: int = 8) -> Floats:
    """Over the crop's inscribed circle, ordered by n and then m. The caller centres the masks."""
    sums = masks.reshape(len(masks), -1).astype(np.float32) @ _zernike_basis(masks.shape[1], degree)
    real, imaginary = np.split(sums, 2, axis=1)
    magnitudes: Floats = np.hypot(real, imaginary) / np.maximum(real[:, :1] * np.pi, 1)
    return magnitudes


@cache
def _zernike_basis(side: int, degree: int) -> Floats:
    axis = (np.arange(side) - (side - 1) / 2) / (side / 2)
    places = (axis[None] + 1j * axis[:, None]).ravel()
    radius, angle = np.abs(places), np.angle(places)
    basis = np.stack(
        [
            (n + 1) / np.pi * (radius <= 1) * _radial(n, m, radius) * np.exp(1j * m * angle)
            for n in range(degree + 1)
            for m in range(n % 2, n + 1, 2)
        ],
        axis=1,
    )
    return np.hstack([basis.real, basis.imag]).astype(np.float32)


def _radial(n: int, m: int, radius: Floats) -> Floats:
    terms = [
        (-1) ** k
        * factorial(n - k)
        / (factorial(k) * factorial((n + m) // 2 - k) * factorial((n - m) // 2 - k))
        * radius ** (n - 2 * k)
        for k in range((n - m) // 2 + 1)
    ]
    total: Floats = np.sum(terms, axis=0)
    return total
