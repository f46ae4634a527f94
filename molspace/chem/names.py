"""Structures for names and CAS numbers, from the offline tables of the `chemicals` package."""

import re

from rdkit import Chem

from molspace.chem.molecules import parse_smiles
from molspace.errors import MolspaceError

CAS_NUMBER = re.compile(r"\d{2,7}-\d{2}-\d")
_ABBREVIATIONS = {
    **{"thf": "109-99-9", "2-methf": "96-47-9", "dcm": "75-09-2", "dce": "107-06-2"},
    **{"ipa": "67-63-0", "meoh": "67-56-1", "etoh": "64-17-5", "acoh": "64-19-7"},
    **{"acn": "75-05-8", "mecn": "75-05-8", "dmf": "68-12-2", "dmac": "127-19-5"},
    **{"dmso": "67-68-5", "nmp": "872-50-4", "dme": "110-71-4", "mtbe": "1634-04-4"},
    **{"etoac": "141-78-6", "et2o": "60-29-7", "mek": "78-93-3", "mibk": "108-10-1"},
    **{"cpme": "5614-37-9", "gvl": "108-29-2", "pc": "108-32-7", "dmc": "616-38-6"},
    **{"tfa": "76-05-1", "tfe": "75-89-8", "hfip": "920-66-1", "h2o": "7732-18-5"},
}


def look_up(text: str) -> tuple[Chem.Mol, str] | None:
    """The structure and CAS number that a name or a CAS number stands for."""
    from chemicals import identifiers

    database = identifiers.get_pubchem_db()
    name = " ".join(text.lower().split())
    if CAS_NUMBER.fullmatch(cas := _ABBREVIATIONS.get(name, text)):
        entry = database.search_CAS(cas.lstrip("0"))
    else:
        # The tables' shortest synonyms are codes that mean something else in most labs.
        entry = database.search_name(name) if len(name) > 3 else None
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
