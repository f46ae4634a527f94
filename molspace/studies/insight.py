"""A look inside a fitted model."""

import numpy as np

from molspace.arrays import Array
from molspace.models.default_gp import DefaultGP
from molspace.models.exact_gp import likelihood_surface
from molspace.models.image_ridge import GAMMA, RIDGE
from molspace.models.linalg import one_thread
from molspace.models.paper_models import FeatureGP
from molspace.studies.recipes import Fitted


def hyperparameters(model: Fitted) -> dict[str, float]:
    if isinstance(model, DefaultGP):
        names = [
            *model.space.names,
            *model.space.trend_names,
            "what is peculiar to a molecule",
            "noise",
        ]
        weights = sorted(zip(names, model.weights.tolist(), strict=True), key=lambda pair: -pair[1])
        fixed = {
            "warp power (1 is none)": model.scale.power,
            "values doubted": float(model.doubted.sum()),
        }
        return fixed | {f"variance of {name}": weight for name, weight in weights}
    if isinstance(model, FeatureGP):
        found = model.engine.hyperparameters
        shape = {"shape": found.shape} if found.kernel == "rational quadratic" else {}
        numbers = {
            "variance": found.variance,
            "length": found.length,
            "noise variance": found.noise,
        }
        return numbers | shape | {"log likelihood": model.engine.log_likelihood}
    return {"gamma (fixed)": GAMMA, "ridge (fixed)": RIDGE}


def bin_effects(model: FeatureGP) -> Array:
    gp = model.exact()
    return np.asarray(np.abs(gp.gradients(gp.inputs)).mean(0) * gp.inputs.std(0))


def likelihood_map(model: FeatureGP) -> tuple[Array, Array, Array]:
    """Lengths, noise variances, and the log likelihood around the fit."""
    gp = model.exact()
    lengths = gp.hyperparameters.length * np.logspace(-0.7, 0.7, 13)
    noises = gp.hyperparameters.noise * np.logspace(-2, 2, 41)
    with one_thread(len(gp.inputs)):
        return lengths, noises, likelihood_surface(gp, lengths, noises)
