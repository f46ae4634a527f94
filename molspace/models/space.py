"""A pool of molecules as the default model sees it: several similarities, and named trends."""

from collections.abc import Sequence

import numpy as np

from molspace.arrays import Array
from molspace.models.similarities import Similarity

_CACHED_POOL, _CACHED_ENTRIES = 20_000, 40_000_000


class Space:
    """`trends` are standardised quantities, each with a linear kernel and a weight of its own.

    `order` gives each molecule a rank that does not depend on its row, for ties and samples.
    """

    def __init__(
        self,
        similarities: Sequence[Similarity],
        trends: Array,
        trend_names: list[str],
        order: Array,
    ) -> None:
        self._similarities = similarities
        self.trends, self.trend_names, self.order = trends, trend_names, order
        self.names = [name for similarity in similarities for name in similarity.names]
        self.priors = np.array(
            [prior for similarity in similarities for prior in similarity.priors]
        )
        self.everything = np.arange(len(order))
        self.own = np.column_stack(
            [np.broadcast_to(s.own, len(order)) for s in similarities for _ in s.names]
        )
        self._columns: dict[int, Array] = {}

    def __len__(self) -> int:
        return len(self.order)

    def _matrices(self, few: Array, many: Array, exact: bool) -> list[Array]:
        return [
            m for similarity in self._similarities for m in similarity.between(few, many, exact)
        ]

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
        weights = self.priors * (self.own == 1).all(0)
        return np.asarray(self.combined(weights / weights.sum(), np.array([row]), others)[0])
