import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.models.ppca import fit_ppca
from molspace.studies.maps import map_of


def test_agrees_with_scikit_learn(pool):
    ours, theirs = fit_ppca(pool.sigma, 3), PCA(3, svd_solver="full").fit(pool.sigma)
    np.testing.assert_allclose(ours.scores(pool.sigma), theirs.transform(pool.sigma), atol=1e-8)
    np.testing.assert_allclose(ours.explained, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.log_likelihoods(pool.sigma), theirs.score_samples(pool.sigma))
    covariance = ours.loadings @ ours.loadings.T + ours.noise_variance * np.eye(51)
    np.testing.assert_allclose(covariance, theirs.get_covariance(), atol=1e-8)
    np.testing.assert_allclose(fit_ppca(pool.sigma[::-1], 3).axes, ours.axes, atol=1e-8)


def test_em_recovers_missing_entries_and_conditions_like_a_gaussian():
    random = np.random.default_rng(0)
    whole = random.normal(size=(400, 2)) @ random.normal(0, 3, (2, 10)) + random.normal(
        0, 0.5, (400, 10)
    )
    data = np.where(random.random(whole.shape) < 0.25, np.nan, whole)
    model = fit_ppca(data)
    assert model.noise_variance == pytest.approx(0.25, rel=0.1)
    assert np.sqrt(np.mean((model.completed(data) - whole)[np.isnan(data)] ** 2)) < 0.7
    row = data[np.isnan(data).any(1)][0]
    seen = ~np.isnan(row)
    w = model.loadings[seen]
    covariance = w @ w.T + model.noise_variance * np.eye(seen.sum())
    means, covariances = model.posterior(row[None])
    np.testing.assert_allclose(
        means[0], w.T @ np.linalg.solve(covariance, (row - model.mean)[seen])
    )
    np.testing.assert_allclose(
        covariances[0], np.eye(2) - w.T @ np.linalg.solve(covariance, w), atol=1e-9
    )
    assert model.log_likelihoods(row[None])[0] == pytest.approx(
        multivariate_normal(model.mean[seen], covariance).logpdf(row[seen])
    )


def test_the_published_map(vt2005):
    layout = map_of(vt2005)
    assert layout.ppca.explained == pytest.approx([0.698, 0.093], abs=5e-4)
    assert layout.ppca.noise_variance == pytest.approx(6.912, abs=5e-4)
    assert layout.log_likelihoods.mean() == pytest.approx(-125.73, abs=5e-3)


@pytest.mark.parametrize("representation", ["profile", "structure", "topology"])
def test_a_typed_molecule_lands_where_the_library_has_it(pool, representation):
    layout = map_of(pool, representation)
    _, features, scores = layout.place(draft_library(pasted(pool.smiles[40])).library)
    np.testing.assert_allclose(scores, layout.scores[40], atol=1e-6)
    assert layout.nearest(features, 1)[0].tolist() == [40]
    assert np.isfinite(layout.place(draft_library(pasted("CCCCOCCN")).library)[2]).all()


def test_a_lasso_selects_what_it_encloses(pool):
    layout = map_of(pool)
    x, y = layout.scores.T
    triangle = np.array([[0, 0], [20, 0], [0, 20]])
    assert (
        layout.inside(triangle).tolist()
        == np.flatnonzero((x > 0) & (y > 0) & (x + y < 20)).tolist()
    )
