import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from persim import PersistenceImager
from rdkit import Chem
from ripser import ripser
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

from molspace import MolspaceError, persistence_image
from molspace.chem.geometry import Geometry, embed
from molspace.libraries.shapes import file_geometry
from molspace.representations.topology import diagrams
from molspace.representations.topology.diagrams import diagrams_of, ring_of
from molspace.representations.topology.features import diagram_distances, feature_table
from molspace.representations.topology.images import (
    PAPER,
    ImageSettings,
    features_outside,
    image_of,
)

ANISOLE = embed("COc1ccccc1")
SQUARE = Geometry(
    ("C", "O", "H", "N"), 1.3 * np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1.0, 0]])
)


def in_order(points):
    return points[np.lexsort(points.round(5).T)]


@given(st.integers(2, 25), st.integers(0, 99))
def test_diagrams_match_ripser(size, seed):
    points = np.random.default_rng(seed).normal(size=(size, 3))
    (ours,), theirs = (
        diagrams_of([Geometry(("C",) * size, points)]),
        ripser(squareform(pdist(points)), distance_matrix=True)["dgms"],
    )
    np.testing.assert_allclose(in_order(ours.points(0)), theirs[0][:-1], atol=1e-6)
    np.testing.assert_allclose(in_order(ours.holes), in_order(theirs[1]), atol=1e-6)


def test_the_path_for_large_structures_finds_the_same_holes(monkeypatch):
    (whole,) = diagrams_of([ANISOLE])
    monkeypatch.setattr(diagrams, "_WHOLE_UP_TO", 0)
    np.testing.assert_allclose(diagrams_of([ANISOLE])[0].holes, whole.holes)


def test_the_plain_image_matches_persim():
    (diagram,) = diagrams_of([ANISOLE])
    points = np.vstack([diagram.points(0), diagram.holes])
    imager = PersistenceImager((0, 2.6), (0, 2.5), 0.1, kernel_params={"sigma": 0.05**2})
    theirs = imager.transform(points + 0.1).T[::-1] / np.ptp(points, axis=1).max()
    ours = image_of(ANISOLE, ImageSettings(650, 1.0, 2.5, chemical=False, gaps=False))
    np.testing.assert_allclose(ours.reshape(25, 26, 26, 25).sum((1, 3)), theirs, atol=1e-9)


def test_images_match_the_authors(shared):
    folder = next(shared.rglob("babel"))
    for molecule, pixels in pd.read_csv(shared / "expected" / "persistence-pixels.csv").groupby(
        "molecule"
    ):
        expected = np.zeros((150, 150))
        expected[pixels.row, pixels.column] = pixels.value
        np.testing.assert_allclose(
            persistence_image(folder / f"{molecule}.xyz"), expected, atol=1e-6
        )


@given(st.sampled_from([ANISOLE, SQUARE]), st.integers(0, 999))
def test_rotation_and_atom_order_change_nothing_even_with_ties(geometry, seed):
    order = np.random.default_rng(seed).permutation(len(geometry.symbols))
    moved = Rotation.random(None, seed).apply(geometry.positions[order]) + seed / 100
    np.testing.assert_allclose(
        image_of(Geometry(tuple(np.array(geometry.symbols)[order]), moved)),
        image_of(geometry),
        atol=1e-6,
    )


def test_anisole_has_four_kinds_of_bond_and_two_holes():
    (diagram,) = diagrams_of([ANISOLE])
    table = feature_table(ANISOLE, diagram)
    assert table.feature.value_counts().to_dict() == {"C–H": 8, "C–C": 5, "C–O": 2, "hole": 2}
    ring_and_methyl = table[table.feature == "C–H"]["death (Å)"] > 1.09
    assert ring_and_methyl.sum() == 3
    assert sorted(ring_of(ANISOLE, diagram, diagram.holes[:, 0].argmin())) == [2, 3, 4, 5, 6, 7]
    assert (
        features_outside(diagram, PAPER) == 0
        and features_outside(diagram, ImageSettings(extent=2)) == 1
    )


def test_hbr_and_f2_differ_only_in_the_chemical_image():
    pair = [
        Geometry(symbols, np.array([[0, 0, 0], [1.41, 0, 0]]))
        for symbols in (("H", "Br"), ("F", "F"))
    ]
    assert np.array_equal(*(image_of(g, ImageSettings(chemical=False)) for g in pair))
    assert np.abs(np.subtract(*map(image_of, pair))).max() > 0.1
    assert not diagram_distances(*diagrams_of(pair)).to_numpy().any()


def test_one_atom_a_drawing_and_a_missing_electronegativity(write):
    assert not persistence_image("[Ar]").any()
    drawing = write("flat.mol", Chem.MolToMolBlock(Chem.MolFromSmiles("COc1ccccc1")))
    np.testing.assert_array_equal(persistence_image(drawing), persistence_image("COc1ccccc1"))
    neon = write("neon.xyz", "2\n\nNe 0 0 0\nH 0 0 1.2\n")
    with pytest.raises(MolspaceError, match="Ne has no Pauling"):
        persistence_image(neon)
    assert persistence_image(neon, chemical=False).any()
    for text in ("3\n\nC 0 0 0\n", "1\n\nC 0 0 nan\n", "1\n\nC 0 0 0\nH 0 0 1\n"):
        with pytest.raises(MolspaceError):
            persistence_image(write("bad.xyz", text))


def test_a_protein(shared):
    (diagram,) = diagrams_of([file_geometry(shared / "formats" / "pdb" / "6lu7.pdb")])
    assert len(diagram.pairs) == 2498 and len(diagram.holes) > 500 and diagram.open_holes == 0
    assert features_outside(diagram, PAPER) > 100
