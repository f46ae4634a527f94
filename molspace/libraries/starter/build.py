"""Rebuild data/starter. Finished profiles are kept, so a run resumes where it stopped."""

from pathlib import Path

import pandas as pd

from molspace.chem.families import family_of
from molspace.chem.molecules import parse_smiles
from molspace.errors import MolspaceError, require_extra
from molspace.libraries.starter.measured import measured_properties
from molspace.libraries.starter.selection import select_compounds
from molspace.paths import replacing
from molspace.representations.sigma.dft import compute_surface
from molspace.representations.sigma.grid import BIN_LABELS
from molspace.work import in_parallel, report


def rebuild(folder: Path) -> list[str]:
    """Write the library's three CSV files, and return the SMILES for which DFT failed."""
    require_extra("pyscf", "dft")
    folder.mkdir(parents=True, exist_ok=True)
    compounds = select_compounds()
    failed = _compute_missing(list(compounds.smiles), folder / "profiles.csv")
    _write_molecules(compounds[~compounds.smiles.isin(failed)], folder)
    _write_surfaces(folder)
    return failed


def _write_molecules(compounds: pd.DataFrame, folder: Path) -> None:
    families = [family_of(parse_smiles(smiles)) for smiles in compounds.smiles]
    table = compounds.assign(family=families).join(measured_properties(compounds.index))
    with replacing(folder / "molecules.csv") as scratch:
        table.to_csv(scratch, lineterminator="\n")


def _write_surfaces(folder: Path) -> None:
    """Whole surfaces for the lessons, which must work without PySCF."""
    tables = []
    for name, smiles in {"water": "O", "methane": "C", "propane": "CCC"}.items():
        surface = compute_surface(smiles)
        table = pd.DataFrame(surface.positions.round(3), columns=["x", "y", "z"])
        tables.append(
            table.assign(area=surface.areas, charge=surface.charges, name=name)[
                surface.areas > 1e-3
            ]
        )
    with replacing(folder / "surfaces.csv") as scratch:
        pd.concat(tables).to_csv(scratch, index=False, float_format="%.4g", lineterminator="\n")


def _compute_missing(smiles: list[str], target: Path) -> list[str]:
    header = ",".join(["smiles", *BIN_LABELS]) + "\n"
    # A kill can leave half a line at the end.
    finished = target.read_text().rpartition("\n")[0] + "\n" if target.exists() else header
    with replacing(target) as scratch:
        scratch.write_text(finished)
    done = {line.partition(",")[0] for line in finished.splitlines()}
    missing = [text for text in smiles if text not in done]
    lines = in_parallel(_line, missing)
    failed = []
    for count, (text, line) in enumerate(zip(missing, lines, strict=True), start=1):
        if line:
            with target.open("a") as file:
                file.write(line)
        else:
            failed.append(text)
        report("Computing sigma profiles", count, len(missing))
    return failed


def _line(smiles: str) -> str:
    try:
        profile = compute_surface(smiles).profile()
    except MolspaceError:
        return ""
    return ",".join([smiles, *(f"{round(area, 3):g}" for area in profile)]) + "\n"
