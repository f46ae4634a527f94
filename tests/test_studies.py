import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import r2_score

from molspace import MolspaceError, Recipe, Study
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.studies.recipes import FEATURE_SCALINGS, LABEL_SCALINGS
from molspace.studies.splits import held_out_sets
from molspace.studies.walks import Landscape


@pytest.mark.parametrize("split", ["random", "k-fold", "leave-one-family-out"])
def test_replicates_never_straddle_a_split(pool, split):
    rows = np.tile(np.arange(len(pool)), 2)
    masks = held_out_sets(pool, rows, "", split, 5, 0)
    for mask in masks:
        assert mask.any() and not set(rows[mask]) & set(rows[~mask])
        if split == "leave-one-family-out":
            families = pool.molecules.family.to_numpy()[rows]
            assert not set(families[mask]) & set(families[~mask])
    assert split == "random" or (np.sum(masks, axis=0) == 1).all()


def test_leave_one_out_is_not_flattered_by_duplicates(pool):
    once, twice = (
        Study(p, "boiling point", split="leave-one-out") for p in (pool, pool.joined(pool))
    )
    assert twice.scores["RMSE"] > 0.7 * once.scores["RMSE"]


def test_scores_verdict_and_learning_curve(pool):
    study = Study(pool, "boiling point", split="k-fold")
    assert study.scores["R²"] == pytest.approx(
        r2_score(study.tested.measured, study.tested["mean"])
    )
    assert 0.9 <= study.scores["95% coverage"] <= 0.99 and study.verdict()[0]
    assert (
        study.scores["RMSE"]
        < 0.7 * Study(pool, "boiling point", Recipe("paper"), "k-fold").scores["RMSE"]
    )
    curve = study.learning_curve().RMSE
    assert curve.iloc[-1] < curve.iloc[0] / 2


def test_noise_is_not_trusted_even_if_picked_as_a_descriptor(pool):
    noise = pool.molecules.assign(noise=np.random.default_rng(0).normal(size=len(pool)))
    trusted, text = Study(
        replace(pool, molecules=noise, descriptor_columns=("noise",)), "noise"
    ).verdict()
    assert not trusted and text.startswith("Do not rely")


@pytest.mark.parametrize(
    ("labels", "features"), list(zip((*LABEL_SCALINGS, "standard"), FEATURE_SCALINGS, strict=True))
)
def test_the_papers_scalings(pool, labels, features):
    assert (
        Study(pool, "boiling point", Recipe("paper", labels=labels, features=features)).scores["R²"]
        > 0.4
    )


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe("paper"),
        Recipe("paper", representations=("topology",)),
        Recipe("paper-images"),
        Recipe(representations=("topology", "structure")),
    ],
    ids=Recipe.describe,
)
def test_a_prediction_does_not_depend_on_what_else_is_asked(pool, recipe):
    study = Study(pool.subset(range(0, len(pool), 2)), "boiling point", recipe)
    alone, among = (
        study.predict(draft_library(pasted(text)).library)
        for text in ("CCCCOCCN", f"CCCCOCCN\n{'C' * 40}\n{pool.smiles[2]}")
    )
    numbers = ["mean", "low", "high"]
    np.testing.assert_allclose(alone[numbers].iloc[0], among[numbers].iloc[0], rtol=1e-5)
    np.testing.assert_allclose(among[numbers].iloc[2], study.predict()[numbers].iloc[1], rtol=1e-5)


def test_what_cannot_be_modelled_is_refused(pool):
    for make in (
        lambda: Study(pool, "melting point", Recipe(scale="log")),
        lambda: Study(pool.subset(range(5)), "density"),
        lambda: Study(pool, "family"),
        lambda: Study(pool, "density", split="paper").scores,
    ):
        with pytest.raises(MolspaceError):
            make()


def test_gradient_search_climbs_descends_and_obeys_its_mask(pool):
    landscape = Landscape(pool, "boiling point")
    for up, sign in ((True, 1), (False, -1)):
        path = landscape.walk(landscape.worst(up), up, patience=3)
        assert sign * (path.steps.predicted[path.best] - path.steps.predicted[0]) > 150
        assert len(path.steps) == path.best + 4
    masked = landscape.walk(pool.ids[9], mask="donor third").gradients
    assert masked[:, :17].any() and not masked[:, 17:].any()


def test_the_papers_gradient_paths(shared, vt2005):
    landscape = Landscape(vt2005, "boiling point")
    for expected in json.loads((shared / "expected" / "paper-runs.json").read_text())["BP"][
        "gradient_search_paths"
    ]:
        path = landscape.walk(expected[0])
        assert list(map(int, path.steps.molecule[: path.best + 1])) == expected
