"""molspace beside BayBE and BoTorch's default GP, in one run, with one thread each."""

import os
import tempfile
import time
import warnings
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.discovery import CAP, SUITES, score_table
from benchmarks.pools import suite, vt2005_pool
from benchmarks.timing import empty_cache, seconds
from molspace import Objective, Workspace
from molspace.campaigns.backtest import top_threshold
from molspace.campaigns.beliefs import to_model
from molspace.libraries.importing.records import pasted
from molspace.libraries.published import GAS_PROPERTIES, VT2005_PROPERTIES
from molspace.search.pareto import hypervolume
from molspace.work import in_parallel

# The peers take seconds where molspace takes milliseconds, so fewer starts may be wanted.
STARTS = int(os.environ.get("STARTS", 10))
# Without its disk cache, so that a cold start is cold for both.
os.environ["BAYBE_CACHE_DIRECTORY"] = ""


class Molspace:
    """Each searcher is told the values of a row, to be maximised, and answers with the next row."""

    def __init__(self, library, count: int, seed: int):
        self._folder = tempfile.TemporaryDirectory()
        objectives = [Objective(f"y{i}") for i in range(count)]
        self._campaign = Workspace(self._folder.name).create_campaign(
            "run", library, objectives, seed=seed
        )
        self._library = library

    def after(self, row: int, values: np.ndarray) -> int:
        self._campaign.record(self._library.ids[row], {f"y{i}": v for i, v in enumerate(values)})
        return self._library.row_of[self._campaign.suggest()[0].molecule]


@cache
def _search_space(smiles: tuple[str, ...]):
    from baybe.parameters import SubstanceParameter

    return SubstanceParameter(
        "molecule", {str(row): s for row, s in enumerate(smiles)}
    ).to_searchspace()


class BayBE:
    def __init__(self, library, count: int, seed: int):
        from baybe import Campaign
        from baybe.objectives import ParetoObjective
        from baybe.targets import NumericalTarget

        _seed(seed)
        targets = [NumericalTarget(f"y{i}") for i in range(count)]
        objective = ParetoObjective(targets) if count > 1 else targets[0].to_objective()
        self._campaign = Campaign(
            _search_space(tuple(library.smiles)),
            objective,
            allow_recommending_already_measured=False,
        )

    def after(self, row: int, values: np.ndarray) -> int:
        self._campaign.add_measurements(
            pd.DataFrame([{"molecule": str(row)} | {f"y{i}": v for i, v in enumerate(values)}])
        )
        return int(self._campaign.recommend(1).molecule.iloc[0])


class BoTorch:
    """SingleTaskGP and log expected improvement, on the sigma profile scaled to the unit cube."""

    def __init__(self, library, count: int, seed: int):
        import torch

        _seed(seed)
        profiles = np.nan_to_num(library.sigma)
        self._inputs, self._seen = torch.tensor(profiles / profiles.max(0).clip(1e-9)), {}

    def after(self, row: int, values: np.ndarray) -> int:
        import torch
        from botorch.acquisition import LogExpectedImprovement
        from botorch.fit import fit_gpytorch_mll
        from botorch.models import SingleTaskGP
        from gpytorch.mlls import ExactMarginalLogLikelihood

        self._seen[row] = values
        targets = torch.tensor(np.array(list(self._seen.values())))
        model = SingleTaskGP(self._inputs[list(self._seen)], targets)
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        with torch.no_grad():
            scores = LogExpectedImprovement(model, targets.max())(self._inputs[:, None])
        scores[list(self._seen)] = -np.inf
        return int(scores.argmax())


def _seed(seed: int) -> None:
    import torch

    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)


def _search(searcher, merits: np.ndarray, start: int, done) -> tuple[list[int], list[float]]:
    """The rows measured until `done(rows)`, and the seconds that each suggestion took."""
    rows, times = [start], []
    with threadpool_limits(1):
        while not done(rows) and len(rows) <= CAP:
            begun = time.perf_counter()
            rows.append(searcher.after(rows[-1], merits[rows[-1]]))
            times.append(time.perf_counter() - begun)
    return rows, times


def _distinct(library):
    """BayBE refuses a structure that is listed twice."""
    return library.subset(np.flatnonzero(~library.molecules.smiles.duplicated()))


def _race_task(task) -> list[tuple]:
    pool, runs = _distinct(task.library), []
    merits = (1 if task.goal == "max" else -1) * to_model(pool.values("value"), task.scale)
    for kind in (Molspace, BayBE, BoTorch):
        for seed, start in enumerate(task.starts[:STARTS]):
            first = pool.smiles.index(task.library.smiles[task.library.row_of[start]])
            rows, _ = _search(
                kind(pool, 1, seed),
                merits[:, None],
                first,
                lambda r: merits[r].max() == merits.max(),
            )
            in_top = np.append(merits[rows] >= top_threshold(merits), True)
            runs.append((kind.__name__, task.name, len(rows) - 1, min(CAP, in_top.argmax())))
    return runs


def race() -> None:
    for name in SUITES:
        runs = [run for part in in_parallel(_race_task, list(suite(name))) for run in part]
        table = pd.DataFrame(runs, columns=["searcher", "task", "to best", "to top 1%"])
        scores = {
            who: rows.groupby("task").mean(numeric_only=True)
            for who, rows in table.groupby("searcher", sort=False)
        }
        print(
            f"\n{name} suite, {STARTS} starts: to the best (to the top 1%)\n{score_table(scores)}",
            flush=True,
        )


def _pareto_task(job) -> str:
    name, library, goals = job
    pool = _distinct(
        library.subset(np.flatnonzero(library.molecules[list(goals)].notna().all(axis=1)))
    )
    merits = np.column_stack([sign * pool.values(column) for column, sign in goals.items()])
    floor, lines = merits.min(0), []
    wanted = 0.95 * hypervolume(merits, floor)
    for kind in (Molspace, BayBE):
        starts = np.random.default_rng(0).choice(len(pool), 10, replace=False)[:STARTS]
        runs = [
            _search(
                kind(pool, 2, seed),
                merits,
                start,
                lambda r: hypervolume(merits[r], floor) >= wanted,
            )
            for seed, start in enumerate(starts)
        ]
        counts, times = [len(rows) - 1 for rows, _ in runs], np.concatenate([t for _, t in runs])
        lines.append(
            f"{name}, {kind.__name__}: {np.mean(counts):.1f} measurements {counts}, "
            f"{1e3 * np.median(times):.0f} ms each"
        )
    return "\n".join(lines)


def pareto() -> None:
    """Measurements to 95% of the pool's hypervolume, above its worst value in each property."""
    space = Workspace()
    jobs = [
        (
            "boiling point up, density down",
            space.library("vt2005"),
            {VT2005_PROPERTIES["BP"]: 1, VT2005_PROPERTIES["D_20"]: -1},
        ),
        (
            "CO2 strong, N2 weak",
            space.library("co2"),
            {GAS_PROPERTIES["co2"]: -1, GAS_PROPERTIES["n2"]: 1},
        ),
    ]
    print(*in_parallel(_pareto_task, jobs), sep="\n")


def latency() -> None:
    """Imports are excluded for all. molspace's times include its storage."""
    pool = _distinct(vt2005_pool("BP"))
    merits = pool.values("value")[:, None]
    BayBE(pool.subset(range(5)), 1, 0).after(0, merits[0])

    def cold_molspace() -> None:
        space = Workspace()
        space.import_library(pasted("\n".join(pool.smiles)), "pool")
        space.create_campaign("cold", "pool", "y").suggest()

    with empty_cache(), threadpool_limits(1):
        ours, theirs = (
            seconds(cold_molspace),
            seconds(lambda: BayBE(pool, 1, 0)._campaign.recommend(1)),
        )
    print(
        f"{len(pool):,} SMILES to the first suggestion: {ours:.2f} s, BayBE {theirs:.1f} s: "
        f"{theirs / ours:.1f} times"
    )
    medians = {}
    for kind in (Molspace, BayBE, BoTorch):
        runs = [
            _search(kind(pool, 1, seed), merits, 100 * seed, lambda rows: len(rows) > 30)
            for seed in range(3)
        ]
        medians[kind.__name__] = np.median(np.concatenate([times for _, times in runs]))
    for who, median in medians.items():
        print(
            f"Record and suggest, {who}: {1e3 * median:.1f} ms, "
            f"{median / medians['Molspace']:.1f} times ours"
        )
