"""What to measure next. Live campaigns, backtests and lessons all call `recommend`."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import log_ndtr

from molspace.arrays import Array
from molspace.campaigns.beliefs import Beliefs, aim_of
from molspace.campaigns.reasons import explained
from molspace.campaigns.records import Experiment, Suggestion
from molspace.campaigns.settings import Settings
from molspace.errors import MolspaceError
from molspace.libraries.filters import passing
from molspace.libraries.library import Library
from molspace.libraries.shapes import library_images
from molspace.libraries.spaces import content_order, space_of
from molspace.models.linalg import one_thread
from molspace.search.acquisition import log_expected_improvement
from molspace.search.batches import best_first, choose_batch

MAX_BATCH = 1_000
_MOST_AVERSION = 12


class PoolExhausted(MolspaceError):
    """No candidate is left to suggest."""


def recommend(
    library: Library, settings: Settings, experiments: Sequence[Experiment], count: int = 1
) -> list[Suggestion]:
    """Up to `count` molecules, fewer if the pool runs out. Equal inputs give equal answers."""
    if not 1 <= count <= MAX_BATCH:
        raise MolspaceError(f"Ask for 1 to {MAX_BATCH:,} molecules at a time.")
    beliefs = Beliefs(library, settings, experiments)
    candidates = open_rows(beliefs)
    if not len(candidates):
        waiting = sum(experiment.is_pending for experiment in experiments)
        raise PoolExhausted(
            "No molecule is left to suggest: each has a result, is pending or is filtered out. "
            + (f"Record the {waiting} pending, add" if waiting else "Add")
            + " molecules, or loosen the filters."
        )
    count = min(count, len(candidates))
    tie_break = _tie_break(library, settings.seed)
    if settings.strategy == "random":
        rows = candidates[best_first(np.zeros(len(candidates)), tie_break[candidates], count)]
        return [Suggestion(library.ids[row], "It was picked at random.") for row in rows]
    with one_thread(len(experiments)):
        if settings.strategy != "default" and len(beliefs.seen(settings.objective())):
            # The paper takes the first row of a tie.
            rows = candidates[best_first(published_scores(beliefs, candidates), candidates, count)]
        else:
            rows = np.array(_default_rows(beliefs, candidates, count, tie_break))
        return explained(beliefs, rows)


@lru_cache(maxsize=4)
def _tie_break(library: Library, seed: int) -> Array:
    return np.random.default_rng(seed).permutation(len(library))[content_order(library)]


def warm_up(library: Library, settings: Settings) -> None:
    """Compute, and so cache, what `recommend` needs to know of the library."""
    allowed(library, settings)
    if settings.strategy in ("default", "paper-images"):
        space_of(library, settings.representations)


def look_ahead(beliefs: Beliefs) -> None:
    """While the pending molecules are measured, compare them with the pool for the next fit."""
    modelled = any(beliefs.seen(o).can_predict for o in beliefs.settings.objectives)
    if modelled and beliefs.settings.strategy == "default":
        tried = (e for e in beliefs.experiments if e.is_pending or e.result.readings)
        rows = np.array([beliefs.library.row_of[e.molecule] for e in tried], int)
        with one_thread():
            space_of(beliefs.library, beliefs.settings.representations).keep(rows)


def allowed(library: Library, settings: Settings) -> Array:
    """Whether each molecule passes the filters, and has what the settings need of it."""
    mask = passing(library, settings.filters).copy()
    if settings.cost_column:
        mask &= library.values(settings.cost_column) >= 0
    if settings.strategy == "paper":
        mask &= library.has_profile
    if settings.strategy == "paper-images":
        mask &= library_images(library)[1]
    return mask


def open_rows(beliefs: Beliefs) -> Array:
    """The candidates: allowed, and neither tried nor pending."""
    mask = allowed(beliefs.library, beliefs.settings)
    mask[[beliefs.library.row_of[experiment.molecule] for experiment in beliefs.experiments]] = (
        False
    )
    return np.flatnonzero(mask)


def published_scores(beliefs: Beliefs, rows: Array) -> Array:
    """The first paper's log expected improvement, or the second's plain prediction."""
    objective = beliefs.settings.objective()
    model, sign = beliefs.model(objective), aim_of(objective).sign
    belief = model.predict(rows)
    if beliefs.settings.strategy == "paper-images":
        return sign * belief.centre
    best = (sign * belief.scale.forward(model.seen.values)).max()
    return log_expected_improvement(sign * belief.centre - best, belief.measurement_sd)


def _default_rows(beliefs: Beliefs, candidates: Array, count: int, tie_break: Array) -> list[int]:
    settings, row_of = beliefs.settings, beliefs.library.row_of
    informed = [o for o in settings.objectives if beliefs.seen(o).can_rank]
    aims = [aim_of(objective) for objective in informed]
    models = [beliefs.default_model(objective) for objective in informed or settings.objectives[:1]]
    pending = [row_of[e.molecule] for e in beliefs.experiments if e.is_pending]
    under_way = sorted(pending, key=lambda row: beliefs.order[row])
    bonus = _bonus(beliefs, candidates)
    first = []
    if not under_way and not any(len(model.seen) for model in models):
        # An ordinary molecule anchors the scale; the unusual ones follow by themselves.
        ordinary = bonus[candidates] - np.log1p((models[0].space.trends[candidates] ** 2).sum(1))
        typical = candidates[best_first(ordinary, tie_break[candidates], len(candidates) // 4 + 1)]
        first = [int(typical[tie_break[typical].argmin()])]
        candidates, count = candidates[candidates != first[0]], count - 1
    if not count:
        return first
    started = np.array(under_way + first, int)
    rest = choose_batch(
        models, aims, candidates, started, count, bonus, tie_break, settings.exploration
    )
    return first + rest


def _bonus(beliefs: Beliefs, candidates: Array) -> Array:
    """What is added to each row's log worth: for being cheap, and for being likely to work."""
    bonus = np.zeros(len(beliefs.library))
    if beliefs.settings.cost_column:
        costs = beliefs.library.values(beliefs.settings.cost_column)[candidates]
        # Even a free molecule takes someone's time.
        bonus[candidates] -= np.log(costs + (0.05 * np.median(costs) or 1))
    if model := beliefs.success_model():
        belief = model.predict(candidates)
        # The goal's model learns nothing from a failure and would keep asking, so each adds
        # aversion.
        aversion = min(1 + (model.seen.values < 0).sum(), _MOST_AVERSION)
        bonus[candidates] += aversion * log_ndtr(belief.centre / belief.measurement_sd)
    return bonus
