"""Asking about a molecule, changing course, and taking a campaign elsewhere."""

from functools import partial

import streamlit as st

from molspace.cache import digest
from molspace.campaigns import edits, tables
from molspace.campaigns.questions import about
from molspace.campaigns.recommend import allowed
from molspace.reports.exports import KINDS
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.campaign.goal_fields import goal_fields, objectives_from
from molspace.ui.campaign.view import View
from molspace.ui.messages import action_button, plain, problems_shown, show_outcome
from molspace.ui.session import open_campaign


def ask(view: View) -> None:
    molecule = inputs.choose_molecule(view.pool, "Ask about a molecule", view.key("ask"))
    if molecule is None:
        st.caption(
            "Choose any molecule of the library to see its prediction, its rank, and its "
            "measured relatives."
        )
        return
    answer = about(view.beliefs, molecule)
    left, right = st.columns([1, 2])
    with left:
        molecule_cards.cards(view.pool, [molecule], profiles=True, across=1)
    with right:
        st.markdown(plain(answer.describe(view.settings)))
        st.markdown("**Most similar measured molecules**")
        st.dataframe(answer.similar, hide_index=True)
        action_button("Measure this one", partial(view.campaign.plan, molecule), "ask")
        show_outcome("ask")


def settings(view: View) -> None:
    # Keyed by the settings, so that an undo or another tab's change shows in the fields.
    current, pool, key = (
        view.settings,
        view.pool,
        view.key("settings", digest([repr(view.settings)])),
    )
    st.caption("Change any of these at any time. The history stays.")
    goals = goal_fields(key, current.objectives)
    st.subheader("Candidates", anchor=False)
    st.caption(
        f"{allowed(pool, current).sum():,} of {len(pool):,} molecules pass the saved filters."
    )
    filters = inputs.filter_fields(pool, current.filters, key)
    left, middle, right = st.columns(3)
    costs = ["", *pool.properties]
    cost = left.selectbox(
        "Cost of an experiment",
        costs,
        costs.index(pool.column(current.cost_column) if current.cost_column else ""),
        lambda column: column or "all the same",
        f"cost {key}",
        "Suggestions then seek the most gain for their cost. Molecules without a cost are "
        "left out.",
    )
    index = list(widgets.STRATEGY_NAMES).index(current.strategy)
    strategy = widgets.named_choice(
        middle, "Strategy", widgets.STRATEGY_NAMES, index=index, key=f"strategy {key}"
    )
    about_balance = (
        "0 takes the best predictions. 1 is balanced. Higher favours molecules that the model "
        "knows little about."
    )
    exploration = right.slider(
        "Exploration", 0.0, 4.0, current.exploration, 0.25, key=f"explore {key}", help=about_balance
    )

    def save() -> str:
        changes = {
            "objectives": objectives_from(goals),
            "filters": filters,
            "cost_column": cost,
            "strategy": strategy,
            "exploration": exploration,
        }
        view.campaign.configure(
            **{name: new for name, new in changes.items() if new != getattr(current, name)}
        )
        dropped = {n for e in view.campaign.state().finished for n in e.result.readings}
        dropped -= {objective.name for objective in view.campaign.settings.objectives}
        unused = f" The values of {', '.join(sorted(dropped))} stay in the history, unused."
        return "Settings saved." + unused * bool(dropped)

    action_button("Save the settings", save, "settings", type="primary")
    show_outcome("settings")
    st.subheader("Add molecules", anchor=False)
    files, ids = inputs.molecule_source(view.key("more"))
    if st.button("Add these molecules", disabled=not files):
        with problems_shown():
            added = jobs.computed(
                view.key("add", ids), partial(view.campaign.add_molecules, files), keep=False
            )
            st.success(f"Added {added:,} molecules that were not yet in the campaign.")


def records(view: View) -> None:
    campaign, header = view.campaign, view.state.header
    exports = {
        "CSV": "csv",
        "Excel": "excel",
        "Report (HTML)": "report",
        "Zip file, to restore it on another machine": "archive",
    }
    with st.container(horizontal=True):
        for label, kind in exports.items():
            widgets.download(label, header.name + KINDS[kind], partial(campaign.export_bytes, kind))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Campaign name", header.name, key=view.key("name"), width=320)
        renaming = st.button("Rename")
        action_button(
            "Unarchive" if header.archived else "Archive: hide and lock",
            partial(campaign.archive, not header.archived),
            "records",
            help="Nothing is deleted, and you can unarchive it here.",
        )
    show_outcome("records")
    if renaming:
        with problems_shown():
            campaign.rename(name)
            open_campaign(campaign.name)
    st.subheader("Audit trail", anchor=False)
    trail = campaign.trail()
    st.dataframe(tables.audit_table(trail).iloc[::-1], hide_index=True)
    changes = {entry.number: entry.summary for entry in edits.undoable(trail)[::-1]}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(
            "Undo an earlier change",
            list(changes),
            None,
            lambda n: f"{n}: {changes[n]}",
            view.key("earlier"),
        )
        action_button(
            "Undo it", lambda: f"Undid: {campaign.undo(number)}", "audit", disabled=number is None
        )
    show_outcome("audit")
