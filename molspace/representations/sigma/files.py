"""Sigma profiles from profile files and from the COSMO output of quantum-chemistry programs."""

import re
from dataclasses import dataclass

import numpy as np

from molspace.arrays import Array
from molspace.chem.geometry import Geometry
from molspace.chem.structure_files import element, read_xyz
from molspace.errors import MolspaceError
from molspace.representations.sigma.grid import bin_areas
from molspace.representations.sigma.surface import BOHR, MULLINS, Averaging, Surface

PROFILE_SUFFIXES = (".sigma", ".cosmo", ".orcacosmo", ".gout", ".out", ".log", ".outmol")
_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"
_PAIR = re.compile(rf"\s*({_NUMBER})\s+({_NUMBER})\s*")
# The first marker that a file contains names its program.
_PROGRAMS = {
    "Gaussian COSMO output": "Gaussian",
    "DMol3": "DMol3",
    "COSab": "GAMESS",
    "SURFACE POINTS (A.U.)": "ORCA",
    "$segment_information": "Turbomole",
}


@dataclass(frozen=True, eq=False)
class ProfileFile:
    profile: Array
    source: str
    geometry: Geometry | None = None


def is_profile_text(text: str) -> bool:
    """Whether a .txt file is a two-column profile, as VT-2005 publishes them."""
    lines = _data_lines(text[:2000])[:10]
    return len(lines) == 10 and all(_PAIR.fullmatch(line) for line in lines)


def read_profile(text: str, averaging: Averaging = MULLINS) -> ProfileFile:
    text = re.sub(r"\r\n?", "\n", text)
    program = next((name for marker, name in _PROGRAMS.items() if marker in text), None)
    if program is None or is_profile_text(text):
        return _listed_profile(text)
    surface = _orca_surface(text) if program == "ORCA" else _segment_table(text)
    if (surface.areas < 0).any() or not surface.areas.sum():
        raise MolspaceError("Its segment areas are not positive.")
    return ProfileFile(surface.profile(averaging), f"{program} file", _geometry(text))


def rebin(sigma: Array, areas: Array) -> Array:
    """Move areas from any grid, in e/Å² or e/nm², to the 51 bins."""
    return bin_areas(sigma / 100 if np.abs(sigma).max() > 0.5 else sigma, areas)


def _data_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


def _listed_profile(text: str) -> ProfileFile:
    if not is_profile_text(text):
        raise MolspaceError("It is neither a sigma profile nor COSMO output of a known program.")
    pairs = []
    for line in _data_lines(text):
        if not (pair := _PAIR.fullmatch(line)):
            raise MolspaceError(f"'{line.strip()}' is not a sigma and an area.")
        pairs.append(pair.groups())
    # A three-part file repeats the grid, and its parts add up.
    sigma, areas = np.array(pairs, dtype=float).T
    repeats = np.unique(sigma, return_counts=True)[1]
    if np.ptp(repeats) or not np.isclose(sigma.min(), -sigma.max(), rtol=0.01):
        raise MolspaceError("Its sigma grid is cut short.")
    if (areas < 0).any() or areas.sum() < 2:
        raise MolspaceError("Its bins do not hold areas in Å²: they are negative or normalised.")
    averaging = re.search(r'"averaging": "(Hsieh|Mullins)"', text)
    source = f"profile file, {averaging[1]} averaging" if averaging else "profile file"
    return ProfileFile(rebin(sigma, areas), source)


def _rows_after(text: str, heading: str, width: int) -> Array:
    """The first `width` columns of the block of numbers under the last `heading`."""
    row = re.compile(rf"\s*(?:{_NUMBER}(?:\s+|$)){{{width},}}")
    rows: list[list[str]] = []
    for line in text.rpartition(heading)[2].split("\n")[1:] if heading in text else ():
        if row.fullmatch(line):
            rows.append(line.split()[:width])
        elif rows:
            break
    if not rows:
        raise MolspaceError("It has no table of surface segments.")
    return np.array(rows, dtype=float)


def _check_count(text: str, pattern: str, found: int) -> None:
    announced = re.findall(pattern, text, flags=re.IGNORECASE)
    if announced and int(announced[-1]) != found:
        raise MolspaceError(f"It announces {announced[-1]} segments and lists {found}.")


def _segment_table(text: str) -> Surface:
    """Turbomole, DMol3, Gaussian and GAMESS share a layout: positions in bohr, areas in Å²."""
    rows = _rows_after(text, "(X, Y, Z)", 7)
    _check_count(text, r"(?:\bnps\s*=|total number of segments\s*:)\s*(\d+)", len(rows))
    return Surface(rows[:, 2:5] * BOHR, rows[:, 6], rows[:, 5])


def _orca_surface(text: str) -> Surface:
    rows = _rows_after(text, "SURFACE POINTS (A.U.)", 6)
    charges = rows[:, 5]
    if "corrected charges:" in text:
        charges = _rows_after(text, "corrected charges:", 1)[:, 0]
    for listed in (rows, charges):
        _check_count(text, r"(\d+)\s*# Number of surface points", len(listed))
    return Surface(rows[:, :3] * BOHR, rows[:, 3] * BOHR**2, charges)


def _geometry(text: str) -> Geometry | None:
    if "#XYZ_FILE" in text:
        return next((s.geometry for s in read_xyz(text.partition("#XYZ_FILE")[2])), None)
    position = rf"({_NUMBER}) +({_NUMBER}) +({_NUMBER})"
    if "!DATE" in text:
        block = text.rpartition("!DATE")[2].partition("\nend")[0]
        found = re.findall(rf"^\S+ +{position} +\S+ +\S+ +\S+ +(\w+)", block, flags=re.MULTILINE)
        atoms = [(symbol, x, y, z) for x, y, z, symbol in found]
    else:
        block = text.rpartition("ALL ATOMS ARE (ANGS)")[2].partition("\n\n")[0]
        atoms = re.findall(rf"^ *\S+ +(\d+)\.0 +{position}", block, flags=re.MULTILINE)
    if not atoms:
        return None
    return Geometry(tuple(element(a[0]) for a in atoms), np.array([a[1:] for a in atoms], float))
