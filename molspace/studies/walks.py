"""Gradient search on a library, with the predicted surface that it climbs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.campaigns.beliefs import from_model
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.lookup import find
from molspace.models.paper_models import FeatureGP
from molspace.search.gradient import walk_gradient
from molspace.studies.maps import Map
from molspace.studies.recipes import Recipe
from molspace.studies.study import QUICK_SAMPLE, Study


@dataclass(frozen=True, eq=False)
class Path:
    """`steps` has the molecule, name, predicted and measured value of each step, from 0."""

    steps: pd.DataFrame
    gradients: Array
    best: int


class Landscape:
    """The paper's GP on a property: trained on the paper's split if there is one, else on all."""

    def __init__(self, library: Library, column: str, scale: str = "linear") -> None:
        split = "paper" if library.column(column) in library.held_out else "leave-one-out"
        self.study = Study(library, column, Recipe("paper", scale), split, most=QUICK_SAMPLE)
        model = self.study.model
        assert isinstance(model, FeatureGP)
        self._model, self._gp = model, model.exact()

    def _predicted(self, profiles: Array) -> Array:
        return np.asarray(
            from_model(
                self._model.scale.inverse(self._gp.latent(profiles)[0]), self.study.recipe.scale
            )
        )

    def worst(self, maximise: bool = True) -> str:
        seen = self.study.seen
        return self.study.library.ids[
            seen.rows[(seen.values if maximise else -seen.values).argmin()]
        ]

    def walk(
        self,
        start: object,
        maximise: bool = True,
        patience: int = 10,
        mask: str = "all bins",
        measured_only: bool = True,
    ) -> Path:
        """With `measured_only` it stays among molecules that have the property, like the paper."""
        library = self.study.library
        first = library.row_of[find(library, start)]
        if not library.has_profile[first]:
            raise MolspaceError(f"{library.labels[first]} has no sigma profile to start from.")
        rows = np.union1d(
            np.flatnonzero(
                library.has_profile
                & (np.isfinite(library.values(self.study.column)) | (not measured_only))
            ),
            [first],
        )
        profiles = self._model.features[rows]
        walk = walk_gradient(
            self._gp, profiles, int(np.searchsorted(rows, first)), maximise, patience, mask
        )
        visited = rows[walk.rows]
        steps = {
            "molecule": [library.ids[row] for row in visited],
            "name": [library.labels[row] for row in visited],
            "predicted": self._predicted(profiles[walk.rows]),
            "measured": library.values(self.study.column)[visited],
        }
        return Path(
            pd.DataFrame(steps), np.array(walk.gradients) * self._model.scale.spread, walk.best
        )

    def surface(self, chart: Map, size: int = 40) -> tuple[Array, Array, Array]:
        """The prediction for the profile that each point of the map's plane decodes to."""
        x, y = np.linspace(np.nanmin(chart.scores, 0), np.nanmax(chart.scores, 0), size).T[:2]
        plane = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        return x, y, self._predicted(chart.ppca.decode(plane)).reshape(size, size)
