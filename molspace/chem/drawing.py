"""Structure drawings."""

from base64 import b64encode
from functools import lru_cache

from rdkit import Chem

from molspace.chem.molecules import parse_smiles


@lru_cache(maxsize=512)
def drawing_uri(smiles: str, width: int = 320, height: int = 220) -> str:
    """An SVG drawing as a data URI. It is on white, so it reads in either theme and on paper."""
    # It needs X11 libraries, which a bare server that only computes may lack.
    from rdkit.Chem.Draw import rdMolDraw2D

    molecule = parse_smiles(smiles)
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height, noFreetype=True)
    canvas.drawOptions().fixedBondLength = 38
    # Methane or ethane as a bare skeleton would be a label or a stroke.
    canvas.DrawMolecule(Chem.AddHs(molecule) if molecule.GetNumAtoms() < 3 else molecule)
    canvas.FinishDrawing()
    return "data:image/svg+xml;base64," + b64encode(canvas.GetDrawingText().encode()).decode()
