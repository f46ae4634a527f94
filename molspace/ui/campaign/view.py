"""One consistent look at a campaign, shared by the parts of its page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from molspace.campaigns.beliefs import Beliefs
from molspace.campaigns.doubts import flags
from molspace.campaigns.recommend import PoolExhausted
from molspace.campaigns.records import Result, State
from molspace.campaigns.settings import Settings
from molspace.libraries.library import Library
from molspace.ui.messages import plain
from molspace.workspace.campaign import Campaign

VALUE_HELP = (
    "A number like 12.5, 3,14 or 1e-9; with its error, 5.1 ± 0.2; a detection limit, <0.01; or "
    "failed, unavailable or skipped."
)


@dataclass(frozen=True)
class View:
    campaign: Campaign
    state: State
    beliefs: Beliefs

    @property
    def pool(self) -> Library:
        return self.beliefs.library

    @property
    def settings(self) -> Settings:
        return self.state.settings

    def key(self, *parts: object) -> str:
        """A widget key of this campaign's own, so that no typed value moves to another."""
        return " ".join(map(str, (*parts, "in", self.state.header.name)))

    def value_fields(self, key: str, current: Result | None = None) -> Callable[[], Any]:
        """A text field for each property. Returns a function that reads them in a callback."""
        keys = {objective.name: f"{key} {objective.name}" for objective in self.settings.objectives}
        for objective, column in zip(self.settings.objectives, st.columns(len(keys)), strict=True):
            shown = (
                ""
                if current is None
                else str(current.readings.get(objective.name, ""))
                if current.readings
                else current.status
            )
            label = plain(f"Measured {objective.heading}")
            column.text_input(
                label, shown, key=keys[objective.name], help=plain(VALUE_HELP), autocomplete="off"
            )
        return lambda: {name: st.session_state.get(field, "") for name, field in keys.items()}


def prepared(campaign: Campaign) -> tuple[State, str]:
    """The state with a suggestion pending and its models fitted, or why there is none."""
    notice = ""
    try:
        campaign.next()
    except PoolExhausted as finished:
        notice = str(finished)
    state = campaign.state()
    flags(campaign.beliefs(state))
    return state, notice
