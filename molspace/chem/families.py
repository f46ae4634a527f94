"""One chemical family for each molecule, from substructure rules. The first match wins."""

from rdkit import Chem

_RULES = (
    ("Phosphorus compounds", "[#15]"),
    ("Sulfoxides and sulfonyls", "[#16]~[OX1]"),
    ("Nitro compounds and nitrates", "[#7](~[OX1])~[OX1]"),
    ("Carboxylic acids", "[CX3](=O)[OX2H]"),
    ("Amides and ureas", "[#6X3](=O)[#7]"),
    ("Acid halides and anhydrides", "[CX3](=O)[F,Cl,Br,I,$(O(C=O)C=O)]"),
    ("Esters and carbonates", "[#6X3](=O)[#8X2][#6]"),
    ("Nitriles and isocyanates", "[$(N#C),$(N=C=[O,S])]"),
    ("Aldehydes", "[CX3;H1,H2]=O"),
    ("Ketones", "[#6][#6X3](=O)[#6]"),
    ("Phenols", "c[OX2H]"),
    ("Alcohols", "[#6][OX2H]"),
    ("Thiols and sulfides", "[#16]"),
    ("Aromatic nitrogen heterocycles", "n"),
    ("Amines", "[NX3;!$(N~[#7,#8])]"),
    ("Other nitrogen compounds", "[#7]"),
    ("Ethers", "[#6][#8X2][#6]"),
    ("Halogenated hydrocarbons", "[#6][F,Cl,Br,I]"),
    ("Other compounds", "[!#6;!#1]"),
    ("Aromatic hydrocarbons", "c"),
    ("Alkynes", "C#C"),
    ("Alkenes", "C=C"),
    ("Cycloalkanes", "[R]"),
)
_PATTERNS = [(name, Chem.MolFromSmarts(smarts)) for name, smarts in _RULES]
_CARBON = Chem.MolFromSmarts("[#6]")


def family_of(molecule: Chem.Mol) -> str:
    if not molecule.HasSubstructMatch(_CARBON):
        return "Inorganic"
    return next((name for name, rule in _PATTERNS if molecule.HasSubstructMatch(rule)), "Alkanes")
