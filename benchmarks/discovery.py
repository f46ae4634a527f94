"""How many measurements each strategy needs, and whether its intervals and advice hold."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from benchmarks.pools import SHARED, Task, baybe_scores, pool_from, suite
from molspace.campaigns.backtest import replay, top_threshold
from molspace.campaigns.beliefs import Beliefs, from_model, to_model
from molspace.campaigns.review import advice
from molspace.campaigns.settings import Objective, Settings
from molspace.work import in_parallel

CAP = 100
SUITES = ("paper", "open")


@dataclass(frozen=True)
class Condition:
    strategy: str = "default"
    noise: float = 0.0
    outlier: bool = False
    batch: int = 1
    linear: bool = False


CONDITIONS = {
    "clean": Condition(),
    "noise of 10%": Condition(noise=0.1),
    "one gross outlier": Condition(outlier=True),
    "batches of five": Condition(batch=5),
    "skewed, on the linear scale": Condition(linear=True),
    "the paper's method": Condition(strategy="paper"),
    "random": Condition(strategy="random"),
}


def run_task(job: tuple[Task, Condition]) -> list[dict]:
    task, condition = job
    pool, sign = task.library, 1 if task.goal == "max" else -1
    values = pool.values("value")
    merits, truth = sign * values, to_model(values, task.scale)
    objective = Objective("y", task.goal, scale="linear" if condition.linear else task.scale)
    runs = []
    for seed, start in enumerate(task.starts):
        random = np.random.default_rng(seed)
        readings = truth + condition.noise * truth.std() * random.standard_normal(len(pool))
        if condition.outlier:
            # The first value is off by ten standard deviations, too high in half of the runs.
            readings[pool.row_of[start]] += 10 * truth.std() * (-1) ** seed
        answers = from_model(readings, task.scale)
        settings = Settings((objective,), condition.strategy, seed)
        for experiments in replay(
            pool, settings, {"y": answers}, [pool.row_of[start]], condition.batch
        ):
            rows = [pool.row_of[e.molecule] for e in experiments]
            if merits[rows].max() == merits.max() or len(rows) > CAP:
                break
        forecasts = [
            (forecast.low <= answers[row] <= forecast.high)
            for row, e in zip(rows, experiments, strict=True)
            if e.suggestion and (forecast := e.suggestion.forecasts.get("y"))
        ]
        runs.append(
            {
                "task": task.name,
                "to best": _paid(merits[rows] == merits.max(), condition.batch),
                "to top 1%": _paid(merits[rows] >= top_threshold(merits), condition.batch),
                "inside": sum(forecasts),
                "forecasts": len(forecasts),
            }
        )
    return runs


def _paid(hits: np.ndarray, batch: int) -> int:
    """Measurements after the start until the first hit. A batch is paid for whole."""
    return min(CAP, -(-int(hits.argmax()) // batch) * batch) if hits.any() else CAP


def run_suite(tasks: list[Task], condition: Condition) -> pd.DataFrame:
    jobs = [(task, condition) for task in tasks if task.scale == "log" or not condition.linear]
    return pd.DataFrame([run for runs in in_parallel(run_task, jobs) for run in runs])


def discovery(suites: tuple[str, ...] = SUITES) -> None:
    for name in suites:
        tasks = list(suite(name))
        results = {label: run_suite(tasks, condition) for label, condition in CONDITIONS.items()}
        results = {label: runs for label, runs in results.items() if len(runs)}
        scores = {
            label: runs.groupby("task")[["to best", "to top 1%"]].mean()
            for label, runs in results.items()
        }
        if name != "development":
            recorded = baybe_scores().query("suite == @name").groupby("task")
            peer = recorded[["baybe_to_best", "baybe_to_top_1_percent"]].mean()
            scores["BayBE, as recorded"] = peer.set_axis(["to best", "to top 1%"], axis=1)
        print(f"\n{name} suite: measurements to the best (to the top 1%)\n{score_table(scores)}")
        for label, runs in results.items():
            if runs.forecasts.sum():
                print(f"{label}: 95% intervals held {runs.inside.sum() / runs.forecasts.sum():.1%}")


def score_table(scores: dict[str, pd.DataFrame]) -> str:
    cells = {}
    for label, table in scores.items():
        table = pd.concat([table, table.mean().to_frame("mean").T])
        cells[label] = table.apply(lambda row: "{:.1f} ({:.1f})".format(*row), axis=1)
    return pd.DataFrame(cells).reindex(next(iter(cells.values())).index).fillna("").to_markdown()


def stop_task(task: Task) -> list[dict]:
    pool = task.library
    values = pool.values("value")
    merits = (1 if task.goal == "max" else -1) * values
    settings = Settings((Objective("y", task.goal, scale=task.scale),))
    runs = []
    for seed, start in enumerate(task.starts):
        seeded, stopped = replace(settings, seed=seed), False
        for experiments in replay(pool, seeded, {"y": values}, [pool.row_of[start]]):
            stopped = advice(Beliefs(pool, seeded, experiments)).stop
            if stopped or len(experiments) > CAP:
                break
        found = merits[[pool.row_of[e.molecule] for e in experiments]]
        runs.append(
            {
                "stopped": stopped,
                "at": len(found) - 1,
                "in top 1%": found.max() >= top_threshold(merits),
                "the best": found.max() == merits.max(),
                "after its best": len(found) - 1 - found.argmax(),
            }
        )
    return runs


def stopping(suites: tuple[str, ...] = SUITES) -> None:
    for name in suites:
        runs = pd.DataFrame([r for part in in_parallel(stop_task, list(suite(name))) for r in part])
        print(
            f"\n{name} suite: advised to stop within {CAP} in {runs.stopped.mean():.0%} of "
            "runs. In those:"
        )
        print(runs[runs.stopped].drop(columns="stopped").mean().round(3).to_string())


def development() -> None:
    """The figure by which designs are chosen."""
    runs = run_suite(list(suite("development")), Condition())
    print(score_table({"default": runs.groupby("task")[["to best", "to top 1%"]].mean()}))


def enamine() -> None:
    table = pd.read_csv(SHARED / "tables" / "Enamine10k_scores.csv.gz")
    pool = pool_from(table.smiles, table.score)
    scores, batch = pool.values("value"), round(len(pool) / 100)
    shares = []
    for seed in range(5):
        settings = Settings((Objective("y", "min"),), seed=seed)
        *_, experiments = islice(replay(pool, settings, {"y": scores}, (), batch), 6)
        found = np.sort(scores[[pool.row_of[e.molecule] for e in experiments]])[:batch]
        # As in MolPAL's paper, by score, since many molecules tie at the edge of the top.
        shares.append((Counter(found) & Counter(np.sort(scores)[:batch])).total() / batch)
    print(
        f"Top 1% of {len(pool):,} found after 6%: {np.mean(shares):.1%}, from {np.round(shares, 2)}"
    )
