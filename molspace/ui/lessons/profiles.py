"""Lessons on sigma profiles and their map."""

import numpy as np
import streamlit as st

from molspace.figures import maps
from molspace.figures.profiles import charged_surface, curves
from molspace.libraries.lookup import find
from molspace.libraries.starter.bundled import starter_library, teaching_surfaces
from molspace.models.ppca import fit_ppca
from molspace.studies.maps import map_of
from molspace.ui import inputs, widgets
from molspace.ui.messages import problems_shown

_MOST_AXES = 12
_WHAT_TO_SEE = {
    "water": (
        "Its hydrogens (blue) and its oxygen (red) are strongly charged, so its profile reaches "
        "into both the donor and the acceptor region."
    ),
    "methane": "Its surface is nearly neutral, so its whole profile lies in the apolar middle.",
    "propane": "As apolar as methane, but larger: the same shape with more area under it.",
}


def reading_a_profile() -> None:
    st.markdown(
        "Imagine a molecule inside a conductor. Charge gathers on its surface to screen it, "
        "opposite in sign to "
        "the molecule's own. Sort that surface by its charge density σ, add up the area in "
        "each of 51 bins, and "
        "you have its **sigma profile**."
    )
    surfaces = teaching_surfaces()
    named = {name: surface.profile() for name, surface in surfaces.items()}
    left, right = st.columns([2, 3])
    with left:
        name = st.radio("Surface of", list(surfaces), horizontal=True)
        widgets.chart(charged_surface(surfaces[name].positions, surfaces[name].sigma()), "surface")
    with right:
        typed = st.text_input(
            "Add a molecule of your own, by name or SMILES",
            placeholder="Predict first: where will acetone's peaks lie?",
        )
        if typed.strip():
            with problems_shown():
                own = inputs.typed_molecules(typed)
                named[f"{typed} ({own.molecules.profile_source.iloc[0]})"] = own.sigma[0]
        widgets.chart(curves(named), "profiles")
    st.info(f"**{name.capitalize()}**, {named[name].sum():.0f} Å² in all. {_WHAT_TO_SEE[name]}")


def bins_to_map() -> None:
    library = starter_library()
    st.markdown(
        "Neighbouring bins rise and fall together, so 51 numbers hold far fewer independent "
        "facts. **Principal "
        "component analysis** finds the few patterns, or axes, that add up to most profiles. "
        "Two of them make a map."
    )
    left, right = st.columns(2)
    molecule = (
        inputs.choose_molecule(library, "Molecule", "rebuilt", left, find(library, "CCCCO"))
        or library.ids[0]
    )
    count = right.slider("Axes kept", 1, _MOST_AXES, 2)
    row, model = library.row_of[molecule], fit_ppca(library.sigma, count)
    with left:
        rebuilt = model.decode(model.scores(library.sigma[[row]]))[0]
        about = (
            f"{count} axes hold {model.explained.sum():.0%} of the variation in the library."
            + " Add more, and watch the peaks return." * (count < _MOST_AXES)
        )
        widgets.chart(
            curves({"true": library.sigma[row], "rebuilt": rebuilt}), "rebuilt profile", about=about
        )
    with right:
        layout, families = map_of(library), library.molecules.family
        groups = {
            name: np.asarray(families == name)
            for name in ("Alkanes", "Alcohols", "Aromatic hydrocarbons", "Carboxylic acids")
        }
        widgets.chart(
            maps.by_group(layout, groups, [maps.marks(layout.scores[[row]], library.labels[row])]),
            "lesson map",
        )
    st.info(
        "Nobody told the map about families, yet the alkanes line up by size, because like "
        "molecules have like surfaces. Families with a large apolar part overlap: two axes are too "
        "few to tell them apart."
    )
