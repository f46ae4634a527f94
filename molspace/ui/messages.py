"""Words for the user. Labels and alerts render Markdown, so users' text passes through `plain`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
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
    st.session_state["has acted"] = True


def has_acted() -> bool:
    return "has acted" in st.session_state


def _button(
    widget: Callable[..., bool],
    label: str,
    action: Callable[[], str | None],
    place: str,
    **options: Any,
) -> None:
    """What the action says, or its error, appears at `show_outcome(place)`."""
    pressed = widget(label, on_click=_attempt, args=(action, place), **options)
    # After a restart or a laptop's sleep, a press starts a new session, which has no callbacks yet.
    if pressed and not has_acted():
        _attempt(action, place)
        st.rerun()


action_button = partial(_button, st.button)
submit_button = partial(_button, st.form_submit_button)


def show_outcome(place: str) -> None:
    # The slot is always there, so that what follows keeps its position and is not drawn anew.
    slot = st.empty()
    worked, text = st.session_state.pop(f"outcome {place}", (True, None))
    if text:
        (slot.success if worked else slot.error)(plain(text))


def alert(text: str) -> None:
    """Seen wherever the page is scrolled to, until it is closed."""
    st.toast(plain(text), icon=":material/error:", duration="infinite")


def show_stray_errors() -> None:
    """Those whose place has left the page, as when another tab has finished that experiment."""
    for key in [key for key in st.session_state if str(key).startswith("outcome ")]:
        worked, text = st.session_state.pop(key)
        if not worked:
            alert(text)
