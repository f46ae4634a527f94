"""The one factorisation that every exact GP here needs."""

import numpy as np
from scipy.linalg import lapack

from molspace.arrays import Array


def invert(covariance: Array) -> tuple[Array, float]:
    """The inverse of a covariance matrix, and the log of its determinant."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True)
    jitter = 1e-12 * covariance.diagonal().mean() if failed else 0.0
    for _ in range(12 * bool(failed)):
        jitter *= 10
        factor, failed = lapack.dpotrf(covariance + jitter * np.eye(len(covariance)), lower=True)
        if not failed:
            break
    if failed:
        raise np.linalg.LinAlgError("The covariance matrix is not positive definite.")
    log_determinant = 2 * float(np.log(factor.diagonal()).sum())
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = lower.T + lower
    inverse.flat[:: len(inverse) + 1] /= 2
    return inverse, log_determinant
