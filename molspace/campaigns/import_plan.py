"""What importing some rows of results would do, so that repeating an import doubles nothing."""

from collections import defaultdict
from dataclasses import dataclass, replace

from molspace.campaigns.edits import refreshed, updated, with_results
from molspace.campaigns.records import Experiment, Result, State
from molspace.campaigns.results_file import Row
from molspace.errors import MolspaceError


@dataclass(frozen=True)
class Plan:
    """What importing would do: an outcome for each row, and the state that results."""

    rows: list[Row]
    outcomes: list[str]
    state: State

    @property
    def changes(self) -> int:
        return sum(outcome.startswith(("new", "adds")) for outcome in self.outcomes)

    def check(self) -> None:
        if faults := [f"Line {row.line}: {row.fault}" for row in self.rows if row.fault]:
            more = [f"and {len(faults) - 50} more."] if len(faults) > 50 else []
            raise MolspaceError("\n".join(["Nothing was imported.", *faults[:50], *more]))
        if not any(row.result for row in self.rows):
            raise MolspaceError("Nothing was imported: no row has a value.")


def plan_import(state: State, rows: list[Row], today: str) -> Plan:
    """Each recorded experiment accounts for one equal row, so replicates in a file all count."""
    unmatched = defaultdict(list)
    for experiment in state.finished:
        unmatched[experiment.molecule].append(experiment)
    outcomes = ["problem" if row.fault else "new" if row.result else "no value" for row in rows]
    completed = []
    # Equal rows claim their experiments before rows that would add a property to one.
    for outcome, matches in (("already recorded", _repeats), ("adds a value", _extends)):
        for position, row in enumerate(rows):
            if outcomes[position] != "new" or row.result is None:
                continue
            for experiment in unmatched[row.molecule]:
                if matches(row.result, experiment):
                    unmatched[row.molecule].remove(experiment)
                    outcomes[position] = outcome
                    if matches is _extends:
                        result = replace(experiment.result, readings=row.result.readings)
                        completed.append(replace(experiment, result=result, imported=row.result))
                    break
    new = [
        (r.molecule, r.result)
        for r, o in zip(rows, outcomes, strict=True)
        if r.result and o == "new"
    ]
    tried = {experiment.molecule for experiment in state.finished}
    for position, row in enumerate(rows):
        if outcomes[position] == "new" and row.molecule in tried:
            outcomes[position] = "new, beside an earlier result"
    if new or completed:
        state = refreshed(with_results(updated(state, completed), new, today, imported=True))
    return Plan(rows, outcomes, state)


def _holds(larger: Result, smaller: Result) -> bool:
    """Whether `larger` says all that `smaller` does."""
    return larger.status == smaller.status and all(
        (other := larger.readings.get(name)) and reading in (other, replace(other, error=None))
        for name, reading in smaller.readings.items()
    )


def _same_day(row: Result, experiment: Experiment) -> bool:
    """A typed result is dated when it was typed, which says nothing of when it was measured."""
    known = experiment.imported and experiment.imported.date
    return not row.date or not known or row.date in (known, experiment.result.date)


def _repeats(row: Result, experiment: Experiment) -> bool:
    known = filter(None, (experiment.result, experiment.imported))
    return _same_day(row, experiment) and any(_holds(result, row) for result in known)


def _extends(row: Result, experiment: Experiment) -> bool:
    return _same_day(row, experiment) and _holds(row, experiment.result)
