"""The two papers' results, computed here and set beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from molspace.campaigns.backtest import replay_until_stop, with_answers
from molspace.campaigns.settings import Objective, Settings
from molspace.libraries.library import Library
from molspace.libraries.published import (
    GAS_PROPERTIES,
    LOG_SCALED,
    VT2005_PROPERTIES,
    published_library,
)
from molspace.studies.comparison import paper_ridge_errors
from molspace.studies.maps import map_of
from molspace.studies.recipes import Recipe
from molspace.studies.study import Study
from molspace.studies.walks import Landscape

_TEST_R2 = {"MM": 0.96, "BP": 0.95, "VP": 0.81, "D_20": 0.74, "RI_20": 0.79, "S_25": 0.88}
_ALKANE_RANGES = ((-24, 195), (-18, -14))
# The paper shows the first walk whole, the second's end, and that the third takes one step.
_WALKS = (
    "carbon monoxide > diethanolamine > triethanolamine > p terphenyl > tetraethylene glycol "
    "> tetraphenylmethane",
    "trifluoroacetic acid > … > di n decyl phthalate",
    "squalane > n heptacosane",
)
# What the paper says, and the count to be met where it is a test.
_CAMPAIGNS = {
    "MM": ("the best, in 11", 11),
    "BP": ("the best at 15, stop at 27", 15),
    "VP": ("the best, in 28", None),
    "D_20": ("not given", None),
    "RI_20": ("the third, in 27", None),
    "S_25": ("the second, in 22", None),
}


@dataclass(frozen=True)
class Finding:
    """`agrees` is None for a result that is shown but not judged."""

    what: str
    published: str
    ours: str
    agrees: bool | None


def reproduce() -> Iterator[Finding]:
    library = published_library("vt2005")
    for code, column in VT2005_PROPERTIES.items():
        study = Study(library, column, Recipe("paper", _scale(column)), "paper")
        r2, published = study.scores["R²"], _TEST_R2[code]
        yield Finding(f"Test R², {column}", str(published), f"{r2:.3f}", r2 >= published - 0.01)
    yield from _walks(Landscape(library, VT2005_PROPERTIES["BP"]))
    alkanes = map_of(library).scores[library.molecules.family == "n-Alkanes"]
    for axis, (low, high) in enumerate(_ALKANE_RANGES):
        ends = alkanes[:, axis].min(), alkanes[:, axis].max()
        agrees = bool(np.allclose(ends, (low, high), rtol=0, atol=1))
        yield Finding(
            f"n-Alkanes on axis {axis + 1}",
            f"{low} to {high}",
            "{:.1f} to {:.1f}".format(*ends),
            agrees,
        )
    for code, (said, allowed) in _CAMPAIGNS.items():
        rank, found_at, stopped_at = paper_campaign(library, VT2005_PROPERTIES[code])
        verdict = None if allowed is None else rank == 1 and found_at <= allowed
        ours = f"rank {rank} at {found_at}, stop at {stopped_at}"
        yield Finding(f"Campaign, {VT2005_PROPERTIES[code]}", said, ours, verdict)
    error = paper_ridge_errors(
        published_library("co2").subset(range(100)), GAS_PROPERTIES["co2"]
    ).mean()
    yield Finding(
        "CO2 RMSE of persistence images (kcal/mol)", "0.44", f"{error:.3f}", bool(error < 0.445)
    )


def _scale(column: str) -> str:
    return "log" if column in LOG_SCALED else "linear"


def _walks(landscape: Landscape) -> Iterator[Finding]:
    for published in _WALKS:
        expected = published.split(" > ")
        path = landscape.walk(expected[0])
        names = [name.lower().replace("-", " ") for name in path.steps.name[: path.best + 1]]
        agrees = names[-1] == expected[-1] if "…" in expected else names == expected
        yield Finding(f"Gradient search from {expected[0]}", published, " > ".join(names), agrees)


def paper_campaign(library: Library, column: str) -> tuple[int, int, int]:
    """From the worst molecule: the rank of the best found, its step, and the step of stopping."""
    pool = with_answers(library, column)
    values = pool.values(column)
    settings = Settings((Objective("y", scale=_scale(column)),), "paper")
    experiments = replay_until_stop(pool, settings, values, 100)
    found = values[[pool.row_of[experiment.molecule] for experiment in experiments]]
    return int((values > found.max()).sum()) + 1, int(found.argmax()), len(found) - 1
