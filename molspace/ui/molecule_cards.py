"""Molecules as people see them: a drawing, a profile, and what identifies them."""

from collections.abc import Sequence

import streamlit as st

from molspace.chem.drawing import drawing_uri
from molspace.libraries.library import Library
from molspace.reports.sketches import profile_sketch
from molspace.ui.messages import plain

SIGMA_PROFILE = (
    "A sigma profile shows how much of a molecule's surface carries each charge density σ."
)


def drawing(smiles: str) -> None:
    if smiles:
        st.image(drawing_uri(smiles), alt="Structure drawing")
    else:
        st.caption("No structure is known.")


def profile_picture(library: Library, molecule: str) -> None:
    row = library.row_of[molecule]
    if library.has_profile[row]:
        st.image(profile_sketch(library.sigma[row]), alt="Sigma profile")
    st.caption(
        plain(f"Sigma profile: {library.molecules.profile_source.iloc[row]}"), help=SIGMA_PROFILE
    )


def identity_line(library: Library, molecule: str) -> str:
    about = library.molecules.iloc[library.row_of[molecule]]
    parts = (
        about.cas and f"CAS {about.cas}",
        molecule not in (about.cas, about.smiles) and f"id {molecule}",
        about.smiles,
    )
    return plain(" · ".join(part for part in parts if part))


def topology_link(library: Library, molecule: str) -> None:
    about = library.molecules.iloc[library.row_of[molecule]]
    listed = library.name and (about.geometry or not about.smiles)
    query = {"library": library.name, "id": molecule} if listed else {"molecule": about.smiles}
    if about.smiles or about.geometry:
        st.page_link("pages/topology.py", label="See its topology →", query_params=query)


def cards(
    library: Library,
    molecules: Sequence[str],
    notes: Sequence[str] = (),
    profiles: bool = False,
    across: int = 4,
) -> None:
    for start in range(0, len(molecules), across):
        for position, column in zip(range(start, len(molecules)), st.columns(across), strict=False):
            molecule = molecules[position]
            with column.container(border=True, gap="xsmall"):
                st.markdown(f"**{plain(library.label(molecule))}**")
                drawing(library.smiles[library.row_of[molecule]])
                if notes:
                    st.markdown(plain(notes[position]))
                if profiles:
                    profile_picture(library, molecule)
                st.caption(identity_line(library, molecule))
                topology_link(library, molecule)
