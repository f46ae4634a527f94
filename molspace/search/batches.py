"""Choose several molecules at once, unlike each other and unlike those already under way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from molspace.arrays import Array
from molspace.models.default_gp import DefaultGP
from molspace.models.prediction import Prediction
from molspace.search.goals import Aim, log_worth

_SHORTLIST, _CLOSE_RIVALS = 2_000, 200
# Intervals are widened to be honest, and searching with all of that width explores too much.
_BALANCED = 0.65


def best_first(scores: Array, tie_break: Array, count: int) -> Array:
    """Positions of the highest scores, rounded so that the last bits of a sum decide no tie."""
    scores = np.nan_to_num(scores, nan=-np.inf, neginf=-np.inf).round(7)
    cutoff = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    near = np.flatnonzero(scores >= cutoff)
    return np.asarray(near[np.lexsort((tie_break[near], -scores[near]))[:count]])


def _error_correlation(models: Sequence[DefaultGP]) -> Array:
    """Of the models' leave-one-out errors, drawn towards zero while they share few molecules."""
    if len(models) == 1:
        return np.eye(1)
    shared = reduce(np.intersect1d, (model.seen.rows for model in models))
    if len(shared) < 4:
        return np.eye(len(models))
    errors = []
    for model in models:
        groups = np.unique(model.seen.rows, return_inverse=True)[1]
        misses = model.leave_one_out(groups).deviations(model.seen.values)
        errors.append([misses[model.seen.rows == row].mean() for row in shared])
    centred = np.array(errors) - np.mean(errors, axis=1, keepdims=True)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    correlation = unit @ unit.T * len(shared) / (len(shared) + 3)
    np.fill_diagonal(correlation, 1)
    return correlation


class _Believer:
    """Takes each chosen molecule to come out as predicted, which shrinks the doubt around it."""

    def __init__(self, model: DefaultGP, rows: Array) -> None:
        self.prediction = model.predict(rows)
        self._joint = model.covariance(rows)
        self._updates = np.zeros((0, len(rows)))

    def assume(self, position: int) -> None:
        covariance = self._joint.covariance(np.array([position]))[0]
        covariance -= self._updates[:, position] @ self._updates
        update = covariance / np.sqrt(max(covariance[position], 0) + self.prediction.noise_sd**2)
        self._updates = np.vstack([self._updates, update])
        variance = (self.prediction.latent_sd**2 - update**2).clip(1e-12)
        self.prediction = replace(self.prediction, latent_sd=np.sqrt(variance))


def choose_batch(
    models: Sequence[DefaultGP],
    aims: Sequence[Aim],
    candidates: Array,
    under_way: Array,
    count: int,
    bonus: Array,
    tie_break: Array,
    exploration: float,
) -> list[int]:
    """Rows by `log_worth` plus `bonus`; with no `aims`, the rows that the model knows least about.

    `bonus` and `tie_break` have an entry for every row of the pool.
    """
    measured = np.unique(np.concatenate([model.seen.rows for model in models]))
    known = np.column_stack([model.predict(measured).values for model in models])
    correlation = _error_correlation(models)

    def scores(beliefs: Sequence[Prediction], rows: Array) -> Array:
        if not aims:
            return np.asarray(np.log(beliefs[0].latent_sd) + bonus[rows])
        tempered = [
            replace(b, latent_sd=_BALANCED * exploration * b.latent_sd + 1e-4) for b in beliefs
        ]
        return np.asarray(log_worth(aims, tempered, known, correlation) + bonus[rows])

    def best(rows: Array, size: int) -> Array:
        worth = scores([model.predict(rows) for model in models], rows)
        return np.asarray(rows[best_first(worth, tie_break[rows], size)])

    if (count == 1 and not len(under_way)) or (aims and not exploration):
        if models[0].space.is_large:
            # Judged again in double precision, so that rounding decides no tie.
            candidates = best(candidates, count + _CLOSE_RIVALS)
        return list(best(candidates, count).tolist())

    rows = np.concatenate([under_way, best(candidates, max(_SHORTLIST, 2 * count))])
    believers = [_Believer(model, rows) for model in models]
    free = np.ones(len(rows), bool)
    chosen = []
    for step in range(len(under_way) + count):
        position = step
        if step >= len(under_way):
            worth = scores([believer.prediction for believer in believers], rows)
            position = np.flatnonzero(free)[best_first(worth[free], tie_break[rows[free]], 1)[0]]
            chosen.append(int(rows[position]))
        free[position] = False
        if len(chosen) < count:
            for believer in believers:
                believer.assume(position)
            known = np.vstack(
                [known, [b.prediction[np.array([position])].values[0] for b in believers]]
            )
    return chosen
