"""Values that the other values make wildly unlikely."""

from dataclasses import replace

import numpy as np

from molspace.arrays import Array
from molspace.models.evidence import PRIOR
from molspace.models.observations import Observations
from molspace.models.prediction import Scale
from molspace.models.warps import likeliest_scale

_MOST = 3


def outliers(precision: Array, seen: Observations, deviations: float) -> tuple[Array, Array]:
    """Which values lie that many standard deviations out, and the precision matrix of the rest.

    `precision` is of the unfitted kernel, since fitted weights would have bent to the outlier.
    """
    # Among values that span decades, the largest is no outlier.
    scale = likeliest_scale(precision, seen.values, (1.0,))
    seen = replace(
        seen, values=scale.forward(seen.values), errors=seen.errors * scale.slope(seen.values)
    )
    kept = np.arange(len(seen))
    while len(kept) > max(3, len(seen) - _MOST) and np.ptp(values := seen.values[kept]):
        centred = values - np.median(values)
        solved = precision @ centred
        # A stated error excuses a value, and a detection limit is not the value itself.
        variances = 1 / precision.diagonal()
        misses = (solved * variances) ** 2 * (seen.bounds[kept] == 0)
        worst = int((misses / variances).argmax())
        rest = np.arange(len(kept)) != worst
        # The overall variance is judged without the suspect, or a large slip would excuse itself.
        misfit = centred @ solved - solved[worst] ** 2 * variances[worst]
        misfit += PRIOR.freedom * Scale.standardising(values[rest]).spread ** 2
        variance = variances[worst] * misfit / (PRIOR.freedom + rest.sum())
        if misses[worst] <= deviations**2 * (
            variance + np.nan_to_num(seen.errors[kept[worst]]) ** 2
        ):
            break
        precision = (precision - np.outer(precision[worst], precision[worst]) * variances[worst])[
            rest
        ][:, rest]
        kept = kept[rest]
    found = np.ones(len(seen), bool)
    found[kept] = False
    return found, precision
