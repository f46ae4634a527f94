"""A pool of molecules as the default model sees it: several similarities, and named trends."""

from collections.abc import Mapping

import numpy as np

from molspace.arrays import Array
from molspace.models.similarities import Similarity

# Up to these sizes, similarities are in double precision and kept from one fit to the next.
_SMALL_POOL, _CACHED_ROWS, _CACHED_ENTRIES = 20_000, 200, 20_000_000


class Space:
    """`trends` are standardised quantities, each with a linear kernel and a weight of its own.

    `order` gives each molecule a rank that does not depend on its row, for ties and samples.
    """

    def __init__(
        self,
        similarities: Mapping[str, Similarity],
        priors: Mapping[str, float],
        trends: Array,
        trend_names: list[str],
        order: Array,
    ) -> None:
        self._similarities, self.names = list(similarities.values()), list(similarities)
        self.priors = np.array([priors[name] for name in self.names])
        self.own = np.column_stack([np.broadcast_to(s.own, len(order)) for s in self._similarities])
        self.trends, self.trend_names, self.order = trends, trend_names, order
        self._columns: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self.order)

    def is_cached(self, few: Array) -> bool:
        fits = len(few) * self.own.size <= _CACHED_ENTRIES
        return fits and len(self) <= _SMALL_POOL and len(few) <= _CACHED_ROWS

    def _cached(self, few: Array) -> list[Array]:
        """A campaign adds one molecule at a time, so each one's similarities are computed once."""
        columns, rows = self._columns, few.tolist()
        if len(columns) * self.own.size > _CACHED_ENTRIES:
            columns = self._columns = {}
        if new := [row for row in dict.fromkeys(rows) if row not in columns]:
            computed = [
                s.between(np.array(new), np.arange(len(self)), float) for s in self._similarities
            ]
            columns |= zip(new, np.stack(computed, axis=1), strict=True)
        return [columns[row] for row in rows]

    def among(self, rows: Array) -> Array:
        """Every similarity between the rows, as names × rows × rows."""
        if not len(rows):
            return np.zeros((len(self.names), 0, 0))
        if self.is_cached(rows):
            return np.stack([column[:, rows] for column in self._cached(rows)], axis=1)
        return np.array([s.between(rows, rows, float) for s in self._similarities])

    def combined(self, weights: Array, few: Array, many: Array, keep: bool = True) -> Array:
        """The weighted sum of the similarities, as few × many. `keep` caches the few."""
        if not len(few):
            return np.zeros((0, len(many)))
        if keep and self.is_cached(few):
            return np.array([weights @ column for column in self._cached(few)])[:, many]
        precision = float if len(self) <= _SMALL_POOL or few is many or not keep else np.float32
        total = np.zeros((len(few), len(many)), precision)
        for weight, similarity in zip(weights.tolist(), self._similarities, strict=True):
            matrix = similarity.between(few, many, precision)
            matrix *= weight
            total += matrix
        return total.astype(float, copy=False)

    def likeness(self, row: int, others: Array) -> Array:
        """From 0 to 1, before anything is known about a property."""
        weights = self.priors * (self.own == 1).all(0)
        return self.combined(weights / weights.sum(), np.array([row]), others)[0]
