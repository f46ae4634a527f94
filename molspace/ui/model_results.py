"""What a tested model shows."""

from collections.abc import Hashable
from functools import partial

import pandas as pd
import streamlit as st

from molspace.figures import diagnostics as figures
from molspace.figures.profiles import bin_bars
from molspace.libraries.importing.assembly import draft_library
from molspace.models.default_gp import DefaultGP
from molspace.models.paper_models import FeatureGP
from molspace.studies import insight
from molspace.studies.study import Study
from molspace.tables.numbers import format_number
from molspace.tables.reading import split_unit
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.messages import plain
from molspace.ui.session import loaded_library, workspace

_SCORE_HELP = {
    "R²": "The share of the variation that the predictions explain; 1 is perfect.",
    "RMSE": "Root-mean-square error, in the property's unit, or of its natural log on a log scale.",
    "MAE": "Mean absolute error, in the same unit.",
    "mean log density": (
        "Predictive density: how probable the model found the true values. Higher is better."
    ),
    "95% coverage": "The share of held-out values inside their 95% intervals.",
}


def verdict(key: Hashable, study: Study) -> None:
    trusted, text = study.verdict()
    (st.success if trusted else st.warning)(plain(text))
    for (name, score), column in zip(
        study.scores.items(), st.columns(len(study.scores)), strict=True
    ):
        unit = split_unit(study.column)[1] if study.recipe.scale == "linear" else "natural log"
        column.metric(
            plain(name + f" ({unit})" * bool(unit and name in ("RMSE", "MAE"))),
            f"{score:.0%}" if "%" in name else format_number(score, 3),
            help=_SCORE_HELP[name],
        )
    runs = st.session_state.setdefault("runs", {})
    runs[key] = {
        "property": study.column,
        "model": study.recipe.describe(),
        "scale": study.recipe.scale,
        "split": study.split,
        **study.scores,
    }
    for old in list(runs)[:-30]:
        del runs[old]


def test(key: Hashable, study: Study) -> None:
    tested, scale = study.tested, study.recipe.scale
    left, right = st.columns([3, 1])
    with left:
        about = (
            "Each held-out value against its prediction and 95% interval. Click a point to see "
            "the molecule."
        )
        widgets.chart(
            figures.parity(tested, study.column, scale),
            "parity",
            "Parity",
            about,
            on_select="rerun",
            selection_mode="points",
        )
    clicked = [position for position in widgets.selected_keys("parity") if position < len(tested)]
    shown = tested.iloc[clicked[0] if clicked else tested.residual.abs().argmax()]
    with right:
        st.markdown("**Selected**" if clicked else "**The largest miss**")
        measured, predicted = (
            f"{format_number(value)} {split_unit(study.column)[1]}".strip()
            for value in (shown.measured, shown["mean"])
        )
        note = f"measured {measured}, predicted {predicted}"
        molecule_cards.cards(study.library, [shown.name], [note], across=1)
    left, right = st.columns(2)
    with left:
        widgets.chart(
            figures.residuals(tested, study.column, scale),
            "residuals",
            "Residuals",
            "Measured minus predicted. A pattern means that the model misses something.",
        )
    with right:
        widgets.chart(
            figures.calibration(tested),
            "calibration",
            "Calibration",
            "Below the dashed line, the model is too sure of itself.",
        )
    widgets.download_table(
        "Download the test", "test", tested[["name", "smiles", "measured", "mean", "low", "high"]]
    )


def inside(key: Hashable, study: Study) -> None:
    model = study.model
    left, right = st.columns(2)
    with left:
        if isinstance(model, DefaultGP):
            widgets.chart(
                figures.contributions(jobs.computed((key, "parts"), model.contributions)),
                "leans",
                "What it leans on",
                "Descriptors that move together share the credit.",
            )
        elif (
            isinstance(model, FeatureGP)
            and study.recipe.representations[0] == "profile"
            and not study.recipe.is_sparse
        ):
            about = (
                "The typical change in the prediction when a bin changes by its standard deviation."
            )
            widgets.chart(
                bin_bars(insight.bin_effects(model), "effect (scaled label)"),
                "bins",
                "The bins that matter",
                about,
            )
    with right:
        st.markdown("**Hyperparameters**")
        st.caption("The settings that fitting chose. Variances are those of the scaled values.")
        st.dataframe(pd.Series(insight.hyperparameters(model), name="value"))
    left, right = st.columns(2)
    if model.search.trace:
        with left:
            about = "Fitting climbs the likelihood: how probable the values are under the model."
            widgets.chart(
                figures.optimiser_trace(model.search.trace), "trace", "The optimiser's trace", about
            )
    with right:
        if not isinstance(model, FeatureGP) or study.recipe.is_sparse:
            st.caption(
                "For the bins that matter and the likelihood surface, choose the "
                "sigma-profile paper's GP above."
            )
        elif st.toggle("Map the likelihood surface"):
            surface = jobs.computed((key, "surface"), partial(insight.likelihood_map, model))
            widgets.chart(
                figures.likelihood_contours(*surface, model.engine.hyperparameters),
                "surface",
                about=(
                    "The cross is the fit. A long ridge means that the values cannot pin it down."
                ),
            )


def learning_curve(key: Hashable, study: Study) -> None:
    title = f"ln {study.column}" if study.recipe.scale == "log" else study.column
    curve = jobs.computed((key, "curve"), study.learning_curve)
    widgets.chart(
        figures.learning_curve(curve, title),
        "curve",
        about="If it is still falling at the right, more measurements would help.",
    )


def predict(key: Hashable, study: Study) -> None:
    st.caption("For this, the model is fitted again to all the values.")
    files, ids = inputs.molecule_source("predict")
    name = None if files else st.selectbox("Or a whole library", workspace().libraries(), None)
    if files:
        draft = jobs.computed(("table", ids), partial(draft_library, files))
        if len(draft.problems):
            st.dataframe(draft.problems, hide_index=True)
        molecules = draft.library
    elif name:
        molecules = loaded_library(name)
    else:
        return
    table = jobs.computed((key, "predict", molecules.digest), partial(study.predict, molecules))
    st.caption(plain(f"{study.column}: mean, and low and high of the 95% interval."))
    st.dataframe(table.head(5_000))
    widgets.download_table("Download all predictions", "predictions", table)


def runs(key: Hashable, study: Study) -> None:
    st.caption(
        "Every model that you have tried since opening this tab. Change a choice above to add one."
    )
    st.dataframe(pd.DataFrame(st.session_state.runs.values()), hide_index=True)
