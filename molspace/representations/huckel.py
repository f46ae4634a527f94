"""Frontier orbitals of the π system by Hückel theory: a cheap handle on electronic properties."""

import numpy as np

from molspace.arrays import Array

# Coulomb integrals in units of β (Streitwieser), for an atom that gives one π electron or a pair.
_ONE_ELECTRON, _LONE_PAIR, _COUPLING = np.zeros(119), np.zeros(119), np.ones(119)
_ONE_ELECTRON[[7, 8, 16]] = 0.5, 1.0, 0.4
_LONE_PAIR[[7, 8, 9, 16, 17, 35, 53]] = 1.5, 2.0, 3.0, 1.0, 2.0, 1.5, 1.2
_COUPLING[[7, 8, 9, 16, 17, 35, 53]] = 0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.3
# Where the levels of a saturated molecule are taken to lie.
_SIGMA_LEVEL = 2.0


def frontier_levels(numbers: Array, hydrogens: Array, orders: Array) -> tuple[float, float]:
    """HOMO and LUMO energies in units of |β| above α, from atoms and the matrix of bond orders."""
    bonded = orders > 0
    strongest = orders.max(1)
    neighbours = bonded.sum(1) + hydrogens
    # Pyrrole's nitrogen and furan's oxygen are aromatic and still give two electrons.
    gives_pair = (strongest <= 1) | ((strongest == 1.5) & ((numbers != 7) | (neighbours == 3)))
    pair = gives_pair & (_LONE_PAIR[numbers] > 0) & (neighbours < 4)
    single = (strongest > 1) & ~pair
    member = np.flatnonzero(single | pair)
    if not len(member):
        return -_SIGMA_LEVEL, _SIGMA_LEVEL
    numbers, pair = numbers[member], pair[member]
    coupling = np.where(pair, _COUPLING[numbers], 1.0)
    matrix = bonded[member][:, member] * (coupling[:, None] * coupling)
    matrix.flat[:: len(member) + 1] = np.where(pair, _LONE_PAIR[numbers], _ONE_ELECTRON[numbers])
    levels = np.linalg.eigvalsh(-matrix)
    filled = (len(member) + pair.sum() + 1) // 2
    lumo = levels[filled] if filled < len(levels) else _SIGMA_LEVEL
    return max(levels[filled - 1], -_SIGMA_LEVEL), min(lumo, _SIGMA_LEVEL)


def conjugated_size(orders: Array) -> int:
    """The number of atoms in the largest connected group of atoms with multiple bonds."""
    member = np.flatnonzero(orders.max(1) > 1)
    if not len(member):
        return 0
    reaches = orders[member][:, member] + np.eye(len(member))
    for _ in range(len(member).bit_length()):
        reaches = np.sign(reaches @ reaches)
    return int(reaches.sum(1).max())
