"""Which values test a model. Values of one structure are one group, and never straddle a split."""

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.errors import MolspaceError
from molspace.libraries.library import Library

SPLITS = ("random", "paper", "k-fold", "leave-one-family-out", "leave-one-out")
MOST_FAMILIES = 12


def structure_groups(library: Library, rows: Array) -> Array:
    keys = [library.smiles[row] or f"id {library.ids[row]}" for row in rows]
    return np.asarray(pd.factorize(np.array(keys, object), sort=True)[0])


def held_out_sets(
    library: Library, rows: Array, column: str, split: str, folds: int, seed: int
) -> list[Array]:
    """Masks over `rows`, one for each fit."""
    groups = structure_groups(library, rows)
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    if split == "random":
        return [shuffled < max(2, (groups.max() + 1) // 5)]
    if split == "k-fold":
        if not 2 <= folds <= min(50, groups.max() + 1):
            raise MolspaceError(f"Take 2 to {min(50, groups.max() + 1)} folds.")
        return [shuffled % folds == fold for fold in range(folds)]
    if split == "paper":
        if column not in library.held_out:
            raise MolspaceError("Only the properties of VT-2005 have the paper's split.")
        return [np.isin([library.ids[row] for row in rows], library.held_out[column])]
    families = (
        pd.Series(library.molecules.family.to_numpy()[rows]).groupby(groups).transform("first")
    )
    sizes = families.value_counts()
    if len(sizes) < 2:
        raise MolspaceError("Leaving a family out needs at least two families.")
    # Beyond a dozen fits, several whole families are left out together.
    fold = families.map({family: i % MOST_FAMILIES for i, family in enumerate(sizes.index)})
    return [(fold == i).to_numpy() for i in range(min(len(sizes), MOST_FAMILIES))]
