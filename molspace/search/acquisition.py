"""Expected improvement, in logs so that candidates still rank when it underflows."""

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from molspace.arrays import Array

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)


def log_expected_improvement(gain: Array, sd: Array) -> Array:
    """log E[max(0, x)] for x ~ N(gain, sd²), after Ament et al. (2023)."""
    z = np.asarray(gain / sd)
    log_gain, is_near = np.empty_like(z), z > -1
    near, far = z[is_near], -z[~is_near]
    log_gain[is_near] = np.log(np.exp(-0.5 * near * near - _LOG_ROOT_TWO_PI) + near * ndtr(near))
    # Beyond 1e4 the bracket is 1/z² to machine precision.
    capped = np.minimum(far, 1e4)
    bracket = (1 - capped * erfcx(capped / np.sqrt(2)) * np.sqrt(np.pi / 2)) * (capped / far) ** 2
    log_gain[~is_near] = np.log(bracket.clip(1e-300)) - 0.5 * far * far - _LOG_ROOT_TWO_PI
    return np.asarray(np.log(sd) + log_gain)


def log_chance_between(low: Array, high: Array) -> Array:
    """log P(low < z < high) for a standard normal z."""
    flip = low > -high
    low, high = np.where(flip, -high, low), np.where(flip, -low, high)
    share = np.exp(log_ndtr(low) - log_ndtr(high)).clip(max=1 - 1e-15)
    return np.asarray(log_ndtr(high) + np.log1p(-share))
