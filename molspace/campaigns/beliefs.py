"""The models that a campaign's results give, and their answers in the user's units."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from molspace.arrays import Array
from molspace.campaigns.records import Experiment, Forecast, Reading
from molspace.campaigns.settings import Objective, Settings
from molspace.libraries.library import Library
from molspace.libraries.shapes import library_images
from molspace.libraries.spaces import content_order, dense_features, space_of
from molspace.models.default_gp import DefaultGP
from molspace.models.exact_gp import ExactGP, fit_as_published
from molspace.models.observations import Observations
from molspace.models.paper_models import FeatureGP, ImageModel, Model
from molspace.models.prediction import Prediction, Scale
from molspace.search.goals import Aim

Readings = tuple[tuple[int, Reading], ...]
_SIDES = {"<": -1, "": 0, ">": 1}


def to_model(values: Any, scale: str) -> Any:
    return np.log(values) if scale == "log" else values


def from_model(values: Any, scale: str) -> Any:
    return np.exp(np.clip(values, -690, 690)) if scale == "log" else values


def aim_of(objective: Objective) -> Aim:
    ends = {"low": objective.low, "high": objective.high}
    limits = {end: to_model(v, objective.scale) for end, v in ends.items() if v is not None}
    return Aim(objective.goal, **limits)


def forecasts(prediction: Prediction, scale: str) -> Array:
    """Rows of mean, low and high, in the user's unit."""
    return np.asarray(
        from_model(np.column_stack([prediction.values, *prediction.interval()]), scale)
    )


def observations(readings: Readings, scale: str) -> Observations:
    table = [(row, r.value, r.error, _SIDES[r.bound]) for row, r in readings]
    rows, values, errors, bounds = np.array(table, float).reshape(-1, 4).T
    relative = errors / values if scale == "log" else errors
    return Observations(rows.astype(int), to_model(values, scale), relative, bounds)


class Beliefs:
    """A pure function of the library, the settings and the set of results; their order is lost."""

    def __init__(
        self, library: Library, settings: Settings, experiments: Sequence[Experiment]
    ) -> None:
        self.library, self.settings, self.experiments = library, settings, experiments
        self.order = content_order(library)

    def readings(self, objective: Objective) -> Readings:
        found = [
            (self.library.row_of[e.molecule], reading)
            for e in self.experiments
            if (reading := e.result.readings.get(objective.name))
        ]
        return tuple(
            sorted(found, key=lambda f: (self.order[f[0]], f[1].value, f[1].bound, f[1].error or 0))
        )

    def seen(self, objective: Objective) -> Observations:
        return observations(self.readings(objective), objective.scale)

    def default_model(self, objective: Objective) -> DefaultGP:
        return _default(
            self.library, self.settings.representations, objective.scale, self.readings(objective)
        )

    def model(self, objective: Objective) -> Model:
        """The model of the campaign's strategy."""
        if self.settings.strategy.startswith("paper"):
            return _published(
                self.library, self.settings.strategy, objective.scale, self.readings(objective)
            )
        return self.default_model(objective)

    def forecasts(self, rows: Array) -> list[dict[str, Forecast]]:
        """For each row, by objective, leaving out those with too few values."""
        found: list[dict[str, Forecast]] = [{} for _ in rows]
        for objective in self.settings.objectives:
            if self.seen(objective).can_predict:
                table = forecasts(self.model(objective).predict(rows), objective.scale)
                for own, numbers in zip(found, table.tolist(), strict=True):
                    own[objective.name] = Forecast(*numbers)
        return found

    def success_model(self) -> DefaultGP | None:
        """Positive where experiments work. One failure may be bad luck, so it takes two."""
        outcomes = {"measured": Reading(1.0), "failed": Reading(-1.0)}
        tried = [
            (self.library.row_of[e.molecule], outcomes.get(e.result.status))
            for e in self.experiments
        ]
        known = sorted(
            ((r, o) for r, o in tried if o), key=lambda t: (self.order[t[0]], t[1].value)
        )
        if sum(outcome.value < 0 for _, outcome in known) < 2:
            return None
        return _success(self.library, self.settings.representations, tuple(known))


@lru_cache(maxsize=8)
def _default(
    library: Library, representations: tuple[str, ...], scale: str, readings: Readings
) -> DefaultGP:
    return DefaultGP(space_of(library, representations), observations(readings, scale))


@lru_cache(maxsize=4)
def _success(library: Library, representations: tuple[str, ...], readings: Readings) -> DefaultGP:
    seen = observations(readings, "linear")
    return DefaultGP(space_of(library, representations), seen, scale=Scale())


@lru_cache(maxsize=4)
def _published(library: Library, strategy: str, scale: str, readings: Readings) -> Model:
    seen = observations(readings, scale)
    if strategy == "paper-images":
        return ImageModel(library_images(library)[0], seen)
    profiles = np.nan_to_num(dense_features(library, "profile"))
    labels = Scale.standardising(seen.values)
    inputs, targets = profiles[seen.rows], labels.forward(seen.values)
    return FeatureGP(
        ExactGP(inputs, targets, fit_as_published(inputs, targets)),
        profiles,
        seen,
        labels,
    )
