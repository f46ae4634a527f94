"""The fields that say what a campaign is after."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from molspace.campaigns.settings import MAX_OBJECTIVES, Objective, typed_objective
from molspace.errors import MolspaceError
from molspace.ui.session import choose_scale
from molspace.ui.widgets import named_choice

_GOALS = {
    "max": "Maximise",
    "min": "Minimise",
    "target": "Hit a target or range",
    "limit": "Only keep within limits",
}


def goal_fields(key: str, current: Sequence[Objective] = ()) -> list[dict[str, Any]]:
    """What was typed for each property; `objectives_from` checks it."""
    first = st.container()
    involved = len(current) > 1 or any(objective.has_limits for objective in current)
    with st.expander("More properties, or limits on a property", expanded=involved):
        count = st.selectbox(
            "Number of properties",
            range(1, MAX_OBJECTIVES + 1),
            max(len(current), 1) - 1,
            key=f"{key} count",
        )
        limits = st.checkbox(
            "Set limits", any(objective.has_limits for objective in current), key=f"{key} limits"
        )
    with first:
        return [
            _fields(f"{key} {i}", i, current[i] if i < len(current) else None, limits)
            for i in range(count)
        ]


def _fields(key: str, position: int, current: Objective | None, limits: bool) -> dict[str, Any]:
    name, unit, goal, scale = st.columns([3, 2, 3, 2])
    old = vars(current) if current else {}
    label = f"Property {position + 1}" if position else "Property"
    typed = {
        "name": name.text_input(
            label, old.get("name", ""), key=f"{key} name", placeholder="like boiling point"
        ),
        "unit": unit.text_input(
            "Unit", old.get("unit", ""), key=f"{key} unit", placeholder="like °C"
        ).strip(),
        "goal": named_choice(
            goal,
            "Goal",
            _GOALS,
            index=list(_GOALS).index(old.get("goal", "max")),
            key=f"{key} goal",
        ),
        "scale": choose_scale(scale, key=f"{key} scale", scale=old.get("scale")),
    }
    if limits or typed["goal"] in ("target", "limit"):
        labels = (
            ("Target, or the start of the range", "End of the range, if any")
            if typed["goal"] == "target"
            else ("At least", "At most")
        )
        for end, text, column in zip(("low", "high"), labels, st.columns(2), strict=True):
            shown = "" if old.get(end) is None else f"{old[end]:.15g}"
            typed[end] = column.text_input(text, shown, key=f"{key} {end}")
    return typed


def objectives_from(typed: Sequence[dict[str, Any]]) -> tuple[Objective, ...]:
    if not all(fields["name"].strip() for fields in typed):
        raise MolspaceError("Name the property that you will measure.")
    return tuple(map(typed_objective, typed))
