from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.optimize import approx_fprime
from sklearn.gaussian_process.kernels import Matern

from molspace import Workspace, work
from molspace.campaigns.recommend import look_ahead
from molspace.campaigns.review import standings
from molspace.libraries.spaces import space_of
from molspace.models import evidence, space
from molspace.models.default_gp import DefaultGP
from molspace.models.observations import Observations
from molspace.models.prediction import Prediction, Scale
from molspace.models.similarities import Smooth
from molspace.search.acquisition import log_expected_improvement
from molspace.search.goals import Aim, log_worth
from molspace.search.pareto import hypervolume, on_front

BOTH = ("profile", "structure")


@pytest.fixture
def seen(boiling):
    rows = np.arange(0, len(boiling), 6)
    return Observations.plain(rows, boiling.to_numpy()[rows])


def test_the_smooth_kernel_is_matern_52():
    points, rows = np.random.default_rng(0).normal(size=(20, 4)), np.arange(20)
    squares = ((points[:, None] - points) ** 2).sum(2)
    length = 2 * np.sqrt(np.median(squares[squares > 0]))
    ours = Smooth(points, rows).with_rows(rows, float)(rows)
    np.testing.assert_allclose(ours, Matern(length, nu=2.5)(points), atol=1e-5)


def test_the_evidence_is_a_student_t_and_its_gradient_is_right(pool, seen, monkeypatch):
    targets = Scale.standardising(seen.values).forward(seen.values)
    model, zeros = evidence.Evidence(space_of(pool, BOTH), seen.rows), np.zeros(len(seen))

    def check(objective, start, **_):
        objective(start)
        np.testing.assert_allclose(
            objective(start + 0.3)[1],
            approx_fprime(start + 0.3, lambda x: objective(x)[0], 1e-6),
            atol=1e-3,
        )
        return start, 0, {"warnflag": 0}

    monkeypatch.setattr(evidence, "fmin_l_bfgs_b", check)
    weights, search = model.best_weights(targets, zeros)
    density = stats.multivariate_t(zeros, model.covariance(weights, zeros), evidence.PRIOR.freedom)
    assert search.trace[0] == pytest.approx(density.logpdf(targets))


@pytest.fixture
def as_if_large(monkeypatch):
    """Switches to the path for large pools: single precision, blocks, and room for few rows."""

    def switch(kept_rows):
        space_of.cache_clear()
        monkeypatch.setattr(space, "_SMALL_POOL", 0)
        monkeypatch.setattr(space, "_KEPT_ROWS", kept_rows)
        monkeypatch.setattr(work, "_BLOCK_LENGTHS", (7, 7))

    yield switch
    space_of.cache_clear()


@pytest.mark.parametrize("kept_rows", [0, 5, 200])
def test_the_path_for_large_pools_gives_the_same_answers(pool, seen, as_if_large, kept_rows):
    rows, extended = np.arange(len(pool)), seen[np.r_[: len(seen), 0]]
    small = DefaultGP(space_of(pool, BOTH), extended).predict(rows)
    as_if_large(kept_rows)
    # Rows of an earlier fit are in the way, and some of this one's are there already.
    space_of(pool, BOTH).keep(np.array([1, 2, *seen.rows[-2:]]))
    model = DefaultGP(space_of(pool, BOTH), extended)
    large, few = model.predict(rows), model.predict(rows[:10])
    np.testing.assert_allclose(
        [large.centre, large.latent_sd], [small.centre, small.latent_sd], atol=1e-3
    )
    np.testing.assert_allclose(few.centre, small.centre[:10], atol=1e-8)
    assert len(model.space.keep(rows)) == min(kept_rows, len(pool))


def test_a_large_pool_is_searched_as_a_small_one_is(pool, boiling, as_if_large, tmp_path):
    def picks(name):
        campaign = Workspace(tmp_path).create_campaign(name, pool, "bp", "min")
        for count in (1, 1, 1, 1, 1, 3, 1):
            suggestions = campaign.suggest(count)
            look_ahead(campaign.beliefs())
            for suggestion in suggestions:
                campaign.record(suggestion.molecule, boiling[suggestion.molecule])
        return list(campaign.measurements().molecule), standings(campaign.beliefs())

    small = picks("small")
    as_if_large(5)
    assert picks("large") == small


def test_a_long_prediction_reports_its_progress_and_can_be_stopped(
    pool, seen, as_if_large, monkeypatch
):
    def stop(task, done, total):
        raise KeyboardInterrupt(task)

    as_if_large(0)
    monkeypatch.setattr(work, "_LONG_SECONDS", -1)
    model, rows = DefaultGP(space_of(pool, BOTH), seen), np.arange(len(pool))
    with work.reporting(stop), pytest.raises(KeyboardInterrupt, match="Predicting"):
        model.predict(rows)
    assert np.isfinite(model.predict(rows).values).all()


def test_a_fit_moved_to_a_larger_space_predicts_its_new_rows(pool, seen):
    known = seen.rows.max() + 1 - 10
    first = pool.subset(range(known))
    model = DefaultGP(space_of(first, BOTH), seen[seen.rows < known])
    before = model.predict(np.arange(known))
    after = model.on(space_of(pool, BOTH, known)).predict(np.arange(len(pool)))
    assert len(after.centre) == len(pool)
    np.testing.assert_allclose(after.centre[:known], before.centre, atol=1e-6)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_value_with_a_vast_error_is_as_good_as_none(pool, seen):
    rows, scale = np.arange(len(pool)), Scale.standardising(seen.values)
    vague = replace(seen, errors=np.where(np.arange(len(seen)) == 3, 1e300, np.nan))
    without = seen[np.arange(len(seen)) != 3]
    a, b = (DefaultGP(space_of(pool, BOTH), s, scale).predict(rows) for s in (vague, without))
    np.testing.assert_allclose(a.centre, b.centre, atol=0.05)


def test_every_value_that_the_model_sets_aside_is_a_suspect(pool, seen):
    doubted = 0
    for slip in np.linspace(50, 400, 15):
        slipped = replace(seen, values=seen.values + slip * (np.arange(len(seen)) == 7))
        model = DefaultGP(space_of(pool, BOTH), slipped)
        assert set(np.flatnonzero(model.doubted)) <= set(model.suspects)
        doubted += model.doubted.any()
    assert doubted


def test_joint_and_single_variances_agree(pool, seen):
    model, rows = DefaultGP(space_of(pool, BOTH), seen), np.arange(20)
    np.testing.assert_allclose(
        model.covariance(rows).covariance(rows).diagonal(),
        model.predict(rows).latent_sd ** 2,
        rtol=1e-4,
    )


def test_it_finds_the_descriptor_that_matters(pool):
    rows = np.arange(0, len(pool), 4)
    model = DefaultGP(space_of(pool, BOTH), Observations.plain(rows, pool.values("density")[rows]))
    assert next(iter(model.contributions())) == "mass per volume"


def test_a_gross_outlier_barely_moves_the_predictions(pool, seen, boiling):
    slipped = replace(seen, values=seen.values + 3000 * (np.arange(len(seen)) == 7))
    clean, robust = (
        DefaultGP(space_of(pool, BOTH), s).predict(np.arange(len(pool))).values
        for s in (seen, slipped)
    )
    assert np.median(np.abs(robust - clean)) < 0.1 * boiling.std()


@given(st.sampled_from([0.0, 0.5, 1.0, 1.5, 2.0]), st.integers(0, 99))
def test_a_scale_is_yeo_johnson_and_inverts(power, seed):
    values = np.random.default_rng(seed).lognormal(size=12)
    scale = Scale.standardising(values, power)
    expected = stats.zscore(stats.yeojohnson((values - np.median(values)) / values.std(), power))
    np.testing.assert_allclose(scale.forward(values), expected, atol=1e-9)
    np.testing.assert_allclose(scale.inverse(expected), values, atol=1e-9)
    np.testing.assert_allclose(
        scale.slope(values), (scale.forward(values + 1e-7) - expected) / 1e-7, rtol=1e-4
    )


@pytest.mark.parametrize("z", [3.0, 0.0, -0.999, -1.001, -8.0, -40.0, -1e3])
def test_log_expected_improvement_against_quadrature(z):
    scaled = integrate.quad(lambda x: x * np.exp(x * z - x * x / 2), 0, 40 / max(1, -z))[0]
    expected = np.log(2 * scaled) + stats.norm.logpdf(z)
    assert log_expected_improvement(np.array(2 * z), np.array(2.0)) == pytest.approx(
        expected, abs=1e-6
    )


def test_log_expected_improvement_keeps_its_order_far_out():
    assert (np.diff(log_expected_improvement(-np.logspace(0, 12, 200), np.array(1.0))) < 0).all()


@given(st.integers(2, 4), st.integers(0, 99))
def test_hypervolume_and_front_against_counting_cells(dimensions, seed):
    points = np.random.default_rng(seed).integers(0, 5, (7, dimensions)).astype(float)
    cells = np.indices((4,) * dimensions).reshape(dimensions, -1).T + 0.5
    assert (
        hypervolume(points, np.zeros(dimensions)) == (points[:, None] > cells).all(2).any(0).sum()
    )
    beaten = [((points >= p).all(1) & (points > p).any(1)).any() for p in points]
    assert (~on_front(points)).tolist() == beaten


@pytest.mark.parametrize("rho", [0.0, -0.8])
def test_expected_hypervolume_gain_against_sampling(rho):
    correlation = np.array([[1, rho], [rho, 1]])
    known, centre = np.array([[0.0, 2.0], [2.0, 0.0], [1.0, 1.0]]), np.array([1.2, 0.9])
    beliefs = [Prediction(centre[[i]], np.array([0.6]), 0.0, Scale()) for i in range(2)]
    floor, draws = (
        np.full(2, -0.2),
        stats.qmc.MultivariateNormalQMC(centre, 0.36 * correlation, seed=1).random(512),
    )
    sampled = np.mean(
        [hypervolume(np.vstack([known, draw]), floor) for draw in draws]
    ) - hypervolume(known, floor)
    assert np.exp(log_worth([Aim("max")] * 2, beliefs, known, correlation))[0] == pytest.approx(
        sampled, rel=0.05
    )


def test_values_that_span_decades_are_modelled_as_logarithms(pool, seen):
    model = DefaultGP(space_of(pool, BOTH), replace(seen, values=np.exp(-seen.values / 20)))
    predicted = model.predict(np.arange(len(pool))).values
    assert not model.doubted.any() and np.mean(predicted > 0) > 0.99
    assert np.corrcoef(np.log(predicted.clip(1e-12)), pool.values("boiling point"))[0, 1] < -0.85
