"""A pool of molecules as the default model sees it: several similarities, and named trends."""

from collections.abc import Mapping
from itertools import count

import numpy as np

from molspace.arrays import Array, Rows
from molspace.models.similarities import Comparison, Similarity
from molspace.work import blocks, in_threads

# A larger pool is surveyed in single precision.
_SMALL_POOL = 20_000
_KEPT_ROWS, _KEPT_BYTES = 200, 650_000_000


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
        self._surveys = count()

    def __len__(self) -> int:
        return len(self.order)

    @property
    def is_large(self) -> bool:
        return len(self) > _SMALL_POOL

    @property
    def precision(self) -> type:
        return np.float32 if self.is_large else float

    @property
    def _capacity(self) -> int:
        return min(_KEPT_ROWS, _KEPT_BYTES // (self.own.size * np.dtype(self.precision).itemsize))

    def keep(self, few: Array) -> dict[int, Array]:
        """By row, similarities to the whole pool as names × pool, for as many as there is room.

        A campaign adds one molecule at a time, so each one's are computed once.
        """
        columns, rows = self._columns, dict.fromkeys(few.tolist())
        new = [row for row in rows if row not in columns]
        if len(columns) + len(new) > self._capacity:
            columns = {row: columns[row] for row in rows if row in columns}
        if new := new[: self._capacity - len(columns)]:
            # Replaced and not changed, because other threads may be reading it.
            columns = self._columns = columns | dict(zip(new, self._compared(new), strict=True))
        return columns

    def _keeps_exactly(self, few: Array) -> bool:
        return not self.is_large and 0 < len(few) <= self._capacity

    def _compared(self, few: list[int]) -> list[Array]:
        comparisons = [s.with_rows(np.array(few), self.precision) for s in self._similarities]
        columns: list[Array] = [np.empty(self.own.shape[::-1], self.precision) for _ in few]

        def fill(block: slice) -> None:
            for kind, compare in enumerate(comparisons):
                for column, similarities in zip(columns, compare(block), strict=True):
                    column[kind, block] = similarities

        in_threads(fill, blocks(len(self), len(few)))
        return columns

    def among(self, rows: Array) -> Array:
        """Every similarity between the rows, as names × rows × rows."""
        if self._keeps_exactly(rows):
            columns = self.keep(rows)
            return np.stack([columns[row][:, rows] for row in rows.tolist()], axis=1)
        return np.array([s.with_rows(rows, float)(rows) for s in self._similarities])

    def combined(self, weights: Array, few: Array, recurring: bool = False) -> Comparison:
        """The weighted sum of the similarities. `recurring` rows will be asked for again."""
        if not (recurring and self._keeps_exactly(few)):
            return self._afresh(weights, few, float)
        kept = self.keep(few)
        columns = [kept[row] for row in few.tolist()]
        return lambda many: np.array([weights @ column[:, many] for column in columns])

    def surveyed(self, weights: Array, few: Array) -> Comparison:
        """As `combined`, for going through the whole pool; a large one in single precision."""
        # A command surveys once and ends, so it would fill the memory for nothing.
        kept = self.keep(few) if next(self._surveys) else self._columns
        weights = weights.astype(self.precision)
        is_kept = np.isin(few, list(kept))
        sums: Array = np.empty((is_kept.sum(), len(self)), self.precision)
        columns = [kept[row] for row in few[is_kept].tolist()]

        def add_up(places: Array) -> None:
            for place in places:
                np.matmul(weights, columns[place], out=sums[place])

        in_threads(add_up, np.array_split(np.arange(len(columns)), 4 if self.is_large else 1))
        if is_kept.all():
            return lambda many: sums[:, many]
        others = self._afresh(weights, few[~is_kept], self.precision)
        places = np.argsort(np.argsort(~is_kept, kind="stable"))
        return lambda many: np.concatenate([sums[:, many], others(many)])[places]

    def _afresh(self, weights: Array, few: Array, precision: type) -> Comparison:
        comparisons = [s.with_rows(few, precision) for s in self._similarities]

        def compare(many: Rows) -> Array:
            total: Array = np.zeros((len(few), len(self.order[many])), precision)
            for weight, comparison in zip(weights, comparisons, strict=True):
                matrix = comparison(many)
                matrix *= weight
                total += matrix
            return total

        return compare

    def likeness(self, row: int, others: Array) -> Array:
        """From 0 to 1, before anything is known about a property."""
        weights = self.priors * (self.own == 1).all(0)
        return self.combined(weights / weights.sum(), np.array([row]))(others)[0]
