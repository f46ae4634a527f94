from functools import partial

import streamlit as st

from molspace.campaigns.recommend import look_ahead
from molspace.ui import jobs, widgets
from molspace.ui.campaign import management, next_experiment, progress
from molspace.ui.campaign.batches import batches
from molspace.ui.campaign.reconnection import catch_up
from molspace.ui.campaign.results import add_results
from molspace.ui.campaign.view import View, prepared
from molspace.ui.messages import plain, problems_shown
from molspace.ui.session import choose_campaign, workspace

SECTIONS = {
    "Progress": (progress.progress, progress.history),
    "Batch": (batches,),
    "Add results": (add_results,),
    "Ask": (management.ask,),
    "Settings": (management.settings,),
    "Export and audit": (management.records,),
}

heading, picker = st.columns([3, 1], vertical_alignment="bottom")
name = choose_campaign(picker)
campaign = workspace().campaign(name)
state = campaign.state()
heading.title(plain(name), anchor=False)
heading.caption(
    plain(
        f"{state.settings.describe()} · library {state.header.library} · "
        f"{len(state.finished):,} results"
    )
)

with st.container():
    if state.header.archived:
        st.info("This campaign is archived. Unarchive it under Export and audit to go on.")
    else:
        with problems_shown():
            state, notice = jobs.computed(
                ("next", name, repr(state)), partial(prepared, campaign), keep=False
            )
            if notice:
                st.info(plain(notice))
view = View(campaign, state, campaign.beliefs(state))
with st.container():
    if state.pending and not state.header.archived:
        next_experiment.next_experiment(view, state.pending[0])
next_experiment.notices(view)
with problems_shown():
    next_experiment.standings(view)

section, tab = widgets.tabs(list(SECTIONS))
with tab:
    for part in SECTIONS[section]:
        with problems_shown():
            part(view)
catch_up(view)
if state.pending and not state.header.archived:
    look_ahead(view.beliefs)
