"""The structure that a record stands for, from its SMILES, CAS number or name."""

from collections.abc import Sequence

from rdkit import Chem

from molspace.chem.families import family_of
from molspace.chem.molecules import formula_of, is_smiles, parse_smiles, smiles_of
from molspace.chem.names import CAS_NUMBER, look_up, resolve
from molspace.errors import MolspaceError


def identify_chunk(given: Sequence[tuple[str, str, str, bool]]) -> list[tuple[str, str, str, str]]:
    """From (structure, CAS, name, has a profile or geometry) to (SMILES, family, fault, doubt)."""
    outcomes = []
    for structure, cas, name, described in given:
        try:
            molecule = resolve(structure) if structure else _by_label(cas, name, described)
        except MolspaceError as error:
            outcomes.append(("", "", str(error), ""))
            continue
        if molecule is None:
            outcomes.append(("", "", "", ""))
            continue
        # The structure came from the first of these; a second opinion catches a shifted row.
        second = cas if structure else name * bool(cas)
        outcomes.append((smiles_of(molecule), family_of(molecule), "", _doubt(molecule, second)))
    return outcomes


def _doubt(molecule: Chem.Mol, label: str) -> str:
    found = look_up(label) if label else None
    if found is None or formula_of(found[0]) == formula_of(molecule):
        return ""
    kind = "CAS number" if CAS_NUMBER.fullmatch(label) else "name"
    return f"It is taken as {smiles_of(molecule)}, but its {kind} {label} is {smiles_of(found[0])}."


def _by_label(cas: str, name: str, described: bool) -> Chem.Mol | None:
    """A profile or a geometry is enough to keep a molecule whose structure stays unknown."""
    if found := cas and look_up(cas):
        return found[0]
    # Beside a profile, a name is often a lab's own code, which may equal some trade name.
    if described:
        return None
    if found := name and look_up(name):
        return found[0]
    if name and is_smiles(name):
        return parse_smiles(name)
    label = " and ".join(f"'{text}'" for text in (name, cas) if text)
    raise MolspaceError(
        f"No structure is known for {label}. Give its SMILES." if label else "It has no structure."
    )
