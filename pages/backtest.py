from dataclasses import replace
from functools import partial

import streamlit as st

from molspace.campaigns.backtest import MAX_REPEATS, backtest
from molspace.campaigns.recommend import MAX_BATCH
from molspace.campaigns.records import MAX_EXPERIMENTS
from molspace.figures.campaigns import backtest_curves
from molspace.ui import jobs, widgets
from molspace.ui.model_choices import uploaded_table
from molspace.ui.session import choose_library, choose_property, choose_scale

st.title("Backtest", anchor=False)
st.caption(
    "Replay whole campaigns on a table whose answers are known, to see how many experiments "
    "each strategy would have cost."
)
columns = st.columns([1] * 5)
uploading = columns[0].selectbox("Answers from", ("a library", "an uploaded table")) != "a library"
library = uploaded_table() if uploading else choose_library(columns[1])
column = choose_property(library, columns[2])
goal = widgets.named_choice(columns[3], "Goal", {"max": "Maximise", "min": "Minimise"})
scale = choose_scale(columns[4], column)

columns = st.columns([3, 1, 1, 1, 1])
names = {key: name for key, name in widgets.STRATEGY_NAMES.items() if key != "random"}
strategies = columns[0].multiselect(
    "Strategies, beside random picking", list(names), ["default", "paper"], names.__getitem__
)
budget = columns[1].number_input("Measurements", 1, MAX_EXPERIMENTS, 30)
batch = columns[2].number_input("Batch size", 1, MAX_BATCH, 1)
noise = columns[3].number_input(
    "Noise (%)",
    0,
    1000,
    0,
    help="The error of a measurement, as a share of the property's standard deviation.",
)
repeats = columns[4].number_input("Repeats", 1, MAX_REPEATS, 10)

options = (column, goal, scale, tuple(strategies), budget, batch, noise / 100, repeats)
key = ("backtest", library.digest, options)
if st.button("Run the backtest", type="primary"):
    jobs.start(key, partial(backtest, library, *options))
if not jobs.exists(key):
    st.stop()
result = jobs.follow(key)
shown = replace(result, steps=result.steps.replace({"strategy": widgets.STRATEGY_NAMES}))
st.dataframe(shown.summary())
st.caption(
    f"Means over runs among {result.pool_size:,} molecules, each from one of the worse half. "
    "A run that never gets there counts as its whole budget."
)
about = "The median run, in a band that holds 80% of them."
left, right = st.columns(2)
with left:
    widgets.chart(backtest_curves(shown, "best"), "best", "Best so far", about)
with right:
    widgets.chart(
        backtest_curves(shown, "top_share"), "top", f"Recovery of the top {result.top}", about
    )
widgets.download_table("Download every step", "backtest", result.steps)
