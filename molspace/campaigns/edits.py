"""Every change to a campaign, as a pure function from one state to the next."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from molspace.campaigns.outcomes import same_unit
from molspace.campaigns.records import (
    MAX_EXPERIMENTS,
    AuditEntry,
    Difference,
    Experiment,
    Result,
    State,
    Suggestion,
)
from molspace.campaigns.settings import Settings
from molspace.errors import MolspaceError
from molspace.tables.reading import heading_key

# Undo passes over these: they hold nothing that the user typed.
NOT_UNDONE = ("create", "suggest", "undo", "restore")


def updated(state: State, changed: Iterable[Experiment], dropped: Iterable[int] = ()) -> State:
    by_number = {experiment.number: experiment for experiment in state.experiments}
    for number in dropped:
        by_number.pop(number, None)
    by_number |= {experiment.number: experiment for experiment in changed}
    if len(by_number) > MAX_EXPERIMENTS:
        raise MolspaceError(f"A campaign holds at most {MAX_EXPERIMENTS:,} experiments.")
    next_number = max(state.next_number, max(by_number, default=0) + 1)
    return State(state.header, tuple(by_number[n] for n in sorted(by_number)), next_number)


def withdrawn(state: State, which: Callable[[Experiment], bool] = lambda _: True) -> State:
    return updated(state, (), [experiment.number for experiment in filter(which, state.pending)])


def refreshed(state: State) -> State:
    """Drop the provisional suggestion, which rests on data or settings that no longer hold."""
    return withdrawn(state, lambda experiment: experiment.provisional)


def with_suggestions(state: State, suggestions: Sequence[Suggestion], provisional: bool) -> State:
    batch = 1 + max((experiment.round for experiment in state.experiments), default=0)
    added = [
        Experiment(number, s.molecule, suggestion=s, round=batch, provisional=provisional)
        for number, s in enumerate(suggestions, state.next_number)
    ]
    return updated(state, added)


def with_results(
    state: State, results: Iterable[tuple[str, Result]], today: str, imported: bool = False
) -> State:
    """Each result finishes its molecule's pending experiment, or else is a new one."""
    waiting = {experiment.molecule: experiment for experiment in state.pending}
    number, arrival = state.next_number, max((e.arrival for e in state.experiments), default=0)
    finished = []
    for molecule, result in results:
        experiment = waiting.pop(molecule, None) or Experiment(number, molecule)
        number, arrival = max(number, experiment.number + 1), arrival + 1
        dated = replace(result, date=result.date or today)
        origin = result if imported else None
        finished.append(replace(experiment, result=dated, arrival=arrival, imported=origin))
    # A suggestion made without a model is not worth keeping once there is more to go on.
    return withdrawn(
        updated(state, finished),
        lambda e: e.provisional and (imported or not (e.suggestion and e.suggestion.forecasts)),
    )


def with_answer(
    state: State, molecule: str, result: Result, today: str, number: int | None
) -> State:
    """One result. Given for the experiment `number`, it is saved once however often it is sent."""
    if number is not None:
        asked = next((e for e in state.experiments if e.number == number), None)
        if number >= state.next_number or (asked and asked.molecule != molecule):
            raise MolspaceError(f"Experiment {number} is not on this molecule.")
        if asked and not asked.is_pending:
            if (asked.result.status, asked.result.readings) == (result.status, result.readings):
                return state
            raise MolspaceError(
                f"This experiment was already recorded as {asked.result}, perhaps in another "
                "tab, so "
                f"{result} was not saved. Correct it in the history, or record a replicate."
            )
        if asked is None:
            # It was withdrawn while the chemist was measuring it.
            others = withdrawn(state, lambda e: e.molecule == molecule)
            state = updated(others, [Experiment(number, molecule)])
    return with_results(state, [(molecule, result)], today)


def with_choice(state: State, molecule: str) -> State:
    state = refreshed(state)
    if any(experiment.molecule == molecule for experiment in state.pending):
        return state
    return with_suggestions(state, [Suggestion(molecule, "You chose it.")], provisional=False)


def with_header(state: State, **changes: Any) -> State:
    return replace(state, header=replace(state.header, **changes))


def with_correction(state: State, number: int, result: Result) -> State:
    experiment = state.experiment(number)
    if experiment.is_pending:
        raise MolspaceError(f"Experiment {number} has no result yet. Record one instead.")
    corrected = updated(state, [replace(experiment, result=result)])
    before, after = ((r.status, r.readings) for r in (experiment.result, result))
    return corrected if before == after else refreshed(corrected)


def with_settings(state: State, settings: Settings) -> State:
    """Values of a property that is dropped stay in the history, and return with it."""
    if settings == state.settings:
        return state
    before = {heading_key(o.name) or o.name: o for o in state.settings.objectives}
    for objective in settings.objectives:
        old = before.get(heading_key(objective.name) or objective.name)
        valued = [e for e in state.experiments if old and old.name in e.result.readings]
        if not old or not valued:
            continue
        if old.unit and objective.unit and not same_unit(old.unit, objective.unit):
            raise MolspaceError(
                f"The values of {old.name} are in {old.unit}, and would not be converted. If only "
                "the label is wrong, clear the unit, save, and then give the right one."
            )
        state = updated(state, [_respelt(e, old.name, objective.name) for e in valued])
    return refreshed(with_header(state, settings=settings))


def _respelt(experiment: Experiment, old: str, new: str) -> Experiment:
    readings = {new if name == old else name: r for name, r in experiment.result.readings.items()}
    return replace(experiment, result=replace(experiment.result, readings=readings))


def difference(before: State, after: State) -> Difference:
    old, new = ({e.number: e for e in state.experiments} for state in (before, after))
    pairs = ((old.get(number), new.get(number)) for number in sorted(old.keys() | new.keys()))
    header = None if before.header == after.header else (before.header, after.header)
    return Difference(header, tuple((a, b) for a, b in pairs if a is not b and a != b))


def undoable(trail: Sequence[AuditEntry]) -> list[AuditEntry]:
    undone = {entry.undoes for entry in trail}
    return [e for e in trail if e.action not in NOT_UNDONE and e.number not in undone]


def with_undo(state: State, entry: AuditEntry) -> State:
    later = MolspaceError(f"A later change builds on '{entry.summary}'. Undo that one first.")
    header = state.header
    if entry.difference.header:
        if header != entry.difference.header[1]:
            raise later
        header = entry.difference.header[0]
    current = {experiment.number: experiment for experiment in state.experiments}
    pairs = entry.difference.experiments
    if any(new and not new.is_pending and current.get(new.number) != new for _, new in pairs):
        raise later
    # A suggestion that the change withdrew returns, unless its molecule has come up again since.
    state = refreshed(replace(state, header=header))
    taken = {experiment.molecule for experiment in state.experiments}
    restored = [
        old
        for old, new in pairs
        if old and (new or not old.is_pending or old.molecule not in taken)
    ]
    return updated(state, restored, [new.number for _, new in pairs if new])
