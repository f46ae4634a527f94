"""What must hold of a campaign after any change, checked before the change is saved."""

from molspace.campaigns.recommend import allowed
from molspace.campaigns.records import State
from molspace.campaigns.settings import Settings
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.spaces import dense_features


def check_settings(settings: Settings, pool: Library) -> None:
    if settings.strategy == "paper":
        dense_features(pool, "profile")
    if settings.cost_column and (pool.values(settings.cost_column) < 0).any():
        raise MolspaceError(f"'{settings.cost_column}' has negative values, so it is no cost.")
    if not allowed(pool, settings).any():
        raise MolspaceError("No molecule passes these filters. Loosen them.")


def check_results(state: State, pool: Library) -> None:
    for experiment in state.experiments:
        if experiment.molecule not in pool.row_of:
            raise MolspaceError(
                f"Experiment {experiment.number} is on a molecule that would be gone."
            )
    for objective in state.settings.objectives:
        for experiment in state.experiments if objective.scale == "log" else ():
            if reading := experiment.result.readings.get(objective.name):
                try:
                    reading.check_scale(objective)
                except MolspaceError as error:
                    raise MolspaceError(f"{pool.label(experiment.molecule)}: {error}") from error
