"""A stored campaign, for pages, the command line and notebooks. Changes are durable on return."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date as Date
from pathlib import Path
from typing import Any

import pandas as pd

from molspace.campaigns import doubts, edits, review, tables
from molspace.campaigns.beliefs import Beliefs
from molspace.campaigns.import_plan import Plan, plan_import
from molspace.campaigns.measuring import Measure, measure_all, measuring_function
from molspace.campaigns.outcomes import corrected, parse_result
from molspace.campaigns.questions import Answer, about, prediction_table
from molspace.campaigns.recommend import PoolExhausted, recommend, warm_up
from molspace.campaigns.records import AuditEntry, Experiment, State, Suggestion
from molspace.campaigns.results_file import Row, read_results
from molspace.campaigns.settings import Settings, checked_name
from molspace.campaigns.transfer import earlier_rows, known_rows, merged
from molspace.campaigns.validity import check_results, check_settings
from molspace.errors import MolspaceError
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.library import Library
from molspace.libraries.lookup import find, find_all
from molspace.reports.exports import export_bytes, kind_for
from molspace.storage.campaigns import CampaignStore, Change
from molspace.storage.libraries import LibraryStore
from molspace.tables.dates import parse_date
from molspace.tables.files import Source
from molspace.tables.writing import save


def today() -> str:
    return Date.today().isoformat()


_WHILE_ARCHIVED = ("archive", "rename")


def _check_open(state: State) -> None:
    if state.header.archived:
        raise MolspaceError(f"'{state.header.name}' is archived. Unarchive it to change it.")


class Campaign:
    """It holds no data itself, so any number of tabs and processes may use one campaign."""

    def __init__(self, campaigns: CampaignStore, libraries: LibraryStore, key: int) -> None:
        self._campaigns, self._libraries, self._key = campaigns, libraries, key

    def state(self) -> State:
        return self._campaigns.load(self._key)

    @property
    def name(self) -> str:
        return self.state().header.name

    @property
    def settings(self) -> Settings:
        return self.state().settings

    @property
    def library(self) -> Library:
        """The campaign's own copy."""
        return self._pool(self.state())

    def _pool(self, state: State) -> Library:
        return self._libraries.pool(state.header.pool, state.header.library)

    def beliefs(self, state: State | None = None) -> Beliefs:
        state = state or self.state()
        return Beliefs(self._pool(state), state.settings, state.experiments)

    def _change(
        self, action: str, edit: Callable[[State], Change], token: str | None = None
    ) -> State:
        def checked(state: State) -> Change:
            if action not in _WHILE_ARCHIVED:
                _check_open(state)
            change = edit(state)
            check_results(change.state, self._pool(change.state))
            return change

        return self._campaigns.change(self._key, action, checked, token)

    def suggest(self, count: int = 1, token: str | None = None) -> list[Suggestion]:
        """Molecules to measure, which become pending. Fewer if the pool runs out.

        None was pending before, except one that `next` was only holding ready.
        """
        return [e.suggestion for e in self._suggest(count, False, token) if e.suggestion]

    def next(self) -> Experiment:
        """The first pending experiment, after suggesting one if there is none."""
        return (self.pending() or self._suggest(1, True, None) or self.pending())[0]

    def _suggest(self, count: int, provisional: bool, token: str | None) -> list[Experiment]:
        added: list[Experiment] = []

        def edit(state: State) -> Change:
            if provisional and state.pending:
                return Change(state, "")
            pool, state = self._pool(state), edits.refreshed(state)
            suggestions = recommend(pool, state.settings, state.experiments, count)
            after = edits.with_suggestions(state, suggestions, provisional)
            added.extend(after.experiments[-len(suggestions) :])
            return Change(
                after, "Suggested " + "; ".join(pool.label(s.molecule) for s in suggestions)
            )

        # Describing a large library takes a while, and other writers should not wait for it.
        before = self.state()
        warm_up(self._pool(before), before.settings)
        self._change("suggest", edit, token)
        return added

    def pending(self) -> list[Experiment]:
        return self.state().pending

    def plan(self, molecule: object) -> None:
        """Make a molecule of your own choice pending."""

        def edit(state: State) -> Change:
            pool = self._pool(state)
            found = find(pool, molecule)
            return Change(edits.with_choice(state, found), f"Planned {pool.label(found)}")

        self._change("plan", edit)

    def withdraw(self, molecules: Iterable[object] | None = None) -> None:
        """Make pending molecules, all by default, candidates again."""

        def edit(state: State) -> Change:
            ids = None if molecules is None else find_all(self._pool(state), molecules)
            after = edits.withdrawn(state, lambda e: ids is None or e.molecule in ids)
            return Change(after, f"Withdrew {len(state.pending) - len(after.pending)} pending")

        self._change("withdraw", edit)

    def record(
        self,
        molecule: object,
        value: object,
        error: object = None,
        note: str = "",
        date: object = None,
        *,
        experiment: int | None = None,
        token: str | None = None,
    ) -> None:
        """Save a number, text such as '<0.01' or 'failed', or a mapping of them by property.

        With the number of the pending `experiment`, or a `token`, sending it twice saves it once.
        """

        def edit(state: State) -> Change:
            pool = self._pool(state)
            result = parse_result(value, state.settings, error)
            result = replace(
                result, note=str(note or ""), date=parse_date(str(date)) if date else ""
            )
            found = find(pool, molecule)
            after = edits.with_answer(state, found, result, today(), experiment)
            return Change(after, f"Recorded {pool.label(found)}: {result}")

        self._change("record", edit, token)

    def correct(
        self,
        experiment: int,
        value: object = None,
        error: object = None,
        note: str | None = None,
        date: object = None,
    ) -> None:
        """Change what is given and keep the rest. `experiment` is a number from `measurements`."""

        def edit(state: State) -> Change:
            old = state.experiment(int(experiment))
            result = corrected(old.result, state.settings, value, error)
            result = replace(result, note=result.note if note is None else str(note))
            result = replace(result, date=parse_date(str(date)) if date else result.date)
            name = self._pool(state).label(old.molecule)
            after = edits.with_correction(state, old.number, result)
            return Change(after, f"Corrected {name}: {old.result} to {result}")

        self._change("correct", edit)

    def remove(self, experiment: int) -> None:
        def edit(state: State) -> Change:
            old = state.experiment(int(experiment))
            after = edits.refreshed(edits.updated(state, (), [old.number]))
            return Change(after, f"Removed {self._pool(state).label(old.molecule)}: {old.result}")

        self._change("remove", edit)

    def undo(self, change: int | None = None) -> str:
        """Take back the latest change, or the one with this number in `audit`, and name it."""
        undone: list[AuditEntry] = []

        def edit(state: State, trail: list[AuditEntry]) -> Change:
            undone.extend(e for e in edits.undoable(trail) if change in (None, e.number))
            if not undone:
                raise MolspaceError(
                    "There is nothing to undo."
                    if change is None
                    else f"Change {change} cannot be undone."
                )
            if undone[-1].action not in _WHILE_ARCHIVED:
                _check_open(state)
            after = edits.with_undo(state, undone[-1])
            pool = self._pool(after)
            after = edits.withdrawn(after, lambda e: e.molecule not in pool.row_of)
            check_results(after, pool)
            return Change(after, f"Undid: {undone[-1].summary}", undone[-1].number)

        self._campaigns.undo(self._key, edit)
        return undone[-1].summary

    def preview_results(self, source: Source, columns: Mapping[str, str] | None = None) -> Plan:
        """What `import_results` would do with each row."""
        state = self.state()
        return plan_import(
            state, read_results(source, self._pool(state), state.settings, columns), today()
        )

    def import_results(self, source: Source, columns: Mapping[str, str] | None = None) -> int:
        """All of a CSV or Excel file, or nothing. Returns how many of its rows were new."""
        rows = self.preview_results(source, columns).rows
        return self._import("from a file", lambda state: (state, rows))

    def use_known(self, column: str, objective: str | None = None) -> int:
        """Take a column of the library's own values as results."""

        def rows(state: State) -> tuple[State, list[Row]]:
            return state, known_rows(self._pool(state), column, state.settings.objective(objective))

        return self._import(f"from the library's '{column}'", rows)

    def start_from(self, earlier: "Campaign") -> int:
        """Take another campaign's results, and any measured molecule that this one lacks."""
        theirs, its_pool = earlier.state(), earlier.library

        def rows(state: State) -> tuple[State, list[Row]]:
            pool, taken = earlier_rows(theirs, its_pool, self._pool(state), state.settings)
            return self._with_pool(state, pool), taken

        return self._import(f"from '{theirs.header.name}'", rows)

    def _import(self, origin: str, read: Callable[[State], tuple[State, list[Row]]]) -> int:
        plans = []

        def edit(state: State) -> Change:
            plans.append(plan := plan_import(*read(state), today()))
            plan.check()
            return Change(plan.state, f"Imported {plan.changes:,} results {origin}")

        self._change("import", edit)
        return plans[0].changes

    def _with_pool(self, state: State, pool: Library) -> State:
        return (
            state
            if pool is self._pool(state)
            else edits.with_header(state, pool=self._libraries.keep(pool))
        )

    def add_molecules(self, source: Source | Library) -> int:
        """Add candidates from a library, or a file with no bad row. Returns how many."""
        other = source if isinstance(source, Library) else draft_library(source).complete()
        counts = []

        def edit(state: State) -> Change:
            after = self._with_pool(state, merged(self._pool(state), other)[0])
            counts.append(len(self._pool(after)) - len(self._pool(state)))
            return Change(
                edits.refreshed(after) if counts[0] else state, f"Added {counts[0]:,} molecules"
            )

        self._change("add molecules", edit)
        return counts[0]

    def configure(self, **changes: Any) -> None:
        """Change fields of Settings, or the first property's goal, scale, unit, low or high."""

        def edit(state: State) -> Change:
            settings = state.settings.changed(**changes)
            check_settings(settings, self._pool(state))
            summary = f"Changed {', '.join(changes)}. Now: {settings.describe_in_full()}"
            return Change(edits.with_settings(state, settings), summary)

        # New filters can be slow to apply, which is best done before other writers have to wait.
        check_settings(self.settings.changed(**changes), self.library)
        self._change("configure", edit)

    def rename(self, name: str) -> None:
        name = checked_name(name, "campaign")
        self._change(
            "rename", lambda s: Change(edits.with_header(s, name=name), f"Renamed to {name}")
        )

    def archive(self, archived: bool = True) -> None:
        summary = "Archived" if archived else "Unarchived"
        self._change("archive", lambda s: Change(edits.with_header(s, archived=archived), summary))

    def run(self, measure: Measure | str, rounds: int = 1, batch: int = 1) -> None:
        """Let the campaign measure by itself, with a function of a SMILES or with "xtb".

        Pending experiments are the first round, so a stopped run goes on where it was.
        """
        function = measuring_function(measure, self.settings)
        for done in range(rounds):
            try:
                if all(experiment.provisional for experiment in self.pending()):
                    self.suggest(batch)
            except PoolExhausted:
                if not done:
                    raise
                return
            for experiment, outcome, note in measure_all(function, self.library, self.pending()):
                self.record(experiment.molecule, outcome, note=note, experiment=experiment.number)

    def measurements(self) -> pd.DataFrame:
        """A row for each value, in order of arrival. An experiment that gave none has NaN."""
        state = self.state()
        return tables.measurement_table(state, self._pool(state))

    def predict(
        self, molecules: Iterable[object] | None = None, objective: str | None = None
    ) -> pd.DataFrame:
        """By id: mean, and low and high of the 95% interval of a new measurement."""
        return prediction_table(self.beliefs(), molecules, objective)

    def ask(self, molecule: object) -> Answer:
        return about(self.beliefs(), molecule)

    def best(self) -> pd.DataFrame:
        """The best measured molecule, or the Pareto front, with the means of replicates."""
        return review.best_measured(self.beliefs())

    def advice(self) -> review.Advice:
        return review.advice(self.beliefs())

    def flags(self) -> list[doubts.Flag]:
        """Saved values that lie far outside the interval that the other values give."""
        return doubts.flags(self.beliefs())

    def trail(self) -> list[AuditEntry]:
        return self._campaigns.snapshot(self._key)[1]

    def audit(self) -> pd.DataFrame:
        return tables.audit_table(self.trail())

    def export_bytes(self, kind: str) -> bytes:
        state, trail = self._campaigns.snapshot(self._key)
        return export_bytes(
            kind, state, trail, lambda d: self._libraries.pool(d, state.header.library)
        )

    def export(self, path: str | os.PathLike[str], kind: str | None = None) -> None:
        """Write one of `exports.KINDS`; by default, the one that the file's ending implies."""
        save(Path(path), self.export_bytes(kind or kind_for(Path(path))))
