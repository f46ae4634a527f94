"""The other descriptions of a geometry that the second paper compares its images with."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rdkit import Chem

from molspace.arrays import Array
from molspace.chem.geometry import Geometry
from molspace.errors import require_extra


def _numbers(geometry: Geometry) -> Array:
    return np.array([Chem.GetPeriodicTable().GetAtomicNumber(s) for s in geometry.symbols])


def _dscribe(name: str, geometries: Sequence[Geometry], **options: Any) -> Array:
    descriptor = getattr(require_extra("dscribe.descriptors", "baselines"), name)(**options)
    atoms = require_extra("ase", "baselines").Atoms
    return np.asarray(descriptor.create([atoms(g.symbols, g.positions) for g in geometries]))


def coulomb_matrices(geometries: Sequence[Geometry]) -> Array:
    return _dscribe(
        "CoulombMatrix", geometries, n_atoms_max=max(len(g.symbols) for g in geometries)
    )


def soap(geometries: Sequence[Geometry]) -> Array:
    species = sorted({symbol for geometry in geometries for symbol in geometry.symbols})
    return _dscribe(
        "SOAP", geometries, species=species, r_cut=5.0, n_max=4, l_max=3, sigma=0.4, average="outer"
    )


def bags_of_bonds(geometries: Sequence[Geometry]) -> Array:
    """Sorted Coulomb terms, in one padded bag for each pair of elements."""
    bags: list[dict[tuple[int, int], Array]] = []
    for geometry in geometries:
        z, (i, j) = _numbers(geometry), np.triu_indices(len(geometry.symbols))
        distances = np.linalg.norm(geometry.positions[i] - geometry.positions[j], axis=1)
        terms = np.where(i == j, 0.5 * z[i] ** 2.4, z[i] * z[j] / np.where(i == j, 1, distances))
        pairs = np.column_stack([np.minimum(z[i], z[j]) * (i != j), np.maximum(z[i], z[j])])
        bags.append(
            {tuple(p): -np.sort(-terms[(pairs == p).all(1)]) for p in np.unique(pairs, axis=0)}
        )
    sizes = {
        pair: max(len(bag.get(pair, ())) for bag in bags) for pair in sorted(set().union(*bags))
    }
    padded = [
        [np.pad(b := bag.get(p, np.zeros(0)), (0, n - len(b))) for p, n in sizes.items()]
        for bag in bags
    ]
    return np.array([np.concatenate(parts) for parts in padded])


def fchl(geometries: Sequence[Geometry]) -> Array:
    """FCHL19, summed over the atoms of each element."""
    generate = require_extra("qmllib.representations", "fchl").generate_fchl19
    elements = np.unique(np.concatenate([_numbers(geometry) for geometry in geometries]))
    rows = []
    for geometry in geometries:
        atoms = generate(_numbers(geometry), geometry.positions, elements=list(elements))
        rows.append(((_numbers(geometry) == elements[:, None]) @ atoms).ravel())
    return np.array(rows)


BASELINES: dict[str, Callable[[Sequence[Geometry]], Array]] = {
    "Coulomb matrix": coulomb_matrices,
    "bag of bonds": bags_of_bonds,
    "SOAP": soap,
    "FCHL": fchl,
}
