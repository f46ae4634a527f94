"""Charts, tabs, downloads and a player, as every page shows them."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from molspace.figures.style import Figure
from molspace.reports.exports import file_name
from molspace.tables.writing import csv_bytes, with_index_column
from molspace.ui.session import apply_carried

STRATEGY_NAMES = {
    "default": "molspace",
    "paper": "the sigma-profile paper's",
    "paper-images": "the persistence-image paper's",
    "random": "random",
}
REPRESENTATION_NAMES = {
    "profile": "sigma profile",
    "structure": "structure",
    "topology": "persistence image",
}
_CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False}


def chart(figure: Figure, key: str, title: str = "", about: str = "", **options: Any) -> Any:
    if title:
        st.markdown(f"**{title}**")
    if about:
        st.caption(about)
    return st.plotly_chart(figure, key=key, config=_CHART_CONFIG, **options)


def selected_keys(key: str) -> list[int]:
    """The `keys` of the points just selected in a chart."""
    points = st.session_state[key].selection.points
    return [int(point["customdata"]) for point in points if "customdata" in point]


def tabs(names: Sequence[str], key: str = "tab") -> tuple[str, Any]:
    """The open tab's name and container; only it is filled, and the address remembers it."""
    apply_carried(key)
    containers = st.tabs(list(names), key=key, on_change="rerun", bind="query-params")
    return next(
        ((n, c) for n, c in zip(names, containers, strict=True) if c.open),
        (names[0], containers[0]),
    )


def named_choice(where: Any, label: str, names: Mapping[str, str], **options: Any) -> str:
    return str(where.selectbox(label, list(names), format_func=names.get, **options))


def download(label: str, name: str, make: Callable[[], bytes]) -> None:
    """The file is made when it is asked for."""
    st.download_button(
        label, make, file_name(name), key=f"download {label} {name}", on_click="ignore"
    )


def download_table(label: str, name: str, table: pd.DataFrame) -> None:
    download(label, f"{name}.csv", lambda: csv_bytes(with_index_column(table)))


def player(label: str, last: int, key: str) -> int:
    """A step from 0 to `last`, with buttons. End the page with `play_on(key)`."""
    state = st.session_state
    state[key] = min(state.get(key, 0) + bool(state.pop(f"{key} advance", False)), last)
    state[f"{key} playing"] = state.get(f"{key} playing", False) and state[key] < last

    def move(by: int, playing: bool = False) -> None:
        state[key] = 0 if playing and state[key] == last else min(max(state[key] + by, 0), last)
        state[f"{key} playing"] = playing

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("Back", on_click=move, args=(-1,), key=f"{key} back")
        playing = state[f"{key} playing"]
        st.button(
            "Pause" if playing else "Play",
            on_click=move,
            args=(0, not playing),
            type="primary",
            key=f"{key} play",
        )
        st.button("Next", on_click=move, args=(1,), key=f"{key} next")
        return int(st.slider(label, 0, max(last, 1), key=key, disabled=not last))


def play_on(key: str) -> None:
    if st.session_state.get(f"{key} playing"):
        time.sleep(1.2)
        st.session_state[f"{key} advance"] = True
        st.rerun()
