import streamlit as st

from molspace.ui import library_browser, library_import, widgets

st.title("Libraries", anchor=False)
st.caption(
    "A library is a pool of candidate molecules. Each gets a sigma profile, computed or predicted."
)
section, tab = widgets.tabs(["Browse", "Import"])
with tab:
    if section == "Import":
        library_import.import_library()
    else:
        library_browser.browse()
