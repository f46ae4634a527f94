"""molspace's own model: a GP on a weighted sum of a space's similarities and trends."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np
from scipy.special import erfcx

from molspace.arrays import Array, Rows
from molspace.models.evidence import NOISE_FLOOR, PRIOR, Evidence
from molspace.models.exact_gp import Search
from molspace.models.linalg import invert, one_thread
from molspace.models.observations import Observations
from molspace.models.outliers import outliers
from molspace.models.prediction import Prediction, Scale, left_out
from molspace.models.similarities import Comparison
from molspace.models.space import Space
from molspace.models.stationary import squared_lengths
from molspace.models.warps import likeliest_scale
from molspace.work import blocks, in_threads

# Weights fitted to few values are surer of themselves than they should be, by up to this share.
_CAUTION = 0.4
_DOUBT_BEYOND, _FLAG_BEYOND = 5.0, 2.0
# Asked about more than this share of its pool, a model predicts all of it.
_SURVEY_FROM = 0.25
_MOST_IN_SINGLE = 200
# An error of this many standard deviations says nothing, and its square is still a number.
_VAGUEST = 1e12


class DefaultGP:
    """Fitted on construction. The weights are learnt from at most `fit_on` values.

    A given `scale` is used as it is, and then no value is doubted.
    """

    def __init__(
        self, space: Space, seen: Observations, scale: Scale | None = None, fit_on: int = 400
    ) -> None:
        self.space, self.seen, self.search = space, seen, Search()
        # The whole pool, predicted once for the suggestion, the standings and the advice.
        self._survey: Prediction | None = None
        with one_thread(len(seen)):
            self._fit(scale, fit_on)

    def _fit(self, scale: Scale | None, fit_on: int) -> None:
        seen, evidence = self.seen, Evidence(self.space, self.seen.rows)
        self.weights = evidence.medians
        at_first = invert(evidence.covariance(self.weights, np.zeros(len(seen))))[0]
        self.doubted, at_first = outliers(at_first, seen, np.inf if scale else _DOUBT_BEYOND)
        self.scale = scale or likeliest_scale(at_first, seen.values[~self.doubted])
        values = self.scale.forward(seen.values)
        errors = np.nan_to_num(seen.errors) * self.scale.slope(seen.values)
        self._stated = errors.clip(max=_VAGUEST) ** 2
        # A doubted value stays, as a hint with an error as large as its own distance from the rest.
        self._stated = self._stated + self.doubted * values**2
        self._targets, self._extra = values, self._stated
        if seen.bounds.any():
            self._absorb_limits(evidence, values)
        if seen.can_predict:
            part = np.sort(np.argsort(self.space.order[seen.rows], kind="stable")[:fit_on])
            sample = evidence if len(seen) <= fit_on else Evidence(self.space, seen.rows[part])
            self.weights, self.search = sample.best_weights(self._targets[part], self._extra[part])
        if seen.bounds.any():
            self._absorb_limits(evidence, values)
        self._precision = invert(evidence.covariance(self.weights, self._extra))[0]
        self._solved = self._precision @ self._targets
        self.freedom = PRIOR.freedom + len(seen)
        variance = (PRIOR.freedom + self._targets @ self._solved) / self.freedom
        self._inflation = float(variance * (1 + _CAUTION / (1 + len(seen) / 100)) ** 2)

    @cached_property
    def suspects(self) -> dict[int, Prediction]:
        """By position, the doubted values, and any twice as far out as the others' interval."""
        seen = self.seen
        with one_thread(len(seen)):
            at_first = Evidence(self.space, seen.rows)
            precision = invert(at_first.covariance(at_first.medians, np.zeros(len(seen))))[0]
            odd = outliers(precision, seen, 1.5 * _FLAG_BEYOND)[0]
        if not odd.any() or not seen[~odd].can_predict:
            return {}
        belief = DefaultGP(self.space, seen[~odd]).predict(seen.rows[odd])
        far = np.abs(belief.deviations(seen.values[odd])) > _FLAG_BEYOND * 1.96
        far |= self.doubted[odd]
        positions = np.flatnonzero(odd)
        return {int(positions[i]): belief[np.array([i])] for i in np.flatnonzero(far)}

    def _absorb_limits(self, evidence: Evidence, limits: Array) -> None:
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

    def _number_type(self, survey: bool) -> type:
        """With many values, little variance is left unexplained, and rounding would swamp it."""
        return self.space.precision if survey and len(self.seen) <= _MOST_IN_SINGLE else float

    def _prior_covariance(self, few: Array, survey: bool = False) -> Comparison:
        space, kinds = self.space, len(self.space.names)
        if survey:
            similarities = space.surveyed(self.weights[:kinds], few)
        else:
            similarities = space.combined(self.weights[:kinds], few, few is self.seen.rows)
        slopes = (space.trends[few] * self.weights[kinds:-2]).astype(self._number_type(survey))

        def compare(many: Rows) -> Array:
            covariance: Array = slopes @ space.trends[many].astype(slopes.dtype, copy=False).T
            covariance += similarities(many)
            covariance += PRIOR.offset
            others = space.order[many]
            twice = np.flatnonzero(np.isin(others, space.order[few]))
            covariance[:, twice] += self.weights[-2] * (space.order[few, None] == others[twice])
            return covariance

        return compare

    @cached_property
    def _readout(self) -> Array:
        """Turns covariances with the seen into the mean, and the roots of the explained variance.

        A sum of squares, unlike a product with the precision matrix, survives single precision.
        """
        return np.vstack([self._solved, np.linalg.cholesky(self._precision).T])

    def _latent(self, parts: Sequence[Rows], survey: bool) -> Array:
        """The mean and the variance for the rows of all the parts."""
        space, kinds = self.space, len(self.space.names)
        covariance = self._prior_covariance(self.seen.rows, survey)
        readout: Array = self._readout.astype(self._number_type(survey), copy=False)

        def moments(rows: Rows) -> Array:
            read = readout @ covariance(rows)
            variance = space.trends[rows] ** 2 @ self.weights[kinds:-2]
            variance += space.own[rows] @ self.weights[:kinds] + self.weights[-2] + PRIOR.offset
            return np.array([read[0], variance - squared_lengths(read[1:].T)])

        return np.concatenate(in_threads(moments, parts, "Predicting"), axis=1)

    def predict(self, rows: Array) -> Prediction:
        with one_thread():
            if len(rows) <= _SURVEY_FROM * len(self.space):
                parts = [rows[block] for block in blocks(len(rows), len(self.seen))]
                return self._prediction(*self._latent(parts, False))
            # No cached_property: on Python 3.11 its lock would hold up every other user's model.
            if self._survey is None:
                whole = blocks(len(self.space), len(self.seen))
                self._survey = self._prediction(*self._latent(whole, True))
        return self._survey[rows]

    def on(self, larger: Space) -> "DefaultGP":
        """The same fit, in a space with more molecules after these."""
        model = copy(self)
        model.space, model._survey = larger, None
        return model

    def _prediction(self, mean: Array, variance: Array) -> Prediction:
        noise_sd = np.sqrt(self._inflation * (self.weights[-1] + NOISE_FLOOR))
        latent_sd = np.sqrt(self._inflation * variance.clip(1e-10))
        return Prediction(mean, latent_sd, noise_sd, self.scale, self.freedom)

    def covariance(self, rows: Array) -> "JointBelief":
        return JointBelief(self, rows)

    def leave_one_out(self, groups: Array) -> Prediction:
        mean, variance = left_out(self._precision, self._targets, groups)
        return self._prediction(mean, variance - self.weights[-1] - self._extra)

    def contributions(self) -> dict[str, float]:
        """Each descriptor's share of the variation in the predictions, largest first."""
        rows, kinds = self.seen.rows, len(self.space.names)
        smooth = self.weights[:kinds, None] * (self.space.among(rows) @ self._solved)
        trends = self.space.trends[rows]
        linear = trends * (self.weights[kinds:-2] * (self._solved @ trends))
        parts: dict[str, Array] = {}
        for name, part in zip(
            [*self.space.names, *self.space.trend_names], [*smooth, *linear.T], strict=True
        ):
            parts[name] = parts.get(name, 0) + part
        total = sum(part.std() for part in parts.values()) or 1.0
        return dict(
            sorted(((n, float(p.std() / total)) for n, p in parts.items()), key=lambda s: -s[1])
        )


class JointBelief:
    """How the model's errors about some molecules go together."""

    def __init__(self, gp: DefaultGP, rows: Array) -> None:
        self._gp, self._rows = gp, rows
        self._cross = gp._prior_covariance(gp.seen.rows)(rows)

    def covariance(self, positions: Array) -> Array:
        """Between the molecules at these positions and all of them, on the model's scale."""
        gp = self._gp
        prior = gp._prior_covariance(self._rows[positions])(self._rows)
        explained = self._cross[:, positions].T @ gp._precision @ self._cross
        return np.asarray(gp._inflation * (prior - explained))
