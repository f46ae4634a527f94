"""Looking through a library, and making something of it."""

from functools import partial

import numpy as np
import streamlit as st

from molspace.arrays import Array
from molspace.libraries.filters import Filters, passing
from molspace.libraries.library import Library
from molspace.libraries.lookup import find_all, search
from molspace.libraries.profiling import computed_rows, profile_summary
from molspace.tables.numbers import format_number
from molspace.tables.writing import csv_bytes
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.messages import plain, problems_shown
from molspace.ui.session import choose_library, switch_page, workspace
from molspace.workspace.workspace import BUILT_IN

_PAGE = 12


def browse() -> None:
    left, middle, right = st.columns([2, 3, 3])
    library = choose_library(left)
    text = middle.text_input("Search by name, CAS number or id").strip()
    pattern = right.text_input("Substructure (SMILES or SMARTS)", placeholder="like C(=O)O").strip()
    st.caption(plain(f"{profile_summary(library)} {library.credit}"))
    with st.expander("More filters, or a list of what is on the shelf"):
        filters = inputs.filter_fields(library, Filters(), f"browse {library.name}")
        shelf = st.text_area("On the shelf: names, CAS numbers, SMILES or ids, one on a line")

    def matching() -> Array:
        kept = passing(library, filters) & passing(
            library, Filters(with_substructures=tuple(pattern.split()))
        )
        if shelf.strip():
            kept &= library.molecules.index.isin(find_all(library, shelf.splitlines()))
        rows = search(library, text) if text else np.arange(len(library))
        return np.asarray(rows[kept[rows]])

    rows = jobs.computed(("browse", library.digest, filters, pattern, shelf, text), matching)
    st.markdown(f"**{len(rows):,} of {len(library):,} molecules**")
    if not len(rows):
        st.info("No molecule matches. Clear a search field or a filter.")
        return
    _actions(library, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        as_table = st.toggle("As a table")
        page = 1 if as_table else st.number_input("Page", 1, -(-len(rows) // _PAGE), width=160)
    if as_table:
        st.dataframe(library.table().iloc[rows[:5_000]])
        st.caption("The first 5,000 are shown; the download has all." * (len(rows) > 5_000))
        return
    shown = library.molecules.iloc[rows[(page - 1) * _PAGE :][:_PAGE]]
    notes = [
        "\n".join(
            f"{name}: {format_number(value)}" for name, value in values.dropna().head(3).items()
        )
        for _, values in shown[library.properties].iterrows()
    ]
    molecule_cards.cards(library, list(shown.index), notes, profiles=True)


def _actions(library: Library, rows: Array) -> None:
    space, key = workspace(), ("dft", library.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Save these as a library"), problems_shown():
            name = st.text_input("Name of the new library")
            if st.button("Save"):
                saved = space.save_library(library.subset(rows), name)
                st.page_link(
                    "pages/new_campaign.py",
                    label="Saved. Start a campaign on it →",
                    query_params={"library": saved.name},
                )
        with st.popover("Add these to a campaign"), problems_shown():
            target = st.selectbox("Campaign", space.campaigns().index, None)
            if st.button("Add", disabled=target is None):
                st.success(
                    "Added "
                    f"{space.campaign(str(target)).add_molecules(library.subset(rows)):,} "
                    "that it did not have."
                )
        widgets.download(
            "Download with profiles",
            f"{library.name}.csv",
            lambda: csv_bytes(library.subset(rows).flat_table()),
        )
        if library.name not in BUILT_IN:
            with st.popover("More"):
                lacking = len(library) - len(computed_rows(library))
                st.caption(
                    f"DFT takes seconds to a minute for each of the {lacking:,} molecules "
                    "without a computed profile. You may leave this page meanwhile."
                )
                if st.button("Compute profiles by DFT", disabled=not lacking):
                    jobs.start(key, partial(space.compute_profiles, library.name))
                if st.button(
                    "Remove this library",
                    disabled=not st.checkbox("I want to remove it; campaigns keep their copies"),
                ):
                    space.remove_library(library.name)
                    switch_page("libraries", library="starter")
        st.page_link(
            "pages/new_campaign.py",
            label="Start a campaign on the whole library →",
            query_params={"library": library.name},
        )
    if jobs.exists(key):
        left = jobs.follow(key, keep=False)
        st.success(plain("\n".join(["The DFT profiles are saved.", *left[:30]])))
        st.button("Show them")
        st.stop()
