"""Ways in which two molecules of a pool can be alike, each a kernel on its rows."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.stationary import squared_distances

_LENGTH_IN_MEDIANS = 2.0


class Similarity(ABC):
    """`own` is the kernel's value between each molecule and itself."""

    own: Array | float = 1.0

    @abstractmethod
    def between(self, few: Array, many: Array, precision: type) -> Array:
        """A new len(few) × len(many) matrix."""


class Smooth(Similarity):
    """Matérn 5/2 on dense features, whose length is set by the distances within `sample`."""

    def __init__(self, features: Array, sample: Array) -> None:
        centred = np.nan_to_num(features - np.nanmean(features[sample], axis=0))
        squares = squared_distances(centred[sample[:200]], centred[sample[:200]])
        apart = squares[squares > 1e-9 * squares.max()]
        length = _LENGTH_IN_MEDIANS * np.sqrt(np.median(apart) if len(apart) else 1)
        self._features = (centred * (np.sqrt(5) / length)).astype(np.float32)

    def between(self, few: Array, many: Array, precision: type) -> Array:
        first, second = (self._features[rows].astype(precision, copy=False) for rows in (few, many))
        r = squared_distances(first, second)
        # In place, since on a large pool this is most of the time that a suggestion takes.
        kernel = r * (1 / 3)
        kernel += np.sqrt(r, out=r)
        kernel += 1
        kernel /= np.exp(r.clip(max=80, out=r), out=r)
        return kernel


class Overlap(Similarity):
    """The share of fragments that two molecules have in common; `sets` holds zeros and ones."""

    def __init__(self, sets: sparse.csr_array) -> None:
        self._sets, self._sizes = sets, np.diff(sets.indptr).astype(np.float32)

    def between(self, few: Array, many: Array, precision: type) -> Array:
        shared = _products(self._sets, few, many, precision)
        either = self._sizes[few, None] + self._sizes[many] - shared
        # Two molecules without a structure have nothing to tell them apart by.
        return np.divide(shared, either, out=np.ones_like(shared), where=either > 0)


class Additive(Similarity):
    """A linear kernel on counts: each fragment adds its own amount, as in group contributions."""

    def __init__(self, counts: sparse.csr_array, sample: Array) -> None:
        known = counts[sample].astype(float)
        variance = (known * known).sum(1).mean() - (known.mean(0) ** 2).sum()
        self._counts, self._factor = counts, 1 / max(float(variance), 1.0)
        self.own = (counts * counts).sum(1).astype(float) * self._factor

    def between(self, few: Array, many: Array, precision: type) -> Array:
        return _products(self._counts, few, many, precision) * self._factor


def _products(rows: sparse.csr_array, few: Array, many: Array, precision: type) -> Array:
    """Through the few's own columns, since a pool may have a million different fragments."""
    first, second = rows[few], rows[many]
    if len(few) * rows.shape[1] > 100_000:
        columns = np.unique(first.indices)
        first, second = first[:, columns], second[:, columns]
    return (second @ first.T.toarray()).T.astype(precision, "C")


class Laplacian(Similarity):
    """exp(-gamma · L1 distance) on sparse, non-negative rows, without ever making them dense."""

    def __init__(self, rows: sparse.csr_array, gamma: float) -> None:
        self._rows, self._gamma = rows, gamma

    def between(self, few: Array, many: Array, precision: type) -> Array:
        return np.exp(-self._gamma * Manhattan(self._rows[few]).to(self._rows[many]).T)


class Manhattan:
    """L1 distances to fixed rows, as |a| + |b| - 2 Σ min(a, b) over the columns that they use."""

    def __init__(self, fixed: sparse.csr_array) -> None:
        self._columns = np.unique(fixed.indices)
        self._fixed, self._sums = fixed[:, self._columns].tocsc(), fixed.sum(1)

    def to(self, rows: sparse.csr_array) -> Array:
        fixed, other = self._fixed, rows[:, self._columns].tocsc()
        shared = np.zeros((rows.shape[0], fixed.shape[0]))
        flat = shared.reshape(-1)
        for column in np.flatnonzero(np.diff(other.indptr)):
            a, b = (slice(m.indptr[column], m.indptr[column + 1]) for m in (other, fixed))
            cells = other.indices[a, None] * fixed.shape[0] + fixed.indices[b]
            flat[cells] += np.minimum(other.data[a, None], fixed.data[b])
        return np.asarray((rows.sum(1)[:, None] + self._sums - 2 * shared).clip(0))
