"""What a campaign can say about any molecule."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from molspace.campaigns.beliefs import Beliefs, forecasts
from molspace.campaigns.records import Forecast
from molspace.campaigns.review import eligible, measured_means, ranking
from molspace.campaigns.settings import Settings
from molspace.errors import MolspaceError
from molspace.libraries.lookup import find, find_all
from molspace.libraries.spaces import space_of
from molspace.models.observations import FEWEST_TO_PREDICT

NO_PREDICTION = f"No prediction yet: the model needs values for {FEWEST_TO_PREDICT} molecules."


def prediction_table(
    beliefs: Beliefs, molecules: Iterable[object] | None, objective_name: str | None
) -> pd.DataFrame:
    library, objective = beliefs.library, beliefs.settings.objective(objective_name)
    ids = library.ids if molecules is None else find_all(library, molecules)
    if not beliefs.seen(objective).can_predict:
        raise MolspaceError(NO_PREDICTION)
    belief = beliefs.model(objective).predict(np.array([library.row_of[i] for i in ids], int))
    index = pd.Index(ids, name="id")
    return pd.DataFrame(forecasts(belief, objective.scale), index, ["mean", "low", "high"])


@dataclass(frozen=True)
class Answer:
    """By property, its forecast, and its predicted rank among the `rivals`, where 1 is the best.

    A molecule that is filtered out, or predicted to break a limit, is no rival and has no rank.
    """

    molecule: str
    forecasts: dict[str, Forecast]
    ranks: dict[str, int]
    similar: pd.DataFrame
    rivals: int

    def describe(self, settings: Settings) -> str:
        among = f"of the {self.rivals:,} molecules within your filters and limits"
        lines = [
            f"Predicted {name}: {forecast.describe(settings.objective(name))}"
            + (f", rank {self.ranks[name]:,} {among}." if name in self.ranks else ".")
            for name, forecast in self.forecasts.items()
        ]
        if not self.ranks and any(o.name in self.forecasts for o in settings.optimised):
            lines.append("It has no rank: it is filtered out, or predicted to break a limit.")
        return "\n".join(lines) or NO_PREDICTION


def about(beliefs: Beliefs, molecule: object) -> Answer:
    library = beliefs.library
    row = library.row_of[find(library, molecule)]
    (known,) = beliefs.forecasts(np.array([row]))
    rivals = eligible(beliefs)
    ranks = {
        objective.name: int(np.flatnonzero(ranking(beliefs, objective) == row)[0]) + 1
        for objective in beliefs.settings.optimised
        if objective.name in known and rivals[row]
    }
    similar = measured_means(beliefs).reset_index()
    rows = np.array([library.row_of[m] for m in similar.iloc[:, 0]], int)
    likeness = space_of(library, beliefs.settings.representations).likeness(row, rows).round(2)
    similar.insert(1, "name", [library.labels[r] for r in rows])
    similar.insert(2, "similarity (0 to 1)", likeness)
    nearest = similar.iloc[np.argsort(-likeness, kind="stable")[:5]]
    return Answer(library.ids[row], known, ranks, nearest, int(rivals.sum()))
