"""Kernels that depend on distance alone, as functions of s = (distance / length)²."""

from collections.abc import Callable

import numpy as np

from molspace.arrays import Array

# Each returns the correlation and its derivative with respect to s. `shape` is the rational
# quadratic's alpha, and the others ignore it.
Correlation = Callable[[Array, float], tuple[Array, Array]]


def rbf(s: Array, shape: float) -> tuple[Array, Array]:
    k = np.exp(-0.5 * s)
    return k, -0.5 * k


def rational_quadratic(s: Array, shape: float) -> tuple[Array, Array]:
    base = 1 + s / (2 * shape)
    k = base**-shape
    return k, -0.5 * k / base


def matern32(s: Array, shape: float) -> tuple[Array, Array]:
    r = np.sqrt(3 * s)
    decay = np.exp(-r)
    return (1 + r) * decay, -1.5 * decay


def matern52(s: Array, shape: float) -> tuple[Array, Array]:
    r = np.sqrt(5 * s)
    decay = np.exp(-r)
    return (1 + r + r * r / 3) * decay, -5 / 6 * (1 + r) * decay


KERNELS: dict[str, Correlation] = {
    "RBF": rbf,
    "rational quadratic": rational_quadratic,
    "Matérn 3/2": matern32,
    "Matérn 5/2": matern52,
}


def squared_lengths(points: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", points, points))


def squared_distances(first: Array, second: Array, known_lengths: Array | None = None) -> Array:
    """`known_lengths` are the `squared_lengths` of `second`, for a caller that keeps them."""
    squares = (-2 * first) @ second.T
    squares += squared_lengths(first)[:, None]
    squares += squared_lengths(second) if known_lengths is None else known_lengths
    return np.asarray(np.maximum(squares, 0, out=squares))
