"""The default model's marginal likelihood, and the kernel weights that it favours.

The weights have log-normal priors and are fitted to their posterior mode. The trends' prior is
wide, so a few measurements can single out the few quantities that a property follows. The overall
variance is integrated out, which makes predictions Student-t: wide while measurements are few.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import gammaln

from molspace.arrays import Array
from molspace.models.exact_gp import Search
from molspace.models.linalg import invert
from molspace.models.space import Space
from molspace.work import report


@dataclass(frozen=True)
class Prior:
    """Medians and log-widths of the weights, as shares of the measured values' variance."""

    trends: float = 0.7
    nugget: float = 0.01
    noise: float = 0.01
    similarity_width: float = 1.0
    trend_width: float = 1.2
    noise_width: float = 1.5
    offset: float = 1.0
    freedom: float = 4.0


PRIOR = Prior()
NOISE_FLOOR = 1e-5
# Fitting keeps every similarity matrix in memory.
MOST_TO_FIT_ON = 1_500


class Evidence:
    """The marginal likelihood. Weights come as similarities, trends, nugget, noise.

    The nugget is what is peculiar to one molecule, so replicates share it; the noise they do not.
    """

    def __init__(self, space: Space, rows: Array) -> None:
        self.count, self._kinds = len(rows), len(space.names)
        self._space, self._rows = space, rows
        self._trends = space.trends[rows]
        self._same = rows[:, None] == rows
        trends = self._trends.shape[1]
        shares = np.full(trends, PRIOR.trends / max(trends, 1))
        self.medians = np.r_[space.priors, shares, PRIOR.nugget, PRIOR.noise]
        widths = [PRIOR.similarity_width, PRIOR.trend_width, 1.0, PRIOR.noise_width]
        self._widths = np.repeat(widths, [self._kinds, trends, 1, 1])

    @cached_property
    def _matrices(self) -> Array:
        return self._space.among(self._rows).reshape(self._kinds, self.count**2)

    def covariance(self, weights: Array, stated: Array) -> Array:
        if self.count > MOST_TO_FIT_ON:
            covariance = self._space.combined(weights[: self._kinds], self._rows)(self._rows)
        else:
            covariance = (weights[: self._kinds] @ self._matrices).reshape(self.count, self.count)
        covariance += (self._trends * weights[self._kinds : -2]) @ self._trends.T
        covariance += weights[-2] * self._same + PRIOR.offset
        covariance.flat[:: self.count + 1] += stated + (weights[-1] + NOISE_FLOOR)
        return np.asarray(covariance)

    def loss(self, misfit: float, log_determinant: float) -> float:
        return 0.5 * float(
            (PRIOR.freedom + self.count) * np.log(PRIOR.freedom + misfit) + log_determinant
        )

    def best_weights(self, targets: Array, stated: Array) -> tuple[Array, Search]:
        trace: list[float] = []
        nu, long = PRIOR.freedom, self.count > 200
        constant = gammaln((nu + self.count) / 2) - gammaln(nu / 2) + 0.5 * nu * np.log(nu)
        constant -= 0.5 * self.count * np.log(np.pi)

        def weights_at(free: Array) -> Array:
            return np.asarray(self.medians * np.exp((self._widths * free).clip(-12, 9)))

        def objective(free: Array) -> tuple[float, Array]:
            if long:
                report("Fitting the model", len(trace), max(40, len(trace) + 1))
            weights = weights_at(free)
            pull, log_determinant = invert(self.covariance(weights, stated))
            solved = pull @ targets
            misfit = float(targets @ solved)
            pull -= (nu + self.count) / (nu + misfit) * solved[:, None] * solved
            by_trend = np.einsum("ij,ij->j", pull @ self._trends, self._trends)
            slopes = (
                self._matrices @ pull.ravel(),
                by_trend,
                (pull[self._same].sum(), pull.trace()),
            )
            loss = self.loss(misfit, log_determinant)
            trace.append(constant - loss)
            return loss + 0.5 * free @ free, 0.5 * self._widths * weights * np.concatenate(
                slopes
            ) + free

        start = np.zeros(len(self.medians))
        free, _, outcome = fmin_l_bfgs_b(objective, start, factr=2e11, maxfun=150)
        faults = ["the optimiser did not converge"] * (outcome["warnflag"] == 1)
        return weights_at(free), Search(trace, faults)
