"""Which compounds of the `chemicals` package the starter library holds."""

import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters import rdSimDivPickers

from molspace.chem.molecules import canonical_smiles, smiles_of
from molspace.chem.names import look_up
from molspace.representations.sigma.dft import obstacle

# Inorganic entries are listed, because the handbook gives many by a formula that is no molecule.
_INORGANIC = """O N S P F Cl Br I FF ClCl BrBr II [H][H] N#N OO NN NO O=S=O N#[N+][O-] O=S(Cl)Cl
OS(=O)(=O)O O=[N+]([O-])O O=S(=O)(Cl)Cl O=S(=O)(F)F ClP(Cl)Cl O=P(Cl)(Cl)Cl BrP(Br)Br FN(F)F
ClSSCl S=P(Cl)(Cl)Cl OP(=O)(O)O [C-]#[O+] O=C=O S=C=S O=C=S C#N"""
_SOLVENTS = """CS(C)=O CN(C)C=O CC(=O)N(C)C CN1CCCC1=O C1CCOC1 CC1CCCO1 C1COCCO1 COC(C)(C)C
CCOCC CC(C)OC(C)C CCCCOCCCC COC1CCCC1 COCCOC COCCOCCOC COCCOCCOCCOC Cc1ccccc1 Cc1ccccc1C
Cc1cccc(C)c1 Cc1ccc(C)cc1 Cc1cc(C)cc(C)c1 Cc1ccc(C(C)C)cc1 COc1ccccc1 OCc1ccccc1 Cc1cccc(O)c1
C1CCCCC1 CC1CCCCC1 CC(C)CC(C)(C)C C1CCc2ccccc2C1 O=C1CCCCC1 OC1CCCCC1 CC(=O)CC(C)C CCOC(C)=O
CC(=O)OC(C)C CCCCOC(C)=O CCOC(=O)C(C)O CCOC(=O)OCC CC1COC(=O)O1 CC1CCC(=O)O1 O=S1(=O)CCCC1
CCN(CC)CC CCN(C(C)C)C(C)C C1CCNCC1 C1COCCN1 Cc1cccc(C)n1 c1ccc2ncccc2c1 CN(C)C(=O)N(C)C
CN(C)P(=O)(N(C)C)N(C)C CN1CCN(C)C1=O CN1CCCN(C)C1=O OCC(O)CO OCCOCCO OCCOCCOCCO OCCNCCO
OCCN(CCO)CCO CCCCOCCO CCC(C)(C)O CC(C)CCO C=C(C)C1CC=C(C)CC1 CCOP(=O)(OCC)OCC
c1ccc(Oc2ccccc2)cc1 c1ccc(-c2ccccc2)cc1 c1ccc2ccccc2c1 CC(=O)c1ccccc1"""
# Each head group on a straight chain, up to this many carbons.
_SERIES = {"": 16, "O": 12, "N": 10, "Cl": 10, "Br": 10, "I": 8, "S": 10, "C=C": 10, "C#N": 8}
_SERIES |= {"C=O": 9, "C(=O)O": 11, "C(C)=O": 8, "OC(C)=O": 8, "C(=O)OC": 9, "c1ccccc1": 8}
# Beyond 15 atoms, a structurally diverse sample: (fewest atoms, most, value needed, how many).
# Those chosen by melting point are the solids, which teach the predictor larger ring systems.
_SAMPLES = ((16, 19, "Tb", 150), (20, 30, "Tb", 220), (12, 22, "Tm", 130), (23, 34, "Tm", 90))


def select_compounds() -> pd.DataFrame:
    """Name and SMILES by CAS number, smallest molecules first."""
    compounds = _handbook_compounds()
    series = [f"{'C' * n}{head}" for head, most in _SERIES.items() for n in range(1, most + 1)]
    listed = {canonical_smiles(s) for s in (*_INORGANIC.split(), *_SOLVENTS.split(), *series)}
    small = compounds.organic & compounds.Tb.notna() & (compounds.atoms <= 15)
    chosen = compounds.smiles.isin(listed) | small
    for fewest, most, value, count in _SAMPLES:
        eligible = compounds.organic & compounds[value].notna() & ~chosen
        eligible &= compounds.atoms.between(fewest, most)
        chosen.loc[_diverse(compounds.smiles[eligible], count)] = True
    return compounds[chosen].sort_values("atoms", kind="stable")[["name", "smiles"]]


def _handbook_compounds() -> pd.DataFrame:
    from chemicals import miscdata

    organic = miscdata.CRC_organic_data.rename(columns={"Name": "name"}).assign(organic=True)
    inorganic = miscdata.CRC_inorganic_data.rename(columns={"Chemical": "name"})
    table = pd.concat([organic, inorganic.assign(organic=False)]).rename_axis("cas")
    table = table[~table.index.duplicated()]
    molecules = [_structure(cas) for cas in table.index]
    table["smiles"] = [smiles_of(m) if m else None for m in molecules]
    table["atoms"] = [Chem.AddHs(m).GetNumAtoms() if m else 0 for m in molecules]
    # Of two entries with one structure, the first with a boiling point stays.
    table = table.dropna(subset="smiles").sort_values("Tb", key=pd.isna, kind="stable")
    return table.drop_duplicates("smiles")


def _structure(cas: str) -> Chem.Mol | None:
    found = look_up(cas)
    if not found or obstacle(found[0]) or any(atom.GetIsotope() for atom in found[0].GetAtoms()):
        return None
    return found[0]


def _diverse(smiles: pd.Series, count: int) -> pd.Index:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=1)
    prints = [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in smiles]
    picks = rdSimDivPickers.MaxMinPicker().LazyBitVectorPick(prints, len(prints), count, seed=1)
    return smiles.index[list(picks)]
