"""The scale on which skewed values look most like a Gaussian process."""

import numpy as np

from molspace.arrays import Array
from molspace.models.evidence import PRIOR
from molspace.models.prediction import Scale

_POWERS, _PENALTY = (1.0, 0.5, 1.5, 0.0, 2.0), 2.0
# Positive values are tried as logarithms once the largest is this many times the smallest.
_WIDE = 30


def likeliest_scale(precision: Array, values: Array, powers: tuple[float, ...] = _POWERS) -> Scale:
    """By marginal likelihood under the kernel with this `precision`, with a penalty for warping."""
    if len(values) < 4 or not np.ptp(values):
        return Scale.standardising(values)
    scales = [Scale.standardising(values, power) for power in powers]
    if 0 < _WIDE * values.min() < values.max():
        scales.append(Scale.logarithmic(values))

    def cost(scale: Scale) -> float:
        targets = scale.forward(values)
        misfit = (
            0.5
            * (PRIOR.freedom + len(values))
            * np.log(PRIOR.freedom + targets @ precision @ targets)
        )
        return float(misfit - np.log(scale.slope(values)).sum() + _PENALTY * (scale.power - 1) ** 2)

    return min(scales, key=cost) if len(scales) > 1 else scales[0]
