"""Turn chosen rows into suggestions: with a forecast, an expected gain, and a sentence on why."""

import numpy as np
from scipy.special import ndtri

from molspace.arrays import Array
from molspace.campaigns.beliefs import Beliefs, aim_of, from_model
from molspace.campaigns.records import Suggestion
from molspace.campaigns.settings import Objective
from molspace.models.default_gp import DefaultGP

_QUANTILES = ndtri((np.arange(200) + 0.5) / 200)


def percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"about {chance:.0%}"


def explained(beliefs: Beliefs, rows: Array) -> list[Suggestion]:
    settings, forecasts = beliefs.settings, beliefs.forecasts(rows)
    gains: list[float | None] = [None] * len(rows)
    if not forecasts[0]:
        reasons = [_opening_reason(beliefs, position) for position in range(len(rows))]
    elif len(settings.optimised) > 1 or settings.optimised[0].name not in forecasts[0]:
        reasons = ["It offers the most towards a better trade-off between the properties."] * len(
            rows
        )
    else:
        reasons, gains = _single_goal(beliefs, settings.optimised[0], rows)
    if forecasts[0] and any(objective.has_limits for objective in settings.objectives):
        reasons = [
            f"{reason} Its chance of staying within your limits counts too." for reason in reasons
        ]
    if settings.cost_column:
        reasons = [f"{reason} This is weighed against its cost." for reason in reasons]
    molecules = [beliefs.library.ids[row] for row in rows]
    return list(map(Suggestion, molecules, reasons, forecasts, gains))


def _opening_reason(beliefs: Beliefs, position: int) -> str:
    if not beliefs.experiments and not position:
        return "It is an ordinary member of the library, which makes it a good first reference."
    if any(beliefs.seen(objective).can_rank for objective in beliefs.settings.objectives):
        return "It lies far from what is measured, in a direction that the first values favour."
    if beliefs.settings.strategy == "paper" and beliefs.seen(beliefs.settings.objective()):
        return "With one value all candidates tie, and the paper's method takes the first."
    return "It is unlike the molecules chosen so far, so it teaches the model the most."


def _single_goal(
    beliefs: Beliefs, objective: Objective, rows: Array
) -> tuple[list[str], list[float | None]]:
    aim, model = aim_of(objective), beliefs.model(objective)
    belief = model.predict(rows)
    if objective.goal == "target":
        near = -aim.merit(model.seen.values).max()
        where = "nearer the target than any so far" if near else "within the target"
        chances = np.exp(aim.log_chance_within(belief, near))
        return [f"Its chance of landing {where} is {percent(c)}." for c in chances], [None] * len(
            rows
        )
    values = (
        model.seen.values[~model.doubted] if isinstance(model, DefaultGP) else model.seen.values
    )
    aside = " (flagged values aside)" * (len(values) < len(model.seen))
    best = aim.sign * (aim.sign * values[aim.allows(values) | ~aim.allows(values).any()]).max()
    below = belief.quantiles_of(np.full(len(rows), best))
    outcomes = belief.scale.inverse(belief.centre + belief.measurement_sd * _QUANTILES[:, None])
    record = from_model(best, objective.scale)
    gains = (aim.sign * (from_model(outcomes, objective.scale) - record)).clip(0).mean(0)
    reasons = []
    for chance in 1 - below if aim.sign > 0 else below:
        lead = (
            "The model expects it to beat"
            if chance > 0.5
            else "It is uncertain enough that it could beat"
        )
        reasons.append(
            f"{lead} the best so far{aside}, {objective.show(record)}; the chance is "
            f"{percent(chance)}."
        )
    return reasons, gains.tolist()
