"""What to model, and how."""

from collections.abc import Callable, Hashable
from functools import partial

import streamlit as st

from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.library import Library
from molspace.models.stationary import KERNELS
from molspace.studies.recipes import ENGINES, FEATURE_SCALINGS, LABEL_SCALINGS, MAX_EXACT, Recipe
from molspace.studies.splits import SPLITS
from molspace.studies.study import QUICK_SAMPLE, Study
from molspace.ui import inputs, jobs, widgets
from molspace.ui.messages import plain
from molspace.ui.session import choose_library, choose_property, choose_scale, workspace

_MODELS = {
    "default": "molspace",
    "paper": "the sigma-profile paper's GP",
    "paper-images": "the persistence-image paper's ridge",
}
_SPLIT_HELP = "Which values are held back to test the model. Replicates always stay together."


def uploaded_table() -> Library:
    files, ids = inputs.uploads("A table with molecules and known values", "table", several=False)
    if not files:
        st.stop()
    draft = jobs.computed(("table", ids), partial(draft_library, files))
    with st.expander(plain(draft.summary())):
        st.dataframe(draft.problems, hide_index=True)
    return draft.library


def note_sampling(library: Library, column: str) -> None:
    if library.molecules[column].count() > QUICK_SAMPLE:
        st.caption(f"This model learns from a sample of {QUICK_SAMPLE:,} of the values.")


def quick_study(library: Library, column: str, scale: str) -> Study:
    note_sampling(library, column)
    return Study(library, column, Recipe(scale=scale), most=QUICK_SAMPLE)


def chosen_study() -> tuple[Hashable, Study]:
    """The tested study, and a key that names it."""
    source, which, what, scaled = st.columns(4)
    kind = source.selectbox("Values from", ("a library", "an uploaded table", "a campaign"))
    make: Callable[..., Study]
    if kind == "a campaign":
        name = which.selectbox("Campaign", workspace().campaigns(archived=True).index)
        if name is None:
            st.page_link("pages/new_campaign.py", label="There is no campaign yet. Start one →")
            st.stop()
        beliefs = workspace().campaign(name).beliefs()
        objective = beliefs.settings.objective(
            what.selectbox("Property", [o.name for o in beliefs.settings.objectives])
        )
        scale = choose_scale(scaled, objective.name, scale=objective.scale)
        data: Hashable = (beliefs.library.digest, objective, beliefs.readings(objective))
        make, count, usual = (
            partial(Study.of_campaign, beliefs, objective.name),
            len(beliefs.readings(objective)),
            "leave-one-out",
        )
    else:
        library = choose_library(which) if kind == "a library" else uploaded_table()
        column = choose_property(library, what)
        scale, data = choose_scale(scaled, column), (library.digest, column)
        make, count = partial(Study, library, column), int(library.molecules[column].count())
        usual = (
            "paper" if column in library.held_out else "random" if count > 100 else "leave-one-out"
        )
    first, second, third = st.columns([1, 2, 1])
    model = widgets.named_choice(first, "Model", _MODELS, index=int(count > MAX_EXACT))
    splits = [split for split in SPLITS if split != "paper" or usual == "paper"]
    split = third.selectbox("Split", splits, splits.index(usual), help=_SPLIT_HELP)
    folds = third.number_input("Folds", 2, 50, 5) if split == "k-fold" else 5
    names = widgets.REPRESENTATION_NAMES
    recipe = Recipe(model, scale)
    if model == "default":
        recipe = Recipe(
            model,
            scale,
            tuple(
                second.multiselect(
                    "Describe molecules by",
                    list(names),
                    ["profile", "structure"],
                    names.__getitem__,
                )
            ),
        )
    elif model == "paper":
        recipe = _paper_recipe(
            scale, widgets.named_choice(second, "Describe molecules by", names), count
        )

    def tested() -> Study:
        study = make(recipe, split, folds)
        study.verdict()
        return study

    key = ("study", data, recipe, split, folds)
    return key, jobs.computed(key, tested)


def _paper_recipe(scale: str, representation: str, count: int) -> Recipe:
    columns = st.columns(5, vertical_alignment="bottom")
    kernel = columns[0].selectbox(
        "Kernel", list(KERNELS), help="How similarity fades with distance. RBF is the smoothest."
    )
    labels = columns[1].selectbox(
        "Label scaling", LABEL_SCALINGS, help="Applied to the property's values."
    )
    features = columns[2].selectbox(
        "Feature scaling", FEATURE_SCALINGS, help="Applied to each bin. The paper uses none."
    )
    about = "GPflow is what the paper used. Its sparse GP summarises many values by a few hundred."
    engine = columns[3].selectbox("Engine", ENGINES, 2 * (count > MAX_EXACT), help=about)
    noisy = columns[4].checkbox(
        "White noise", True, help="Lets the model miss each value a little."
    )
    return Recipe("paper", scale, (representation,), kernel, noisy, labels, features, engine)
