import streamlit as st

from molspace.ui.lessons import optimisation, profiles, regression, spheres

LESSONS = {
    "1. Reading a sigma profile": profiles.reading_a_profile,
    "2. A Gaussian process in one dimension": regression.one_dimension,
    "3. From 51 bins to a map": profiles.bins_to_map,
    "4. Bayesian optimisation, step by step": optimisation.step_by_step,
    "5. Beat the algorithm": optimisation.beat_the_algorithm,
    "6. Growing spheres": spheres.growing_spheres,
}

heading, picker = st.columns(2, vertical_alignment="bottom")
heading.title("Learn", anchor=False)
lesson = picker.selectbox(
    "Lesson", list(LESSONS), key="lesson", bind="query-params", label_visibility="collapsed"
)
st.caption(
    "Each lesson runs the real engine. Nothing here is saved, and nobody else sees what you do."
)
LESSONS[lesson]()

if following := dict(zip(LESSONS, list(LESSONS)[1:], strict=False)).get(lesson):
    st.button(
        f"Next lesson: {following[3:]}",
        on_click=st.session_state.update,
        kwargs={"lesson": following},
    )
else:
    st.page_link("pages/new_campaign.py", label="Now start a campaign of your own →")
