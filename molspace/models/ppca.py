"""Probabilistic PCA (Tipping and Bishop 1999): x = Wz + mean + noise, with z ~ N(0, I)."""

from dataclasses import dataclass

import numpy as np

from molspace.arrays import Array
from molspace.errors import MolspaceError


@dataclass(frozen=True, eq=False)
class PPCA:
    """`axes` are orthonormal columns, and `variances` the data's variance along each."""

    mean: Array
    axes: Array
    variances: Array
    noise_variance: float
    # The variance along every principal axis, kept or not.
    spectrum: Array

    @property
    def loadings(self) -> Array:
        """W."""
        return np.asarray(self.axes * np.sqrt((self.variances - self.noise_variance).clip(0)))

    @property
    def explained(self) -> Array:
        return np.asarray(self.variances / max(self.spectrum.sum(), 1e-12))

    def posterior(self, data: Array) -> tuple[Array, Array]:
        """Each row's latent mean M⁻¹Wᵀ(x - mean) and covariance σ²M⁻¹, from its observed part."""
        inverse = np.linalg.inv(self._m(~np.isnan(data)))
        projected = np.nan_to_num(data - self.mean) @ self.loadings
        return np.einsum("nij,nj->ni", inverse, projected), self.noise_variance * inverse

    def _m(self, observed: Array) -> Array:
        """M = WᵀW + σ²I for each row, over the rows of W that it observes."""
        w, size = self.loadings, len(self.variances)
        products = (w[:, :, None] * w[:, None, :]).reshape(len(w), -1)
        gram = (observed @ products).reshape(-1, size, size)
        return np.asarray(gram + self.noise_variance * np.eye(size))

    def completed(self, data: Array) -> Array:
        """The data with each missing entry replaced by its expected value."""
        gaps = np.isnan(data).any(1)
        filled = data.copy()
        expected = self.mean + self.posterior(data[gaps])[0] @ self.loadings.T
        filled[gaps] = np.where(np.isnan(data[gaps]), expected, data[gaps])
        return filled

    def scores(self, data: Array) -> Array:
        """Principal-component scores, in the data's units: the latent means, rescaled."""
        return np.asarray((self.completed(data) - self.mean) @ self.axes)

    def decode(self, scores: Array) -> Array:
        return np.asarray(self.mean + scores @ self.axes[:, : np.shape(scores)[-1]].T)

    def log_likelihoods(self, data: Array) -> Array:
        observed = ~np.isnan(data)
        centred, count = np.nan_to_num(data - self.mean), observed.sum(1)
        explained = (self.posterior(data)[0] * (centred @ self.loadings)).sum(1)
        distance = ((centred**2).sum(1) - explained) / self.noise_variance
        log_determinant = np.linalg.slogdet(self._m(observed))[1]
        log_determinant += (count - len(self.variances)) * np.log(self.noise_variance)
        return np.asarray(-0.5 * (count * np.log(2 * np.pi) + log_determinant + distance))


def fit_ppca(data: Array, components: int = 2) -> PPCA:
    """In closed form, or by EM if entries are NaN. Variances are over n - 1, as in scikit-learn."""
    data = data[~np.isnan(data).all(1)]
    if len(data) < 2 or data.shape[1] <= components:
        raise MolspaceError("A map needs at least two molecules that differ.")
    missing = np.isnan(data)
    means = np.nansum(data, 0) / (~missing).sum(0).clip(1)
    model = _maximise(np.where(missing, means, data), 0.0, components)
    gaps = missing.any(1)
    previous = -np.inf
    for _ in range(200 * gaps.any()):
        # What the filled-in entries leave uncertain also counts towards the covariance.
        hidden = missing[gaps, :, None] * model.loadings
        scatter = np.tensordot(hidden @ model.posterior(data[gaps])[1], hidden, ([0, 2], [0, 2]))
        scatter += model.noise_variance * np.diag(missing.sum(0))
        model = _maximise(model.completed(data), scatter, components)
        likelihood = model.log_likelihoods(data).mean()
        if abs(likelihood - previous) < 1e-6:
            break
        previous = likelihood
    return model


def _maximise(data: Array, hidden_scatter: Array | float, components: int) -> PPCA:
    mean = data.mean(0)
    centred = data - mean
    variances, axes = np.linalg.eigh((centred.T @ centred + hidden_scatter) / (len(data) - 1))
    variances, axes = variances[::-1].clip(0), axes[:, ::-1][:, :components]
    # An eigenvector's sign is arbitrary; making its largest entry positive fixes the map.
    axes = axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(components)])
    total = max(float(variances.sum()), 1e-12)
    noise = max(float(variances[components:].mean()), 1e-9 * total)
    return PPCA(mean, axes, variances[:components], noise, variances)
