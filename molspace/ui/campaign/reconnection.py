"""A tab that outlived its session may send a form that the campaign has since moved on from."""

import json

import streamlit as st

from molspace.campaigns.records import Experiment
from molspace.ui.campaign.next_experiment import value_form
from molspace.ui.campaign.view import View
from molspace.ui.messages import alert, has_acted

_OUT_OF_DATE = (
    "If you have just entered a result, it was not saved: the campaign had changed while this tab "
    "was disconnected. Please give it again under Add results."
)


def catch_up(view: View) -> None:
    """Call last, once each form that still exists has had its chance to save."""
    pending = [] if view.state.header.archived else view.state.pending
    shown = [[experiment.number, experiment.molecule] for experiment in pending]
    current = json.dumps({"pending": shown, "finished": len(view.state.finished)})
    key = view.key("drawn")
    if is_known := has_acted() or "caught up" in st.session_state:
        st.session_state[key] = current
    st.session_state["caught up"] = True
    with st.container(key="unseen"):
        # Only a field's value stays in the browser, and so reaches the next session.
        before = st.text_input("What this tab shows", "" if is_known else current, key=key)
        if before == current:
            return
        if shown_before := json.loads(before)["pending"]:
            number, molecule = card = shown_before[0]
            if card not in shown[:1] and molecule in view.pool.row_of:
                value_form(view, Experiment(number, molecule))
    alert(_OUT_OF_DATE)
