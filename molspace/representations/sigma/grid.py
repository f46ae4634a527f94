"""The 51 bins of a sigma profile. Each holds an area in Å²; sigma is in e/Å²."""

import numpy as np

from molspace.arrays import Array

SIGMA = np.arange(-25, 26) / 1000
BIN_COUNT = len(SIGMA)
BIN_LABELS = tuple(f"{sigma:.3f}" for sigma in SIGMA)
# Surface beyond this charge density forms hydrogen bonds: donors below, acceptors above.
HYDROGEN_BOND_SIGMA = 0.0084


def bin_areas(sigma: Array, areas: Array) -> Array:
    """Share each area linearly between its two nearest bins; the end bins take what is beyond."""
    position = np.interp(sigma, SIGMA, np.arange(BIN_COUNT))
    lower = np.minimum(position.astype(int), BIN_COUNT - 2)
    upper_share = position - lower
    profile = np.zeros(BIN_COUNT)
    np.add.at(profile, lower, areas * (1 - upper_share))
    np.add.at(profile, lower + 1, areas * upper_share)
    return profile
