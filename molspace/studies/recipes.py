"""The choices that make a model, and how each is fitted."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from molspace.arrays import Array
from molspace.campaigns.settings import REPRESENTATIONS, SCALES, check_choice
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.shapes import library_images
from molspace.libraries.spaces import dense_features, space_of
from molspace.models import exact_gp
from molspace.models.default_gp import DefaultGP
from molspace.models.evidence import MOST_TO_FIT_ON
from molspace.models.gpflow_engine import GPflowGP
from molspace.models.linalg import one_thread
from molspace.models.observations import Observations
from molspace.models.paper_models import Engine, FeatureGP, ImageModel
from molspace.models.prediction import Scale
from molspace.models.stationary import KERNELS

MODELS = ("default", "paper", "paper-images")
ENGINES = ("molspace", "GPflow", "GPflow sparse")
LABEL_SCALINGS = ("standard", "none", "min-max")
FEATURE_SCALINGS = ("none", "standard", "min-max", "log")
MAX_EXACT = 5_000

Fitted = DefaultGP | FeatureGP | ImageModel


@dataclass(frozen=True)
class Recipe:
    """The fields from `kernel` on are for the model "paper", which takes one representation."""

    model: str = "default"
    scale: str = "linear"
    representations: tuple[str, ...] = ("profile", "structure")
    kernel: str = "RBF"
    white_noise: bool = True
    labels: str = "standard"
    features: str = "none"
    engine: str = "molspace"

    def __post_init__(self) -> None:
        object.__setattr__(self, "representations", tuple(self.representations))
        choices = {"model": MODELS, "scale": SCALES, "kernel": tuple(KERNELS), "engine": ENGINES}
        for name, options in (
            choices | {"labels": LABEL_SCALINGS, "features": FEATURE_SCALINGS}
        ).items():
            check_choice(name, getattr(self, name), options)
        for representation in self.representations or ("",):
            check_choice("representation", representation, REPRESENTATIONS)

    @property
    def is_sparse(self) -> bool:
        return self.model == "paper" and self.engine == "GPflow sparse"

    def describe(self) -> str:
        if self.model == "default":
            return f"molspace on {', '.join(self.representations)}"
        if self.model == "paper-images":
            return "kernel ridge on persistence images"
        noise = "" if self.white_noise else ", no noise"
        scalings = f"labels {self.labels}, features {self.features}"
        return f"{self.kernel} GP on {self.representations[0]}{noise}, {scalings}, {self.engine}"


def describable(library: Library, recipe: Recipe) -> Array:
    """Whether this kind of model can see each molecule at all."""
    if recipe.model == "paper":
        return np.asarray(~np.isnan(dense_features(library, recipe.representations[0])[:, 0]))
    if recipe.model == "paper-images" or recipe.representations == ("topology",):
        return library_images(library)[1]
    return np.ones(len(library), bool)


def fit_model(library: Library, seen: Observations, recipe: Recipe) -> Fitted:
    if len(seen) > MAX_EXACT and not recipe.is_sparse:
        raise MolspaceError(
            f"An exact model takes at most {MAX_EXACT:,} values, and this has {len(seen):,}. "
            "Choose the paper's GP with the engine 'GPflow sparse'."
        )
    with one_thread(len(seen)):
        return _fit(library, seen, recipe)


def _fit(library: Library, seen: Observations, recipe: Recipe) -> Fitted:
    if recipe.model == "default":
        return DefaultGP(space_of(library, recipe.representations), seen, fit_on=MOST_TO_FIT_ON)
    if recipe.model == "paper-images":
        return ImageModel(library_images(library)[0], seen)
    features = _scaled_features(library, seen, recipe, None)
    scale = {
        "standard": Scale.standardising(seen.values),
        "min-max": Scale(seen.values.min(), np.ptp(seen.values) or 1.0),
        "none": Scale(),
    }[recipe.labels]
    data = (features[seen.rows], scale.forward(seen.values))
    engine: Engine
    if recipe.engine == "molspace":
        hyperparameters, search = exact_gp.fit(*data, recipe.kernel, recipe.white_noise)
        engine = exact_gp.ExactGP(*data, hyperparameters)
    else:
        engine = GPflowGP(*data, recipe.kernel, recipe.white_noise, recipe.is_sparse)
        search = engine.search
    return FeatureGP(engine, features, seen, scale, search)


def extended(model: Fitted, recipe: Recipe, larger: Library, known: int) -> Fitted:
    """The same fit, able to answer for the rows of `larger` beyond the first `known`."""
    if isinstance(model, DefaultGP):
        return model.on(space_of(larger, recipe.representations, known))
    model = copy(model)
    if isinstance(model, FeatureGP):
        model.features = _scaled_features(larger, model.seen, recipe, known)
    else:
        model.images = library_images(larger)[0]
    return model


def _scaled_features(
    library: Library, seen: Observations, recipe: Recipe, known: int | None
) -> Array:
    features = np.nan_to_num(dense_features(library, recipe.representations[0], known))
    if recipe.features == "none":
        return features
    if recipe.features == "log":
        features = np.sign(features) * np.log1p(np.abs(features))
    training = features[seen.rows]
    if recipe.features == "min-max":
        origin, size = training.min(0), np.ptp(training, axis=0)
    else:
        origin, size = training.mean(0), training.std(0)
    return np.asarray((features - origin) / np.where(size > 0, size, 1))
