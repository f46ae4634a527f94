"""molspace's own model: a GP on a weighted sum of a space's similarities and trends.

The weights have log-normal priors and are fitted to their posterior mode. The trends' prior is
wide, so a few measurements can single out the few quantities that a property follows. The overall
variance is integrated out, which makes predictions Student-t: wide while measurements are few.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import erfcx, gammaln

from molspace.arrays import Array
from molspace.models.exact_gp import Search
from molspace.models.linalg import invert, one_thread
from molspace.models.observations import Observations
from molspace.models.prediction import Prediction, Scale, left_out
from molspace.models.space import Space
from molspace.work import report


@dataclass(frozen=True)
class Prior:
    """Medians and log-widths of the weights, as shares of the measured values' variance."""

    trends: float = 0.6
    nugget: float = 0.01
    noise: float = 0.01
    similarity_width: float = 1.0
    trend_width: float = 1.5
    noise_width: float = 1.5
    offset: float = 1.0
    freedom: float = 4.0
    powers: tuple[float, ...] = (1.0, 0.5, 1.5, 0.0, 2.0)
    power_penalty: float = 3.0
    outlier_deviations: float = 6.0
    caution: float = 1.0


PRIOR = Prior()
_NOISE_FLOOR = 1e-5
_CHUNK = 2_000


class _Evidence:
    """The marginal likelihood. Weights come as similarities, trends, nugget, noise.

    The nugget is what is peculiar to one molecule, so replicates share it; the noise they do not.
    """

    def __init__(self, space: Space, rows: Array) -> None:
        self.count, self._kinds = len(rows), len(space.names)
        self._matrices = space.among(rows).reshape(self._kinds, self.count**2)
        self._trends = space.trends[rows]
        self._same = (rows[:, None] == rows).astype(float)
        trends = self._trends.shape[1]
        shares = np.full(trends, PRIOR.trends / max(trends, 1))
        self.medians = np.r_[space.priors, shares, PRIOR.nugget, PRIOR.noise]
        widths = [PRIOR.similarity_width, PRIOR.trend_width, 1.0, PRIOR.noise_width]
        self._widths = np.repeat(widths, [self._kinds, trends, 1, 1])

    def covariance(self, weights: Array, stated: Array) -> Array:
        covariance = (weights[: self._kinds] @ self._matrices).reshape(self.count, self.count)
        covariance += (self._trends * weights[self._kinds : -2]) @ self._trends.T
        covariance += weights[-2] * self._same + PRIOR.offset
        covariance.flat[:: self.count + 1] += stated + (weights[-1] + _NOISE_FLOOR)
        return np.asarray(covariance)

    def loss(self, misfit: float, log_determinant: float) -> float:
        return 0.5 * float((PRIOR.freedom + self.count) * np.log(PRIOR.freedom + misfit) + log_determinant)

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
            misfit = targets @ solved
            pull -= (nu + self.count) / (nu + misfit) * solved[:, None] * solved
            by_trend = np.einsum("ij,ij->j", pull @ self._trends, self._trends)
            slopes = (self._matrices @ pull.ravel(), by_trend, (np.vdot(pull, self._same), pull.trace()))
            loss = self.loss(misfit, log_determinant)
            trace.append(constant - loss)
            return loss + 0.5 * free @ free, 0.5 * self._widths * weights * np.concatenate(slopes) + free

        start = np.zeros(len(self.medians))
        free, _, outcome = fmin_l_bfgs_b(objective, start, factr=2e11, maxfun=150)
        faults = ["the optimiser did not converge"] * (outcome["warnflag"] == 1)
        return weights_at(free), Search(trace, faults)


class DefaultGP:
    """Fitted on construction, unless given the `weights` of an earlier fit.

    A given `scale` is used as it is, and then no value is doubted.
    """

    def __init__(
        self, space: Space, seen: Observations, weights: Array | None = None, scale: Scale | None = None
    ) -> None:
        self.space, self.seen, self.search = space, seen, Search()
        with one_thread(len(seen) < 300):
            self._fit(weights, scale)

    def _fit(self, weights: Array | None, scale: Scale | None) -> None:
        seen, evidence = self.seen, _Evidence(self.space, self.seen.rows)
        learns = weights is None and seen.can_predict
        self.weights = evidence.medians if weights is None else weights
        self.doubted = self._outliers(evidence) if scale is None else np.zeros(len(seen), bool)
        self.scale = scale or self._choose_scale(evidence)
        values = self.scale.forward(seen.values)
        self._stated = (np.nan_to_num(seen.errors) * self.scale.slope(seen.values)) ** 2
        # A doubted value stays, as a hint with an error as large as its own distance from the rest.
        self._stated = self._stated + self.doubted * values**2
        self._targets, self._extra = values, self._stated
        if seen.bounds.any():
            self._absorb_limits(evidence, values)
        if learns:
            self.weights, self.search = evidence.best_weights(self._targets, self._extra)
        if seen.bounds.any():
            self._absorb_limits(evidence, values)
        self._precision = invert(evidence.covariance(self.weights, self._extra))[0]
        self._solved = self._precision @ self._targets
        self.freedom = PRIOR.freedom + len(seen)
        self._variance = (PRIOR.freedom + self._targets @ self._solved) / self.freedom

    def _outliers(self, evidence: _Evidence) -> Array:
        """Values that the others make wildly unlikely, found before they can bend the weights."""
        return surprises(evidence, self.seen, evidence.medians) > PRIOR.outlier_deviations

    def _choose_scale(self, evidence: _Evidence) -> Scale:
        """The warp under which the values are most probable, with a penalty for warping at all."""
        values = self.seen.values[~self.doubted]
        if len(values) < 4 or not np.ptp(values):
            return Scale.standardising(values)
        trusted = np.ix_(~self.doubted, ~self.doubted)
        precision = invert(evidence.covariance(self.weights, np.zeros(evidence.count))[trusted])[0]

        def cost(scale: Scale) -> float:
            targets = scale.forward(values)
            fit = evidence.loss(targets @ precision @ targets, 0) - np.log(scale.slope(values)).sum()
            return float(fit + PRIOR.power_penalty * (scale.power - 1) ** 2)

        return min((Scale.standardising(values, p) for p in PRIOR.powers), key=cost)

    def _absorb_limits(self, evidence: _Evidence, limits: Array) -> None:
        """Expectation propagation: each detection limit becomes the reading that tells as much."""
        censored, side = self.seen.bounds != 0, self.seen.bounds
        targets, extra = limits, self._stated + 0.1 * censored
        for _ in range(8):
            mean, variance = left_out(invert(evidence.covariance(self.weights, extra))[0], targets)
            variance = (variance - extra).clip(1e-9)
            z = (side * (mean - limits) / np.sqrt(variance)).clip(max=6)
            pull = np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))
            shrink = (pull * (pull + z)).clip(1e-9, 1 - 1e-9)
            reading = mean + side * np.sqrt(variance) * pull / shrink
            targets = np.where(censored, (targets + reading) / 2, targets)
            extra = np.where(censored, np.sqrt(extra * variance * (1 / shrink - 1)), extra)
        self._targets, self._extra = targets, extra

    def _prior_covariance(self, few: Array, many: Array, keep: bool = True) -> Array:
        kinds, trends = len(self.space.names), self.space.trends
        covariance = self.space.combined(self.weights[:kinds], few, many, keep)
        covariance += (trends[few] * self.weights[kinds:-2]) @ trends[many].T
        covariance += PRIOR.offset
        covariance[few[:, None] == many] += self.weights[-2]
        return covariance

    def _latent(self, rows: Array) -> tuple[Array, Array]:
        kinds, cross = len(self.space.names), self._prior_covariance(self.seen.rows, rows)
        prior = self.space.trends[rows] ** 2 @ self.weights[kinds:-2]
        prior += self.weights[:kinds].sum() + self.weights[-2] + PRIOR.offset
        return self._solved @ cross, prior - np.einsum("ij,ij->j", self._precision @ cross, cross)

    def predict(self, rows: Array) -> Prediction:
        with one_thread():
            if len(rows) <= 10 * _CHUNK and len(self.seen) <= 200:
                mean, variance = self._latent(rows)
            else:
                with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
                    parts = threads.map(self._latent, np.array_split(rows, len(rows) // _CHUNK + 1))
                    mean, variance = map(np.concatenate, zip(*parts, strict=True))
        return self._prediction(mean, variance)

    def _prediction(self, mean: Array, variance: Array) -> Prediction:
        noise_sd = np.sqrt(self._inflation * (self.weights[-1] + _NOISE_FLOOR))
        latent_sd = np.sqrt(self._inflation * variance.clip(1e-10))
        return Prediction(mean, latent_sd, noise_sd, self.scale, self.freedom)

    @property
    def _inflation(self) -> float:
        """Weights fitted to few values are surer of themselves than they should be."""
        return float(self._variance * (1 + (PRIOR.caution - 1) / (1 + len(self.seen) / 100)) ** 2)

    def covariance(self, rows: Array) -> "JointBelief":
        return JointBelief(self, rows)

    def leave_one_out(self) -> Prediction:
        mean, variance = left_out(self._precision, self._targets)
        return self._prediction(mean, variance - self.weights[-1] - self._extra)

    def contributions(self) -> dict[str, float]:
        """Each descriptor's share of the variation in the predictions, largest first."""
        rows, kinds = self.seen.rows, len(self.space.names)
        smooth = self.weights[:kinds, None] * (self.space.among(rows) @ self._solved)
        trends = self.space.trends[rows]
        linear = trends * (self.weights[kinds:-2] * (self._solved @ trends))
        parts: dict[str, Array] = {}
        for name, part in zip([*self.space.names, *self.space.trend_names], [*smooth, *linear.T], strict=True):
            parts[name] = parts.get(name, 0) + part
        total = sum(part.std() for part in parts.values()) or 1.0
        return dict(sorted(((n, float(p.std() / total)) for n, p in parts.items()), key=lambda s: -s[1]))


class JointBelief:
    """How the model's errors about some molecules go together."""

    def __init__(self, gp: DefaultGP, rows: Array) -> None:
        self._gp, self._rows = gp, rows
        self._cross = gp._prior_covariance(gp.seen.rows, rows)

    def covariance(self, positions: Array) -> Array:
        """Between the molecules at these positions and all of them, on the model's scale."""
        gp = self._gp
        prior = gp._prior_covariance(self._rows[positions], self._rows, keep=False)
        explained = self._cross[:, positions].T @ gp._precision @ self._cross
        return np.asarray(gp._inflation * (prior - explained))


def surprises(evidence: _Evidence, seen: Observations, weights: Array) -> Array:
    """For the one value that fits the rest worst, by how many standard deviations; else zero."""
    scores = np.zeros(len(seen))
    if len(seen) < 4 or not np.ptp(seen.values):
        return scores
    targets = Scale.standardising(seen.values).forward(seen.values)
    stated = (np.nan_to_num(seen.errors) / seen.values.std()) ** 2
    precision = invert(evidence.covariance(weights, stated))[0]
    solved = precision @ targets
    own = solved**2 / precision.diagonal() * (seen.bounds == 0)
    worst = int(own.argmax())
    rest = np.delete(seen.values, worst)
    # The variance is judged without the suspect, or a large slip would excuse itself.
    floor = PRIOR.freedom * Scale.standardising(rest).spread ** 2 / seen.values.var()
    others = targets - np.delete(targets, worst).mean()
    solved = precision @ others
    own = solved[worst] ** 2 / precision[worst, worst]
    scores[worst] = np.sqrt(own * (PRIOR.freedom + len(rest)) / (floor + others @ solved - own))
    return scores
