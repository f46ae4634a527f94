"""A molecule's screened surface, and the sigma profile that it gives."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from molspace.arrays import Array
from molspace.representations.sigma.grid import bin_areas

BOHR = 0.52917721092


@dataclass(frozen=True)
class Averaging:
    """How charge is smoothed over neighbouring segments."""

    radius_squared: float
    decay: float


MULLINS = Averaging(0.81763**2, 1.0)
HSIEH = Averaging(7.25 / np.pi, 3.57)


@dataclass(frozen=True, eq=False)
class Surface:
    """COSMO segments: positions in Å, areas in Å², screening charges in e."""

    positions: Array
    areas: Array
    charges: Array

    def sigma(self, averaging: Averaging = MULLINS) -> Array:
        """Each segment's charge density, averaged over its neighbours."""
        reach = self.areas / np.pi + averaging.radius_squared
        distances = cdist(self.positions, self.positions, "sqeuclidean")
        # The weight's factor of area is applied below, so a vanishing segment divides nothing.
        weights = np.exp(-averaging.decay * distances / reach) / reach
        return (weights @ self.charges) / (weights @ self.areas)

    def profile(self, averaging: Averaging = MULLINS) -> Array:
        return bin_areas(self.sigma(averaging), self.areas)
