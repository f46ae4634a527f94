"""Ways in which two molecules of a pool can be alike, each a kernel on its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from molspace.arrays import Array, Rows
from molspace.models.stationary import squared_distances, squared_lengths
from molspace.work import blocks, in_threads

_LENGTH_IN_MEDIANS, _LARGEST_SAMPLE = 2.0, 20_000
_COMMON_FROM = 0.25
# From rows of the pool to a matrix: a row for each of a fixed few, a column for each of these.
Comparison = Callable[[Rows], Array]


class Similarity(ABC):
    """`own` is the kernel's value between each molecule and itself."""

    own: Array | float = 1.0

    @abstractmethod
    def with_rows(self, few: Array, precision: type) -> Comparison:
        """Each call gives a new matrix. The few are prepared once, for all blocks of a pool."""


class Smooth(Similarity):
    """Matérn 5/2 on dense features, whose length is set by the distances within `sample`."""

    def __init__(self, features: Array, sample: Array) -> None:
        mean = np.nanmean(features[sample[:_LARGEST_SAMPLE]], axis=0)

        def centred(rows: Rows) -> Array:
            offsets = features[rows] - mean
            return np.where(np.isnan(offsets), 0, offsets)

        squares = squared_distances(*[centred(sample[:200])] * 2)
        apart = squares[squares > 1e-9 * squares.max()]
        length = _LENGTH_IN_MEDIANS * np.sqrt(np.median(apart) if len(apart) else 1)
        self._features = np.empty_like(features, np.float32)

        def fill(block: slice) -> Array:
            self._features[block] = centred(block) * (np.sqrt(5) / length)
            return squared_lengths(self._features[block].astype(float))

        self._lengths = np.concatenate(in_threads(fill, blocks(*features.shape)))

    def with_rows(self, few: Array, precision: type) -> Comparison:
        first: Array = self._features[few].astype(precision)

        def compare(many: Rows) -> Array:
            second: Array = self._features[many].astype(precision, copy=False)
            r = squared_distances(first, second, self._lengths[many].astype(precision))
            # In place, since on a large pool this is most of the time that a suggestion takes.
            kernel = r * (1 / 3)
            kernel += np.sqrt(r, out=r)
            kernel += 1
            kernel /= np.exp(r.clip(max=80, out=r), out=r)
            return kernel

        return compare


class Overlap(Similarity):
    """The share of fragments that two molecules have in common; `sets` holds zeros and ones."""

    def __init__(self, sets: sparse.csr_array) -> None:
        self._sets, self._sizes = sets, np.diff(sets.indptr).astype(np.float32)

    def with_rows(self, few: Array, precision: type) -> Comparison:
        products, sizes = _products(self._sets, few, precision), self._sizes[few, None]

        def compare(many: Rows) -> Array:
            shared = products(many)
            # Two molecules without a structure have nothing to tell them apart by.
            shared[sizes[:, 0] == 0] = self._sizes[many] == 0
            shared /= (sizes + self._sizes[many] - shared).clip(1)
            return shared

        return compare


class Additive(Similarity):
    """A linear kernel on counts: each fragment adds its own amount, as in group contributions."""

    def __init__(self, counts: sparse.csr_array, sample: Array) -> None:
        known = counts[sample[:_LARGEST_SAMPLE]].astype(float)
        variance = known.power(2).sum(1).mean() - (known.mean(0) ** 2).sum()
        self._counts, self._factor = counts, 1 / max(float(variance), 1.0)
        self.own = counts.power(2).sum(1).astype(float) * self._factor

    def with_rows(self, few: Array, precision: type) -> Comparison:
        products = _products(self._counts, few, precision)
        return lambda many: products(many) * self._factor


def _products(rows: sparse.csr_array, few: Array, precision: type) -> Comparison:
    """Through the few's own columns, since a pool may have a million different fragments."""
    first = rows[few]
    columns = np.unique(first.indices)
    # Every other column goes to place 0, where the few have nothing.
    places = np.zeros(rows.shape[1], rows.indices.dtype)
    places[columns] = np.arange(1, len(columns) + 1)

    def narrowed(part: sparse.csr_array) -> sparse.csr_array:
        shape = (part.shape[0], len(columns) + 1)
        return sparse.csr_array((part.data, places.take(part.indices), part.indptr), shape)

    dense = narrowed(first).toarray().T.copy()
    return lambda many: (narrowed(rows[many]) @ dense).T.astype(precision, "C")


class Laplacian(Similarity):
    """exp(-gamma · L1 distance) on sparse, non-negative rows, without ever making them dense."""

    def __init__(self, rows: sparse.csr_array, gamma: float) -> None:
        self._rows, self._gamma = rows, gamma

    def with_rows(self, few: Array, precision: type) -> Comparison:
        distances = Manhattan(self._rows[few])
        return lambda many: np.exp(-self._gamma * distances.to(self._rows[many]).T, dtype=precision)


class Manhattan:
    """L1 distances to fixed rows.

    Columns that many of them use are compared densely; the others as |a| + |b| - 2 Σ min(a, b).
    """

    def __init__(self, fixed: sparse.csr_array) -> None:
        columns, users = np.unique(fixed.indices, return_counts=True)
        is_common = users > max(_COMMON_FROM * fixed.shape[0], 2)
        self._common, self._rare = columns[is_common], columns[~is_common]
        self._dense, self._sparse = fixed[:, self._common].toarray(), fixed[:, self._rare].tocsc()
        self._sums = self._sparse.sum(1)

    def to(self, rows: sparse.csr_array) -> Array:
        fixed, other = self._sparse, rows[:, self._rare].tocsc()
        shared = np.zeros((rows.shape[0], fixed.shape[0]))
        flat = shared.reshape(-1)
        for column in np.flatnonzero(np.diff(other.indptr)):
            a, b = (slice(m.indptr[column], m.indptr[column + 1]) for m in (other, fixed))
            cells = other.indices[a, None] * fixed.shape[0] + fixed.indices[b]
            flat[cells] += np.minimum(other.data[a, None], fixed.data[b])
        dense = rows[:, self._common].toarray()
        rest = (rows.sum(1) - dense.sum(1))[:, None] + self._sums - 2 * shared
        return np.asarray(cdist(dense, self._dense, "cityblock") + rest.clip(0))
