import streamlit as st

from molspace.figures.maps import landscape
from molspace.figures.profiles import bin_bars
from molspace.search.gradient import MASKS
from molspace.studies.maps import map_of
from molspace.studies.walks import Landscape
from molspace.tables.numbers import format_number
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.messages import plain
from molspace.ui.model_choices import note_sampling
from molspace.ui.session import choose_library, choose_property, choose_scale

st.title("Gradient search", anchor=False)
st.caption(
    "The gradient says how a sigma profile should change to improve the prediction. Each step "
    "hops to the real molecule that lies most nearly in that direction."
)
columns = st.columns(4)
library = choose_library(columns[0])
column = choose_property(library, columns[1])
scale = choose_scale(columns[2], column)
maximise = columns[3].selectbox("Direction", ("up", "down")) == "up"
note_sampling(library, column)
model = jobs.computed(
    ("landscape", library.digest, column, scale), lambda: Landscape(library, column, scale)
)

columns = st.columns(4, vertical_alignment="bottom")
start = inputs.choose_molecule(
    library, "Start from", f"start {column} {maximise}", columns[0], model.worst(maximise)
)
patience = columns[1].number_input(
    "Patience", 1, 100, 10, help="Stop after this many steps without a better prediction."
)
mask = columns[2].selectbox(
    "Polarity mask", list(MASKS), help="Follow the gradient in one third of the profile only."
)
everywhere = columns[3].checkbox("Also visit unmeasured molecules")
if start is None:
    st.info("Choose a molecule to start from.")
    st.stop()

key = (library.digest, column, scale)
path = jobs.computed(
    (key, start, maximise, patience, mask, everywhere),
    lambda: model.walk(start, maximise, patience, mask, not everywhere),
)
best = path.steps.iloc[path.best]
st.success(
    plain(
        f"The best prediction on the way is {best['name']}, at step {path.best}: "
        f"{format_number(best.predicted)} for {column}."
    )
)
step = widgets.player("Step", len(path.steps) - 1, "walk")

layout, so_far = map_of(library), path.steps.iloc[: step + 1]
surface = jobs.computed((key, "surface"), lambda: model.surface(layout))
left, right = st.columns([3, 1])
with left:
    about = (
        "The surface is the prediction on the map's plane. Real molecules lie off that plane, so "
        "above or below it."
    )
    rows = [library.row_of[molecule] for molecule in so_far.molecule]
    widgets.chart(
        landscape(layout, surface, rows, so_far.predicted.to_numpy(), column, scale),
        "landscape",
        about=about,
    )
with right:
    now = so_far.iloc[-1]
    molecule_cards.cards(
        library,
        [now.molecule],
        [f"predicted {format_number(now.predicted)}"],
        profiles=True,
        across=1,
    )
left, right = st.columns(2)
with left:
    unit = f"{'ln ' * (scale == 'log')}{column} per Å²"
    widgets.chart(bin_bars(path.gradients[step], unit), "gradient", "The gradient here")
right.dataframe(path.steps.rename_axis("step"))
widgets.play_on("walk")
