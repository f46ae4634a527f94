import streamlit as st

from molspace.ui import model_choices, model_results, widgets

st.title("Model", anchor=False)
st.caption(
    "A Gaussian process (GP) predicts a property from similar molecules, and says how sure "
    "it is. Test one here."
)
key, study = model_choices.chosen_study()
model_results.verdict(key, study)

SECTIONS = {
    "Test": model_results.test,
    "Inside the model": model_results.inside,
    "Learning curve": model_results.learning_curve,
    "Predict": model_results.predict,
    "Compare runs": model_results.runs,
}
section, tab = widgets.tabs(list(SECTIONS))
with tab:
    SECTIONS[section](key, study)
