import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import AllChem, rdDistGeom
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge

from molspace import MolspaceError, cache
from molspace.campaigns.binding import binding_energy
from molspace.chem.geometry import embed
from molspace.libraries.published import GAS_PROPERTIES
from molspace.libraries.shapes import library_images, persistence_image, source_images
from molspace.models.image_ridge import ImageRidge
from molspace.studies import screening
from molspace.studies.comparison import compare_representations, paper_ridge_errors, recipe_errors
from molspace.work import on_cluster, reporting
from molspace.workspace.presets import affinity_campaign


def test_the_sparse_ridge_is_scikit_learns_dense_one(pool, boiling):
    images, values = library_images(pool)[0], boiling.to_numpy()
    (ours,) = ImageRidge(images[:60], values[:60, None]).predict(images[60:120])
    dense = images[:120].toarray()
    theirs = (
        KernelRidge(1e-7, kernel="laplacian", gamma=0.02)
        .fit(dense[:60], values[:60])
        .predict(dense[60:])
    )
    np.testing.assert_allclose(ours.values, theirs, atol=1e-6)


def test_the_papers_errors_and_ours(shared, ws):
    library = ws.library("co2")
    for column, published in zip(GAS_PROPERTIES.values(), (0.428, 0.225), strict=True):
        assert paper_ridge_errors(library, column).mean() == pytest.approx(published, abs=0.002)
    errors, held = recipe_errors(library, GAS_PROPERTIES["n2"], screening.BEST_GAS_RECIPE)
    assert errors.mean() < 0.8 * 0.225 and held > 0.9


def test_a_file_gives_a_row_for_every_record(shared, write):
    table = screening.screen_file(
        write("in.csv", "smiles\nNc1nc(O)[nH]c1N\nC1CC\nCCC\nCCC\n[Na+].[Cl-]\n")
    )
    assert (
        (table.problem != "").tolist()
        == table.co2.isna().tolist()
        == [False, True, False, False, True]
    )
    assert table.co2.iloc[0] < -6 < -4 < table.co2.iloc[2] == table.co2.iloc[3]
    assert (table.co2_low < table.co2_high).sum() == 3


def test_a_campaigns_model_screens_a_file(running, write):
    table = screening.screen_file(
        write("in.smi", "C\nCCCCCCCCCCO\n"), screening.campaign_studies(running.beliefs())
    )
    assert table.bp.iloc[1] > table.bp.iloc[0] + 100


def test_a_cage_that_etkdg_rejects_is_built_another_way():
    smiles = "C1C2C3C2C2C1C32"
    cages = [
        "C1C2C3C1C1C2C31",
        smiles,
        "C1OC2C3C2C13",
        "C1C2C3C4C1C2C34",
        "N1C2C3C1C23C#N",
        "C12C3C1C1C2C31",
    ]
    rejected = [
        s for s in cages if rdDistGeom.EmbedMolecule(Chem.AddHs(Chem.MolFromSmiles(s)), 5, 1) < 0
    ]
    assert rejected
    for cage in rejected:
        assert pdist(embed(cage).positions).min() > 0.9


@pytest.mark.parametrize("smiles", ["CCOC(=O)CNC(C)=O", "C1CCCCCCC1", "O=C1CCCCCCCO1"])
def test_a_geometry_is_that_of_rdkits_defaults(smiles):
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMultipleConfs(molecule, 1, randomSeed=1)
    AllChem.MMFFOptimizeMoleculeConfs(molecule, maxIters=1000)
    assert embed(smiles).positions == pytest.approx(molecule.GetConformer().GetPositions())


def test_stopped_work_resumes_from_its_finished_chunks(offline, monkeypatch):
    started = []
    monkeypatch.setattr(
        cache, "in_parallel", lambda function, chunks: (function(c) for c in chunks)
    )

    def work(chunk):
        started.append(chunk[0])
        return {"items": np.array(chunk)}

    def stop_halfway(task, done, total):
        if done >= 4:
            raise KeyboardInterrupt

    with reporting(stop_halfway), pytest.raises(KeyboardInterrupt):
        list(cache.cached_chunks("", "recipe", work, list("abcdefg"), 2))
    chunks = list(cache.cached_chunks("", "recipe", work, list("abcdefg"), 2))
    assert (
        started == list("aceg")
        and "".join(np.concatenate([c["items"] for c in chunks])) == "abcdefg"
    )


@pytest.mark.needs("distributed")
def test_chunks_run_on_a_dask_cluster(offline):
    from distributed import Client, LocalCluster

    smiles = ["CCO", "CCN", "CCC"] * 100
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        with on_cluster(cluster.scheduler_address):
            images, faults = source_images(smiles)
        with Client(cluster) as client:
            assert (
                sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
            )
    assert faults == [""] * 300
    np.testing.assert_allclose(images[[-1]].toarray()[0], persistence_image("CCC").ravel())


@pytest.mark.needs("dscribe")
def test_every_representation_is_compared_or_its_absence_explained(pool):
    table, missing = compare_representations(pool.subset(range(20, 50)), "density")
    assert table.representation.nunique() + len(missing) == 5 and table.learner.nunique() == 3
    assert (
        all(reason.startswith("FCHL") for reason in missing) and table.RMSE.between(0.05, 2).all()
    )


def test_the_papers_loop_takes_the_40_best_predictions(shared, ws, pool):
    ws.save_library(pool, "pool")
    campaign = affinity_campaign(ws, "loop", "pool")
    assert len(campaign.measurements()) == 218
    predicted = campaign.predict()["mean"].drop(campaign.measurements().molecule)
    assert [s.molecule for s in campaign.suggest(40)] == list(predicted.nsmallest(40).index)
    with pytest.raises(MolspaceError, match="not pooled"):
        campaign.run("xtb")


@pytest.mark.needs("tblite")
def test_xtb_ranks_binders_and_measures_a_campaign(ws, pool):
    methane, pyridine = (binding_energy(embed(smiles), "co2") for smiles in ("C", "c1ccncc1"))
    assert -6 < pyridine < -3 < -1.5 < methane < 0
    ws.save_library(pool.subset(range(12)), "few")
    campaign = affinity_campaign(ws, "loop", "few", xtb=True)
    campaign.run("xtb", rounds=2, batch=3)
    assert campaign.measurements()["round"].tolist() == [1, 1, 1, 2, 2, 2]
    with pytest.raises(MolspaceError, match="different methods"):
        ws.create_campaign("mixed", pool, "CO2 xTB energy", known="density")
