import streamlit as st

from molspace.studies.maps import map_of, natural_representation
from molspace.ui import jobs, molecule_cards, space_map, space_structure, widgets
from molspace.ui.session import choose_library

st.title("Space", anchor=False)
st.caption(
    "Probabilistic PCA finds the few directions in which molecules differ most, and lays "
    "them out along these."
)
first, second, third = st.columns(3)
library = choose_library(first)
names = widgets.REPRESENTATION_NAMES
index = list(names).index(natural_representation(library))
representation = widgets.named_choice(
    second, "Describe molecules by", names, index=index, help=molecule_cards.SIGMA_PROFILE
)
axes = third.selectbox("Map", (2, 3), format_func="{}D".format)
layout = jobs.computed(
    ("map", library.digest, representation, axes), lambda: map_of(library, representation, axes)
)

sections = {
    "Map": space_map.explore,
    "Axes and variance": space_structure.axes,
    "Most unusual": space_structure.unusual,
}
if representation == "profile":
    sections |= {
        "All profiles": space_structure.all_profiles,
        "Decode a point": space_structure.decode,
    }
section, tab = widgets.tabs(list(sections))
with tab:
    sections[section](layout)
