"""A pool of molecules as the default model sees it: several similarities, and named trends."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.stationary import squared_distances

_CACHED_POOL, _CACHED_ENTRIES = 20_000, 40_000_000


class Similarity(Protocol):
    """A kernel that is 1 between a molecule and itself, at one or more ranges."""

    names: list[str]
    priors: list[float]

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        """A len(few) × len(many) matrix for each range; single precision unless `exact`."""


class Smooth:
    """Matérn 5/2 on dense features. `ranges` maps multiples of the median distance to priors."""

    def __init__(self, name: str, features: Array, ranges: dict[float, float], sample: Array) -> None:
        self.names, self.priors = [name] * len(ranges), list(ranges.values())
        centred = np.nan_to_num(features - np.nanmean(features[sample], axis=0))
        squares = squared_distances(centred[sample[:200]], centred[sample[:200]])
        apart = squares[squares > 1e-9 * squares.max()]
        self._features = (centred * np.sqrt(5 / (np.median(apart) if len(apart) else 1))).astype("f4")
        self._ranges = list(ranges)

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        first, second = (self._features[r].astype("f8" if exact else "f4", copy=False) for r in (few, many))
        distances = squared_distances(first, second)
        np.sqrt(distances, out=distances)
        matrices = []
        for multiple in self._ranges:
            r = distances * (-1 / multiple)
            polynomial = r * (1 / 3)
            polynomial -= 1
            polynomial *= r
            polynomial += 1
            polynomial *= np.exp(r, out=r)
            matrices.append(polynomial)
        return matrices


class Overlap:
    """The share of fragments that two molecules have in common; `sets` holds zeros and ones."""

    def __init__(self, name: str, sets: sparse.csr_array, prior: float) -> None:
        self.names, self.priors = [name], [prior]
        self._sets, self._sizes = sets, np.diff(sets.indptr).astype("f4")

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        shared = (self._sets[many] @ self._sets[few].T.toarray()).T.astype("f8" if exact else "f4", "C")
        # Two molecules without a structure have nothing to tell them apart by.
        either = self._sizes[few, None] + self._sizes[many] - shared
        return [np.divide(shared, either, out=np.ones_like(shared), where=either > 0)]


class Laplacian:
    """exp(-gamma · L1 distance) on sparse, non-negative rows, without ever making them dense."""

    def __init__(self, name: str, rows: sparse.csr_array, gamma: float, prior: float) -> None:
        self.names, self.priors = [name], [prior]
        self._rows, self._gamma = rows, gamma

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        return [np.exp(-self._gamma * Manhattan(self._rows[few]).to(self._rows[many]).T)]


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


class Space:
    """`trends` are standardised quantities, each with a linear kernel and a weight of its own.

    `order` gives each molecule a rank that does not depend on its row, for ties and samples.
    """

    def __init__(
        self, similarities: Sequence[Similarity], trends: Array, trend_names: list[str], order: Array
    ) -> None:
        self._similarities = similarities
        self.trends, self.trend_names, self.order = trends, trend_names, order
        self.names = [name for similarity in similarities for name in similarity.names]
        self.priors = np.array([prior for similarity in similarities for prior in similarity.priors])
        self.everything = np.arange(len(order))
        self._columns: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self.order)

    def _matrices(self, few: Array, many: Array, exact: bool) -> list[Array]:
        return [m for similarity in self._similarities for m in similarity.between(few, many, exact)]

    def _is_cached(self, few: Array) -> bool:
        return len(self) <= _CACHED_POOL and len(few) <= 200

    def _cached(self, few: Array) -> list[Array]:
        """A campaign adds one molecule at a time, so each one's similarities are computed once."""
        columns, rows = self._columns, few.tolist()
        if len(columns) * len(self) * len(self.names) > _CACHED_ENTRIES:
            columns = self._columns = {}
        if new := [row for row in dict.fromkeys(rows) if row not in columns]:
            computed = np.stack(self._matrices(np.array(new), self.everything, True), axis=1)
            columns |= zip(new, computed, strict=True)
        return [columns[row] for row in rows]

    def among(self, rows: Array) -> Array:
        """Every similarity between the rows, as names × rows × rows."""
        if not len(rows):
            return np.zeros((len(self.names), 0, 0))
        if self._is_cached(rows):
            return np.stack([column[:, rows] for column in self._cached(rows)], axis=1)
        return np.array(self._matrices(rows, rows, True))

    def combined(self, weights: Array, few: Array, many: Array, keep: bool = True) -> Array:
        """The weighted sum of the similarities, as few × many."""
        if not len(few):
            return np.zeros((0, len(many)))
        if keep and self._is_cached(few):
            return np.array([weights @ column for column in self._cached(few)])[:, many]
        first, *others = self._matrices(few, many, len(self) <= _CACHED_POOL)
        first *= float(weights[0])
        for weight, matrix in zip(weights[1:].tolist(), others, strict=True):
            matrix *= weight
            first += matrix
        return first.astype(float, copy=False)

    def likeness(self, row: int, others: Array) -> Array:
        """From 0 to 1, before anything is known about a property."""
        return np.asarray(self.combined(self.priors / self.priors.sum(), np.array([row]), others)[0])
