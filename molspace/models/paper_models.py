"""The two papers' models on the rows of a pool, answering as the default model does."""

from typing import Protocol

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.models.exact_gp import ExactGP, Hyperparameters, Search
from molspace.models.image_ridge import ImageRidge
from molspace.models.observations import Observations
from molspace.models.prediction import Prediction, Scale, left_out


class Model(Protocol):
    seen: Observations

    def predict(self, rows: Array) -> Prediction: ...

    def leave_one_out(self, groups: Array) -> Prediction: ...


class Engine(Protocol):
    hyperparameters: Hyperparameters
    log_likelihood: float

    def latent(self, points: Array) -> tuple[Array, Array]: ...


class FeatureGP:
    """A fitted engine, with the pool's features and the scale of its labels."""

    def __init__(
        self,
        engine: Engine,
        features: Array,
        seen: Observations,
        scale: Scale,
        search: Search | None = None,
    ) -> None:
        self.search = search or Search()
        self.engine, self.features, self.seen, self.scale = engine, features, seen, scale

    def predict(self, rows: Array) -> Prediction:
        return self._prediction(*self.engine.latent(self.features[rows]))

    def exact(self) -> ExactGP:
        if isinstance(self.engine, ExactGP):
            return self.engine
        targets = self.scale.forward(self.seen.values)
        return ExactGP(self.features[self.seen.rows], targets, self.engine.hyperparameters)

    def leave_one_out(self, groups: Array) -> Prediction:
        gp = self.exact()
        mean, variance = left_out(gp.precision, gp.targets, groups)
        return self._prediction(mean, (variance - gp.hyperparameters.noise).clip(0))

    def _prediction(self, mean: Array, variance: Array) -> Prediction:
        noise_sd = np.sqrt(self.engine.hyperparameters.noise)
        return Prediction(mean, np.sqrt(variance), noise_sd, self.scale)


class ImageModel:
    search = Search()

    def __init__(self, images: sparse.csr_array, seen: Observations) -> None:
        self.images, self.seen = images, seen
        self._ridge = ImageRidge(images[seen.rows], seen.values[:, None])

    def predict(self, rows: Array) -> Prediction:
        return self._ridge.predict(self.images[rows])[0]

    def leave_one_out(self, groups: Array) -> Prediction:
        return self._ridge.leave_one_out(groups)[0]
