"""Expected improvement, in logs so that candidates still rank when it underflows."""

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from molspace.arrays import Array

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)


def log_expected_improvement(gain: Array, sd: Array) -> Array:
    """log E[max(0, x)] for x ~ N(gain, sd²), after Ament et al. (2023)."""
    z = np.asarray(gain / sd)
    log_density = -0.5 * z * z - _LOG_ROOT_TWO_PI
    near, far = np.maximum(z, -1), -np.clip(z, -1e4, -1)
    direct = np.log(np.exp(-0.5 * near * near - _LOG_ROOT_TWO_PI) + near * ndtr(near))
    tail = np.log1p(-far * erfcx(far / np.sqrt(2)) * np.sqrt(np.pi / 2))
    # Beyond 1e4 the bracket is 1/z² to machine precision.
    tail -= 2 * np.log(np.maximum(-z, 1e4) / 1e4)
    return np.asarray(np.log(sd) + np.where(z > -1, direct, log_density + tail))


def log_chance_between(low: Array, high: Array) -> Array:
    """log P(low < z < high) for a standard normal z."""
    flip = low > -high
    low, high = np.where(flip, -high, low), np.where(flip, -low, high)
    share = np.exp(log_ndtr(low) - log_ndtr(high)).clip(max=1 - 1e-15)
    return np.asarray(log_ndtr(high) + np.log1p(-share))
