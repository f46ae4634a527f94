"""The parts of the first screen that need the workspace."""

from typing import Any

import streamlit as st

from molspace.ui import inputs
from molspace.ui.messages import plain
from molspace.ui.session import open_campaign, workspace
from molspace.workspace.presets import demo_campaign


def start_demo() -> None:
    open_campaign(demo_campaign(workspace()).name)


def resume_campaigns(card: Any) -> None:
    campaigns = workspace().campaigns(archived=True)
    active = campaigns[~campaigns.archived.astype(bool)]
    if active.empty:
        card.write("No campaign is running yet. Yours will wait here, saved at every step.")
    for name, results in active.results.head(4).items():
        card.page_link(
            "pages/campaign.py",
            label=f"**{plain(name)}**, {results:,} results →",
            query_params={"campaign": name},
        )
    st.page_link("pages/learn.py", label="New to the method? Six short lessons show how it works →")
    if len(campaigns):
        with st.expander(f"All campaigns ({len(campaigns)})"):
            st.dataframe(campaigns)
            st.page_link("pages/campaign.py", label="Open any of them on the Campaign page →")
    with st.expander("Restore a campaign from an archive"):
        files, _ = inputs.uploads("An archive exported from molspace", "archive", several=False)
        name = st.text_input("Under another name, if you wish")
        if st.button("Restore", disabled=not files):
            open_campaign(workspace().restore_campaign(files, name.strip() or None).name)
    st.caption(plain(f"Your libraries and campaigns are in {workspace().folder}"))
