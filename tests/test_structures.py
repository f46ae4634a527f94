import numpy as np
import pytest
from rdkit import Chem

from molspace.chem import substructures
from molspace.chem.molecules import canonical_smiles
from molspace.libraries.starter.bundled import starter_library
from molspace.representations.descriptors import describe
from molspace.representations.huckel import conjugated_sizes, frontier_levels

ODD = ["[Na+].CC([O-])=O", "[2H]O[2H]", "c1ccc2c(c1)-c1ccccc1-2", "N->[Pt]", "[CH3]", "O=N(=O)C"]
PATTERNS = (
    "C#N C1=CC=CC=C1 c-c [!H0] [OX2H] [nH] [#1] [N+](=O)[O-] [v4] [h1] CBr * [C^2] [r5] [R2] [x3] "
    "[k5] C@C C!@C [C;$([R])] [$(N~O)] [C@H](N)C=O"
)


@pytest.mark.parametrize("pattern", PATTERNS.split())
def test_substructure_search_agrees_with_matching_each_molecule(pattern, monkeypatch):
    monkeypatch.setattr(substructures, "_CHUNK", 100)
    smiles = [*starter_library().smiles[::5], "", *map(canonical_smiles, ODD)]
    query = substructures.parse_pattern(pattern)
    expected = [Chem.MolFromSmiles(text).HasSubstructMatch(query) for text in smiles]
    assert any(expected)
    assert substructures.substructure_matches(smiles, pattern).tolist() == expected


@pytest.mark.parametrize("pattern", ["*C(=O)O", "C1=CC=CC=C1*", "[#6]*C(=O)[OH]"])
def test_a_star_in_a_pattern_is_any_atom(pattern):
    found = substructures.substructure_matches(["O=C(O)c1ccccc1", "O=CO"], pattern)
    assert found.tolist() == [True, False]


@pytest.mark.parametrize(
    ("typed", "smarts"),
    [
        ("N(=O)=O", "[N+](=O)[O-]"),
        ("O=N=O", "[N+](=O)[O-]"),
        ("[NX3](=O)=O", "[N+](=O)[O-]"),
        ("cN(=O)=O", "c[N+](=O)[O-]"),
        ("C1=CC=CC=C1[N+](=O)[O-]", "c1ccccc1[N+](=O)[O-]"),
        ("[OH]C1=CC=CC=C1", "[OH]c1ccccc1"),
        ("C1=CC=CC=C1[OX2H]", "[OH]c1ccccc1"),
        ("c1cc[n,c]cc1", "c1cc[n,c]cc1"),
        ("[C,N]1CCCCC1", "[C,N]1CCCCC1"),
        ("O[H]", "[O;!H0]"),
        ("[H]C=O", "[C;!H0]=O"),
        ("[H]N[H]", "[N;H2,H3,H4]"),
        ("[H]OC1=CC=CC=C1", "[OH]c1ccccc1"),
        ("[nH]1cccc1", "[nH]1cccc1"),
    ],
)
def test_a_pattern_is_read_as_a_chemist_means_it(typed, smarts):
    smiles, query = starter_library().smiles, Chem.MolFromSmarts(smarts)
    expected = [Chem.MolFromSmiles(text).HasSubstructMatch(query) for text in smiles]
    assert any(expected)
    assert substructures.substructure_matches(smiles, typed).tolist() == expected


def test_huckel_levels_of_benzene_beside_other_molecules_of_six_atoms():
    molecules = list(map(Chem.MolFromSmiles, ("c1ccccc1", "CCCCCC", "C=CCCC=C", "C=CC=CCC")))
    orders = np.array([Chem.GetAdjacencyMatrix(m, useBO=True) for m in molecules])
    hydrogens = np.array([[atom.GetTotalNumHs() for atom in m.GetAtoms()] for m in molecules])
    homo, lumo, gap = frontier_levels(np.full((4, 6), 6), hydrogens, orders)
    np.testing.assert_allclose([homo[0], lumo[0], gap[0]], [-1, 1, 2])
    assert gap[1] > gap[2] > gap[0] > gap[3]
    assert conjugated_sizes(orders).tolist() == [6, 0, 2, 4]


def test_a_molecule_is_described_alike_alone_and_among_others():
    smiles = ["Nc1ccccc1", "", "CCCCCCO", "O", "O=Cc1ccco1", "CC(=O)[O-].[Na+]"]
    together = describe(smiles)
    for row, text in enumerate(smiles):
        alone = describe([text])
        np.testing.assert_array_equal(alone.census[0], together.census[row])
        for name, values in alone.quantities.items():
            np.testing.assert_allclose(values[0], together.quantities[name][row], atol=1e-6)
