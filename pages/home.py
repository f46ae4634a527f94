import streamlit as st

st.title("molspace", anchor=False)
st.markdown(
    "#### Find the best molecule in the fewest experiments.\n"
    "molspace suggests a molecule to measure. You type in the value. A statistical model learns "
    "from it and picks the next one. Everything stays on this computer."
)
demo, new, resume = st.columns(3, border=True)
demo.subheader("Try a demo", anchor=False)
demo.write(
    "Hunt for the highest boiling point among real compounds. A handbook stands in for the lab."
)
wants_demo = demo.button("Start the demo", type="primary")
new.subheader("Start a campaign", anchor=False)
new.write(
    "A campaign is one search for the best molecule: in our starter library, or among your own."
)
if new.button("New campaign", type="primary"):
    st.switch_page("pages/new_campaign.py")
resume.subheader("Resume one", anchor=False)

# The science loads only now, while the visitor reads.
from molspace.ui.home import resume_campaigns, start_demo  # noqa: E402

if wants_demo:
    start_demo()
resume_campaigns(resume)
