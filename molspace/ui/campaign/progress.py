"""How a campaign is going, and its history."""

from itertools import combinations

import streamlit as st

from molspace.campaigns import edits, review, tables
from molspace.campaigns.records import Experiment
from molspace.errors import MolspaceError
from molspace.figures import campaigns as figures
from molspace.figures.maps import path_map
from molspace.studies.maps import map_of, natural_representation
from molspace.ui.campaign.view import View
from molspace.ui.messages import action_button, plain, show_outcome, submit_button
from molspace.ui.widgets import chart


def progress(view: View) -> None:
    objective = view.settings.optimised[0]
    if len(view.settings.objectives) > 1:
        _trade_offs(view)
        names = [o.name for o in view.settings.objectives]
        objective = view.settings.objective(
            st.selectbox("Show progress in", names, key=view.key("shown"))
        )
    steps = tables.progress_table(view.state, view.pool, objective)
    if steps.empty:
        st.caption("Charts of your progress appear here with the first value.")
        return
    first, second, third = st.columns(3)
    with first:
        chart(
            figures.best_so_far(steps, objective),
            "best",
            "Best so far",
            "Each value, and the record.",
        )
    with second:
        if view.settings.optimised == (objective,) and objective.goal != "target":
            upcoming = next(
                (e.suggestion.improvement for e in view.state.pending if e.suggestion), None
            )
            about = "The gain on the record that the model expected."
            chart(
                figures.expected_gains(steps, upcoming, objective),
                "gain",
                "Expected improvement",
                about,
            )
        else:
            st.markdown("**Best measured**")
            st.dataframe(review.best_measured(view.beliefs).rename(index=view.pool.label))
    with third:
        _path(view, list(steps.molecule))
    if (steps["round"].value_counts().drop(0, errors="ignore") >= 5).any():
        about = "A violin is wide where a batch has many values."
        chart(figures.round_violins(steps, objective), "rounds", "Round by round", about)


def _path(view: View, measured: list[str]) -> None:
    row_of = view.pool.row_of
    try:
        layout = map_of(view.pool, natural_representation(view.pool))
    except MolspaceError as error:
        st.caption(plain(error))
        return
    figure = path_map(
        layout,
        [row_of[m] for m in measured[-200:]],
        [row_of[e.molecule] for e in view.state.pending],
    )
    chart(figure, "path", "Path on the map", "Similar molecules lie close together.")


def _trade_offs(view: View) -> None:
    means, front = (
        review.measured_means(view.beliefs).dropna(),
        review.best_measured(view.beliefs).index,
    )
    labels = means.index.to_series().map(view.pool.label)
    st.markdown("**Trade-offs**")
    st.caption(
        "No other measured molecule beats one on the Pareto front in every property at once."
    )
    if means.empty:
        st.caption("They are drawn once a molecule has a value for every property.")
        return
    pairs = list(combinations(view.settings.objectives, 2))
    columns = st.columns(min(len(pairs), 3))
    for number, (x, y) in enumerate(pairs):
        with columns[number % 3]:
            chart(figures.trade_off(means, front, labels, x, y), f"front {number}")


def history(view: View) -> None:
    st.subheader("History", anchor=False)
    finished = view.state.finished[::-1]
    table = tables.results_table(view.state, view.pool, finished).drop(columns=["cas", "smiles"])
    table["name"] = [view.pool.label(experiment.molecule) for experiment in finished]
    table = table.astype(object).where(table.notna(), "").astype(str)
    if finished:
        st.dataframe(
            table.loc[:, (table != "").any()],
            hide_index=True,
            height=min(38 + 35 * len(table), 320),
        )
    else:
        st.caption("Your results will be listed here. Type the first one above.")
    show_outcome("history")
    by_number = {experiment.number: experiment for experiment in finished}
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    number = left.selectbox(
        "Correct or remove a result",
        list(by_number),
        None,
        lambda n: f"{n}: {view.pool.label(by_number[n].molecule)}",
        view.key("to correct"),
        placeholder="Choose an experiment",
    )
    if changes := edits.undoable(view.campaign.trail()):
        last = changes[-1]
        with right:
            action_button(
                plain(f"Undo: {last.summary[:70]}"),
                lambda: f"Undid: {view.campaign.undo(last.number)}",
                "history",
                key=view.key("undo", last.number),
            )
    if number in by_number:
        _correction_form(view, by_number[number])


def _correction_form(view: View, experiment: Experiment) -> None:
    result = experiment.result
    key = view.key("correct", experiment.number, result, result.note, result.date)
    renewed = (
        " The next suggestion is made afresh. If you had begun the old one, record it under Add "
        "results."
    )

    def save() -> str:
        note, date = (st.session_state[f"{field} {key}"] for field in ("note", "date"))
        view.campaign.correct(experiment.number, typed(), note=note, date=date)
        return "Corrected." + renewed * (not view.campaign.pending())

    def remove() -> str:
        view.campaign.remove(experiment.number)
        return "Removed." + renewed * (not view.campaign.pending())

    with st.form(key):
        typed = view.value_fields(key, result)
        left, right = st.columns([3, 1])
        left.text_input("Note", result.note, key=f"note {key}")
        right.text_input("Date", result.date, key=f"date {key}")
        with st.container(horizontal=True):
            submit_button("Save the correction", save, "history", type="primary")
            submit_button("Remove this result", remove, "history")
