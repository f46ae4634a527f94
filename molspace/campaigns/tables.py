"""A campaign's records as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from molspace.campaigns.beliefs import aim_of, to_model
from molspace.campaigns.import_plan import Plan
from molspace.campaigns.records import AuditEntry, Experiment, Reading, State
from molspace.campaigns.settings import Objective
from molspace.libraries.library import Library

_MEASUREMENT_COLUMNS = "molecule value name objective status bound error date note round experiment"


def measurement_table(state: State, pool: Library) -> pd.DataFrame:
    """A row for each value, and one without a value for each experiment that gave none."""
    rows = []
    for e in state.finished:
        for objective, r in e.result.readings.items() or [("", None)]:
            value, bound, error = (r.value, r.bound, r.error) if r else (None, "", None)
            about = (e.result.date, e.result.note, e.round, e.number)
            rows.append(
                (
                    e.molecule,
                    value,
                    pool.label(e.molecule),
                    objective,
                    e.result.status,
                    bound,
                    error,
                    *about,
                )
            )
    table = pd.DataFrame(rows, columns=_MEASUREMENT_COLUMNS.split())
    return table.astype({"value": float, "error": float})


def _identities(experiments: Sequence[Experiment], pool: Library) -> pd.DataFrame:
    rows = [pool.row_of[experiment.molecule] for experiment in experiments]
    table = (
        pool.molecules.iloc[rows][["name", "cas", "smiles"]].rename_axis("molecule").reset_index()
    )
    table.insert(0, "experiment", [experiment.number for experiment in experiments])
    return table


def _cell(reading: Reading | None) -> float | str | None:
    if reading is None:
        return None
    return f"{reading.bound}{reading.value!r}" if reading.bound else reading.value


def results_table(
    state: State, pool: Library, experiments: Sequence[Experiment] | None = None
) -> pd.DataFrame:
    """A row for each experiment, in the layout that `read_results` reads back."""
    experiments = state.finished if experiments is None else experiments
    table = _identities(experiments, pool)
    headings = {name: name for e in experiments for name in e.result.readings}
    headings |= {objective.name: objective.heading for objective in state.settings.objectives}
    for name, heading in headings.items():
        readings = [e.result.readings.get(name) for e in experiments]
        table[heading] = pd.Series(list(map(_cell, readings)), dtype=object)
        table[f"{name} error"] = pd.Series([r and r.error for r in readings], dtype=float)
    table["status"] = ["" if e.is_pending else e.result.status for e in experiments]
    table["date"] = [e.result.date for e in experiments]
    table["note"] = [e.result.note for e in experiments]
    return table


def plan_table(plan: Plan, pool: Library) -> pd.DataFrame:
    """An import's preview."""
    rows = [
        (
            row.line,
            outcome,
            row.molecule,
            row.molecule and pool.label(row.molecule),
            row.fault or str(row.result or ""),
            row.result.date if row.result else "",
        )
        for row, outcome in zip(plan.rows, plan.outcomes, strict=True)
    ]
    return pd.DataFrame(rows, columns=["line", "outcome", "id", "name", "read as", "date"])


def audit_table(trail: Sequence[AuditEntry]) -> pd.DataFrame:
    undone = {entry.undoes for entry in trail}
    rows = [(e.number, e.time, e.action, e.summary, e.number in undone) for e in trail]
    return pd.DataFrame(rows, columns=["change", "time (UTC)", "action", "summary", "undone"])


def progress_table(state: State, pool: Library, objective: Objective) -> pd.DataFrame:
    """Each value in the order of arrival, with the best so far and the gain that was expected."""
    measured = [e for e in state.finished if objective.name in e.result.readings]
    readings = [e.result.readings[objective.name] for e in measured]
    aim, best, record = aim_of(objective), [], (-np.inf, np.nan)
    for experiment, reading in zip(measured, readings, strict=True):
        merit = float(aim.merit(to_model(np.array(reading.value), objective.scale)))
        ruled_out = reading.bound in objective.inconclusive_bounds
        if merit > record[0] and not ruled_out and _within_limits(experiment, state):
            record = (merit, reading.value)
        best.append(record[1])
    return pd.DataFrame(
        {
            "measurement": np.arange(1, len(measured) + 1),
            "molecule": [e.molecule for e in measured],
            "name": [pool.label(e.molecule) for e in measured],
            "value": [reading.value for reading in readings],
            "bound": [reading.bound for reading in readings],
            "best": best,
            "improvement": pd.Series(
                [e.suggestion and e.suggestion.improvement for e in measured], dtype=float
            ),
            "round": [e.round for e in measured],
        }
    )


def _within_limits(experiment: Experiment, state: State) -> bool:
    limited = [o for o in state.settings.objectives if o.has_limits]
    readings = [experiment.result.readings.get(objective.name) for objective in limited]
    return all(
        reading
        and reading.bound not in o.inconclusive_bounds
        and aim_of(o).allows(to_model(np.array(reading.value), o.scale))
        for o, reading in zip(limited, readings, strict=True)
    )
