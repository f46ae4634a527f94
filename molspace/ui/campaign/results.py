"""Results that were not asked for: a single one, a replicate, or a whole spreadsheet."""

import streamlit as st

from molspace.campaigns.results_file import headings_of
from molspace.campaigns.tables import plan_table
from molspace.ui import inputs
from molspace.ui.campaign.view import View
from molspace.ui.messages import action_button, plain, problems_shown, show_outcome, submit_button
from molspace.ui.session import spend, token


def add_results(view: View) -> None:
    st.subheader("From a spreadsheet", anchor=False)
    with problems_shown():
        _import(view)
    st.subheader("One result, or a replicate", anchor=False)
    _single(view)


def _single(view: View) -> None:
    once = token("result")
    # Not keyed by the token, which a new session would not know.
    key = view.key("result", len(view.state.finished))

    def save() -> str:
        molecule, note, date = (
            st.session_state.get(f"{field} {key}") or "" for field in ("molecule", "note", "date")
        )
        view.campaign.record(molecule, typed(), note=note, date=date, token=once)
        spend("result")
        return "Saved."

    with st.form(key):
        inputs.molecule_field(view.pool, "Molecule", f"molecule {key}")
        typed = view.value_fields(key)
        left, right = st.columns([3, 1])
        left.text_input("Note", key=f"note {key}")
        right.text_input("Date", key=f"date {key}", placeholder="today")
        submit_button("Save this result", save, "result", type="primary")
    show_outcome("result")


def _import(view: View) -> None:
    names = [objective.name for objective in view.settings.objectives]
    st.caption(
        plain(
            "CSV or Excel, with a column of ids, names, CAS numbers or SMILES, and one "
            f"headed {' or '.join(names)}."
        )
    )
    files, ids = inputs.uploads("Results file", view.key("file", token("import")), several=False)
    show_outcome("import")
    if not files:
        return
    chosen, headings = {}, headings_of(files[0])
    for role, column in zip(["molecule", *names], st.columns(len(names) + 1), strict=True):
        label = plain(f"Column for {role}")
        if heading := column.selectbox(
            label, headings, None, key=f"{role} of {ids}", placeholder="Find it for me"
        ):
            chosen[role] = heading
    plan = view.campaign.preview_results(files[0], chosen)
    st.dataframe(plan_table(plan, view.pool), hide_index=True)
    plan.check()

    def run() -> str:
        count = view.campaign.import_results(files[0], chosen)
        spend("import")
        return f"Imported {count:,} results. Undo is under Progress."

    if plan.changes:
        action_button(f"Import {plan.changes:,} results", run, "import", type="primary")
    else:
        st.info("Every result in this file is recorded already.")
