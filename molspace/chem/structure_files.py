"""Molecules from XYZ, SDF, MOL2 and PDB files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from rdkit import Chem

from molspace.chem.geometry import Geometry
from molspace.errors import MolspaceError
from molspace.tables.files import File
from molspace.tables.reading import check_row_count

STRUCTURE_SUFFIXES = (".xyz", ".sdf", ".sd", ".mol", ".mol2", ".pdb")
_ELEMENTS = {str(z): Chem.GetPeriodicTable().GetElementSymbol(z) for z in range(1, 119)}
_ELEMENTS |= {symbol.upper(): symbol for symbol in _ELEMENTS.values()} | {"D": "H"}


@dataclass(frozen=True)
class Structure:
    """One record of a file. A 2D record has no geometry; an unreadable one has only a fault."""

    line: int
    title: str = ""
    smiles: str = ""
    geometry: Geometry | None = None
    fields: dict[str, str] = field(default_factory=dict)
    fault: str = ""


def read_structures(file: File) -> list[Structure]:
    text = re.sub(r"\r\n?", "\n", file.text())
    if file.suffix == ".xyz":
        structures = list(read_xyz(text))
    elif file.suffix == ".pdb":
        structures = [_pdb(text)]
    elif file.suffix == ".mol2":
        structures = list(_mol2(text))
    elif file.suffix in STRUCTURE_SUFFIXES:
        check_row_count(text.count("$$$$"), file.name)
        structures = list(_sdf(text))
    else:
        raise MolspaceError(f"{file.name} is not an XYZ, SDF, MOL2 or PDB file.")
    if not structures:
        raise MolspaceError(f"{file.name} holds no molecule.")
    return structures


def element(label: str) -> str:
    """The symbol for a label such as 'CL', 'c' or '17'."""
    if label.upper() not in _ELEMENTS:
        raise MolspaceError(f"'{label}' is not an element.")
    return str(_ELEMENTS[label.upper()])


def read_xyz(text: str) -> Iterator[Structure]:
    """Every frame. Lines between frames, such as QM9's frequencies, are not atoms."""
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        if not re.fullmatch(r"\s*[1-9][0-9]{0,8}\s*", lines[start]):
            start += 1
            continue
        count = int(lines[start])
        atoms = [line for line in lines[start + 2 : start + 2 + count] if line.strip()]
        try:
            if len(atoms) < count:
                raise MolspaceError(f"It announces {count} atoms and lists {len(atoms)}.")
            if any(map(_is_atom, lines[start + 2 + count : start + 3 + count])):
                raise MolspaceError(f"It announces {count} atoms and lists more.")
            yield Structure(start + 1, lines[start + 1].strip(), geometry=_atoms(atoms))
        except MolspaceError as error:
            yield Structure(start + 1, fault=str(error))
        start += 2 + count


def _is_atom(line: str) -> bool:
    cells = line.split()
    return len(cells) >= 4 and cells[0].isalpha() and cells[0].upper() in _ELEMENTS


def _atoms(lines: list[str]) -> Geometry:
    # QM9 writes exponents as Mathematica does, and Fortran programs write them with a D.
    rows = [line.replace("*^", "e").split() for line in lines]
    positions = np.empty((len(rows), 3))
    for i, row in enumerate(rows):
        try:
            x, y, z = (float(cell.upper().replace("D", "E").replace(",", ".")) for cell in row[1:4])
        except ValueError as error:
            raise MolspaceError(f"'{lines[i].strip()}' is not an atom with x, y and z.") from error
        positions[i] = x, y, z
    if not np.isfinite(positions).all():
        raise MolspaceError("A coordinate is not a finite number.")
    return Geometry(tuple(element(row[0]) for row in rows), positions)


def _sdf(text: str) -> Iterator[Structure]:
    line = 1
    for block in re.split(r"^\$\$\$\$.*\n?", text, flags=re.MULTILINE):
        if block.strip():
            fields = re.findall(r"^>.*?<(.+?)>.*\n((?:.+\n?)*)", block, flags=re.MULTILINE)
            molecule = Chem.MolFromMolBlock(block, sanitize=False, removeHs=False)
            named = {name: value.strip() for name, value in fields}
            yield _checked(molecule, line, block.partition("\n")[0].strip(), named)
        line += block.count("\n") + 1


def _mol2(text: str) -> Iterator[Structure]:
    line = 1
    for block in re.split(r"(?=@<TRIPOS>MOLECULE)", text):
        if block.startswith("@<TRIPOS>"):
            molecule = Chem.MolFromMol2Block(block, removeHs=False)
            yield _checked(molecule, line, molecule.GetProp("_Name") if molecule else "", {})
        line += block.count("\n")


def _checked(molecule: Chem.Mol | None, line: int, title: str, fields: dict[str, str]) -> Structure:
    if molecule is None or not molecule.GetNumAtoms():
        fault = "Its atom and bond lines are missing, misaligned or not as many as it announces."
        return Structure(line, title, fault=fault)
    if problems := Chem.DetectChemistryProblems(molecule):
        return Structure(line, title, fault=f"{problems[0].Message().strip()}.")
    Chem.SanitizeMol(molecule)
    solid = molecule.GetConformer().Is3D()
    if solid:
        Chem.AssignStereochemistryFrom3D(molecule)
    geometry = Geometry.of(Chem.AddHs(molecule, addCoords=True)) if solid else None
    return Structure(line, title, Chem.MolToSmiles(Chem.RemoveHs(molecule)), geometry, fields)


def _pdb(text: str) -> Structure:
    molecule = Chem.MolFromPDBBlock(text, sanitize=False, removeHs=False, proximityBonding=False)
    if molecule is None or not molecule.GetNumAtoms():
        return Structure(1, fault="It has no readable ATOM or HETATM lines.")
    return Structure(1, geometry=Geometry.of(molecule))
