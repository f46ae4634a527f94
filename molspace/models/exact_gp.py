"""The first paper's model: an exact GP with zero mean, one isotropic kernel, and noise.

With K = variance · correlation + noise · I and a = K⁻¹y, the log marginal likelihood is
-½(yᵀa + log|K| + n log 2π), and its derivative is ½ tr((aaᵀ - K⁻¹) dK).
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from molspace.arrays import Array
from molspace.models.linalg import invert
from molspace.models.stationary import KERNELS, squared_distances
from molspace.work import report

NO_NOISE = 1e-6
# Variance, length, white kernel and likelihood variance.
_PAPER_START = (7.62, 37.58, 0.036, 1e-5)
_SAMPLE = 250
_CHUNK = 4_000


@dataclass(frozen=True)
class Hyperparameters:
    """`noise` is the white kernel plus the likelihood's variance: only the sum is identifiable."""

    variance: float
    length: float
    noise: float
    kernel: str = "RBF"
    shape: float = 1.0


@dataclass(frozen=True)
class Search:
    """How an optimiser fared: the log likelihood at each step, and anything that went wrong."""

    trace: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class ExactGP:
    def __init__(self, inputs: Array, targets: Array, hyperparameters: Hyperparameters) -> None:
        self.inputs, self.targets, self.hyperparameters = inputs, targets, hyperparameters
        covariance = self._covariance(inputs)[0] + hyperparameters.noise * np.eye(len(inputs))
        self.precision, log_determinant = invert(covariance)
        self._weights = self.precision @ targets
        fit = targets @ self._weights + log_determinant + len(inputs) * np.log(2 * np.pi)
        self.log_likelihood = -0.5 * float(fit)

    def _covariance(self, points: Array) -> tuple[Array, Array]:
        h = self.hyperparameters
        k, slope = KERNELS[h.kernel](squared_distances(points, self.inputs) / h.length**2, h.shape)
        return h.variance * k, h.variance * slope

    def latent(self, points: Array) -> tuple[Array, Array]:
        """The mean and variance of the function itself, without noise."""
        means, variances = [], []
        for start in range(0, max(len(points), 1), _CHUNK):
            k = self._covariance(points[start : start + _CHUNK])[0]
            means.append(k @ self._weights)
            variances.append(self.hyperparameters.variance - ((k @ self.precision) * k).sum(1))
        return np.concatenate(means), np.concatenate(variances).clip(0)

    def gradients(self, points: Array) -> Array:
        """The gradient of the posterior mean at each point."""
        pull = self._covariance(points)[1] * self._weights * 2 / self.hyperparameters.length**2
        return np.asarray(pull.sum(1, keepdims=True) * points - pull @ self.inputs)


def fit(
    inputs: Array, targets: Array, kernel: str = "RBF", noisy: bool = True
) -> tuple[Hyperparameters, Search]:
    """Maximise the likelihood. A sample finds the region, so few steps run at full size."""
    squares = squared_distances(inputs, inputs)
    sample = np.random.default_rng(0).permutation(len(inputs))[:_SAMPLE]
    few = squares[np.ix_(sample, sample)]
    typical = 0.5 * np.log(np.median(few[few > 0])) if few.any() else 0.0
    ratio = (np.log(1e-7), np.log(1e4)) if noisy else (np.log(NO_NOISE),) * 2
    shape = (-5.0, 7.0) if kernel == "rational quadratic" else (0.0, 0.0)
    bounds = np.array([(typical - 6, typical + 6), ratio, shape])

    likelihood = _Profiled(few, targets[sample], kernel)
    starts = [np.clip([typical + step, np.log(0.02), 0], *bounds.T) for step in (-1, 0.5)]
    best = min((likelihood.maximise(start, bounds) for start in starts), key=lambda o: o.fun)
    if len(inputs) > _SAMPLE:
        likelihood = _Profiled(squares, targets, kernel)
        # In a sparse sample noise is hard to see, and near zero noise the likelihood is flat.
        start = np.clip(np.maximum(best.x, [-np.inf, np.log(3e-3), -np.inf]), *bounds.T)
        best = likelihood.maximise(start, bounds)

    (length, noise_ratio, alpha), variance = np.exp(best.x), likelihood.variances[tuple(best.x)]
    names = ("length", "noise", "shape")
    faults = [
        f"the {name} ended at its {'lower' if value < low + 0.01 else 'upper'} bound"
        for name, value, (low, high) in zip(names, best.x, bounds, strict=True)
        if low < high and not low + 0.01 < value < high - 0.01
    ]
    faults += ["the optimiser did not converge"] * (best.status == 1)
    found = Hyperparameters(variance, length, variance * noise_ratio, kernel, alpha)
    return found, Search(best.trace, faults)


class _Profiled:
    """The likelihood over log length, noise ratio and shape; the best variance is closed-form."""

    def __init__(self, squares: Array, targets: Array, kernel: str) -> None:
        self._squares, self._targets, self._kernel = squares, targets, kernel
        self.variances: dict[tuple[float, ...], float] = {}
        self._trace: list[float] = []

    def maximise(self, start: Array, bounds: Array) -> OptimizeResult:
        self._trace = []
        options = {"ftol": 1e-7, "gtol": 2e-4, "maxfun": 100}
        best = minimize(self, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        best.trace = self._trace
        return best

    def __call__(self, logs: Array) -> tuple[float, Array]:
        report("Fitting the model", len(self._trace), len(self._trace) + 8)
        (length, ratio, shape), count = np.exp(logs), len(self._targets)
        s = self._squares / length**2
        k, slope = KERNELS[self._kernel](s, shape)
        k.flat[:: count + 1] += ratio
        precision, log_determinant = invert(k)
        weights = precision @ self._targets
        variance = max(float(self._targets @ weights) / count, 1e-12)
        self.variances[tuple(logs)] = variance

        def change(derivative: Array) -> float:
            return float(np.vdot(precision, derivative) - weights @ derivative @ weights / variance)

        slope *= s
        gradient = [
            -2 * change(slope),
            ratio * (precision.trace() - weights @ weights / variance),
            0,
        ]
        if self._kernel == "rational quadratic":
            gradient[2] = change(-shape * k * np.log1p(s / (2 * shape)) - slope)
        loss = 0.5 * (count * np.log(2 * np.pi * np.e * variance) + log_determinant)
        self._trace.append(-loss)
        # Per observation, the curvature is near one, which is what the first step assumes.
        return loss / count * 10, 0.5 * np.array(gradient) / count * 10


def likelihood_surface(gp: ExactGP, lengths: Array, noises: Array) -> Array:
    """The log likelihood for each length (rows) and noise (columns), at the fitted variance."""
    h = gp.hyperparameters
    rows: list[Array] = []
    squares = squared_distances(gp.inputs, gp.inputs)
    for length in lengths:
        report("Mapping the likelihood", len(rows), len(lengths))
        # One eigendecomposition serves every noise level.
        values, vectors = np.linalg.eigh(KERNELS[h.kernel](squares / length**2, h.shape)[0])
        spectrum = h.variance * values.clip(0) + noises[:, None]
        terms = (gp.targets @ vectors) ** 2 / spectrum + np.log(2 * np.pi * spectrum)
        rows.append(-0.5 * terms.sum(1))
    return np.array(rows)


def fit_as_published(inputs: Array, targets: Array) -> Hyperparameters:
    """Each step of the paper's optimisation: from its starting values, in GPflow's coordinates.

    With a handful of points the likelihood has no clear maximum, so where the optimiser starts
    and how it moves are part of the method.
    """
    squares, identity = squared_distances(inputs, inputs), np.eye(len(inputs))

    def loss(free: Array) -> tuple[float, Array]:
        variance, length, white, likelihood = np.logaddexp(0, free).clip(1e-100)
        k = np.exp(-0.5 * squares / length**2)
        precision, log_determinant = invert(
            variance * k + (white + likelihood + NO_NOISE) * identity
        )
        weights = precision @ targets
        pull = (precision - np.outer(weights, weights)) / 2
        by_length = np.vdot(pull, k * squares) * variance / length**3
        gradient = np.array([np.vdot(pull, k), by_length, np.trace(pull), np.trace(pull)])
        value = 0.5 * (targets @ weights + log_determinant + len(inputs) * np.log(2 * np.pi))
        return value, gradient * expit(free)

    free = np.log(np.expm1(np.subtract(_PAPER_START, [0, 0, 0, NO_NOISE])))
    best = minimize(loss, free, jac=True, method="L-BFGS-B")
    variance, length, white, likelihood = np.logaddexp(0, best.x).clip(1e-100)
    return Hyperparameters(variance, length, white + likelihood + NO_NOISE)
