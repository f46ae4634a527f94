"""The interactive map of a library."""

from typing import Any

import numpy as np
import streamlit as st

from molspace.arrays import Array
from molspace.figures import maps as figures
from molspace.figures.profiles import curves
from molspace.figures.style import Figure, Trace
from molspace.libraries.library import Library
from molspace.palette import GREEN
from molspace.studies.maps import Map
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.messages import plain, problems_shown
from molspace.ui.model_choices import quick_study
from molspace.ui.session import choose_property, choose_scale, switch_page, workspace


def explore(layout: Map) -> None:
    library, key = layout.library, f"selection in {layout.library.digest}"
    controls, canvas = st.columns([1, 3])
    with controls:
        colour = st.selectbox("Colour by", ("family", "property", "prediction", "uncertainty"))
        colour_options = st.container()
        sought = inputs.choose_molecule(library, "Find a molecule", "find")
        typed = st.text_input("Place a SMILES on the map", placeholder="like CCOC(C)=O").strip()
    if sought != st.session_state.get("sought") and sought:
        st.session_state[key] = np.array([library.row_of[sought]])
    st.session_state.sought = sought
    rows = st.session_state.get(key, np.zeros(0, int))
    extra, placed = [figures.marks(layout.scores[rows[:300]], "selected")] * bool(len(rows)), None
    if typed:
        with controls, problems_shown():
            placed = jobs.computed(
                ("place", library.digest, layout.representation, len(layout.ppca.variances), typed),
                lambda: layout.place(inputs.typed_molecules(typed)),
            )
            extra.append(figures.marks(placed[2][None], typed, GREEN))

    def remember() -> None:
        # A changed figure forgets its selection, so it is copied out here.
        outlines = _outlines(st.session_state.map.selection)
        chosen = (
            layout.inside(outlines[-1]) if outlines else np.array(widgets.selected_keys("map"), int)
        )
        if len(chosen):
            st.session_state[key] = chosen

    with colour_options:
        figure = _coloured(layout, colour, extra)
    with canvas:
        flat = layout.scores.shape[1] == 2
        hint = (
            "Click a molecule, or draw a lasso with the tools above the map."
            if flat
            else "Drag to turn. Select in 2D, or with Find."
        )
        if len(layout.placed) > figures.MOST_DRAWN:
            hint += (
                f" A sample of the {len(layout.placed):,} molecules is drawn; a lasso selects "
                "among all."
            )
        if len(layout.placed) < len(library):
            hint += f" {len(library) - len(layout.placed):,} molecules cannot be placed."
        widgets.chart(figure, "map", on_select=remember if flat else "ignore")
        st.caption(hint)
    if placed:
        _with_neighbours(layout, placed[0], placed[1])
    if len(rows):
        _selection(layout, rows)


def _outlines(selection: Any) -> list[Array]:
    boxes = [
        np.array([np.repeat(box["x"], 2), np.roll(np.repeat(box["y"], 2), 1)]).T
        for box in selection.box
    ]
    return boxes + [np.array([lasso["x"], lasso["y"]]).T for lasso in selection.lasso]


def _coloured(layout: Map, colour: str, extra: list[Trace]) -> Figure:
    library = layout.library
    if colour == "family":
        families = library.molecules.family
        largest = list(families[families != ""].value_counts().index)
        chosen = st.multiselect("Families", largest, largest[:4], max_selections=7)
        return figures.by_group(
            layout, {name: (families == name).to_numpy() for name in chosen}, extra
        )
    column = choose_property(library)
    scale, title, values = choose_scale(st, column), column, library.values(column)
    if colour != "property":
        study = quick_study(library, column, scale)
        table = jobs.computed(("predict", library.digest, column, scale), study.predict)
        values, title = table["mean"].to_numpy(), f"predicted {column}"
        if colour == "uncertainty":
            width = table.high / table.low if scale == "log" else table.high - table.low
            values, title = width.to_numpy(), f"width of the 95% interval, {column}"
    if scale == "log":
        values, title = np.log10(np.where(values > 0, values, np.nan)), f"log₁₀ {title}"
    return figures.by_value(layout, values, title, extra)


def _with_neighbours(layout: Map, molecule: Library, features: Array) -> None:
    library = layout.library
    near, distances = layout.nearest(features, 4)
    others = [
        (r, d)
        for r, d in zip(near, distances, strict=True)
        if d or library.smiles[r] != molecule.smiles[0]
    ][:3]
    left, right = st.columns([1, 3])
    with left:
        st.markdown("**This molecule**")
        molecule_cards.cards(molecule, molecule.ids, profiles=True, across=1)
    with right:
        st.markdown("**Its nearest neighbours**")
        notes = [f"distance {distance:.3g} ({layout.unit})" for _, distance in others]
        molecule_cards.cards(
            library, [library.ids[row] for row, _ in others], notes, profiles=True, across=3
        )


def _selection(layout: Map, rows: Array) -> None:
    library = layout.library
    st.subheader(f"{len(rows):,} selected", anchor=False)
    if len(rows) == 1:
        if rows[0] in layout.placed:
            place = zip(layout.scores[rows[0]], layout.uncertainty(rows[0]), strict=True)
            st.caption(
                plain(
                    "Position, with the standard deviation of its latent posterior: "
                    + ", ".join(f"{s:.3g} ± {u:.2g}" for s, u in place)
                )
            )
            _with_neighbours(layout, library.subset(rows), layout.features[rows[0]])
        else:
            molecule_cards.cards(library, [library.ids[rows[0]]], profiles=True)
        st.page_link(
            "pages/new_campaign.py",
            label="Start a campaign from this molecule →",
            query_params={"library": library.name, "first": library.ids[rows[0]]},
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name for these as a library", f"{len(rows)} of {library.name}", width=320
        )
        if st.button("Start a campaign on the selection", type="primary"):
            saved = workspace().save_library(library.subset(rows), name)
            switch_page("new_campaign", library=saved.name)
    molecule_cards.cards(library, [library.ids[row] for row in rows[:8]])
    widgets.chart(
        curves({library.labels[row]: library.sigma[row] for row in rows[:7]}),
        "selected profiles",
        "The first of their profiles",
    )
