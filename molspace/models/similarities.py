"""Ways in which two molecules of a pool can be alike, each a kernel on its rows."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.stationary import squared_distances


class Similarity(ABC):
    """A kernel, at one or more ranges. `own` is its value between each molecule and itself."""

    names: list[str]
    priors: list[float]
    own: Array | float = 1.0

    @abstractmethod
    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        """A len(few) × len(many) matrix for each range; single precision unless `exact`."""


class Smooth(Similarity):
    """Matérn 5/2 on dense features. `ranges` maps multiples of the median distance to priors."""

    def __init__(
        self, name: str, features: Array, ranges: dict[float, float], sample: Array
    ) -> None:
        self.names, self.priors = [name] * len(ranges), list(ranges.values())
        centred = np.nan_to_num(features - np.nanmean(features[sample], axis=0))
        squares = squared_distances(centred[sample[:200]], centred[sample[:200]])
        apart = squares[squares > 1e-9 * squares.max()]
        self._features = (centred * np.sqrt(5 / (np.median(apart) if len(apart) else 1))).astype(
            "f4"
        )
        self._ranges = list(ranges)

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        first, second = (
            self._features[r].astype("f8" if exact else "f4", copy=False) for r in (few, many)
        )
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


class Overlap(Similarity):
    """The share of fragments that two molecules have in common; `sets` holds zeros and ones."""

    def __init__(self, name: str, sets: sparse.csr_array, prior: float) -> None:
        self.names, self.priors = [name], [prior]
        self._sets, self._sizes = sets, np.diff(sets.indptr).astype("f4")

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        shared = _products(self._sets, few, many, exact)
        # Two molecules without a structure have nothing to tell them apart by.
        either = self._sizes[few, None] + self._sizes[many] - shared
        return [np.divide(shared, either, out=np.ones_like(shared), where=either > 0)]


class Additive(Similarity):
    """A linear kernel on counts: each fragment adds its own amount, as in group-contribution methods."""

    def __init__(self, name: str, counts: sparse.csr_array, prior: float, reference: Array) -> None:
        self.names, self.priors = [name], [prior]
        known = counts[reference].astype(float)
        variance = (known * known).sum(1).mean() - (known.mean(0) ** 2).sum()
        self._counts, self._factor = counts, 1 / max(variance, 1.0)
        self.own = np.asarray((counts * counts).sum(1) * np.float64(self._factor))

    def between(self, few: Array, many: Array, exact: bool) -> list[Array]:
        return [_products(self._counts, few, many, exact) * float(self._factor)]


def _products(rows: sparse.csr_array, few: Array, many: Array, exact: bool) -> Array:
    return np.asarray((rows[many] @ rows[few].T.toarray()).T.astype("f8" if exact else "f4", "C"))


class Laplacian(Similarity):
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
