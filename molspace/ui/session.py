"""The workspace that the pages share, and choosing things from it."""

from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from molspace.libraries.library import Library
from molspace.libraries.published import LOG_SCALED, PUBLISHED, is_downloaded
from molspace.paths import default_workspace
from molspace.ui import jobs
from molspace.ui.messages import plain
from molspace.workspace.workspace import BUILT_IN, Workspace, built_in_library


@lru_cache(maxsize=1)
def _open(folder: Path) -> Workspace:
    return Workspace(folder)


def workspace() -> Workspace:
    return _open(default_workspace())


def token(form: str) -> str:
    """The same until `spend`, so a form sent twice acts once, and a field keyed by it clears."""
    return str(st.session_state.setdefault(f"token {form}", uuid4().hex))


def spend(form: str) -> None:
    st.session_state.pop(f"token {form}", None)


def switch_page(page: str, query: dict[str, str] | None = None, **choices: str) -> None:
    """`choices` are for widgets bound to the address, which no query may set from here."""
    st.session_state.carried = choices
    st.switch_page(f"pages/{page}.py", query_params=query)


def apply_carried(key: str) -> None:
    """Call before making the widget with this key."""
    if key in (carried := st.session_state.get("carried", {})):
        st.session_state[key] = carried.pop(key)


def open_campaign(name: str, tab: str = "Progress") -> None:
    switch_page("campaign", {"campaign": name}, tab=tab)


def choose_campaign(where: Any) -> str:
    """The address always names the open campaign, so a reload never opens another."""
    names = sorted(workspace().campaigns(archived=True).index)
    name = st.query_params.get("campaign") or st.session_state.get("last campaign")
    if name not in names:
        if "campaign" in st.query_params:
            st.warning(plain(f"There is no campaign called '{name}'."))
        active = workspace().campaigns().index
        if "campaign" in st.query_params or not len(active):
            where = st
            name = None
        else:
            name = active[0]
    key = f"open {name}"

    def switch() -> None:
        st.query_params.from_dict({"campaign": st.session_state.pop(key)})

    if names:
        where.selectbox(
            "Campaign",
            names,
            names.index(name) if name else None,
            key=key,
            on_change=switch,
            label_visibility="collapsed",
        )
    if name is None:
        st.title("Campaign", anchor=False)
        st.info("A campaign is one search for the best molecule. Start one, or try the demo.")
        st.page_link("pages/new_campaign.py", label="New campaign →")
        st.page_link("pages/home.py", label="Try the demo →")
        st.stop()
    if st.query_params.get("campaign") != name:
        st.query_params["campaign"] = name
    st.session_state["last campaign"] = name
    return str(name)


def loaded_library(name: str) -> Library:
    """Stops the page at a download button if it is a published set that is not here yet."""
    if name in PUBLISHED and not is_downloaded(name):
        about, key = PUBLISHED[name], ("download", name)
        offer = st.empty()
        if not jobs.exists(key):
            with offer.container():
                st.info(plain(f"{name} is a published set: {about.summary}. {about.credit}"))
                if not st.button(f"Download {name}", type="primary"):
                    st.stop()
            offer.empty()
        jobs.start(key, lambda: built_in_library(name))
        jobs.follow(key, keep=False)
    # The lessons come through here, and must not so much as create a workspace.
    return built_in_library(name) if name in BUILT_IN else workspace().library(name)


def choose_library(where: Any = st, key: str = "library") -> Library:
    """The choice follows the user from page to page, and is kept in the address."""
    apply_carried(key)
    help_text = "A pool of candidate molecules. Add your own on the Libraries page."
    name = where.selectbox(
        "Library",
        workspace().libraries(),
        key=key,
        bind="query-params",
        persist_state="session",
        help=help_text,
    )
    return loaded_library(name)


def choose_property(library: Library, where: Any = st) -> str:
    if not library.properties:
        st.info(
            "This library has no known values. Choose another, or import a table that has some."
        )
        st.page_link("pages/libraries.py", label="Go to Libraries")
        st.stop()
    return str(where.selectbox("Property", library.properties, key=f"property of {library.name}"))


def choose_scale(
    where: Any = st, column: str = "", key: str | None = None, scale: str | None = None
) -> str:
    help_text = (
        "Choose log for values that span orders of magnitude, such as rates or solubilities."
    )
    logarithmic = scale == "log" if scale else column in LOG_SCALED
    return str(
        where.selectbox(
            "Scale",
            ("linear", "log"),
            int(logarithmic),
            key=key or f"scale of {column}",
            help=help_text,
        )
    )
