"""Structures from SMILES, and what makes two of them the same molecule."""

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from molspace.errors import MolspaceError

# RDKit would print a line for every odd molecule; molspace reports problems itself.
rdBase.DisableLog("rdApp.*")

MAX_SMILES_LENGTH = 2_000
_WHOLE_TEXT = Chem.SmilesParserParams()
_WHOLE_TEXT.parseName = False  # else "CO 2" is methanol named "2"


def parse_smiles(smiles: str) -> Chem.Mol:
    text = smiles.strip()
    if not text:
        raise MolspaceError("The SMILES is empty.")
    if len(text) > MAX_SMILES_LENGTH:
        raise MolspaceError(f"The SMILES is longer than {MAX_SMILES_LENGTH:,} characters.")
    # RDKit stops reading at a non-ASCII character and would return part of the molecule.
    molecule = Chem.MolFromSmiles(text, _WHOLE_TEXT) if text.isascii() else None
    if molecule is None:
        raise MolspaceError(f"'{text}' is not a valid SMILES: {_fault(text)}.")
    return molecule


def _fault(smiles: str) -> str:
    unchecked = Chem.MolFromSmiles(smiles, sanitize=False)
    problems = Chem.DetectChemistryProblems(unchecked) if unchecked else ()
    return problems[0].Message().strip() if problems else "check its symbols, brackets and rings"


def smiles_of(molecule: Chem.Mol) -> str:
    smiles = str(Chem.MolToSmiles(molecule))
    # RDKit keeps two spellings of hydrogen apart.
    return "[H][H]" if smiles == "[HH]" else smiles


def canonical_smiles(smiles: str) -> str:
    return smiles_of(parse_smiles(smiles))


def is_smiles(text: str) -> bool:
    try:
        return bool(parse_smiles(text))
    except MolspaceError:
        return False


def formula_of(molecule: Chem.Mol) -> str:
    return str(rdMolDescriptors.CalcMolFormula(molecule))
