"""Let a function take the chemist's place."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from molspace.campaigns.binding import XTB_OBJECTIVES, binding_energy
from molspace.campaigns.records import Experiment
from molspace.campaigns.settings import Settings
from molspace.errors import MolspaceError, require_extra
from molspace.libraries.library import Library
from molspace.libraries.shapes import geometry_from, shape_sources
from molspace.work import in_parallel, report

# Takes a SMILES, or the id where there is none. Returns what `record` takes, or None for a failure.
Measure = Callable[[str], Any]


@dataclass(frozen=True)
class _Xtb:
    gases: tuple[str, ...]

    def __call__(self, source: str) -> tuple[Any, str]:
        try:
            geometry = geometry_from(source)
            return {
                XTB_OBJECTIVES[gas]: round(binding_energy(geometry, gas), 3) for gas in self.gases
            }, ""
        except MolspaceError as error:
            return "failed", str(error)


def measuring_function(measure: Measure | str, settings: Settings) -> Measure:
    if callable(measure):
        return measure
    gas_of = {name: gas for gas, name in XTB_OBJECTIVES.items()}
    if measure != "xtb" or any(objective.name not in gas_of for objective in settings.objectives):
        raise MolspaceError(
            f"Measure with a function, or with 'xtb' for the properties {' and '.join(gas_of)}. "
            "xTB values are not pooled with any other quantity."
        )
    require_extra("tblite.interface", "xtb")
    return _Xtb(tuple(gas_of[objective.name] for objective in settings.objectives))


def measure_all(
    function: Measure, pool: Library, experiments: Sequence[Experiment]
) -> Iterator[tuple[Experiment, Any, str]]:
    """Each experiment with its outcome and a note, as it finishes. A user's function runs alone."""
    batch = pool.subset(pool.row_of[experiment.molecule] for experiment in experiments)
    outcomes: Iterator[tuple[Any, str]]
    if isinstance(function, _Xtb):
        outcomes = in_parallel(function, shape_sources(batch))
    else:
        outcomes = ((function(s or i), "") for s, i in zip(batch.smiles, batch.ids, strict=True))
    report("Measuring", 0, len(experiments))
    for done, (experiment, (outcome, note)) in enumerate(
        zip(experiments, outcomes, strict=True), 1
    ):
        is_nan = isinstance(outcome, float) and math.isnan(outcome)
        yield experiment, "failed" if outcome is None or is_nan else outcome, note
        report("Measuring", done, len(experiments))
