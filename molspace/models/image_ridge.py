"""The second paper's model: kernel ridge with a Laplacian kernel on persistence images."""

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.linalg import invert, one_thread
from molspace.models.prediction import Prediction, Scale, left_out
from molspace.models.similarities import Manhattan
from molspace.work import blocks, in_threads

GAMMA, RIDGE = 0.02, 1e-7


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
        def moments(block: slice) -> Array:
            kernel = self._kernel(images[block])
            explained = np.einsum("ij,ij->i", kernel @ self._precision, kernel)
            return np.vstack([(kernel @ self._weights).T, (1 - explained).clip(0)])

        with one_thread():
            parts = in_threads(moments, blocks(images.shape[0], len(self._targets)), "Predicting")
        table = np.hstack(parts)
        return self._predictions(table[:-1], table[-1])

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
