"""How much a candidate is worth measuring, for any mix of goals and limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import logsumexp, ndtri

from molspace.arrays import Array
from molspace.models.prediction import Prediction
from molspace.search.acquisition import log_chance_between, log_expected_improvement
from molspace.search.pareto import open_boxes

# The best candidates by the closed form are judged again by sampling; the others rank behind them.
_REFINED, _BEHIND = 100, 100.0
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)


@dataclass(frozen=True)
class Aim:
    """An objective in the numbers that its model sees."""

    goal: str
    low: float = -np.inf
    high: float = np.inf

    @property
    def sign(self) -> int:
        return -1 if self.goal == "min" else 1

    def merit(self, values: Array) -> Array:
        """Larger is better. For a target, it is minus the distance from the range."""
        if self.goal == "target":
            return np.asarray(-np.abs(values - np.clip(values, self.low, self.high)))
        return self.sign * values

    def allows(self, values: Array) -> Array:
        return np.asarray((self.goal == "target") | ((values >= self.low) & (values <= self.high)))

    def log_chance_within(self, belief: Prediction, margin: float = 0.0) -> Array:
        low, high = belief.scale.forward(np.array([self.low - margin, self.high + margin]))
        sd = belief.measurement_sd
        return log_chance_between((low - belief.centre) / sd, (high - belief.centre) / sd)

    def log_excess(self, belief: Prediction, merit: float) -> Array:
        """log E[max(0, the candidate's merit - `merit`)]."""
        if merit == np.inf or (self.goal == "target" and merit >= 0):
            return np.full(len(belief.centre), -np.inf)
        if self.goal == "target":
            chances = [self.log_chance_within(belief, -merit * (1 + x) / 2) for x in _NODES]
            return np.asarray(logsumexp(chances, axis=0, b=_NODE_WEIGHTS[:, None] * -merit / 2))
        gain = self.sign * (belief.centre - belief.scale.forward(self.sign * merit))
        return log_expected_improvement(gain, belief.latent_sd)


def log_worth(
    aims: Sequence[Aim], beliefs: Sequence[Prediction], known: Array, correlation: Array
) -> Array:
    """Expected gain in hypervolume over `known` (molecules × aims), times the chance of the limits.

    With one aim to optimise, that is expected improvement. `correlation` is between the errors of
    the aims' models.
    """
    worth = np.zeros(len(beliefs[0].centre))
    for aim, belief in zip(aims, beliefs, strict=True):
        if aim.goal != "target" and (aim.low, aim.high) != (-np.inf, np.inf):
            worth += aim.log_chance_within(belief)
    optimised = [i for i, aim in enumerate(aims) if aim.goal != "limit"]
    allowed = np.all(
        [aim.allows(values) for aim, values in zip(aims, known.T, strict=True)], axis=0
    )
    if not optimised or not allowed.any():
        return worth
    aims, beliefs = [aims[i] for i in optimised], [beliefs[i] for i in optimised]
    merits = np.column_stack(
        [aim.merit(known[:, i]) for aim, i in zip(aims, optimised, strict=True)]
    )
    if all(aim.goal == "target" for aim in aims) and (merits[allowed] == 0).all(1).any():
        # The target is met and cannot be bettered, so look for more molecules that meet it.
        return np.asarray(worth + sum(map(Aim.log_chance_within, aims, beliefs)))
    if len(aims) == 1:
        return worth + aims[0].log_excess(beliefs[0], merits[allowed].max())
    floor = merits.min(0) - 0.1 * np.ptp(merits, axis=0) - 1e-12
    boxes = open_boxes(merits[allowed], floor)
    rough = worth + _log_hypervolume_gain(aims, beliefs, *boxes)
    top = np.flatnonzero(rough >= np.sort(rough)[-_REFINED:][0])[: 4 * _REFINED]
    joint = correlation[np.ix_(optimised, optimised)]
    gains = _sampled_gains(aims, [belief[top] for belief in beliefs], joint, *boxes)
    refined = rough - _BEHIND
    refined[top] = np.logaddexp(refined[top], worth[top] + np.log(gains.clip(1e-300)))
    return refined


def _log_hypervolume_gain(
    aims: Sequence[Aim], beliefs: Sequence[Prediction], lower: Array, upper: Array
) -> Array:
    """As if the properties were independent, when each box gives a product of their factors."""
    factors = []
    for aim, belief, low, high in zip(aims, beliefs, lower.T, upper.T, strict=True):
        levels = np.unique([low, high])
        excess = np.exp([aim.log_excess(belief, level) for level in levels])
        factors.append((excess, np.searchsorted(levels, low), np.searchsorted(levels, high)))
    gain = np.zeros(len(beliefs[0].centre))
    step = max(1, 2_000_000 // len(gain))
    for start in range(0, len(lower), step):
        boxes = slice(start, start + step)
        sides = [excess[low[boxes]] - excess[high[boxes]] for excess, low, high in factors]
        gain += np.prod(sides, axis=0).sum(0)
    return np.asarray(np.log(gain.clip(1e-300)))


def _sampled_gains(
    aims: Sequence[Aim],
    beliefs: Sequence[Prediction],
    correlation: Array,
    lower: Array,
    upper: Array,
) -> Array:
    """Where two properties pull against each other, being lucky in both is rarer than by chance."""
    draws = _normal_draws(len(aims)) @ np.linalg.cholesky(correlation).T
    merits = [
        aim.merit(belief.scale.inverse(belief.centre[:, None] + belief.latent_sd[:, None] * z))
        for aim, belief, z in zip(aims, beliefs, draws.T, strict=True)
    ]
    outcomes, gains = np.reshape(merits, (len(aims), -1)), np.zeros(merits[0].size)
    for low, high in zip(lower[..., None], upper[..., None], strict=True):
        gains += (np.minimum(outcomes, high) - low).clip(0).prod(0)
    return gains.reshape(-1, len(draws)).mean(1)


@cache
def _normal_draws(dimensions: int) -> Array:
    from scipy.stats import qmc

    return ndtri(qmc.Sobol(dimensions, seed=0).random(128))
