"""Cheap numbers from a molecule's structure: under a millisecond each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors as rd
from scipy import sparse

from molspace.arrays import Array
from molspace.cache import cached_arrays, packed, unpacked
from molspace.chem.molecules import parse_smiles
from molspace.representations.atoms import count_matrix, environments
from molspace.representations.quantities import structure_quantities
from molspace.work import in_chunks

_RECIPE = f"descriptors 7, RDKit {rdBase.rdkitVersion}"
# Entries in a stack of atom-by-atom matrices.
_LARGEST_STACK = 200_000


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
        for radius, name in enumerate(("atom types", "fragments")):
            arrays |= packed(name, sparse.vstack([part[1][radius] for part in parts], format="csr"))
        return arrays

    arrays = cached_arrays([_RECIPE, *smiles], compute)
    names = list(structure_quantities([parse_smiles("C")]))
    quantities, census = np.split(arrays["numbers"], [len(names)], axis=1)
    counts = unpacked("atom types", arrays), unpacked("fragments", arrays)
    return Descriptors(dict(zip(names, quantities.T, strict=True)), census, *counts)


def _describe_chunk(smiles: Sequence[str]) -> tuple[Array, list[sparse.csr_array]]:
    molecules = {row: parse_smiles(text) for row, text in enumerate(smiles) if text}
    shape = (len(smiles), _numbers([parse_smiles("C")]).shape[1])
    # By columns, as they are used.
    numbers = np.full(shape, np.nan, np.float32, order="F")
    by_size = defaultdict(list)
    for row, molecule in molecules.items():
        by_size[molecule.GetNumAtoms()].append(row)
    for size, rows in by_size.items():
        step = _LARGEST_STACK // size**2 + 1
        for stack in (rows[start : start + step] for start in range(0, len(rows), step)):
            numbers[stack] = _numbers([molecules[row] for row in stack])
    listed = list(map(molecules.get, range(len(smiles))))
    return numbers, [
        count_matrix([environments(m, radius) if m else {} for m in listed]) for radius in (0, 1)
    ]


def _numbers(molecules: Sequence[Chem.Mol]) -> Array:
    quantities = structure_quantities(molecules)
    census = [
        [*rd.SlogP_VSA_(m), *rd.SMR_VSA_(m), *rd.PEOE_VSA_(m), *rd.MQNs_(m)] for m in molecules
    ]
    return np.column_stack([*quantities.values(), census])
