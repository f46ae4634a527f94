"""Per-atom facts and substructure counts, shared by the descriptors and the profile predictor."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator, rdPartialCharges
from scipy import sparse

from molspace.arrays import Array

# Morgan identifiers are 32-bit hashes, and each is its own column.
_IDENTIFIERS = 2**32


def atom_table(molecule: Chem.Mol) -> Array:
    """A row for each heavy atom: atomic number, hydrogens, its charge, its hydrogens' charge."""
    rdPartialCharges.ComputeGasteigerCharges(molecule)
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    table = np.array(
        [
            (
                atom.GetAtomicNum(),
                atom.GetTotalNumHs(),
                atom.GetDoubleProp("_GasteigerCharge"),
                atom.GetDoubleProp("_GasteigerHCharge"),
            )
            for atom in atoms
        ]
    )
    # Gasteiger's scheme has no parameters for metals and for hypervalent sulfur or phosphorus.
    table[~np.isfinite(table)] = 0
    return table


@cache
def _morgan(radius: int) -> Any:
    return rdFingerprintGenerator.GetMorganGenerator(radius, includeRedundantEnvironments=True)


def environments(molecule: Chem.Mol, radius: int) -> dict[int, int]:
    """How often each atom environment up to `radius` bonds occurs."""
    return dict(_morgan(radius).GetSparseCountFingerprint(molecule).GetNonzeroElements())


def count_matrix(counts: Sequence[Mapping[int, int]]) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, counts)])
    columns = np.fromiter(chain.from_iterable(counts), np.int64)
    values = np.fromiter(chain.from_iterable(c.values() for c in counts), np.float32)
    return sparse.csr_array((values, columns, starts), shape=(len(counts), _IDENTIFIERS))


def on_vocabulary(counts: sparse.csr_array, vocabulary: Array) -> sparse.csr_array:
    """Only the columns in the sorted `vocabulary`, numbered from zero."""
    columns = np.searchsorted(vocabulary, counts.indices).clip(max=len(vocabulary) - 1)
    values = counts.data * (vocabulary[columns] == counts.indices)
    shape = (counts.shape[0], len(vocabulary))
    narrowed = sparse.csr_array((values, columns, counts.indptr.copy()), shape=shape)
    narrowed.eliminate_zeros()
    return narrowed


def compact(counts: sparse.csr_array) -> sparse.csr_array:
    """Without the columns that no row uses."""
    columns, used = pd.factorize(counts.indices, sort=True)
    arrays = (counts.data, columns.astype(np.int32), counts.indptr.astype(np.int32))
    return sparse.csr_array(arrays, (counts.shape[0], len(used)))


def as_sets(counts: sparse.csr_array) -> sparse.csr_array:
    """One column for each occurrence, so that a dot product is the sum of the smaller counts."""
    repeats = counts.data.astype(int)
    ends = np.concatenate([[0], np.cumsum(repeats)])
    occurrence = np.arange(ends[-1]) - np.repeat(ends[:-1], repeats)
    columns = np.repeat(counts.indices.astype(np.int64), repeats) + occurrence * _IDENTIFIERS
    shape = (counts.shape[0], _IDENTIFIERS * 4096)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, ends[counts.indptr]), shape
    )
