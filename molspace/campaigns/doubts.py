"""What a chemist should check: values that look like slips, and a scale that looks wrong."""

from dataclasses import dataclass

import numpy as np

from molspace.campaigns.beliefs import Beliefs, forecasts
from molspace.campaigns.records import Forecast
from molspace.campaigns.settings import Objective


def better_on_log_scale(beliefs: Beliefs) -> list[Objective]:
    """Those with widely spread positive values, whose next interval is partly negative."""
    pending = [beliefs.library.row_of[e.molecule] for e in beliefs.experiments if e.is_pending]
    found = []
    for upcoming in beliefs.forecasts(np.array(pending[:1], int)):
        for name, forecast in upcoming.items():
            values = beliefs.seen(objective := beliefs.settings.objective(name)).values
            if forecast.low < 0 < 10 * values.min() <= values.max():
                found.append(objective)
    return found


@dataclass(frozen=True)
class Flag:
    """A value far outside `expected`, the interval that the other values give for it."""

    experiment: int
    objective: str
    expected: Forecast
    text: str


def flags(beliefs: Beliefs) -> list[Flag]:
    found = []
    for objective in beliefs.settings.objectives:
        readings = beliefs.readings(objective)
        if not beliefs.seen(objective).can_predict:
            continue
        model = beliefs.default_model(objective)
        for position, belief in model.suspects.items():
            row, reading = readings[position]
            expected = Forecast(*forecasts(belief, objective.scale)[0].tolist())
            text = (
                f"Check {beliefs.library.labels[row]}: its {objective.name} of {reading} is "
                f"saved, but far from the expected {expected.describe(objective)}."
            )
            if model.doubted[position]:
                text += " For now, the model gives it little weight."
            found += [
                Flag(e.number, objective.name, expected, text)
                for e in beliefs.experiments
                if e.molecule == beliefs.library.ids[row]
                and e.result.readings.get(objective.name) == reading
            ]
    return found
