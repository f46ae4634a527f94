"""The screened surface of a molecule in a conductor, by DFT with PySCF.

PySCF's own C-PCM recomputes the integrals between orbitals and surface at every iteration, which is
most of its time. Here the surface sees the fitted density that the Coulomb term already uses. With
fit coefficients c, surface potentials A of the fitting functions and v of the nuclei, and the
surface's own Coulomb matrix S, the charges are q = -S⁻¹(v - Ac) and their energy is
-½(v - Ac)ᵀS⁻¹(v - Ac). The part linear in c joins the core Hamiltonian, and the quadratic part
the Coulomb matrix.
"""

from typing import Any

import numpy as np
from rdkit import Chem
from scipy.linalg import cho_factor, cho_solve, solve

from molspace.arrays import Array
from molspace.chem.geometry import Geometry, embed
from molspace.chem.molecules import parse_smiles
from molspace.errors import MolspaceError, require_extra
from molspace.representations.sigma.surface import BOHR, Surface

RADII = {"H": 1.30, "C": 2.00, "N": 1.83, "O": 1.72, "F": 1.72, "P": 2.12, "S": 2.16}
RADII |= {"Cl": 2.05, "Br": 2.16, "I": 2.32}
BASIS = "def2-svp"
POINTS_PER_ATOM = 194
# The three-centre integrals stay in memory: about 3 GB at this size.
MAX_ATOMS = 60


def obstacle(molecule: Chem.Mol) -> str | None:
    """Why this recipe cannot treat the molecule, if it cannot."""
    atoms = list(Chem.AddHs(molecule).GetAtoms())
    if foreign := sorted({atom.GetSymbol() for atom in atoms} - set(RADII)):
        return f"there is no cavity radius for {', '.join(foreign)}"
    if len(Chem.GetMolFrags(molecule)) > 1:
        return "it is a salt or a mixture"
    if Chem.GetFormalCharge(molecule):
        return "it is an ion"
    if any(atom.GetNumRadicalElectrons() for atom in atoms):
        return "it is a radical"
    if len(atoms) > MAX_ATOMS:
        return f"it has more than {MAX_ATOMS} atoms"
    return None


def compute_surface(smiles: str) -> Surface:
    if reason := obstacle(parse_smiles(smiles)):
        raise MolspaceError(f"DFT cannot give '{smiles}' a profile: {reason}.")
    return screen_in_conductor(embed(smiles, conformers=8))


def screen_in_conductor(geometry: Geometry) -> Surface:
    require_extra("pyscf", "dft")
    from pyscf import df, dft, gto, lib
    from pyscf.solvent import pcm

    molecule = gto.M(
        atom=list(zip(geometry.symbols, geometry.positions, strict=True)),
        basis=BASIS,
        ecp={"I": BASIS} if "I" in geometry.symbols else {},
        verbose=0,
    )
    radii = {gto.charge(symbol): radius / BOHR for symbol, radius in RADII.items()}
    cavity = pcm.gen_surface(molecule, ng=POINTS_PER_ATOM, rad=radii)
    segments = gto.fakemol_for_charges(cavity["grid_coords"], expnt=cavity["charge_exp"] ** 2)
    fitting = df.make_auxmol(molecule, "weigend")
    nuclei = gto.fakemol_for_charges(molecule.atom_coords())

    surface_coulomb = cho_factor(pcm.get_D_S(cavity)[1])
    fit_potentials = gto.intor_cross("int2c2e", segments, fitting)
    nuclear_potential = gto.intor_cross("int2c2e", segments, nuclei) @ molecule.atom_charges()
    # From here on, densities are given by their Coulomb overlaps with the fitting functions.
    metric = fitting.intor("int2c2e")
    potentials = solve(metric, fit_potentials.T, assume_a="pos").T
    response = cho_solve(surface_coulomb, potentials)
    screened_coulomb = np.linalg.inv(metric) - potentials.T @ response
    pair_overlaps = df.incore.aux_e2(molecule, fitting, aosym="s2ij")

    def overlaps(density: Array) -> Any:
        return lib.pack_tril(2 * density - np.diag(np.diag(density))) @ pair_overlaps

    def coulomb(_: Any, density: Array, *__: Any, **___: Any) -> Any:
        return lib.unpack_tril(pair_overlaps @ (screened_coulomb @ overlaps(density)))

    solver = dft.RKS(molecule, xc="bp86")
    core = solver.get_hcore() + lib.unpack_tril(pair_overlaps @ (nuclear_potential @ response))
    solver.get_hcore = lambda *_: core
    solver.get_j = coulomb
    solver.grids.level = 0
    solver.conv_tol = 1e-4
    solver.conv_check = False
    solver.chkfile = None
    solver.kernel()
    if not solver.converged:
        raise MolspaceError("The DFT calculation did not converge.")
    potential = nuclear_potential - potentials @ overlaps(solver.make_rdm1())
    charges = -cho_solve(surface_coulomb, potential)
    return Surface(cavity["grid_coords"] * BOHR, cavity["area"] * BOHR**2, charges)
