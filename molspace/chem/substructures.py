"""Which of many molecules contain a pattern."""

import re
from collections.abc import Sequence

import numpy as np
from rdkit.Chem import rdSubstructLibrary

from molspace.arrays import Array
from molspace.chem.molecules import parse_pattern
from molspace.work import report

# Rings and hybridisation are known only after RDKit's checks, which take most of the time.
_NEEDS_CHECKS = re.compile(r"[Rxk@^]|(?<!B)r")
_CHUNK = 10_000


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
