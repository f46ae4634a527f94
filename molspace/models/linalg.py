"""The linear algebra that every exact GP here needs."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from molspace.arrays import Array


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_thread(size: int = 0) -> AbstractContextManager[object]:
    """On a matrix of small `size`, NumPy's and SciPy's BLAS threads only wait for each other."""
    return _blas().limit(limits=1) if size < 2_000 else nullcontext()


def invert(covariance: Array) -> tuple[Array, float]:
    """The inverse of a covariance matrix, and the log of its determinant."""
    if not len(covariance):
        return covariance, 0.0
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
