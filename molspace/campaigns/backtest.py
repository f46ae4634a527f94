"""Replay `recommend` on a library whose answers are known."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.campaigns.beliefs import Beliefs, aim_of, from_model, to_model
from molspace.campaigns.recommend import PoolExhausted, recommend
from molspace.campaigns.records import MAX_EXPERIMENTS, Experiment, Reading, Result
from molspace.campaigns.review import advice
from molspace.campaigns.settings import Objective, Settings
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.spaces import content_order
from molspace.tables.reading import split_unit
from molspace.work import report

MAX_REPEATS = 1_000


def replay(
    library: Library,
    settings: Settings,
    answers: Mapping[str, Array],
    starts: Sequence[int] = (),
    batch: int = 1,
) -> Iterator[list[Experiment]]:
    """The experiments so far, after the starts and then after each batch, until none is left."""

    def measured(number: int, row: int) -> Experiment:
        readings = {name: Reading(float(values[row])) for name, values in answers.items()}
        return Experiment(number, library.ids[row], Result("measured", readings), arrival=number)

    experiments = [measured(number, row) for number, row in enumerate(starts, 1)]
    if experiments:
        yield experiments
    while True:
        try:
            suggestions = recommend(library, settings, experiments, batch)
        except PoolExhausted:
            return
        experiments = experiments + [
            replace(measured(number, library.row_of[s.molecule]), suggestion=s)
            for number, s in enumerate(suggestions, len(experiments) + 1)
        ]
        yield experiments


def replay_until_stop(
    library: Library, settings: Settings, values: Array, budget: int
) -> list[Experiment]:
    """As in the first paper: from the lowest value, until the advice is to stop."""
    answers = {settings.objective().name: values}
    for experiments in replay(library, settings, answers, [int(values.argmin())]):
        if len(experiments) > budget or advice(Beliefs(library, settings, experiments)).stop:
            break
    return experiments


def _top_count(pool_size: int, top: int | None) -> int:
    return min(top or max(1, round(pool_size / 100)), pool_size)


def top_threshold(merits: Array, top: int | None = None) -> float:
    """The merit of the `top`-th best molecule; by default, of the last in the top 1%."""
    return float(np.sort(merits)[-_top_count(len(merits), top)])


def with_answers(library: Library, column: str, scale: str = "linear") -> Library:
    """The molecules that have a value in `column`, which is then no descriptor."""
    values = library.values(column)
    if np.isfinite(values).sum() < 4:
        raise MolspaceError(f"'{column}' has fewer than four values.")
    if scale == "log" and (values <= 0).any():
        raise MolspaceError(f"'{column}' has values of zero or less, so it has no log scale.")
    others = tuple(c for c in library.descriptor_columns if c != library.column(column))
    return replace(library.subset(np.flatnonzero(np.isfinite(values))), descriptor_columns=others)


@dataclass(frozen=True)
class Backtest:
    """`steps` has a row for each strategy, repeat and measurement, scored on the true values."""

    steps: pd.DataFrame
    objective: Objective
    pool_size: int
    top: int

    def summary(self) -> pd.DataFrame:
        """A run that never gets there counts as its whole budget."""
        runs = self.steps.groupby(["strategy", "repeat"], sort=False)

        def first(flag: str) -> pd.Series:
            return runs.apply(lambda run: min(len(run), (~run[flag]).sum() + 1))

        table = pd.DataFrame(
            {
                "measurements to the best": first("has_best"),
                f"measurements to the top {self.top}": first("has_top"),
                "runs that found the best (%)": 100 * runs.has_best.last(),
                f"top {self.top} found (%)": 100 * runs.top_share.last(),
            }
        )
        return table.groupby("strategy", sort=False).mean().round(1)


def backtest(
    library: Library,
    column: str,
    goal: str = "max",
    scale: str = "linear",
    strategies: Sequence[str] = ("default",),
    budget: int = 40,
    batch: int = 1,
    noise: float = 0.0,
    repeats: int = 10,
    top: int | None = None,
    seed: int = 0,
) -> Backtest:
    """Each run starts from a molecule of the worse half. Random picking is always included.

    `noise` is the standard deviation of a measurement, as a share of the property's.
    """
    if not (1 <= budget <= MAX_EXPERIMENTS and 1 <= repeats <= MAX_REPEATS and 0 <= noise <= 10):
        raise MolspaceError(
            f"A backtest takes a budget of 1 to {MAX_EXPERIMENTS:,}, 1 to {MAX_REPEATS:,} repeats "
            "and a noise of 0 to 10."
        )
    if goal not in ("max", "min") or seed < 0 or (top is not None and top < 1):
        raise MolspaceError("A backtest takes the goal max or min, a seed from 0 and a top from 1.")
    name, unit = split_unit(library.column(column))
    objective = Objective(name, goal, unit, scale)
    plans = [
        Settings((objective,), strategy) for strategy in dict.fromkeys([*strategies, "random"])
    ]
    pool = with_answers(library, column, scale)
    # The paper's method breaks ties by row, and tables are often sorted by their answer.
    pool = pool.subset(np.argsort(content_order(pool)))
    values = pool.values(column)
    merits = aim_of(objective).merit(values)
    top, threshold = _top_count(len(pool), top), top_threshold(merits, top)
    worse = np.argsort(merits, kind="stable")[: len(pool) // 2]
    runs: list[pd.DataFrame] = []
    for repeat in range(repeats):
        random = np.random.default_rng([seed, repeat])
        start, truth = random.choice(worse), to_model(values, scale)
        answers = from_model(truth + noise * truth.std() * random.standard_normal(len(pool)), scale)
        for plan in plans:
            settings = replace(plan, seed=int(random.integers(2**31)))
            for experiments in replay(pool, settings, {objective.name: answers}, [start], batch):
                report(
                    "Replaying campaigns",
                    len(runs) * budget + min(budget, len(experiments)),
                    repeats * len(plans) * budget,
                )
                if len(experiments) > budget:
                    break
            rows = [pool.row_of[e.molecule] for e in experiments[1 : budget + 1]]
            best = np.maximum.accumulate(merits[[start, *rows]])[1:]
            in_top = np.cumsum(merits[rows] >= threshold)
            columns = {
                "strategy": plan.strategy,
                "repeat": repeat + 1,
                "measurements": np.arange(1, len(rows) + 1),
                "molecule": [pool.ids[row] for row in rows],
                "best": aim_of(objective).sign * best,
                "has_best": best >= merits.max(),
                "has_top": in_top > 0,
                "top_share": (in_top / top).clip(max=1),
            }
            runs.append(pd.DataFrame(columns))
    return Backtest(pd.concat(runs, ignore_index=True), objective, len(pool), top)
