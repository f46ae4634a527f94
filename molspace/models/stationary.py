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


def squared_distances(first: Array, second: Array) -> Array:
    squares = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.asarray(np.maximum(squares, 0, out=squares))
