"""The molspace app: its pages, in the order of a chemist's work."""

from pathlib import Path

import streamlit as st

from molspace.ui.access import keep_to_this_machine, require_access
from molspace.ui.messages import problems_shown, show_stray_errors

PAGES = {
    "": {"home": "Home"},
    "Find the best": {"new_campaign": "New campaign", "campaign": "Campaign"},
    "Molecules": {"libraries": "Libraries", "space": "Space", "topology": "Topology"},
    "Models": {
        "model": "Model",
        "gradient_search": "Gradient search",
        "backtest": "Backtest",
        "screening": "Screening",
    },
    "Understand": {"learn": "Learn"},
}


def main() -> None:
    st.set_page_config(layout="wide")
    folder = Path(__file__).parent / "pages"
    sections = {
        section: [st.Page(folder / f"{file}.py", title=title) for file, title in pages.items()]
        for section, pages in PAGES.items()
    }
    # Every address is routed through here, so no deep link can pass the gate by.
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · molspace")
    require_access()
    st.html(Path(__file__).parent / "pages" / "style.css")
    with problems_shown():
        page.run()
    show_stray_errors()


keep_to_this_machine()
app = st.App(main)
