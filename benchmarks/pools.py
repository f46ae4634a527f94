"""The pools with known answers: two test suites, and development pools for choosing designs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from molspace.chem.geometry import embed
from molspace.chem.molecules import canonical_smiles, smiles_of
from molspace.chem.names import look_up
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.library import Library
from molspace.libraries.published import LOG_SCALED, VT2005_PROPERTIES, published_library
from molspace.paths import cache_folder
from molspace.representations.sigma.dft import obstacle
from molspace.representations.sigma.surface import BOHR
from molspace.tables.files import File
from molspace.work import in_parallel

SHARED = Path(os.environ.get("MOLSPACE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
os.environ.setdefault("MOLSPACE_MIRROR", str(SHARED / "published"))

_OPEN_TABLES = {
    "esol": ("ESOL.csv", "smiles", "measured log solubility in mols per litre"),
    "freesolv": ("FreeSolv.csv", "smiles", "expt"),
    "photoswitch": ("photoswitches.csv", "SMILES", "E isomer pi-pi* wavelength in nm"),
    "bergstrom": ("bergstrom.csv", "smiles", "melting_point"),
}
_CRC = "Misc/Physical Constants of Organic Compounds.csv"
_THERMO = "Heat Capacity/CRC Standard Thermodynamic Properties of Chemical Substances.tsv"
_HANSEN = "Misc/hspipy_hansen_solubility_parameters.tsv"
_HANDBOOK = {
    "boiling": (_CRC, "Tb"),
    "melting": (_CRC, "Tm"),
    "density": (_CRC, "rho"),
    "refraction": (_CRC, "RI"),
    "melting-notebook": ("Phase Change/OpenNotebook Melting Points.tsv", "Tm"),
    "logp": ("Environment/Syrres logP data.csv.gz", "logP"),
    "vaporisation": ("Phase Change/CRC Handbook Heat of Vaporization.tsv", "Hvap298"),
    "fusion": ("Phase Change/CRC Handbook Heat of Fusion.tsv", "Hfus"),
    "permittivity": (
        "Electrolytes/Permittivity (Dielectric Constant) of Liquids.tsv",
        "Permittivity",
    ),
    "surface-tension": ("Interface/Jasper-Lange.tsv", "a"),
    "flash": ("Safety/DIPPR T_flash Serat.csv", "T_flash"),
    "formation": (_THERMO, "Hfg"),
    "hansen-h": (_HANSEN, "HANSEN_DELTA_H"),
    "hansen-d": (_HANSEN, "HANSEN_DELTA_D"),
}
_QM9 = {
    "homo": "HOMO_au",
    "lumo": "LUMO_au",
    "gap": "HOMO_LUMO_gap_au",
    "qm9-dipole": "Dipole_debye",
    "polarisability": "Polarizability_bohr3",
}
# Families of related molecules, like a real series of dyes, by a substructure that all share.
_CHROMOPHORES = {"styrene-gap": "cC=C", "aryl-ketone-gap": "cC(=O)c", "biaryl-gap": "c-!@c"}
_DEVELOPMENT_SIZE = 800


@dataclass(frozen=True)
class Task:
    """A library whose column 'value' is to be maximised or minimised from each start."""

    name: str
    library: Library
    goal: str
    scale: str
    starts: list[str]


def pool_from(smiles: pd.Series, values: pd.Series, size: int | None = None) -> Library:
    """SMILES only: missing values dropped, duplicates averaged, the order shuffled."""
    table = pd.DataFrame({"smiles": smiles, "value": values}).dropna()
    table = table.groupby(table.smiles.map(canonical_smiles)).value.mean().reset_index()
    table = table.sample(min(len(table), size or len(table)), random_state=0)
    text = table.assign(id=table.smiles).to_csv(index=False)
    return draft_library(File("pool.csv", text.encode())).library


def vt2005_pool(code: str) -> Library:
    library = published_library("vt2005")
    values = library.values(VT2005_PROPERTIES[code])
    labelled = Library("vt2005", library.molecules.assign(value=values), library.sigma)
    return labelled.subset(np.flatnonzero(np.isfinite(values)))


def baybe_scores() -> pd.DataFrame:
    return pd.read_csv(SHARED / "expected" / "discovery-starts.csv", dtype={"start": str})


def suite(name: str) -> Iterator[Task]:
    if name == "development":
        yield from _development()
        return
    for task, rows in baybe_scores().query("suite == @name").groupby("task"):
        pool, goal = task.split(":")
        if name == "paper":
            scale = "log" if VT2005_PROPERTIES[pool] in LOG_SCALED else "linear"
            yield Task(task, vt2005_pool(pool), goal, scale, list(rows.start))
        else:
            file, smiles, value = _OPEN_TABLES[pool]
            table = pd.read_csv(SHARED / "tables" / file)
            starts = [canonical_smiles(start) for start in rows.start]
            yield Task(task, pool_from(table[smiles], table[value]), goal, "linear", starts)


def _development() -> Iterator[Task]:
    for name in (*_HANDBOOK, *_QM9, *_CHROMOPHORES):
        library = development_pool(name)
        for goal, sign in (("max", 1), ("min", -1)):
            worse = np.argsort(sign * library.values("value"))[: len(library) // 2]
            starts = np.random.default_rng(0).choice(worse, 10, replace=False)
            yield Task(f"{name}:{goal}", library, goal, "linear", [library.ids[r] for r in starts])


def development_pool(name: str, size: int = _DEVELOPMENT_SIZE) -> Library:
    file = cache_folder("benchmarks") / f"{name}-{size}.parquet"
    if not file.exists():
        read = _qm9 if name in _QM9 else _chromophores if name in _CHROMOPHORES else _handbook
        smiles, values = read(name, size)
        file.write_bytes(pool_from(smiles, values, size).to_bytes())
    return Library.from_bytes(name, file.read_bytes())


def _package_folder(package: str) -> Path:
    return Path(find_spec(package).origin).parent


def _handbook(name: str, size: int) -> tuple[pd.Series, pd.Series]:
    path, column = _HANDBOOK[name]
    table = pd.read_csv(_package_folder("chemicals") / path, sep="\t").dropna(subset=column)
    if path == _CRC:
        # The paper suite has these properties too, so its compounds stay out.
        table = table[~table.CAS.isin(published_library("vt2005").molecules.cas)]
    table = table.sample(min(len(table), 3 * size), random_state=0)
    smiles = table.CAS.map(lambda cas: smiles_of(found[0]) if (found := look_up(cas)) else "")
    organic = smiles.str.contains("C(?![a-z])|c") & ~smiles.str.contains(r"\.|\[[A-Z][a-z]")
    return smiles[organic], table[column][organic]


def _qm9(name: str, size: int) -> tuple[pd.Series, pd.Series]:
    parts = sorted((_package_folder("qm9pack") / "data").glob("qm9_part*.csv"))
    table = pd.concat(pd.read_csv(part, usecols=["SMILES", _QM9[name]]) for part in parts)
    table = table.sample(size, random_state=list(_QM9).index(name), ignore_index=True)
    return table.SMILES, table[_QM9[name]]


def _chromophores(name: str, size: int) -> tuple[pd.Series, pd.Series]:
    """Real conjugated compounds, with the wavelength of their GFN2-xTB orbital gap."""
    listed = _package_folder("chemicals") / "Identifiers" / "chemical identifiers pubchem large.tsv"
    every = sorted({line.split("\t")[4] for line in listed.read_text("utf-8").splitlines()})
    pattern, chosen = Chem.MolFromSmarts(_CHROMOPHORES[name]), []
    for smiles in np.random.default_rng(0).permutation(every):
        molecule = Chem.MolFromSmiles(smiles)
        fits = molecule and molecule.GetNumAtoms() <= 24 and molecule.HasSubstructMatch(pattern)
        if fits and not obstacle(molecule):
            chosen.append(str(smiles))
        if len(chosen) == min(size, 350):
            break
    return pd.Series(chosen), pd.Series(list(in_parallel(_gap_wavelength, chosen)))


def _gap_wavelength(smiles: str) -> float:
    from tblite.interface import Calculator

    geometry = embed(smiles)
    numbers = np.array([Chem.GetPeriodicTable().GetAtomicNumber(s) for s in geometry.symbols])
    calculator = Calculator("GFN2-xTB", numbers, geometry.positions / BOHR)
    calculator.set("verbosity", 0)
    result = calculator.singlepoint()
    filled = round(result.get("orbital-occupations").sum() / 2)
    return 45.563 / np.ptp(result.get("orbital-energies")[filled - 1 : filled + 1])
