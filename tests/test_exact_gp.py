import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from molspace import Recipe, Study
from molspace.models.exact_gp import ExactGP, Hyperparameters, fit, likelihood_surface
from molspace.models.gpflow_engine import GPflowGP
from molspace.models.prediction import left_out
from molspace.models.stationary import KERNELS

REFERENCES = {
    "RBF": kernels.RBF(30.0),
    "rational quadratic": kernels.RationalQuadratic(30.0, 0.7),
    "Matérn 3/2": kernels.Matern(30.0, nu=1.5),
    "Matérn 5/2": kernels.Matern(30.0, nu=2.5),
}


@pytest.fixture(scope="module")
def data(pool, boiling):
    return pool.sigma[::2], ((boiling - boiling.mean()) / boiling.std()).to_numpy()[::2]


@pytest.mark.parametrize("kernel", KERNELS)
def test_matches_scikit_learn(data, pool, kernel):
    gp = ExactGP(*data, Hyperparameters(2.0, 30.0, 0.05, kernel, 0.7))
    prior = 2.0 * REFERENCES[kernel] + kernels.WhiteKernel(0.05)
    reference = GaussianProcessRegressor(prior, optimizer=None).fit(*data)
    (mean, variance), (their_mean, their_sd) = (
        gp.latent(pool.sigma),
        reference.predict(pool.sigma, return_std=True),
    )
    np.testing.assert_allclose([mean, variance + 0.05], [their_mean, their_sd**2], atol=1e-6)
    assert gp.log_likelihood == pytest.approx(reference.log_marginal_likelihood_value_, abs=1e-6)
    assert likelihood_surface(gp, np.array([30.0]), np.array([0.05]))[0, 0] == pytest.approx(
        gp.log_likelihood
    )
    numeric = approx_fprime(pool.sigma[1], lambda x: gp.latent(x[None])[0][0], 1e-5)
    np.testing.assert_allclose(gp.gradients(pool.sigma[[1]])[0], numeric, atol=1e-5)
    best = GaussianProcessRegressor(prior).fit(*data).log_marginal_likelihood_value_
    assert ExactGP(*data, fit(*data, kernel)[0]).log_likelihood > best - 0.02


@pytest.mark.needs("gpflow")
@pytest.mark.parametrize("kernel", KERNELS)
def test_matches_gpflow_at_equal_hyperparameters(data, pool, kernel):
    theirs = GPflowGP(*data, kernel)
    ours = ExactGP(*data, theirs.hyperparameters)
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, abs=1e-6)
    np.testing.assert_allclose(ours.latent(pool.sigma), theirs.latent(pool.sigma), atol=1e-6)


@pytest.mark.needs("gpflow")
def test_the_sparse_gp_is_close_to_the_exact_one(pool):
    sparse, exact = (
        Study(pool, "boiling point", Recipe("paper", engine=e))
        for e in ("GPflow sparse", "molspace")
    )
    assert sparse.scores["RMSE"] == pytest.approx(exact.scores["RMSE"], rel=0.05)


def test_leaving_groups_out_in_closed_form_equals_refitting(data):
    inputs, targets = data
    hyperparameters, groups = Hyperparameters(2.0, 30.0, 0.05), np.arange(len(targets)) % 70
    means, variances = left_out(ExactGP(*data, hyperparameters).precision, targets, groups)
    for group in (0, 69):
        out = groups == group
        mean, variance = ExactGP(inputs[~out], targets[~out], hyperparameters).latent(inputs[out])
        np.testing.assert_allclose([means[out], variances[out]], [mean, variance + 0.05], atol=1e-8)


def test_duplicate_inputs_and_constant_targets():
    inputs = np.repeat(np.eye(3), 2, axis=0)
    for targets in (np.zeros(6), np.arange(6.0)):
        for noisy in (True, False):
            assert np.isfinite(
                ExactGP(inputs, targets, fit(inputs, targets, noisy=noisy)[0]).latent(inputs)
            ).all()


def test_a_fit_at_its_bound_is_named():
    inputs = np.linspace(0, 1, 30)[:, None]
    assert "the noise ended at its lower bound" in fit(inputs, np.sin(3 * inputs[:, 0]))[1].faults


@pytest.mark.parametrize(
    ("column", "likelihood", "length"),
    [("boiling point", -85.064, 42.37), ("density at 20 °C", -358.742, 16.37)],
)
def test_reaches_the_likelihood_that_gpflow_reaches(vt2005, column, likelihood, length):
    engine = Study(vt2005, column, Recipe("paper"), "paper").model.engine
    assert engine.log_likelihood > likelihood - 0.01
    assert engine.hyperparameters.length == pytest.approx(length, rel=0.01)
