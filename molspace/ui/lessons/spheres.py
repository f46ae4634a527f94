"""A lesson on persistence images."""

from functools import partial

import numpy as np
import streamlit as st

from molspace.chem.geometry import Geometry
from molspace.representations.topology.images import ImageSettings
from molspace.ui import topology

# Both bonds are 1.41 Å long, to within a hundredth.
_BOND = np.array([[0, 0, 0], [1.41, 0, 0]])


def growing_spheres() -> None:
    st.markdown(
        "Drag the slider from zero. In anisole, the two kinds of C–H bond join near 1.1 Å, "
        "and the C–O and C–C "
        "bonds near 1.4 Å. That closes the benzene ring around a **hole**, which fills in at "
        "2.4 Å. A second, "
        "short-lived hole opens between the methoxy group and the ring."
    )
    topology.grow(
        topology.typed_shape(
            st.text_input("Molecule", "COc1ccccc1", width=400).strip() or "COc1ccccc1"
        )
    )
    st.subheader("Why shape alone is not enough", anchor=False)
    st.markdown(
        "Blur each point of the diagram, and you have a **persistence image**. But HBr and "
        "F₂ have the same bond "
        "length, so their plain images are identical. Blurring each pair by its difference "
        "in **electronegativity** "
        "tells the polar bond from the apolar one."
    )
    chemical = st.toggle("Use electronegativity")
    pair = {"HBr": ("H", "Br"), "F₂": ("F", "F")}
    first, second = (
        topology.shape_of(symbols, name, partial(Geometry, symbols, _BOND))
        for name, symbols in pair.items()
    )
    topology.side_by_side(
        first, second, ImageSettings(50, 1.5, 2.0, chemical, gaps=False), "diatomics"
    )
