"""Representations and learners side by side, on the second paper's ten folds."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from molspace.arrays import Array
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.shapes import geometry_of, library_images
from molspace.models import exact_gp
from molspace.models.linalg import one_thread
from molspace.models.observations import Observations
from molspace.models.prediction import Scale
from molspace.representations.baselines import BASELINES
from molspace.studies.recipes import Recipe, fit_model
from molspace.studies.splits import structure_groups
from molspace.work import report

IMAGES = "persistence image"
Learner = Callable[[Array, Array, Array], Array]


def paper_folds(library: Library, grouped: bool = False) -> list[tuple[Array, Array]]:
    """With `grouped`, molecules of one structure stay on one side."""
    from sklearn.model_selection import GroupKFold, KFold

    rows = np.arange(len(library))
    if grouped:
        return list(
            GroupKFold(10, shuffle=True, random_state=12).split(
                rows, groups=structure_groups(library, rows)
            )
        )
    return list(KFold(10, shuffle=True, random_state=12).split(rows))


def recipe_errors(
    library: Library, column: str, recipe: Recipe, grouped: bool = False
) -> tuple[Array, float]:
    """Each fold's RMSE, with all fitting inside the fold, and the share inside 95% intervals."""
    values, errors, inside = library.values(column), [], 0
    for train, test in paper_folds(library, grouped):
        belief = fit_model(library, Observations.plain(train, values[train]), recipe).predict(test)
        errors.append(np.sqrt(np.mean((belief.values - values[test]) ** 2)))
        inside += (np.abs(belief.quantiles_of(values[test]) - 0.5) < 0.475).sum()
    return np.array(errors), inside / len(values)


def paper_ridge_errors(library: Library, column: str) -> Array:
    return recipe_errors(library, column, Recipe("paper-images"))[0]


def _kernel_ridge(features: Array) -> Learner:
    """Laplacian or linear, with its width and ridge chosen by leave-one-out within the fold."""
    manhattan, gram = cdist(features, features, "cityblock"), features @ features.T
    kernels = [np.exp(-manhattan * rate / np.median(manhattan)) for rate in (0.03, 0.3, 1)]
    kernels.append(gram / gram.diagonal().mean())

    def learn(train: Array, targets: Array, test: Array) -> Array:
        trials = []
        for kernel in kernels:
            spectrum, vectors = np.linalg.eigh(kernel[np.ix_(train, train)] + 1)
            for ridge in np.logspace(-7, 0, 8):
                shrunk = vectors / (spectrum.clip(0) + ridge)
                weights = shrunk @ (targets @ vectors)
                misses = weights / (shrunk * vectors).sum(1)
                trials.append((misses @ misses, (kernel[np.ix_(test, train)] + 1) @ weights))
        return np.asarray(min(trials, key=lambda trial: trial[0])[1])

    return learn


def _gaussian_process(features: Array, train: Array, targets: Array, test: Array) -> Array:
    hyperparameters = exact_gp.fit(features[train], targets, "Matérn 3/2")[0]
    return exact_gp.ExactGP(features[train], targets, hyperparameters).latent(features[test])[0]


def _random_forest(features: Array, train: Array, targets: Array, test: Array) -> Array:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(100, max_features=0.1, random_state=0)
    return np.asarray(forest.fit(features[train], targets).predict(features[test]))


def compare_representations(library: Library, column: str) -> tuple[pd.DataFrame, list[str]]:
    """Mean and standard deviation of the folds' RMSE, and why any representation is missing."""
    values, geometries = library.values(column), [geometry_of(library, i) for i in library.ids]
    images = library_images(library)[0]
    described, missing = {IMAGES: images[:, np.flatnonzero(images.sum(0) > 1e-9)].toarray()}, []
    for name, describe in BASELINES.items():
        try:
            features = describe(geometries)
            described[name] = features[:, features.any(0)]
        except MolspaceError as error:
            missing.append(f"{name}: {error}")
    rows: list[tuple[str, str, float, float]] = []
    for name, features in described.items():
        learners: dict[str, Learner] = {
            "kernel ridge": _kernel_ridge(features),
            "Gaussian process": partial(_gaussian_process, features),
            "random forest": partial(_random_forest, features),
        }
        for learner, learn in learners.items():
            report("Comparing representations", len(rows), len(described) * len(learners))
            errors = []
            for train, test in paper_folds(library):
                scale = Scale.standardising(values[train])
                with one_thread():
                    predicted = scale.inverse(learn(train, scale.forward(values[train]), test))
                errors.append(np.sqrt(np.mean((predicted - values[test]) ** 2)))
            rows.append((name, learner, float(np.mean(errors)), float(np.std(errors))))
    return pd.DataFrame(rows, columns=["representation", "learner", "RMSE", "sd"]), missing
