"""Screening a library, the paper's active learning, and its comparison of representations."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from molspace.campaigns.binding import UNIT
from molspace.campaigns.records import Forecast
from molspace.campaigns.settings import Objective
from molspace.figures.campaigns import representation_bars, screened
from molspace.libraries.library import Library
from molspace.libraries.published import GAS_PROPERTIES
from molspace.studies import screening
from molspace.studies.comparison import compare_representations
from molspace.tables.reading import split_unit
from molspace.ui import jobs, molecule_cards, widgets
from molspace.ui.messages import plain
from molspace.ui.model_choices import quick_study
from molspace.ui.session import (
    choose_library,
    choose_property,
    choose_scale,
    loaded_library,
    open_campaign,
    workspace,
)
from molspace.workspace.presets import PAPER_BATCH, affinity_campaign

_MODELS = {
    "co2": "CO2 and N2: the paper's model",
    "co2-best": "CO2 and N2: molspace's model",
    "campaign": "A campaign's model",
    "property": "A library's known property",
}
# Binding CO2 is wanted, and binding N2 is not.
_GAS_GOALS = {
    "co2": Objective("CO2 energy", "min", UNIT),
    "n2": Objective("N2 energy", "max", UNIT),
}
_GASES = {"co2": "CO2", "n2": "N2"}


def screen() -> None:
    first, second, third = st.columns(3)
    kind = widgets.named_choice(first, "Model", _MODELS, key="model", bind="query-params")
    if kind.startswith("co2"):
        st.caption(
            "These are trained on a published set. Offline, Active learning makes a model "
            "with xTB instead."
        )
    library = choose_library(second)
    model, goals, work = _chosen_model(kind, library, third)
    key = ("screen", library.digest, model)
    if st.button(f"Screen {len(library):,} molecules", type="primary"):
        jobs.start(key, work)
    if jobs.exists(key):
        _results(library, jobs.follow(key), goals)
    else:
        st.caption(
            "Screening goes on if you reload or leave this page, and picks up where it was "
            "after a stop."
        )


def _chosen_model(
    kind: str, library: Library, where: Any
) -> tuple[Hashable, dict[str, Objective], Callable[[], pd.DataFrame]]:
    if kind.startswith("co2"):
        loaded_library("co2")
        if kind == "co2-best":
            return (
                kind,
                _GAS_GOALS,
                lambda: screening.screen_library(library, screening.best_gas_studies()),
            )
        return kind, _GAS_GOALS, partial(screening.screen_library, library)
    if kind == "campaign":
        name = where.selectbox(
            "Campaign",
            workspace().campaigns(archived=True).index,
            key="campaign",
            bind="query-params",
        )
        if name is None:
            st.info("There is no campaign yet. Start one under Active learning.")
            st.stop()
        beliefs = workspace().campaign(name).beliefs()
        goals = {objective.name: objective for objective in beliefs.settings.objectives}
        model = tuple((objective, beliefs.readings(objective)) for objective in goals.values())
        return (
            (name, model),
            goals,
            lambda: screening.screen_library(library, screening.campaign_studies(beliefs)),
        )
    source = loaded_library(where.selectbox("Trained on", workspace().libraries()))
    left, middle, right = st.columns(3)
    column = choose_property(source, left)
    scale, goal = (
        choose_scale(middle, column),
        widgets.named_choice(right, "Best is", {"max": "highest", "min": "lowest"}),
    )
    study = quick_study(source, column, scale)
    objective = Objective(split_unit(column)[0], goal, split_unit(column)[1])
    return (
        (source.digest, column, scale),
        {column: objective},
        partial(screening.screen_library, library, {column: study}),
    )


def _results(library: Library, table: pd.DataFrame, goals: dict[str, Objective]) -> None:
    ranked = screening.ranked(table, goals)
    (lead, objective), failed = next(iter(goals.items())), table[table.problem != ""]
    text = f"{len(table) - len(failed):,} molecules screened."
    if goals is _GAS_GOALS:
        text += " " + screening.hits_sentence(table)
    st.success(plain(text))
    about = (
        "No other molecule beats one on the selective front in both properties. Its bars are "
        "95% intervals." * (len(goals) > 1)
    )
    widgets.chart(
        screened(ranked, ranked.front, {name: o.heading for name, o in goals.items()}),
        "screened",
        about=about,
    )
    widgets.download_table("Download all results", f"{library.name} screened", ranked)
    only_front = len(goals) > 1 and st.toggle("Only the selective front")
    best = (ranked[ranked.front] if only_front else ranked).dropna(subset=lead).head(8)
    st.subheader(plain(f"The best by {objective.name}"), anchor=False)
    notes = [
        "\n".join(
            f"{o.name}: {Forecast(row[n], row[f'{n}_low'], row[f'{n}_high']).describe(o)}"
            for n, o in goals.items()
        )
        for _, row in best.iterrows()
    ]
    molecule_cards.cards(library, list(best.index), notes)
    if len(failed):
        st.subheader(f"{len(failed):,} without a prediction", anchor=False)
        st.dataframe(failed[["name", "smiles", "problem"]])


def active_learning() -> None:
    st.markdown(
        f"The paper's loop: take the {PAPER_BATCH} strongest predicted binders, label them, "
        "retrain, and repeat. "
        "It runs as a campaign, whose Batch tab exports geometries or measures by itself."
    )
    first, second, third = st.columns(3)
    library = choose_library(first)
    gas = widgets.named_choice(second, "Gas", _GASES)
    labels = {"xtb": "GFN2-xTB, computed here", "dft": "My own DFT, after the paper's values"}
    xtb = (
        widgets.named_choice(
            third,
            "Label with",
            labels,
            help="xTB and DFT energies differ, so a campaign holds one kind.",
        )
        == "xtb"
    )
    if not xtb:
        loaded_library("co2")
    name, space = (
        st.text_input(
            "Campaign name", f"{_GASES[gas]} on {library.name} by {'xTB' if xtb else 'DFT'}"
        ),
        workspace(),
    )
    if st.button("Create the campaign", type="primary"):
        campaign = jobs.computed(
            ("affinity", name),
            partial(affinity_campaign, space, name, library.name, gas, xtb),
            keep=False,
        )
        open_campaign(campaign.name, "Batch")


def comparison() -> None:
    st.caption(
        "The paper's figure 3: five descriptions of a geometry under three learners, each "
        "tuned inside the same ten folds."
    )
    library = loaded_library("co2")
    left, right = st.columns(2)
    column = GAS_PROPERTIES[widgets.named_choice(left, "Gas", _GASES)]
    count = right.selectbox(
        "Molecules", (100, len(library)), help="The paper compares on its first 100."
    )
    key = ("comparison", column, count)
    if st.button("Compare", type="primary"):
        jobs.start(key, partial(compare_representations, library.subset(range(count)), column))
    if jobs.exists(key):
        table, missing = jobs.follow(key)
        widgets.chart(
            representation_bars(table),
            "comparison",
            about=(
                "Root-mean-square error; lower is better. Whiskers are one standard deviation "
                "over the folds."
            ),
        )
        st.dataframe(table, hide_index=True)
        for reason in missing:
            st.info(plain(reason))
