"""Frontier orbitals by Hückel theory: a cheap handle on electronic properties.

Energies are in units of |β| above α.
"""

import numpy as np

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


def frontier_levels(numbers: Array, hydrogens: Array, orders: Array) -> tuple[float, float, float]:
    """HOMO, LUMO and the π-π* gap, from atoms and their matrix of bond orders."""
    bonded, strongest = orders > 0, orders.max(1)
    neighbours = bonded.sum(1) + hydrogens
    planar = (strongest > 1) & (neighbours < 4)
    # Pyrrole's nitrogen, furan's oxygen and a nitro group's nitrogen all give two electrons.
    saturated = np.where(numbers == 7, neighbours == 3, strongest < 2) & (neighbours < 4)
    pair = saturated & (_PAIR_LEVEL[numbers] > 0) & bonded[:, planar].any(1)
    oxide = (numbers == 8) & (neighbours == 1)
    pair &= ~(oxide & bonded[:, (numbers == 7) & planar].any(1))
    member = np.flatnonzero(planar | pair | (oxide & bonded[:, planar].any(1)))
    # A lone pair in the plane of a π system is held more tightly than a free one.
    tighter = 0.1 * (planar & (numbers == 7)) * strongest**2
    lone = np.where(pair, -_SIGMA_LEVEL, _LONE_PAIR[numbers] - tighter).max()
    if len(member) < 2:
        return lone, _SIGMA_LEVEL, 2 * _SIGMA_LEVEL
    numbers, pair, orders = numbers[member], pair[member], orders[member][:, member]
    coupling = np.where(pair, _PAIR_COUPLING[numbers], _SINGLE_COUPLING[numbers])
    between_singles = ~(pair[:, None] | pair)
    matrix = (
        (orders > 0)
        * (coupling[:, None] * coupling)
        * (1 + _ALTERNATION * (orders - 1.5) * between_singles)
    )
    matrix.flat[:: len(member) + 1] = np.where(pair, _PAIR_LEVEL[numbers], _SINGLE_LEVEL[numbers])
    levels = np.append(np.linalg.eigvalsh(-matrix), _SIGMA_LEVEL).clip(-_SIGMA_LEVEL, _SIGMA_LEVEL)
    filled = (len(member) + pair.sum() + 1) // 2
    return max(levels[filled - 1], lone), levels[filled], levels[filled] - levels[filled - 1]


def conjugated_size(orders: Array) -> int:
    """The number of atoms in the largest connected group of atoms with multiple bonds."""
    member = np.flatnonzero(orders.max(1) > 1)
    if not len(member):
        return 0
    reaches = orders[member][:, member] + np.eye(len(member))
    for _ in range(len(member).bit_length()):
        reaches = np.sign(reaches @ reaches)
    return int(reaches.sum(1).max())
