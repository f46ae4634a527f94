"""Where a campaign stands: its best molecules, and whether to go on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.campaigns.beliefs import Beliefs, aim_of, from_model, to_model
from molspace.campaigns.reasons import percent
from molspace.campaigns.recommend import allowed, open_rows, published_scores
from molspace.campaigns.settings import Objective
from molspace.models.linalg import one_thread
from molspace.search.pareto import on_front
from molspace.search.stopping import FEWEST_TO_STOP, STOP_BELOW, chance_of_better

_PAPER_THRESHOLD = 1e-3


@dataclass(frozen=True)
class Advice:
    stop: bool
    text: str
    chance: float | None = None


def advice(beliefs: Beliefs) -> Advice:
    settings = beliefs.settings
    objective, library = settings.objective(), beliefs.library
    pending = [library.row_of[e.molecule] for e in beliefs.experiments if e.is_pending]
    rows = np.concatenate([open_rows(beliefs), pending]).astype(int)
    if not len(rows):
        return Advice(True, "Every candidate has been tried.")
    count = len(np.unique(beliefs.seen(objective).rows))
    if settings.strategy == "paper":
        gain = np.exp(published_scores(beliefs, rows).max()) if count > 1 else np.inf
        stop = bool(gain < _PAPER_THRESHOLD)
        verdict = (
            "stop: no expected improvement reaches"
            if stop
            else "go on: it stops when expected improvement is under"
        )
        return Advice(
            stop, f"The paper's rule says {verdict} {_PAPER_THRESHOLD} standard deviations."
        )
    if not settings.is_simple:
        return _goal_advice(beliefs)
    if count < FEWEST_TO_STOP or not beliefs.seen(objective).can_rank:
        return Advice(
            False,
            f"Go on: advice on stopping needs {FEWEST_TO_STOP} molecules whose values differ.",
        )
    with one_thread():
        chance, bar = chance_of_better(
            beliefs.default_model(objective), rows, aim_of(objective).sign
        )
    side = "above" if objective.goal == "max" else "below"
    odds = (
        f"that an unmeasured molecule is {side} {objective.show(from_model(bar, objective.scale))}"
    )
    if beliefs.default_model(objective).doubted.any():
        odds += ", with the flagged values set aside,"
    verdict = "You can stop" if chance < STOP_BELOW else "Go on"
    return Advice(
        chance < STOP_BELOW, f"{verdict}: the chance {odds} is {percent(chance)}.", chance
    )


def _goal_advice(beliefs: Beliefs) -> Advice:
    best, optimised = best_measured(beliefs), beliefs.settings.optimised
    if best.empty:
        return Advice(
            False, "Go on: no molecule has every property measured and within its limits yet."
        )
    if all(o.goal == "target" and not _merits(best, o).min() for o in optimised):
        return Advice(
            True, f"The target is met by {len(best)} of the molecules. Go on only to find more."
        )
    if len(optimised) > 1:
        return Advice(
            False, f"{len(best)} molecules are on the Pareto front. Stop when one is good enough."
        )
    return Advice(False, "Stop when the best measured molecule is good enough for you.")


def measured_means(beliefs: Beliefs) -> pd.DataFrame:
    """By molecule, the mean of its replicates on each objective's scale.

    A detection limit counts only where the molecule has no number, and then as the limit itself.
    """
    columns = {}
    for objective in beliefs.settings.objectives:
        seen = beliefs.seen(objective)
        exact = seen.bounds == 0
        seen = seen[exact | ~np.isin(seen.rows, seen.rows[exact])]
        rows, group = np.unique(seen.rows, return_inverse=True)
        means = np.bincount(group, seen.values) / np.bincount(group)
        ids = [beliefs.library.ids[row] for row in rows]
        columns[objective.name] = pd.Series(from_model(means, objective.scale), ids, float)
    return pd.DataFrame(columns).rename_axis("molecule")


def _merits(means: pd.DataFrame, objective: Objective) -> Array:
    return aim_of(objective).merit(to_model(means[objective.name].to_numpy(), objective.scale))


def best_measured(beliefs: Beliefs) -> pd.DataFrame:
    """The measured molecules within the limits that no other beats: with one goal, the best."""
    means = measured_means(beliefs).dropna()
    for objective in beliefs.settings.objectives:
        aim = aim_of(objective)
        values = to_model(means[objective.name].to_numpy(), objective.scale)
        means = means[aim.allows(values) & ~means.index.isin(_only_ruled_out(beliefs, objective))]
    return means[on_front(np.column_stack([_merits(means, o) for o in beliefs.settings.optimised]))]


def _only_ruled_out(beliefs: Beliefs, objective: Objective) -> set[str]:
    """Molecules that have nothing but inconclusive detection limits."""
    readings = beliefs.readings(objective)
    shown = {row for row, reading in readings if reading.bound not in objective.inconclusive_bounds}
    return {beliefs.library.ids[row] for row, _ in readings if row not in shown}


def eligible(beliefs: Beliefs) -> Array:
    """Whether each molecule passes the filters, and is predicted to keep within the limits."""
    fine, rows = allowed(beliefs.library, beliefs.settings), np.arange(len(beliefs.library))
    for limited in beliefs.settings.objectives:
        if limited.has_limits and beliefs.seen(limited).can_predict:
            fine &= aim_of(limited).allows(beliefs.model(limited).predict(rows).values)
    return fine


def ranking(beliefs: Beliefs, objective: Objective, count: int | None = None) -> Array:
    """The library's rows, or `count` of them: the `eligible` first, by their prediction."""
    rows, fine = np.arange(len(beliefs.library)), eligible(beliefs)
    merits = aim_of(objective).merit(beliefs.model(objective).predict(rows).values)
    if count and fine.sum() > count:
        rows = np.flatnonzero(fine & ~(merits < np.partition(merits[fine], -count)[-count]))
    return rows[np.lexsort((beliefs.order[rows], -merits[rows], ~fine[rows]))[:count]]


def in_words(beliefs: Beliefs, objective: Objective, means: pd.Series) -> str:
    """A value from a row of `measured_means`, saying so if it is only a detection limit."""
    seen = beliefs.seen(objective)
    sides = set(seen.bounds[seen.rows == beliefs.library.row_of[means.name]].tolist())
    bound = "" if 0 in sides else "below " if -1 in sides else "above "
    return bound + objective.show(means[objective.name], 6)


def standings(beliefs: Beliefs) -> dict[str, str]:
    """The best measured and the best predicted molecule, in words."""
    settings, library, best = beliefs.settings, beliefs.library, best_measured(beliefs)
    lines = {}
    if best.empty and len(measured_means(beliefs)) and not settings.is_simple:
        lines["Best measured"] = "None yet has every property measured and within its limits."
    if len(settings.optimised) > 1:
        return {"Best measured": f"{len(best)} on the Pareto front"} if len(best) else lines
    objective = settings.optimised[0]
    if len(best):
        value = in_words(beliefs, objective, best.iloc[0])
        lines["Best measured"] = f"{library.label(best.index[0])}: {value}"
    if beliefs.seen(objective).can_predict:
        top = ranking(beliefs, objective, 1)
        forecast = beliefs.forecasts(top)[0][objective.name]
        lines["Best predicted"] = f"{library.labels[top[0]]}: {forecast.describe(objective)}"
    return lines
