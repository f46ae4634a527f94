"""Atoms in three dimensions, and how to get them from a SMILES."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor, rdDetermineBonds, rdDistGeom, rdForceFieldHelpers

from molspace.arrays import Array
from molspace.chem.molecules import canonical_smiles, parse_smiles
from molspace.errors import MolspaceError

MAX_EMBEDDED_ATOMS = 400
_SMALLEST_MACROCYCLE = 9
# Strained rings break ETKDG's rules of thumb. Few tries each, since a failure uses them all.
_ATTEMPTS = (
    {"maxAttempts": 5},
    {"maxAttempts": 5, "useRandomCoords": True, "useBasicKnowledge": False},
)


@dataclass(frozen=True, eq=False)
class Geometry:
    """Element symbols and positions in Å, hydrogens included."""

    symbols: tuple[str, ...]
    positions: Array

    @classmethod
    def of(cls, molecule: Chem.Mol, conformer: int = -1) -> "Geometry":
        symbols = tuple(atom.GetSymbol() for atom in molecule.GetAtoms())
        return cls(symbols, molecule.GetConformer(conformer).GetPositions())

    def xyz(self, comment: str = "") -> str:
        atoms = zip(self.symbols, self.positions, strict=True)
        lines = [f"{symbol} {x:.6f} {y:.6f} {z:.6f}" for symbol, (x, y, z) in atoms]
        return "\n".join([str(len(lines)), " ".join(comment.split()), *lines, ""])

    def smiles(self) -> str:
        """The neutral structure that these positions imply, or '' if they imply none."""
        # The search for bond orders grows exponentially, and a protein is no library molecule.
        molecule = Chem.MolFromXYZBlock(self.xyz()) if len(self.symbols) <= 150 else None
        orders = np.random.default_rng(0)
        for _ in range(4 if molecule else 0):
            # Whether the search finds the bonds, of a nitro group above all, depends on atom order.
            shuffled = Chem.RenumberAtoms(molecule, orders.permutation(len(self.symbols)).tolist())
            with suppress(ValueError, RuntimeError, IndexError, MolspaceError):
                rdDetermineBonds.DetermineBonds(shuffled, maxIterations=10_000)
                return canonical_smiles(Chem.MolToSmiles(shuffled))
        return ""


def embed(smiles: str, conformers: int = 1) -> Geometry:
    """The lowest in force-field energy of some ETKDG conformers."""
    molecule = Chem.AddHs(parse_smiles(smiles))
    if len(Chem.GetMolFrags(molecule)) > 1:
        raise MolspaceError(f"'{smiles}' is a salt or a mixture, which has no single geometry.")
    if molecule.GetNumAtoms() > MAX_EMBEDDED_ATOMS:
        raise MolspaceError(f"Geometries are built for at most {MAX_EMBEDDED_ATOMS} atoms.")
    # Searching for the macrocycle torsions takes a quarter of the time, even where none can match.
    rings = molecule.GetRingInfo().AtomRings()
    has_macrocycle = any(len(ring) >= _SMALLEST_MACROCYCLE for ring in rings)
    for attempt in _ATTEMPTS:
        if rdDistGeom.EmbedMultipleConfs(
            molecule, conformers, randomSeed=1, useMacrocycleTorsions=has_macrocycle, **attempt
        ):
            break
    else:
        _lift_drawing(molecule)
    relax = (
        rdForceFieldHelpers.MMFFOptimizeMoleculeConfs
        if rdForceFieldHelpers.MMFFHasAllMoleculeParams(molecule)
        else rdForceFieldHelpers.UFFOptimizeMoleculeConfs
    )
    try:
        energies = [energy for _, energy in relax(molecule, maxIters=1000)]
    except (RuntimeError, ValueError) as error:
        raise MolspaceError(f"No force field can relax '{smiles}'.") from error
    geometry = Geometry.of(molecule, int(np.argmin(energies)))
    if not np.isfinite(geometry.positions).all():
        raise MolspaceError(f"No 3D geometry could be built for '{smiles}'.")
    return geometry


def _lift_drawing(molecule: Chem.Mol) -> None:
    """A start for cages that distance geometry rejects: the drawing, crumpled out of its plane."""
    if not rdForceFieldHelpers.MMFFHasAllMoleculeParams(molecule):
        raise MolspaceError("No 3D geometry could be built for this structure.")
    rdDepictor.Compute2DCoords(molecule)
    conformer = molecule.GetConformer()
    crumple = np.random.default_rng(1).normal(0, 0.4, (molecule.GetNumAtoms(), 3))
    conformer.SetPositions(conformer.GetPositions() + crumple)
    conformer.Set3D(True)
