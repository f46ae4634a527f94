"""Physical quantities of a structure, which a property may follow in a straight line."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors as rd

from molspace.arrays import Array
from molspace.representations.atoms import atom_table
from molspace.representations.huckel import conjugated_sizes, frontier_levels

_SPHERES = np.array([4 / 3 * np.pi * Chem.GetPeriodicTable().GetRvdw(z) ** 3 for z in range(119)])
# Bondi's radii, which the volume formula was fitted with.
_SPHERES[[1, 6, 7, 8, 9, 15, 16, 17, 35, 53]] = (
    4 / 3 * np.pi * np.array([1.2, 1.7, 1.55, 1.52, 1.47, 1.8, 1.8, 1.75, 1.85, 1.98]) ** 3
)


def structure_quantities(molecules: Sequence[Chem.Mol]) -> dict[str, Array]:
    """For molecules with the same number of atoms, so that NumPy's overhead is shared."""

    def each(function: Callable[[Chem.Mol], Any]) -> Array:
        return np.array([function(molecule) for molecule in molecules])

    elements, hydrogens, charges, hydrogen_charges = each(atom_table).transpose(2, 0, 1)
    numbers = elements.astype(int)
    orders = each(lambda molecule: Chem.GetAdjacencyMatrix(molecule, useBO=True))
    degrees, strongest = (orders > 0).sum(2), orders.max(2)
    heavy, hydrogen = numbers.shape[1], hydrogens.sum(1)
    rings, aromatic = each(rd.CalcNumRings), each(rd.CalcNumAromaticRings)
    # The van der Waals volume of Zhao, Abraham and Zissimos (2003).
    bonds = degrees.sum(1) / 2 + hydrogen
    volume = _SPHERES[numbers].sum(1) + _SPHERES[1] * hydrogen - 5.92 * bonds
    volume = (volume - 14.7 * aromatic - 3.8 * (rings - aromatic)).clip(5)
    mass, polar_area = each(rd._CalcMolWt), each(rd.CalcTPSA)
    log_p, refractivity = each(rd.CalcCrippenDescriptors).T
    rotors = each(rd.CalcNumRotatableBonds)
    homo, lumo, gap = frontier_levels(numbers, hydrogens, orders)
    paths, groups = each(Chem.GetDistanceMatrix), charges + hydrogen_charges
    # RDKit puts the parts of a salt 1e8 bonds apart.
    paths[paths > heavy] = 0
    # For a neutral molecule, the squared dipole is -½ Σ q q d², here with d in bonds.
    squared_dipole = -0.5 * np.einsum("mi,mij,mj->m", groups, paths**2, groups)
    distinct = each(lambda molecule: len(set(Chem.CanonicalRankAtoms(molecule, False, False))))
    return {
        "molar mass": mass,
        "volume": volume,
        "log volume": np.log(volume),
        "molar refractivity": refractivity,
        "mass per volume": mass / volume,
        "refractivity per volume": refractivity / volume,
        "logP": log_p,
        "polar surface": polar_area,
        "polar surface per volume": polar_area / volume,
        "hydrogen-bond donors": each(rd.CalcNumHBD),
        "hydrogen-bond acceptors": each(rd.CalcNumHBA),
        "rings": rings,
        "aromatic rings": aromatic,
        "rotatable bonds": rotors,
        "rotatable bonds per atom": rotors / heavy,
        "branching": (degrees - 2).clip(0).mean(1),
        "symmetry": 1 - distinct / heavy,
        "unsaturated atoms": (strongest > 1).sum(1),
        "share of unsaturated atoms": (strongest > 1).mean(1),
        "share of hydrogen": hydrogen / (heavy + hydrogen),
        "share of carbon": (numbers == 6).mean(1),
        "share of nitrogen": (numbers == 7).mean(1),
        "share of oxygen": (numbers == 8).mean(1),
        "share of fluorine": (numbers == 9).mean(1),
        "share of heavier elements": (numbers > 9).mean(1),
        "atoms of heavier elements": (numbers > 9).sum(1),
        "share of aromatic atoms": (strongest == 1.5).mean(1),
        "largest conjugated system": conjugated_sizes(orders),
        "length in bonds": paths.max((1, 2)),
        "inverse size": np.full(len(molecules), 1 / heavy),
        "donor hydrogens per atom": (hydrogens * np.isin(numbers, (7, 8))).mean(1),
        "most positive hydrogen": (hydrogen_charges / hydrogens.clip(1)).max(1),
        "charge separation": np.sqrt(squared_dipole.clip(0)),
        "most negative charge": charges.min(1),
        "most positive charge": charges.max(1),
        "Hückel HOMO": homo,
        "Hückel LUMO": lumo,
        "Hückel wavelength": 1 / (gap + 0.2),
    }
