"""Several experiments at once: asking for them, taking them to the bench, typing their results."""

from functools import partial

import streamlit as st

from molspace.campaigns.binding import XTB_OBJECTIVES
from molspace.campaigns.recommend import MAX_BATCH
from molspace.campaigns.records import Experiment
from molspace.ui import jobs, molecule_cards, widgets
from molspace.ui.campaign.view import View
from molspace.ui.messages import action_button, plain, show_outcome, submit_button
from molspace.ui.session import spend, token
from molspace.workspace.presets import PAPER_BATCH

_MOST_FORMS = 12


def batches(view: View) -> None:
    campaign, pending, name = view.campaign, view.state.pending, view.state.header.name
    st.caption(
        "A batch is varied, and allows for what is pending. Its results may come in any order."
    )
    once = token("batch")

    def ask() -> str:
        wanted = st.session_state[view.key("batch size")]
        got = len(campaign.suggest(wanted, once))
        spend("batch")
        return f"Only {got} molecules were left to suggest." if 0 < got < wanted else ""

    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = PAPER_BATCH if view.settings.strategy == "paper-images" else 5
        size = st.number_input(
            "Batch size", 1, MAX_BATCH, usual, key=view.key("batch size"), width=180
        )
        action_button("Suggest a batch", ask, "batch", type="primary")
        action_button(
            "Withdraw all pending", campaign.withdraw, "batch", help="They become candidates again."
        )
    show_outcome("batch")
    if all(objective.name in XTB_OBJECTIVES.values() for objective in view.settings.objectives):
        _self_measuring(view, size)
    if not pending:
        return
    with st.container(horizontal=True):
        widgets.download(
            "Worklist for Excel",
            f"{name} worklist.xlsx",
            partial(campaign.export_bytes, "worklist"),
        )
        widgets.download(
            "Printable sheet", f"{name} sheet.html", partial(campaign.export_bytes, "sheet")
        )
        widgets.download(
            "Geometries (XYZ)",
            f"{name} geometries.zip",
            partial(campaign.export_bytes, "geometries"),
        )
    st.caption(
        f"{len(pending)} pending. Type results here, or fill in the worklist and upload it "
        "under Add results."
    )
    for experiment in pending[:_MOST_FORMS]:
        _pending_row(view, experiment)
    if rest := pending[_MOST_FORMS:]:
        st.dataframe(
            {"also pending": [view.pool.label(experiment.molecule) for experiment in rest]},
            hide_index=True,
        )


def _pending_row(view: View, experiment: Experiment) -> None:
    key, molecule = view.key("pending", experiment.number), experiment.molecule

    def save() -> None:
        view.campaign.record(molecule, typed(), experiment=experiment.number)

    with st.form(key):
        picture, words, fields = st.columns([2, 4, 4], vertical_alignment="center")
        with picture:
            molecule_cards.drawing(view.pool.smiles[view.pool.row_of[molecule]])
        with words:
            st.markdown(
                f"**{plain(view.pool.label(molecule))}**  \n"
                f"{molecule_cards.identity_line(view.pool, molecule)}"
            )
            st.caption(plain(experiment.suggestion.reason if experiment.suggestion else ""))
            molecule_cards.topology_link(view.pool, molecule)
        with fields:
            typed = view.value_fields(key)
            submit_button("Save", save, key)
            show_outcome(key)


def _self_measuring(view: View, size: int) -> None:
    key = ("xtb", view.state.header.name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rounds = st.number_input("Rounds", 1, 20, 3, width=180)
        about = "GFN2-xTB is a fast quantum-chemistry method: about a second for a small molecule."
        if st.button("Measure with xTB", help=about):
            jobs.start(key, partial(view.campaign.run, "xtb", rounds, size))
    if jobs.exists(key):
        jobs.follow(key, keep=False)
        st.rerun()
