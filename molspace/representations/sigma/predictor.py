"""Sigma profiles from SMILES, by kernel ridge regression on a library of computed profiles.

The kernel is an unweighted sum. Linear terms on counts of atom environments and on a histogram of
partial charges add up over a molecule, as surface area does. Similarity terms, which capture
what is not additive, are scaled by both molecules' areas so that they grow with size too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.ndimage import gaussian_filter1d

from molspace.arrays import Array
from molspace.chem.molecules import parse_smiles
from molspace.representations.atoms import (
    as_sets,
    atom_table,
    count_matrix,
    environments,
    on_vocabulary,
)
from molspace.work import in_chunks

_RIDGE = 0.03
_CHARGE_STEPS = 201


@dataclass(frozen=True, eq=False)
class _Inputs:
    areas: Array
    charges: Array
    atom_types: sparse.csr_array
    near: sparse.csr_array
    wide: sparse.csr_array
    elements: list[frozenset[int]]
    obstacles: list[str]


def _inputs(smiles: Sequence[str]) -> _Inputs:
    molecules = [parse_smiles(text) for text in smiles]
    tables = [atom_table(molecule) for molecule in molecules]
    return _Inputs(
        np.array([rdMolDescriptors.CalcLabuteASA(m) for m in molecules], np.float32),
        _charge_histograms(tables),
        count_matrix([environments(m, 0) for m in molecules]),
        count_matrix([environments(m, 1) for m in molecules]),
        count_matrix([environments(m, 2) for m in molecules]),
        [frozenset(table[:, 0].astype(int).tolist()) for table in tables],
        [_obstacle(m, text) for m, text in zip(molecules, smiles, strict=True)],
    )


def _obstacle(molecule: Chem.Mol, smiles: str) -> str:
    return "a salt or mixture" if "." in smiles else "an ion" * bool(Chem.GetFormalCharge(molecule))


def _charge_histograms(tables: list[Array]) -> Array:
    """Smoothed counts of partial charges, apart for hydrogen, carbon and other atoms."""
    owner = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    number, hydrogens, charge, hydrogen_charge = np.concatenate(tables).T

    def step(charges: Array) -> Array:
        return np.rint((charges.clip(-0.5, 0.5) + 0.5) * (_CHARGE_STEPS - 1)).astype(int)

    counts = np.zeros((len(tables), 3, _CHARGE_STEPS), np.float32)
    np.add.at(counts, (owner, 0 * owner, step(hydrogen_charge / hydrogens.clip(1))), hydrogens)
    np.add.at(counts, (owner, np.where(number == 6, 1, 2), step(charge)), 1)
    return np.asarray(gaussian_filter1d(counts, 3)[:, :, ::4].reshape(len(tables), -1))


def _closeness(cosines: Array) -> Array:
    """exp(-distance) between unit vectors, from their dot products."""
    return np.asarray(np.exp(-np.sqrt((2 - 2 * cosines).clip(0))))


def _root_shares(counts: Array, totals: Array) -> Array:
    return np.asarray(np.sqrt(counts / totals[:, None]))


class ProfilePredictor:
    def __init__(self, smiles: Sequence[str], profiles: Array) -> None:
        known = _inputs(smiles)
        self._elements = frozenset({1}).union(*known.elements)
        self._mean_area = known.areas.mean()
        self._areas = known.areas / self._mean_area
        self._type_columns = np.unique(known.atom_types.indices)
        self._charges = _root_shares(known.charges, known.charges.sum(1))
        self._types = self._type_shares(known)
        sets = as_sets(known.near)
        self._set_columns, self._set_sizes = np.unique(sets.indices), sets.sum(1)
        self._sets = on_vocabulary(sets, self._set_columns).T.toarray()
        self._columns = [np.unique(counts.indices) for counts in (known.near, known.wide)]

        counts = self._counts(known)
        linear = [block / (block * block).sum(1).mean() for block in (known.charges, *counts)]
        kernel = self._similarity(known).astype(float) + known.charges @ linear[0].T
        for block, scaled in zip(counts, linear[1:], strict=True):
            kernel += block @ scaled.T.toarray()
        kernel[np.diag_indices_from(kernel)] += _RIDGE * self._areas
        self._weights = cho_solve(cho_factor(kernel, check_finite=False), profiles)
        self._slopes = [block.T @ self._weights for block in linear]

    def predict(self, smiles: Sequence[str]) -> tuple[Array, list[str]]:
        """Profiles, and for each the reason why it is out of reach (then it is NaN), or ''."""
        parts = in_chunks("Predicting sigma profiles", self._predict, smiles, size=4_000)
        return np.concatenate([p for p, _ in parts]), [r for _, part in parts for r in part]

    def _predict(self, smiles: Sequence[str]) -> tuple[Array, list[str]]:
        new = _inputs(smiles)
        profiles = self._similarity(new) @ self._weights
        for block, slopes in zip((new.charges, *self._counts(new)), self._slopes, strict=True):
            profiles += block @ slopes
        reasons = [
            obstacle or self._unseen(elements)
            for obstacle, elements in zip(new.obstacles, new.elements, strict=True)
        ]
        # Small negative bins are dropped, but not the area that they stood for.
        areas = profiles.sum(1, keepdims=True).clip(0)
        profiles = profiles.clip(0)
        profiles *= areas / profiles.sum(1, keepdims=True).clip(1e-9)
        profiles[[bool(reason) for reason in reasons]] = np.nan
        return profiles.round(3), reasons

    def _unseen(self, elements: frozenset[int]) -> str:
        symbols = map(Chem.GetPeriodicTable().GetElementSymbol, sorted(elements - self._elements))
        return "" if elements <= self._elements else f"no training data for {', '.join(symbols)}"

    def _counts(self, inputs: _Inputs) -> list[sparse.csr_array]:
        return list(map(on_vocabulary, (inputs.near, inputs.wide), self._columns))

    def _type_shares(self, inputs: _Inputs) -> Array:
        counts = on_vocabulary(inputs.atom_types, self._type_columns).toarray()
        return _root_shares(counts, inputs.atom_types.sum(1))

    def _similarity(self, inputs: _Inputs) -> Array:
        sets = as_sets(inputs.near)
        shared = on_vocabulary(sets, self._set_columns) @ self._sets
        total = shared / (sets.sum(1)[:, None] + self._set_sizes - shared)
        total += _closeness(_root_shares(inputs.charges, inputs.charges.sum(1)) @ self._charges.T)
        total += _closeness(self._type_shares(inputs) @ self._types.T)
        total *= np.outer(inputs.areas / self._mean_area, self._areas)
        return np.asarray(total)
