"""The second paper's model: kernel ridge with a Laplacian kernel on persistence images."""

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.linalg import invert
from molspace.models.prediction import Prediction, Scale, left_out
from molspace.models.similarities import Manhattan

GAMMA, RIDGE = 0.02, 1e-7
_CHUNK = 2_000


class ImageRidge:
    """`targets` has a column for each property.

    The paper gives no uncertainty. Ours is the kernel's own variance, scaled so that 95% of the
    training molecules fall inside their leave-one-out intervals.
    """

    def __init__(self, images: sparse.csr_array, targets: Array) -> None:
        self._distances = Manhattan(images)
        self._precision = invert(self._kernel(images) + RIDGE * np.eye(len(targets)))[0]
        self._weights = self._precision @ targets
        self._targets = targets
        means, variances = self._left_out(None)
        self._floor = float(np.median(variances))
        misses = np.abs(targets - means.T)
        self._sizes = (
            np.quantile(misses / np.sqrt(variances + self._floor)[:, None], 0.95, axis=0) / 1.96
        )

    def _kernel(self, images: sparse.csr_array) -> Array:
        return np.asarray(np.exp(-GAMMA * self._distances.to(images)))

    def predict(self, images: sparse.csr_array) -> list[Prediction]:
        means, variances = [], []
        for start in range(0, images.shape[0], _CHUNK):
            kernel = self._kernel(images[start : start + _CHUNK])
            means.append(kernel @ self._weights)
            variances.append(1 - np.einsum("ij,ij->i", kernel @ self._precision, kernel))
        return self._predictions(np.concatenate(means).T, np.concatenate(variances).clip(0))

    def _left_out(self, groups: Array | None) -> tuple[Array, Array]:
        held_out = [left_out(self._precision, column, groups) for column in self._targets.T]
        return np.array([means for means, _ in held_out]), held_out[0][1]

    def leave_one_out(self, groups: Array) -> list[Prediction]:
        return self._predictions(*self._left_out(groups))

    def _predictions(self, means: Array, variances: Array) -> list[Prediction]:
        return [
            Prediction(mean, size * np.sqrt(variances), size * np.sqrt(self._floor), Scale())
            for mean, size in zip(means, self._sizes.clip(1e-9), strict=True)
        ]
