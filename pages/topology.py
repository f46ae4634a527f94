import streamlit as st

from molspace.ui import topology, widgets

st.title("Topology", anchor=False)
st.caption(
    "Grow a sphere around every atom. Atoms join in pairs, then holes open and close. Persistent "
    "homology records when, and a persistence image turns that record into pixels."
)
shape = topology.linked_shape() or topology.choose_shape("molecule", "COc1ccccc1")
SECTIONS = {
    "Growing spheres": topology.inspect,
    "Compare": topology.compare,
    "Nearest neighbours": topology.neighbours,
}
section, tab = widgets.tabs(list(SECTIONS))
with tab:
    SECTIONS[section](shape)
