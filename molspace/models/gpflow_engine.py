"""The paper's model in GPflow, as its authors ran it, and a sparse GP for large training sets."""

import os
from typing import Any

import numpy as np

from molspace.arrays import Array
from molspace.errors import MolspaceError, require_extra
from molspace.models.exact_gp import NO_NOISE, Hyperparameters, Search
from molspace.models.stationary import squared_distances
from molspace.work import report

INDUCING_POINTS = 400
_KERNELS = {
    "RBF": "RBF",
    "rational quadratic": "RationalQuadratic",
    "Matérn 3/2": "Matern32",
    "Matérn 5/2": "Matern52",
}


def load_gpflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    return require_extra("gpflow", "gpflow")


class GPflowGP:
    """Fitted on construction. If `sparse`, it is Titsias's approximation."""

    def __init__(
        self, inputs: Array, targets: Array, kernel: str, noisy: bool = True, sparse: bool = False
    ) -> None:
        gpflow = load_gpflow()
        import tensorflow as tf

        signal = getattr(gpflow.kernels, _KERNELS[kernel])()
        data = (inputs, targets[:, None])
        white = gpflow.kernels.White() if noisy and not sparse else None
        if sparse:
            points = _spread_out(inputs)
            signal.lengthscales.assign(np.sqrt(np.median(squared_distances(points, points))) or 1.0)
            self._model = gpflow.models.SGPR(data, signal, points)
            gpflow.set_trainable(self._model.inducing_variable, False)
        else:
            self._model = gpflow.models.GPR(data, signal + white if white else signal)
        if not noisy:
            self._model.likelihood.variance.assign(10 * NO_NOISE)
            gpflow.set_trainable(self._model.likelihood, False)
        try:
            outcome = gpflow.optimizers.Scipy().minimize(
                self._model.training_loss,
                self._model.trainable_variables,
                step_callback=lambda step, *_: report("Fitting with GPflow", step, step + 10),
                track_loss_history=True,
                options={"maxiter": 300},
            )
        except tf.errors.InvalidArgumentError as error:
            raise MolspaceError("GPflow's fit failed. Turn white noise on.") from error
        if not np.isfinite(outcome.fun):
            raise MolspaceError("GPflow's fit failed. Turn white noise on, or scale the features.")
        self._white = float(white.variance.numpy()) if white else 0.0
        self.log_likelihood = -float(outcome.fun)
        self.search = Search(
            [-float(loss) for loss in outcome.loss_history],
            [] if outcome.success else ["the optimiser did not converge"],
        )
        self.hyperparameters = Hyperparameters(
            float(signal.variance.numpy()),
            float(signal.lengthscales.numpy()),
            self._white + float(self._model.likelihood.variance.numpy()),
            kernel,
            float(signal.alpha.numpy()) if kernel == "rational quadratic" else 1.0,
        )

    def latent(self, points: Array) -> tuple[Array, Array]:
        """As ExactGP.latent: GPflow counts the white kernel as signal, so it is taken out."""
        posterior = self._model.posterior()
        chunks = np.array_split(points, len(points) // 10_000 + 1)
        mean, variance = np.concatenate([posterior.predict_f(c) for c in chunks], axis=1)[:, :, 0]
        return mean, (variance - self._white).clip(0)


def _spread_out(inputs: Array) -> Array:
    from sklearn.cluster import kmeans_plusplus

    distinct = np.unique(inputs, axis=0)
    return np.asarray(
        kmeans_plusplus(distinct, min(INDUCING_POINTS, len(distinct)), random_state=0)[0]
    )
