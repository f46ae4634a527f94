from typing import Any

import streamlit as st

from molspace.errors import MolspaceError
from molspace.libraries.profiling import profile_summary
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.campaign.goal_fields import goal_fields, objectives_from
from molspace.ui.messages import plain
from molspace.ui.session import choose_library, open_campaign, workspace

STARTS = {
    "nothing": "Nothing: suggest well-spread first molecules",
    "molecule": "A molecule that I pick",
    "file": "My own earlier results, from a spreadsheet",
    "known": "Values that the library already has",
    "campaign": "An earlier campaign's results",
}

st.title("New campaign", anchor=False)
space = workspace()
library = choose_library()
st.caption(plain(f"{len(library):,} molecules. {profile_summary(library)}"))
st.page_link(
    "pages/libraries.py", label="Use your own molecules instead →", query_params={"tab": "Import"}
)
goals = goal_fields("new")

left, right = st.columns(2)
linked = st.query_params.get("first") if st.query_params.get("first") in library.row_of else None
start = widgets.named_choice(left, "Start from", STARTS, index=int(bool(linked)))
origin = None
if start == "molecule":
    origin = inputs.choose_molecule(library, "First molecule", "first", right, linked)
elif start == "known":
    origin = right.selectbox("Known column", library.properties, None)
elif start == "campaign":
    origin = right.selectbox("Earlier campaign", space.campaigns(archived=True).index, None)
elif start == "file":
    right.caption("You upload the spreadsheet in the next step.")
name = st.text_input("Campaign name", placeholder="the property's name, if left empty")

with st.expander("Method"):
    about = (
        "The papers' strategies are here for comparison; molspace's own needs fewer experiments."
    )
    strategy = widgets.named_choice(st, "Strategy", widgets.STRATEGY_NAMES, help=about)
    names = widgets.REPRESENTATION_NAMES
    seen_as = st.multiselect(
        "Describe molecules by",
        list(names),
        ["profile", "structure"],
        names.__getitem__,
        help=molecule_cards.SIGMA_PROFILE,
    )
    seed = st.number_input(
        "Seed", 0, 2**31, 0, help="The same seed and results give the same suggestions."
    )

if st.button("Create the campaign", type="primary"):
    objectives = objectives_from(goals)
    if origin is None and start not in ("nothing", "file"):
        raise MolspaceError("Choose what to start from.")
    name = name.strip() or objectives[0].name
    origins = {"molecule": "start", "known": "known", "campaign": "earlier"}
    options: dict[str, Any] = {origins[start]: origin} if origin else {}
    campaign = jobs.computed(
        ("create", name, library.digest, objectives, origin),
        lambda: space.create_campaign(
            name,
            library,
            objectives,
            strategy=strategy,
            seed=seed,
            representations=seen_as,
            **options,
        ),
        keep=False,
    )
    open_campaign(campaign.name, "Add results" if start == "file" else "Progress")
