"""Words for the user. Labels and alerts render Markdown, so users' text passes through `plain`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from molspace.errors import MolspaceError


def plain(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text).strip())
    # Emoji codes, icon codes and bare links are found after escapes are read; a joiner breaks them.
    escaped = re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)
    return escaped.replace("\n", "  \n")


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except MolspaceError as error:
        st.error(plain(error))


def _attempt(action: Callable[[], str | None], place: str) -> None:
    try:
        outcome = (True, action())
    except MolspaceError as error:
        outcome = (False, str(error))
    st.session_state[f"outcome {place}"] = outcome


def action_button(label: str, action: Callable[[], str | None], place: str, **options: Any) -> None:
    """What the action says, or its error, appears at `show_outcome(place)`."""
    st.button(label, on_click=_attempt, args=(action, place), **options)


def submit_button(label: str, action: Callable[[], str | None], place: str, **options: Any) -> None:
    st.form_submit_button(label, on_click=_attempt, args=(action, place), **options)


def show_outcome(place: str) -> None:
    # The slot is always there, so that what follows keeps its position and is not drawn anew.
    slot = st.empty()
    worked, text = st.session_state.pop(f"outcome {place}", (True, None))
    if text:
        (slot.success if worked else slot.error)(plain(text))
