"""A language model's first pass: asking it, how good each machine is, and its drafts of keywords."""

from functools import partial

import streamlit as st

from labeling_ui.actions import action_button, submit_button
from labeling_ui.widgets import failures_shown, line, notice, table, tell, with_progress
from pipeline import Project
from pipeline.project.browser_files import download
from pipeline.project.machines import EXPLANATION, HEADINGS, endpoint_if_named, machine_rows

NO_ENDPOINT = (
    "No endpoint is set, so nothing can leave this machine. To use a language model, set PROTOLABEL_ENDPOINT and "
    "PROTOLABEL_MODEL, and start the screen again. A file of a machine's answers can be added on the Data page."
)


def show(project: Project, labeler: str) -> None:
    st.header("Machines", anchor=False)
    st.caption("A machine's answers help to train the model, and never count as people's.")
    sources = st.container()
    # Only whoever starts the server names the endpoint, since the key goes there.
    if endpoint := endpoint_if_named():
        with st.container(key="halves"):
            left, right = st.columns(2, gap="large")
        with left:
            st.subheader("Ask a language model", anchor=False)
            line(endpoint.model, endpoint.url)
            _suggest(project)
            st.subheader("Name proposed categories", anchor=False)
            _names(project)
        with right:
            st.subheader("Draft keywords", anchor=False)
            _keywords(project, project.machines.keywords_request().plan(endpoint))
    else:
        notice(NO_ENDPOINT)
    with sources:
        machine_scores(project)
        _manage(project)


def machine_scores(project: Project) -> None:
    """Shows nothing in a project without machine answers."""
    if project.status().machine_answers:
        with failures_shown(), st.spinner("Scoring"):
            table(HEADINGS, machine_rows(project.machines.sources(project.desk.recent_model())))
            st.caption(EXPLANATION)


def _manage(project: Project) -> None:
    def withdraw(name: str) -> str:
        project.machines.withdraw(name)
        return f"Withdrew the answers of “{name}”."

    def restore(name: str) -> str:
        project.machines.restore(name)
        return f"Restored the answers of “{name}”."

    def exported(name: str) -> bytes:
        return download(project.folder, "answers.csv", lambda path: project.export(path, machine=name)).content

    for place, name in enumerate(project.status().machine_answers):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            line(name)
            file = partial(exported, name), "machine-answers.csv"
            st.download_button("Download its answers", *file, key=f"answers {place}", on_click="ignore")
            action_button("Withdraw", name, partial(withdraw, name), width=110)
    for name in project.machines.withdrawn():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            line(name, "withdrawn")
            action_button("Restore", name, partial(restore, name), width=110)


def _suggest(project: Project) -> None:
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = st.number_input(
            "Queries", 1, value=500, step=100, width=160, on_change=state.pop, args=("sending", None)
        )
        is_asked = st.button("See what would be sent")
    with failures_shown():
        if is_asked:
            state["sending"] = with_progress("Picking", lambda: project.machines.plan(count))
        if plan := state.get("sending"):
            notice(str(plan))
            with st.expander("The first prompt"):
                st.text(str(plan.prompt))
            if st.button("Send", type="primary"):
                del state["sending"]  # so that a second press pays for no second run
                tell(str(with_progress("Picking", lambda: project.machines.suggest(plan.queries))))
                st.rerun()


def _names(project: Project) -> None:
    state = st.session_state
    st.caption("The typical queries of each proposal, and some category names, go to the endpoint.")
    if st.button("Draft names"):
        with failures_shown():
            proposals = with_progress("Searching", project.proposals.find).proposals
            names = with_progress(
                "Drafting", lambda: project.machines.draft_names([each.typical for each in proposals])
            )
            state["drafted names"] = [(each, name) for each, name in zip(proposals, names, strict=True) if name]
            if not proposals:
                notice("No new category is proposed.")
    for place, (proposal, name) in enumerate(state.get("drafted names", ())):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            line(name, "; ".join(proposal.typical))
            action_button("Accept", (place, name), partial(project.proposals.accept, proposal, name), width=110)


def _keywords(project: Project, plan: str) -> None:
    state = st.session_state

    def accept() -> str:
        chosen = {name: state[f"drafted {at} {words}"] for at, (name, words) in enumerate(drafts.items())}
        project.machines.accept_keywords(chosen)
        state.pop("drafts", None)
        return f"Added {sum(map(len, chosen.values())):,} keywords."

    line("", plan)
    if st.button("Draft keywords"):
        with failures_shown():
            notes: list[object] = []
            state["drafts"] = with_progress("Drafting", lambda: project.machines.draft_keywords(announce=notes.append))
            for note in notes[1:] or ([] if state["drafts"] else ["The model drafted no new keyword."]):
                notice(str(note))
    if drafts := state.get("drafts", {}):
        with st.form("drafts form", border=False):
            submit_button("Accept these keywords", "", accept, type="primary")
            for at, (name, words) in enumerate(drafts.items()):
                line(name)
                st.multiselect("Keywords", words, words, key=f"drafted {at} {words}", label_visibility="collapsed")
