"""Importing a library, with a preview that the user can correct."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from molspace.libraries.importing.assembly import Draft, draft_library
from molspace.libraries.importing.columns import Columns
from molspace.libraries.importing.records import PASTED, table_columns
from molspace.libraries.profiling import profile_summary
from molspace.libraries.published import PUBLISHED, is_downloaded
from molspace.tables.files import File
from molspace.tables.reading import MAX_ROWS
from molspace.ui import inputs, jobs, widgets
from molspace.ui.messages import plain
from molspace.ui.session import workspace

_ROLES = {
    "structure": "Structure column",
    "name": "Name column",
    "id": "Id column",
    "cas": "CAS column",
}


def import_library() -> None:
    files, ids = inputs.molecule_source("library")
    if not files:
        st.caption(
            "You will see a preview before anything is saved. A library holds up to "
            f"{MAX_ROWS:,} molecules."
        )
        return
    columns, space = _chosen_columns(files, ids), workspace()
    with st.expander("Predict missing sigma profiles from"):
        about = (
            "Profiles from different methods differ, so predict from the kind that you "
            "compare with."
        )
        teachers = [
            name
            for name in space.libraries()
            if name not in PUBLISHED or (name == "vt2005" and is_downloaded(name))
        ]
        teacher = st.selectbox(
            "Library of computed profiles",
            teachers,
            None,
            help=about,
            placeholder="starter, or the file's own",
        )
    draft = jobs.computed(
        ("draft", ids, columns, teacher),
        partial(draft_library, files, columns, space.library(teacher) if teacher else None),
    )
    _preview(draft)
    about = (
        "Other columns stay as known properties and filters. Never pick one that gives the "
        "answer away."
    )
    picked = st.multiselect(
        "Columns that the model may use as descriptors", draft.library.properties, help=about
    )
    name = st.text_input(
        "Library name",
        "my molecules" if files[0].name == PASTED else files[0].name.partition(".")[0],
    )
    if st.button(f"Save {len(draft.library):,} molecules", type="primary"):
        saved = space.save_library(replace(draft.library, descriptor_columns=tuple(picked)), name)
        st.session_state["just imported"] = (ids, saved.name)
    if (imported := st.session_state.get("just imported")) and imported[0] == ids:
        st.success(plain(f"Saved as {imported[1]}."))
        st.page_link(
            "pages/new_campaign.py",
            label="**Start a campaign on it →**",
            query_params={"library": imported[1]},
        )
        st.page_link("pages/space.py", label="See its map →", query_params={"library": imported[1]})


def _chosen_columns(files: list[File], ids: tuple[str, ...]) -> Columns:
    """What was found, for the user to correct."""
    found = jobs.computed(("columns", ids), partial(table_columns, files))
    if found is None:
        return Columns()
    headings, guessed = ["", *found[0]], found[1]
    chosen: dict[str, Any] = {}
    for (role, label), column in zip(_ROLES.items(), st.columns(len(_ROLES)), strict=True):
        index = headings.index(getattr(guessed, role))
        heading = column.selectbox(
            label, headings, index, lambda h: h or "none", f"{role} of {ids}"
        )
        if heading != getattr(guessed, role):
            chosen[role] = heading
    return Columns(**chosen)


def _preview(draft: Draft) -> None:
    st.markdown(f"**{plain(draft.summary())}** {plain(profile_summary(draft.library))}")
    if len(draft.problems):
        st.warning("These rows were not taken as they stand. The rest will be imported.")
        st.dataframe(
            draft.problems, hide_index=True, height=min(38 + 35 * len(draft.problems), 250)
        )
        widgets.download_table("Download this list", "import problems", draft.problems)
    st.dataframe(draft.library.table().head(200), height=250)
