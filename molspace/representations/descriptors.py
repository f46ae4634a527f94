"""Cheap numbers from a molecule's structure: under a millisecond each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors as rd
from scipy import sparse

from molspace.arrays import Array
from molspace.cache import cached_arrays
from molspace.chem.molecules import parse_smiles
from molspace.representations.atoms import atom_table, count_matrix, environments
from molspace.representations.huckel import conjugated_size, frontier_levels
from molspace.work import in_chunks

_RECIPE = f"descriptors 6, RDKit {rdBase.rdkitVersion}"
_CSR_FIELDS = ("data", "indices", "indptr")
_SPHERES = np.array([4 / 3 * np.pi * Chem.GetPeriodicTable().GetRvdw(z) ** 3 for z in range(119)])
# Bondi's radii, which the volume formula was fitted with.
_SPHERES[[1, 6, 7, 8, 9, 15, 16, 17, 35, 53]] = (
    4 / 3 * np.pi * np.array([1.2, 1.7, 1.55, 1.52, 1.47, 1.8, 1.8, 1.75, 1.85, 1.98]) ** 3
)


@dataclass(frozen=True, eq=False)
class Descriptors:
    """A row for each molecule; NaN, or empty, where it has no structure."""

    quantities: dict[str, Array]
    # Surface area by polarity, refractivity and charge, and counts of atoms, bonds and rings.
    census: Array
    atom_types: sparse.csr_array
    fragments: sparse.csr_array


def describe(smiles: Sequence[str]) -> Descriptors:
    def compute() -> dict[str, Array]:
        parts = in_chunks("Describing structures", _describe_chunk, smiles, parallel_from=4_000)
        arrays = {"numbers": np.concatenate([part[0] for part in parts])}
        for radius in (0, 1):
            counts = sparse.vstack([part[1][radius] for part in parts], format="csr")
            arrays |= {f"{field}{radius}": getattr(counts, field) for field in _CSR_FIELDS}
        return arrays

    arrays = cached_arrays([_RECIPE, *smiles], compute)
    shape = (len(smiles), count_matrix([]).shape[1])
    counts = (
        sparse.csr_array(tuple(arrays[f"{f}{r}"] for f in _CSR_FIELDS), shape) for r in (0, 1)
    )
    names = list(_quantities(parse_smiles("C")))
    quantities, census = np.split(arrays["numbers"], [len(names)], axis=1)
    return Descriptors(dict(zip(names, quantities.T, strict=True)), census, *counts)


def _describe_chunk(smiles: Sequence[str]) -> tuple[Array, list[sparse.csr_array]]:
    molecules = [parse_smiles(text) if text else None for text in smiles]
    absent = [np.nan] * len(_numbers(parse_smiles("C")))
    return (
        np.array([_numbers(m) if m else absent for m in molecules], np.float32),
        [count_matrix([environments(m, r) if m else {} for m in molecules]) for r in (0, 1)],
    )


def _numbers(molecule: Chem.Mol) -> list[float]:
    return [
        *_quantities(molecule).values(),
        *rd.SlogP_VSA_(molecule),
        *rd.SMR_VSA_(molecule),
        *rd.PEOE_VSA_(molecule),
        *rd.MQNs_(molecule),
    ]


def _quantities(molecule: Chem.Mol) -> dict[str, float]:
    table = atom_table(molecule)
    numbers, hydrogens, charges = table[:, 0].astype(int), table[:, 1], table[:, 2]
    orders = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    degrees = (orders > 0).sum(1)
    element = np.bincount(numbers, minlength=54).tolist()
    heavy, hydrogen = len(numbers), hydrogens.sum()
    rings, aromatic = rd.CalcNumRings(molecule), rd.CalcNumAromaticRings(molecule)
    # The van der Waals volume of Zhao, Abraham and Zissimos (2003).
    volume = (
        _SPHERES[numbers].sum() + _SPHERES[1] * hydrogen - 5.92 * (degrees.sum() / 2 + hydrogen)
    )
    volume = max(volume - 14.7 * aromatic - 3.8 * (rings - aromatic), 5.0)
    mass = rd._CalcMolWt(molecule)
    log_p, refractivity = rd.CalcCrippenDescriptors(molecule)
    polar_area = rd.CalcTPSA(molecule)
    donors, rotors = rd.CalcNumHBD(molecule), rd.CalcNumRotatableBonds(molecule)
    homo, lumo, gap = frontier_levels(numbers, hydrogens, orders)
    strongest, groups = orders.max(1), charges + table[:, 3]
    unsaturated = (strongest > 1).sum()
    paths = Chem.GetDistanceMatrix(molecule)
    # RDKit puts the parts of a salt 1e8 bonds apart.
    paths = np.where(paths > heavy, 0, paths)
    distinct = len(set(Chem.CanonicalRankAtoms(molecule, False, False)))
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
        "hydrogen-bond donors": donors,
        "hydrogen-bond acceptors": rd.CalcNumHBA(molecule),
        "rings": rings,
        "aromatic rings": aromatic,
        "rotatable bonds": rotors,
        "rotatable bonds per atom": rotors / heavy,
        "branching": (degrees - 2).clip(0).sum() / heavy,
        "symmetry": 1 - distinct / heavy,
        "unsaturated atoms": unsaturated,
        "share of unsaturated atoms": unsaturated / heavy,
        "share of hydrogen": hydrogen / (heavy + hydrogen),
        "share of carbon": element[6] / heavy,
        "share of nitrogen": element[7] / heavy,
        "share of oxygen": element[8] / heavy,
        "share of fluorine": element[9] / heavy,
        "share of heavier elements": sum(element[10:]) / heavy,
        "atoms of heavier elements": sum(element[10:]),
        "share of aromatic atoms": (strongest == 1.5).sum() / heavy,
        "largest conjugated system": conjugated_size(orders),
        "length in bonds": paths.max(),
        "inverse size": 1 / heavy,
        "donor hydrogens per atom": hydrogens[(numbers == 7) | (numbers == 8)].sum() / heavy,
        "most positive hydrogen": (table[:, 3] / hydrogens.clip(1)).max(),
        # For a neutral molecule, the squared dipole is -½ Σ q q d², here with d in bonds.
        "charge separation": np.sqrt(max(-0.5 * groups @ paths**2 @ groups, 0)),
        "most negative charge": charges.min(),
        "most positive charge": charges.max(),
        "Hückel HOMO": homo,
        "Hückel LUMO": lumo,
        "Hückel wavelength": 1 / (gap + 0.2),
    }
