"""Lessons on Bayesian optimisation."""

from functools import lru_cache
from itertools import islice

import numpy as np
import streamlit as st

from molspace.campaigns.backtest import replay, replay_until_stop, with_answers
from molspace.campaigns.beliefs import Beliefs
from molspace.campaigns.recommend import published_scores
from molspace.campaigns.records import Experiment
from molspace.campaigns.review import advice
from molspace.campaigns.settings import Objective, Settings
from molspace.figures import maps
from molspace.figures.campaigns import race
from molspace.libraries.library import Library
from molspace.libraries.starter.bundled import starter_library
from molspace.studies.maps import map_of
from molspace.tables.reading import split_unit
from molspace.ui import inputs, jobs, widgets
from molspace.ui.messages import plain
from molspace.ui.session import loaded_library

_BOILING, _BUDGET = "boiling point (°C)", 8
_PROPERTIES = ("melting point (°C)", "density (g/mL)", "refractive index", _BOILING)


def _settings(column: str, strategy: str) -> Settings:
    name, unit = split_unit(column)
    return Settings((Objective(name, unit=unit),), strategy)


@lru_cache(maxsize=6)
def _pool(library: Library, column: str) -> Library:
    return with_answers(library, column)


def _paper_run(pool: Library) -> list[Experiment]:
    return replay_until_stop(pool, _settings(_BOILING, "paper"), pool.values(_BOILING), 40)


def step_by_step() -> None:
    st.markdown(
        "**Bayesian optimisation** is a loop: fit a Gaussian process to what is measured, "
        "measure the molecule with "
        "the largest expected improvement, and repeat. Here the method of Abranches, Maginn and "
        "Colón (PNAS 2024) hunts for the highest boiling point, starting from the lowest."
    )
    names = {"starter": "the starter library", "vt2005": "VT-2005: the paper's own case"}
    pool = _pool(loaded_library(widgets.named_choice(st, "Among", names, width=400)), _BOILING)
    run, values = (
        jobs.computed(("lesson run", pool.name), lambda: _paper_run(pool)),
        pool.values(_BOILING),
    )
    step = widgets.player("Measurements after the first", len(run) - 1, "optimisation")
    beliefs, every = (
        Beliefs(pool, _settings(_BOILING, "paper"), run[: step + 1]),
        np.arange(len(pool)),
    )
    rows, layout = [pool.row_of[experiment.molecule] for experiment in run], map_of(pool)
    best = max(rows[: step + 1], key=values.__getitem__)
    st.markdown(
        plain(
            f"Just measured: {pool.labels[rows[step]]}, {values[rows[step]]:g} °C. Best so "
            f"far: {pool.labels[best]}, {values[best]:g} °C, "
            f"rank {(values > values[best]).sum() + 1:,} of {len(pool):,}. {advice(beliefs).text}"
        )
    )
    belief = beliefs.model(beliefs.settings.objective()).predict(every)
    gains = np.exp(published_scores(beliefs, every)) * belief.scale.spread
    views = (
        (
            "Where it wants to look",
            "Bright where a molecule could beat the best so far.",
            gains,
            "expected improvement (°C)",
            (0.0, float(gains.max())),
        ),
        (
            "What it believes",
            "It never needs to be right everywhere, only near the top.",
            belief.values,
            f"predicted {_BOILING}",
            (float(values.min()), float(values.max())),
        ),
    )
    for (title, about, shown, unit, ends), column in zip(views, st.columns(2), strict=True):
        with column:
            path = maps.route(layout, rows[: step + 1], rows[step + 1 : step + 2])
            widgets.chart(maps.by_value(layout, shown, unit, path, 420, ends), title, title, about)
    widgets.play_on("optimisation")


def _algorithm_picks(pool: Library, column: str, start: int) -> list[int]:
    settings = _settings(column, "default")
    *_, run = islice(
        replay(pool, settings, {settings.objective().name: pool.values(column)}, [start]),
        _BUDGET + 1,
    )
    return [pool.row_of[experiment.molecule] for experiment in run]


def beat_the_algorithm() -> None:
    st.markdown(
        f"You and molspace each get **{_BUDGET} measurements** from the same start, and "
        "neither sees the other's. Who finds the higher value?"
    )
    left, right = st.columns(2)
    column = left.selectbox("Find the highest", _PROPERTIES)
    pool = _pool(starter_library(), column)
    values, key = pool.values(column), f"picks {column}"
    start = int(np.argsort(values, kind="stable")[len(values) // 3])
    picks = st.session_state.setdefault(key, [start])
    theirs = jobs.computed(("rival", column), lambda: _algorithm_picks(pool, column, start))[
        : len(picks)
    ]
    if len(picks) <= _BUDGET:
        pick = inputs.choose_molecule(
            pool, f"Your pick {len(picks)} of {_BUDGET}", f"pick {len(picks)} {column}", right
        )
        if pick and pool.row_of[pick] in picks:
            right.warning("You have measured that one. Pick another.")
        elif pick and right.button("Measure it", type="primary"):
            picks.append(pool.row_of[pick])
            st.rerun()
    else:
        yours, its = (int((values > values[rows].max()).sum()) + 1 for rows in (picks, theirs))
        outcome = "You win." if yours < its else "A draw." if yours == its else "molspace wins."
        st.success(
            f"{outcome} Your best has rank {yours:,} of {len(pool):,}, and molspace's rank {its:,}."
        )
        st.button("Play again", on_click=st.session_state.pop, args=(key,))
    left, right = st.columns(2)
    with left:
        widgets.chart(race({"you": values[picks], "molspace": values[theirs]}, column), "race")
    table = {"you": [pool.labels[row] for row in picks], "your value": values[picks]}
    if len(picks) > _BUDGET:
        table |= {"molspace": [pool.labels[row] for row in theirs], "its value": values[theirs]}
    right.dataframe(table, hide_index=True)
