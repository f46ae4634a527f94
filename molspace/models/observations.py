"""Measurements as models take them."""

from dataclasses import dataclass

import numpy as np

from molspace.arrays import Array

FEWEST_TO_PREDICT = 3


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows may repeat. An error is a stated standard deviation, or NaN.

    A bound is -1 or 1 where the true value is below or above the given one, and else 0.
    """

    rows: Array
    values: Array
    errors: Array
    bounds: Array

    @classmethod
    def plain(cls, rows: Array, values: Array) -> "Observations":
        return cls(rows, values, np.full(len(rows), np.nan), np.zeros(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, positions: Array) -> "Observations":
        return Observations(*(part[positions] for part in vars(self).values()))

    @property
    def can_predict(self) -> bool:
        return len(set(self.rows.tolist())) >= FEWEST_TO_PREDICT

    @property
    def can_rank(self) -> bool:
        """Two molecules that differ already point somewhere."""
        return len(set(self.rows.tolist())) > 1 and bool(np.ptp(self.values) or np.ptp(self.bounds))
