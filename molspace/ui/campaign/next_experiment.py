"""The top of the campaign page: what to measure now, and one field for its value."""

import time
from functools import partial

import numpy as np
import streamlit as st

from molspace.campaigns import doubts, review
from molspace.campaigns.questions import NO_PREDICTION
from molspace.campaigns.records import Experiment
from molspace.ui import molecule_cards
from molspace.ui.campaign.view import View
from molspace.ui.messages import plain, show_outcome, submit_button
from molspace.workspace.presets import DEMO_COLUMN, DEMO_LIBRARY

_HEAD_START = 0.1
# A new field is a new element, so the cursor must be put back for the next value.
_FOCUS = """<script>/* {number} */ for (const wait of [0, 60, 250, 800]) setTimeout(() => {{
  if (document.activeElement === document.body)
    document.querySelector('.st-key-next-value input')?.focus({{preventScroll: true}})
}}, wait)</script>"""


def next_experiment(view: View, experiment: Experiment) -> None:
    pool, molecule = view.pool, experiment.molecule
    row, waiting = pool.row_of[molecule], len(view.state.pending)
    with st.container(border=True, key="next-experiment"):
        words, structure, profile = st.columns([5, 3, 3])
        with words.container(gap="xsmall"):
            st.caption("NEXT EXPERIMENT" + f" · first of {waiting} pending" * (waiting > 1))
            st.subheader(plain(pool.labels[row]), anchor=False)
            st.caption(molecule_cards.identity_line(pool, molecule))
            (forecasts,) = view.beliefs.forecasts(np.array([row]))
            lines = [
                f"Predicted {plain(o.name)}: **{plain(forecasts[o.name].describe(o))}**"
                for o in view.settings.objectives
                if o.name in forecasts
            ]
            about = "The model expects 95 in 100 measurements to fall inside their intervals."
            st.markdown("  \n".join(lines) or NO_PREDICTION, help=about if lines else None)
            st.markdown(plain(experiment.suggestion.reason if experiment.suggestion else ""))
            with st.container(key="next-value"):
                value_form(view, experiment)
        with structure:
            molecule_cards.drawing(pool.smiles[row])
            molecule_cards.topology_link(pool, molecule)
        with profile:
            molecule_cards.profile_picture(pool, molecule)
            st.html(_FOCUS.format(number=experiment.number), unsafe_allow_javascript=True)
    if st.session_state.get("shown") != (shown := view.key(experiment.number)):
        st.session_state.shown = shown
        # If the charts reach the browser with the card, it draws them all before it paints
        # anything.
        time.sleep(_HEAD_START)


def value_form(view: View, experiment: Experiment) -> None:
    key = view.key("value", experiment.number)

    def save(value: object) -> None:
        view.campaign.record(experiment.molecule, value, experiment=experiment.number)

    with st.form(key, border=False):
        typed = view.value_fields(key)
        with st.container(horizontal=True):
            submit_button("Save and show the next", lambda: save(typed()), "next", type="primary")
            if view.state.header.library == DEMO_LIBRARY and len(view.settings.objectives) == 1:
                answer = view.pool.values(DEMO_COLUMN)[view.pool.row_of[experiment.molecule]]
                submit_button(plain(f"Use the handbook's {answer:g}"), lambda: save(answer), "next")
            else:
                for label, status in (
                    ("Failed", "failed"),
                    ("Unavailable", "unavailable"),
                    ("Skip", "skipped"),
                ):
                    submit_button(label, partial(save, status), "next", type="tertiary")


def notices(view: View) -> None:
    show_outcome("next")
    with st.container():
        for objective in doubts.better_on_log_scale(view.beliefs):
            st.caption(
                plain(
                    f"Your values of {objective.name} span a factor of ten or more, and the "
                    "interval reaches below zero. If it cannot be negative, choose the log scale "
                    "under Settings."
                )
            )
        for flag in doubts.flags(view.beliefs):
            st.warning(
                plain(
                    f"{flag.text} If it is a slip, correct it in the history; if not, a "
                    "replicate confirms it."
                )
            )


def standings(view: View) -> None:
    advice = review.advice(view.beliefs)
    lines = {
        "Best measured": "Nothing yet.",
        **review.standings(view.beliefs),
        "Should I stop?": advice.text,
    }
    for (title, text), column in zip(
        lines.items(), st.columns(len(lines), border=True), strict=True
    ):
        column.markdown(f"**{title}**  \n{plain(text)}")
