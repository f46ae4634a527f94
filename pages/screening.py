import streamlit as st

from molspace.ui import screening, widgets

st.title("Screening", anchor=False)
st.caption(
    "Apply a trained model to a whole library, for instance to find molecules that bind CO2 "
    "strongly and N2 weakly."
)
SECTIONS = {
    "Screen": screening.screen,
    "Active learning": screening.active_learning,
    "Compare representations": screening.comparison,
}
section, tab = widgets.tabs(list(SECTIONS))
with tab:
    SECTIONS[section]()
