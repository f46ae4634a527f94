"""Which of many molecules contain a pattern."""

import re
from collections.abc import Sequence

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from molspace.arrays import Array
from molspace.errors import MolspaceError
from molspace.work import report

# Rings and hybridisation are known only after RDKit's checks, which take most of the time.
_NEEDS_CHECKS = re.compile(r"[Rxk@^]|(?<!B)r")
_CHUNK = 10_000
_AS_WRITTEN = Chem.SmilesParserParams()
_AS_WRITTEN.removeHs = False
_UNCHARGED_NITRO = Chem.MolFromSmarts("[#7+0](=[#8])=[#8]")


def parse_pattern(pattern: str) -> Chem.Mol:
    """SMARTS or SMILES, put into the form in which RDKit holds molecules, or it would find none."""
    text = pattern.strip()
    is_word = text.isascii() and len(text.split()) == 1
    smarts = Chem.MolFromSmarts(text) if is_word else None
    drawn = Chem.MolFromSmiles(text, _AS_WRITTEN) if is_word else None
    # Only as SMARTS does [OH] ask for a hydrogen.
    found = (smarts or drawn) if "[" in text else (drawn or smarts)
    if found is None:
        raise MolspaceError(
            f"'{text}' is not a substructure. Use SMILES or SMARTS, like C(=O)[OH], [NH2] or "
            "c1ccccc1, or filter by family."
        )
    query = Chem.RWMol(found)
    if found is smarts:
        outline = drawn or Chem.MolFromSmiles(re.sub(r"\[[^]]*]", "*", text))
        if outline and outline.GetNumAtoms() == query.GetNumAtoms():
            _adopt_aromaticity(query, outline)
    _separate_nitro_charges(query)
    # In a SMILES, * is a dummy atom, which no molecule has; in a pattern it means any atom.
    wildcards = Chem.AdjustQueryParameters.NoAdjustments()
    wildcards.makeDummiesQueries = True
    return Chem.AdjustQueryProperties(Chem.MergeQueryHs(query), wildcards)


def _adopt_aromaticity(query: Chem.RWMol, drawn: Chem.Mol) -> None:
    """As SMARTS, a Kekulé ring such as C1=CC=CC=C1 would match no aromatic molecule."""
    written = {atom.GetIdx() for atom in query.GetAtoms() if atom.GetIsAromatic()}
    kekule = {atom.GetIdx() for atom in drawn.GetAromaticAtoms() if atom.GetAtomicNum()}
    kekule -= written
    for index in kekule:
        query.ReplaceAtom(index, drawn.GetAtomWithIdx(index))
    for bond in drawn.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if bond.GetIsAromatic() and kekule.intersection(ends):
            query.ReplaceBond(query.GetBondBetweenAtoms(*ends).GetIdx(), bond)


def _separate_nitro_charges(query: Chem.RWMol) -> None:
    for nitrogen, oxygen, _ in query.GetSubstructMatches(_UNCHARGED_NITRO):
        query.ReplaceAtom(nitrogen, Chem.AtomFromSmarts("[N+]"))
        query.ReplaceAtom(oxygen, Chem.AtomFromSmarts("[O-]"))
        bond = query.GetBondBetweenAtoms(nitrogen, oxygen)
        query.ReplaceBond(bond.GetIdx(), Chem.BondFromSmarts("-"))


def substructure_matches(smiles: Sequence[str], pattern: str) -> Array:
    """`smiles` are RDKit's canonical ones, or '' for a molecule without a structure."""
    query, found = parse_pattern(pattern), np.zeros(len(smiles), bool)
    for start in range(0, len(smiles), _CHUNK):
        report("Matching substructures", start, len(smiles))
        molecules = (
            rdSubstructLibrary.CachedSmilesMolHolder()
            if _NEEDS_CHECKS.search(pattern)
            else rdSubstructLibrary.CachedTrustedSmilesMolHolder()
        )
        for text in smiles[start : start + _CHUNK]:
            molecules.AddSmiles(text)
        library = rdSubstructLibrary.SubstructLibrary(molecules)
        found[start:][list(library.GetMatches(query, useChirality=False, maxResults=-1))] = True
    report("Matching substructures", len(smiles), len(smiles))
    return found
