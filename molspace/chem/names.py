"""Structures for names and CAS numbers, from the offline tables of the `chemicals` package."""

import re

from rdkit import Chem

from molspace.chem.molecules import parse_smiles
from molspace.errors import MolspaceError

CAS_NUMBER = re.compile(r"\d{2,7}-\d{2}-\d")


def look_up(text: str) -> tuple[Chem.Mol, str] | None:
    """The structure and CAS number that a name or a CAS number stands for."""
    from chemicals import identifiers

    database = identifiers.get_pubchem_db()
    if CAS_NUMBER.fullmatch(text):
        entry = database.search_CAS(text.lstrip("0"))
    else:
        entry = database.search_name(" ".join(text.lower().split()))
    molecule = Chem.MolFromSmiles(entry.smiles) if entry and entry.smiles else None
    if molecule is None:
        return None
    # Only the InChI tells cis from trans, but it may give another tautomer.
    with_stereo = Chem.MolFromInchi(f"InChI=1S/{entry.InChI}")
    if with_stereo and _flat(with_stereo) == _flat(molecule):
        molecule = with_stereo
    return molecule, entry.CASs


def resolve(text: str) -> Chem.Mol:
    """The structure for a SMILES, an InChI, a CAS number or a name, tried in that order."""
    text = text.strip()
    if text.startswith("InChI=") and (molecule := Chem.MolFromInchi(text)):
        return molecule
    try:
        return parse_smiles(text)
    except MolspaceError as error:
        if text and (found := look_up(text)):
            return found[0]
        raise MolspaceError(f"{error} It is not a known name or CAS number either.") from error


def _flat(molecule: Chem.Mol) -> str:
    return str(Chem.MolToSmiles(molecule, isomericSmiles=False))
