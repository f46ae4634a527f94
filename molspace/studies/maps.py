"""A library laid out by probabilistic PCA."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from molspace.arrays import Array
from molspace.campaigns.transfer import merged
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.spaces import dense_features
from molspace.models.ppca import PPCA, fit_ppca


@dataclass(frozen=True, eq=False)
class Map:
    """`features` and `scores` have a row for each molecule, NaN for one that cannot be placed."""

    library: Library
    representation: str
    features: Array
    ppca: PPCA
    scores: Array

    @cached_property
    def placed(self) -> Array:
        return np.flatnonzero(~np.isnan(self.scores[:, 0]))

    @property
    def unit(self) -> str:
        return {"profile": "Å²", "structure": "standard deviations"}.get(
            self.representation, "image weight"
        )

    def axis(self, number: int) -> str:
        return f"axis {number + 1} ({self.unit}), {self.ppca.explained[number]:.0%} of variance"

    def uncertainty(self, row: int) -> Array:
        """The standard deviation of the molecule's latent position along each axis, in scores."""
        covariance = self.ppca.posterior(self.features[[row]])[1][0]
        variances = self.ppca.variances
        rescale = variances / np.sqrt((variances - self.ppca.noise_variance).clip(1e-12))
        return np.asarray(np.sqrt(covariance.diagonal()) * rescale)

    def nearest(self, features: Array, count: int = 6) -> tuple[Array, Array]:
        """Rows and distances, in the full space and not merely on the map."""
        distances = np.linalg.norm(np.nan_to_num(self.features - features), axis=1)[self.placed]
        closest = np.argsort(distances, kind="stable")[:count]
        return self.placed[closest], distances[closest]

    def inside(self, outline: Array) -> Array:
        """The rows within a polygon on the first two axes, by counting crossings of a ray."""
        x, y = self.scores[:, :2].T
        within = np.zeros(len(x), bool)
        for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            if y0 != y1:
                within ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return np.flatnonzero(within)

    @cached_property
    def log_likelihoods(self) -> Array:
        """Of the placed molecules; the lowest are the most unusual."""
        return self.ppca.log_likelihoods(self.features[self.placed])

    def place(self, molecule: Library) -> tuple[Library, Array, Array]:
        """A one-molecule library as this map describes it, with its features and its scores."""
        larger, (row,) = merged(self.library, molecule)
        if self.representation == "profile":
            features = larger.sigma[row]
        else:
            features = dense_features(larger, self.representation, len(self.library))[row]
        if np.isnan(features).all():
            raise MolspaceError(
                f"It has no {self.representation} ({larger.molecules.profile_source.iloc[row]})."
            )
        return larger.subset([row]), features, self.ppca.scores(features[None])[0]


def natural_representation(library: Library) -> str:
    if library.has_profile.sum() >= max(2, len(library) / 2):
        return "profile"
    return "structure" if any(library.smiles) else "topology"


@lru_cache(maxsize=4)
def map_of(library: Library, representation: str = "profile", axes: int = 2) -> Map:
    features = (
        library.sigma if representation == "profile" else dense_features(library, representation)
    )
    ppca = fit_ppca(features, axes)
    scores = np.where(np.isnan(features).all(1, keepdims=True), np.nan, ppca.scores(features))
    return Map(library, representation, features, ppca, scores)
