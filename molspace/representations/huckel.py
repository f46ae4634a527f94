"""Frontier orbitals by Hückel theory: a cheap handle on electronic properties.

Energies are in units of |β| above α.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from molspace.arrays import Array


def _by_element(default: float, values: dict[int, float]) -> Array:
    return np.array([values.get(number, default) for number in range(119)])


# Van-Catledge's (1980) Coulomb and resonance integrals, for atoms giving one π electron or a pair.
_SINGLE_LEVEL = _by_element(0, {7: 0.51, 8: 0.97, 16: 0.46})
_SINGLE_COUPLING = _by_element(1, {7: 1.02, 8: 1.06, 16: 0.81})
_PAIR_LEVEL = _by_element(0, {7: 1.37, 8: 2.09, 9: 2.71, 16: 1.11, 17: 1.48, 35: 1.4, 53: 1.2})
_PAIR_COUPLING = _by_element(0, {7: 0.89, 8: 0.66, 9: 0.52, 16: 0.69, 17: 0.62, 35: 0.4, 53: 0.3})
# Lone pairs outside the π system, placed by typical ionisation energies beside benzene's -1.
_LONE_PAIR = _by_element(-1.8, {7: -0.8, 8: -1.2, 15: -0.8, 16: -0.8, 17: -1.6, 35: -1.3, 53: -1.0})
_SIGMA_LEVEL = 2.0
# How much stronger a double bond couples than a single one.
_ALTERNATION = 0.2


def frontier_levels(numbers: Array, hydrogens: Array, orders: Array) -> tuple[Array, Array, Array]:
    """HOMO, LUMO and the π-π* gap for molecules of one size.

    `numbers` and `hydrogens` are molecules × atoms, and `orders` a matrix of bond orders for each.
    """
    bonded, strongest = orders > 0, orders.max(2)

    def beside(atoms: Array) -> Array:
        return np.asarray((bonded & atoms[:, None]).any(2))

    neighbours = bonded.sum(2) + hydrogens
    planar = (strongest > 1) & (neighbours < 4)
    # Pyrrole's nitrogen, furan's oxygen and a nitro group's nitrogen all give two electrons.
    saturated = np.where(numbers == 7, neighbours == 3, strongest < 2) & (neighbours < 4)
    pair = saturated & (_PAIR_LEVEL[numbers] > 0) & beside(planar)
    oxide = (numbers == 8) & (neighbours == 1)
    pair &= ~(oxide & beside((numbers == 7) & planar))
    member = planar | pair | (oxide & beside(planar))
    # A lone pair in the plane of a π system is held more tightly than a free one.
    tighter = 0.1 * (planar & (numbers == 7)) * strongest**2
    lone = np.where(pair, -_SIGMA_LEVEL, _LONE_PAIR[numbers] - tighter).max(1)

    # An atom outside the π system couples to none, and only adds a level at the very top.
    coupling = member * np.where(pair, _PAIR_COUPLING[numbers], _SINGLE_COUPLING[numbers])
    between_singles = ~(pair[:, :, None] | pair[:, None])
    matrix = bonded * (coupling[:, :, None] * coupling[:, None])
    matrix *= 1 + _ALTERNATION * (orders - 1.5) * between_singles
    own = np.where(pair, _PAIR_LEVEL[numbers], _SINGLE_LEVEL[numbers])
    np.einsum("mii->mi", matrix)[:] = np.where(member, own, -_SIGMA_LEVEL)
    levels = np.pad(np.linalg.eigvalsh(-matrix), ((0, 0), (0, 1)), constant_values=_SIGMA_LEVEL)
    levels = levels.clip(-_SIGMA_LEVEL, _SIGMA_LEVEL)

    each, filled = np.arange(len(levels)), (member.sum(1) + pair.sum(1) + 1) // 2
    has_pi = member.sum(1) > 1
    highest = np.where(has_pi, levels[each, filled - 1], -_SIGMA_LEVEL)
    lowest = np.where(has_pi, levels[each, filled], _SIGMA_LEVEL)
    return np.maximum(highest, lone), lowest, lowest - highest


def conjugated_sizes(orders: Array) -> Array:
    """For each matrix, the atoms in the largest connected group of atoms with multiple bonds."""
    member, size = orders.max(2) > 1, orders.shape[1]
    molecule, first, second = np.nonzero((orders > 0) & member[:, :, None] & member[:, None])
    ends = (molecule * size + first, molecule * size + second)
    graph = sparse.csr_array((np.ones(len(molecule)), ends), (member.size, member.size))
    groups = connected_components(graph, directed=False)[1].reshape(member.shape)
    return np.asarray((np.bincount(groups.ravel())[groups] * member).max(1))
