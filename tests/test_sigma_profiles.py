import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from molspace import MolspaceError, Recipe, Study
from molspace.chem.geometry import embed
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.libraries.starter.bundled import starter_library
from molspace.representations.sigma import dft
from molspace.representations.sigma.files import read_profile, rebin
from molspace.representations.sigma.grid import SIGMA
from molspace.representations.sigma.predictor import ProfilePredictor
from molspace.representations.sigma.surface import BOHR, HSIEH, MULLINS, Surface


def r_squared(true, predicted):
    return 1 - ((true - predicted) ** 2).mean() / true.var()


def test_averaging_follows_the_formula():
    random = np.random.default_rng(0)
    surface = Surface(
        random.normal(size=(9, 3)), random.uniform(0.1, 0.4, 9), random.normal(0, 0.002, 9)
    )
    for averaging in (MULLINS, HSIEH):
        r2, own = averaging.radius_squared, surface.areas / np.pi
        for m, position in enumerate(surface.positions):
            d2 = ((surface.positions - position) ** 2).sum(1)
            weights = own * r2 / (own + r2) * np.exp(-averaging.decay * d2 / (own + r2))
            assert surface.sigma(averaging)[m] == pytest.approx(
                np.average(surface.charges / surface.areas, weights=weights)
            )


@given(st.integers(11, 121), st.sampled_from([0.02, 0.025, 0.035, 3.0]))
def test_rebinning_conserves_area(count, end):
    areas = np.random.default_rng(count).uniform(0, 5, count)
    assert rebin(np.linspace(-end, end, count), areas).sum() == pytest.approx(areas.sum())


def test_three_parts_add_up_and_a_cut_file_is_refused():
    part = "".join(f"{sigma:.3f} 1.5\n" for sigma in SIGMA)
    np.testing.assert_allclose(read_profile("# meta\n" + part * 3).profile, 4.5)
    with pytest.raises(MolspaceError, match="cut short"):
        read_profile(part + part[: part.index("0.010")].rpartition("\n")[0])


DMOL3 = """DMol3/COSMO Results
Molecular car file :
!DATE
O1  0.000 0.000 0.000 XXXX 1 xx O 0.000
H1  0.957 0.000 0.000 XXXX 1 xx H 0.000
H2 -0.240 0.927 0.000 XXXX 1 xx H 0.000
end
 total number of segments:    2
   n   atom        position (X, Y, Z) [au]           charge    area  charge/area  potential

   1    1    0.00000    0.00000   40.00000    0.02000   2.00000   0.01000  -0.05
   2    2    0.00000    0.00000  -40.00000   -0.03750   3.00000  -0.01250   0.05
"""


def test_dmol3_output(write):
    library = draft_library(write("water.cosmo", DMOL3)).library
    profile = library.profiles().loc["water"]
    assert profile[profile > 1e-9].to_dict() == pytest.approx(
        {"-0.013": 1.5, "-0.012": 1.5, "0.010": 2}
    )
    assert library.smiles == ["O"]
    with pytest.raises(MolspaceError, match="announces 2 segments"):
        read_profile(DMOL3.rsplit("   2    2", 1)[0])


@pytest.mark.parametrize("name", ["gaussian/ethanol.cosmo", "gamess/ETHANOL.gout"])
def test_cosmo_output_gives_the_published_answers(shared, name):
    path = shared / "formats" / name
    answer = np.loadtxt(path.with_suffix(".sigma"))[:, 1].reshape(3, 51).sum(0)
    np.testing.assert_allclose(read_profile(path.read_text(), HSIEH).profile, answer, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "molecule"),
    [
        ("turbomole/ethanol.cosmo", "478"),
        ("turbomole/water.cosmo", "1076"),
        ("orca/ethanol.orcacosmo", "478"),
        ("orca/OLD_H2O_c000.orcacosmo", "1076"),
        ("vt2005/VT2005-0478-PROF.txt", "478"),
    ],
)
def test_other_programs_agree_with_vt2005(shared, vt2005, name, molecule):
    profile, reference = (
        read_profile((shared / "formats" / name).read_text()).profile,
        vt2005.profiles().loc[molecule],
    )
    assert profile.sum() == pytest.approx(reference.sum(), rel=0.05)
    assert np.abs(profile.cumsum() - reference.cumsum()).max() < 0.08 * reference.sum()


@pytest.mark.needs("pyscf")
def test_our_conductor_agrees_with_pyscfs_own():
    from pyscf import gto

    geometry = embed("CO")
    molecule = gto.M(
        atom=list(zip(geometry.symbols, geometry.positions, strict=True)),
        basis=dft.BASIS,
        verbose=0,
    )
    solver = molecule.RKS(xc="bp86").density_fit(auxbasis="weigend").PCM()
    solver.grids.level, solver.with_solvent.eps, solver.with_solvent.lebedev_order = 0, 1e9, 23
    solver.with_solvent.radii_table = {gto.charge(s): r / BOHR for s, r in dft.RADII.items()}
    solver.kernel()
    ours = dft.screen_in_conductor(geometry)
    theirs = Surface(ours.positions, ours.areas, solver.with_solvent._intermediates["q"])
    assert np.sqrt(np.mean((ours.sigma() - theirs.sigma()) ** 2)) < 3e-4


@pytest.mark.needs("pyscf")
def test_dft_on_request_replaces_predictions_and_says_what_it_left(ws):
    ws.import_library(pasted("FCOF\n[Na+].[Cl-]"), "mine")
    (left,) = ws.compute_profiles("mine")
    assert "[Cl-].[Na+]" in left
    assert ws.library("mine").table().profile_source.iloc[0].startswith("DFT")


@pytest.mark.needs("pyscf")
def test_the_starter_build_resumes_and_repeats_the_shipped_profiles(tmp_path, monkeypatch):
    from molspace.libraries.starter import build

    compounds = pd.DataFrame(
        {"name": ["Water", "Ammonia"], "smiles": ["O", "N"]},
        pd.Index(["7732-18-5", "7664-41-7"], name="cas"),
    )
    monkeypatch.setattr(build, "select_compounds", lambda: compounds)
    header = "smiles," + ",".join(starter_library().profiles())
    (tmp_path / "profiles.csv").write_text(f"{header}\nO{',1' * 51}\nN,0,0")
    assert build.rebuild(tmp_path) == []
    profiles = pd.read_csv(tmp_path / "profiles.csv", index_col=0)
    assert (profiles.loc["O"] == 1).all()
    np.testing.assert_allclose(
        profiles.loc["N"], starter_library().profiles().loc["7664-41-7"], atol=0.05
    )
    assert pd.read_csv(tmp_path / "molecules.csv")["boiling point (°C)"][0] == pytest.approx(
        100, abs=0.1
    )


def test_the_starter_library_is_broad_and_models_boiling_points():
    starter = starter_library()
    atoms = np.array([Chem.AddHs(Chem.MolFromSmiles(s)).GetNumAtoms() for s in starter.smiles])
    assert len(set(starter.smiles)) == len(starter) >= 1500
    assert ((atoms >= 20) & (atoms <= 30)).sum() >= 150
    assert {"O", "N#N", "CS(C)=O", "CN(C)C=O", "C1CCOC1", "ClCCl", "C" * 12} <= set(starter.smiles)
    assert starter.table().family.nunique() >= 20
    assert Study(starter, "boiling point", Recipe("paper"), "k-fold", 10).scores["R²"] >= 0.85


def test_starter_profiles_agree_with_vt2005(vt2005):
    ours, theirs = starter_library().profiles(), vt2005.profiles().set_axis(vt2005.table().cas)
    correlations = ours.corrwith(theirs, axis=1).dropna()
    assert len(correlations) > 500
    assert correlations.median() >= 0.9


def test_the_predictor_on_held_out_starter_compounds():
    starter = starter_library()
    test = np.arange(len(starter)) % 10 == 3
    smiles = np.array(starter.smiles)
    predicted, _ = ProfilePredictor(list(smiles[~test]), starter.sigma[~test]).predict(
        list(smiles[test])
    )
    assert predicted.min() >= 0
    assert r_squared(starter.sigma[test], predicted) > 0.93


def test_the_predictor_on_the_published_split(shared):
    train, test = (
        pd.read_csv(next(shared.rglob(f"MMFF_spDatabase_{part}.csv"))) for part in ("Train", "Test")
    )
    predicted, _ = ProfilePredictor(list(train.SMILES), train.iloc[:, 2:].to_numpy()).predict(
        list(test.SMILES)
    )
    assert r_squared(test.iloc[:, 2:].to_numpy(), predicted) >= 0.97
