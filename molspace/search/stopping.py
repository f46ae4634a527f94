"""The chance that some unmeasured molecule is meaningfully better than the best so far."""

import numpy as np

from molspace.arrays import Array
from molspace.models.default_gp import DefaultGP
from molspace.search.batches import best_first

# Meaningfully better: by this share of the standard deviation of the measured values.
MARGIN = 0.1
STOP_BELOW = 0.05
FEWEST_TO_STOP = 10
_CONTENDERS, _DRAWS = 150, 400


def chance_of_better(model: DefaultGP, candidates: Array, sign: int) -> tuple[float, float]:
    """The chance, and the value that counts as meaningfully better."""
    bar = (sign * model.predict(model.seen.rows).centre).max() + MARGIN
    belief = model.predict(candidates)
    reach = (sign * belief.centre - bar) / belief.latent_sd
    top = best_first(reach, model.space.order[candidates], _CONTENDERS)
    # Similar molecules are better or not together, so they are drawn jointly.
    covariance = model.covariance(candidates[top]).covariance(np.arange(len(top)))
    root = np.linalg.cholesky(covariance + 1e-5 * covariance.diagonal().max() * np.eye(len(top)))
    random = np.random.default_rng(0)
    tails = np.sqrt(belief.freedom / random.chisquare(belief.freedom, (_DRAWS, 1)))
    draws = sign * belief.centre[top] + tails * (
        random.standard_normal((_DRAWS, len(top))) @ root.T
    )
    return float((draws.max(1) > bar).mean()), float(model.scale.inverse(sign * bar))
