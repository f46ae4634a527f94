"""Bring molecules and values into a campaign from a library or from another campaign."""

from dataclasses import replace
from itertools import count

import numpy as np

from molspace.campaigns.binding import XTB_OBJECTIVES
from molspace.campaigns.outcomes import same_unit
from molspace.campaigns.records import MAX_EXPERIMENTS, Reading, Result, State
from molspace.campaigns.results_file import Row
from molspace.campaigns.settings import Objective, Settings
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.lookup import rows_by
from molspace.libraries.profiling import PREDICTED, teacher_for, with_profiles
from molspace.tables.reading import heading_key, split_unit


def counterpart(pool: Library, other: Library, row: int) -> str | None:
    """The id in `pool` of a molecule of `other`, by structure, or else by id and profile."""
    same_id = pool.row_of.get(other.ids[row])
    if same_id is not None and pool.smiles[same_id] == other.smiles[row]:
        same_profile = np.array_equal(pool.sigma[same_id], other.sigma[row], equal_nan=True)
        if other.smiles[row] or same_profile:
            return pool.ids[same_id]
    rows = rows_by(pool, "smiles").get(other.smiles[row])
    return pool.ids[rows[0]] if rows else None


def merged(pool: Library, other: Library) -> tuple[Library, list[int]]:
    """`pool` and then the molecules of `other` that it lacks, and the rows of `other`'s in it."""
    found = [counterpart(pool, other, row) for row in range(len(other))]
    places = count(len(pool))
    rows = [next(places) if molecule is None else pool.row_of[molecule] for molecule in found]
    if None not in found:
        return pool, rows
    added, teacher = other.subset(np.flatnonzero(np.array(rows) >= len(pool))), teacher_for(pool)
    # A profile from the user's file stays; a predicted one must be of the pool's own kind.
    sources = added.molecules.profile_source
    kept = sources.str.contains("file|table") | (sources == f"{PREDICTED} from {teacher.name}")
    kept |= sources.isin(teacher.molecules.profile_source.unique()) | (added.molecules.smiles == "")
    added = replace(added, sigma=np.where(kept.to_numpy()[:, None], added.sigma, np.nan))
    return pool.joined(with_profiles(added, teacher)), rows


def _check_comparable(name: str, unit: str, objective: Objective) -> None:
    if unit and objective.unit and not same_unit(unit, objective.unit):
        raise MolspaceError(f"{name} is in {unit}, and {objective.name} in {objective.unit}.")
    if objective.name in XTB_OBJECTIVES.values() and name != objective.name:
        raise MolspaceError(
            f"{name} and {objective.name} come from different methods and do not mix."
        )


def known_rows(pool: Library, column: str, objective: Objective) -> list[Row]:
    """A library's own values as results."""
    column, values = pool.column(column), pool.values(column)
    _check_comparable(*split_unit(column), objective)
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) > MAX_EXPERIMENTS:
        raise MolspaceError(
            f"'{column}' has more values than a campaign holds, {MAX_EXPERIMENTS:,}."
        )
    note = f"known value: {column}"
    results = (Result("measured", {objective.name: Reading(float(values[r]))}, note) for r in rows)
    return [Row(int(r) + 1, pool.ids[r], result) for r, result in zip(rows, results, strict=True)]


def earlier_rows(
    earlier: State, its_pool: Library, pool: Library, settings: Settings
) -> tuple[Library, list[Row]]:
    """A pool with another campaign's molecules, and its results for the shared properties."""
    ours = {heading_key(objective.name): objective for objective in settings.objectives}
    shared = {
        o.name: ours[key]
        for o in earlier.settings.objectives
        if (key := heading_key(o.name)) in ours
    }
    if not shared:
        raise MolspaceError(f"'{earlier.header.name}' measured no property of the same name.")
    for name, objective in shared.items():
        _check_comparable(name, earlier.settings.objective(name).unit, objective)
    if not earlier.finished:
        raise MolspaceError(f"'{earlier.header.name}' has no results yet.")
    tried = its_pool.subset(sorted({its_pool.row_of[e.molecule] for e in earlier.finished}))
    pool, places = merged(pool, tried)
    rows = []
    for experiment in earlier.finished:
        result = experiment.result
        readings = {
            shared[n].name: reading for n, reading in result.readings.items() if n in shared
        }
        molecule = pool.ids[places[tried.row_of[experiment.molecule]]]
        if readings or result.status != "measured":
            rows.append(Row(experiment.number, molecule, replace(result, readings=readings)))
    return pool, rows
