"""Labelling the hits of a search, or the members of a cluster, in one step."""

import streamlit as st

from labeling_ui.bulk import answer_buttons, saved_steps, undo_button
from labeling_ui.widgets import line, notice
from pipeline.labelling.desk.finding import Hits
from pipeline.project import Project

SHOWN = 60
COLUMNS = 3


def show(project: Project, labeler: str) -> None:
    st.header("Label many", anchor=False)
    hits = _find(project)
    undo_button(project)
    if hits is None:
        st.caption("Search, or choose a cluster. Then tick the queries that share an answer.")
    elif not hits.first:
        notice("No unlabelled query is here.")
    else:
        _ticking(project, labeler, hits)


def _find(project: Project) -> Hits | None:
    left, right = st.columns(2)
    words = left.text_input("Search", key="words", on_change=st.session_state.update, kwargs={"cluster": None})
    tree = project.desk.learner.tree
    names = {node: f"{tree.name(node)} ({tree.sizes[node]:,})" for node in range(tree.cluster_count)} if tree else {}
    cluster = right.selectbox(
        "Cluster",
        list(names),
        None,
        lambda node: f"{node + 1}. {names[node]}",
        key="cluster",
        placeholder="Type to find a cluster" if tree else "The clusters are being built",
        on_change=st.session_state.update,
        kwargs={"words": ""},
    )
    if cluster is not None:
        return project.desk.members(cluster, SHOWN)
    return project.desk.search(words, SHOWN) if words.strip() else None


def _ticking(project: Project, labeler: str, hits: Hits) -> None:
    listing = f"{len(saved_steps())} {st.session_state['words']} {st.session_state['cluster']}"
    everything = st.toggle(f"Tick all {len(hits.first)} shown, of {hits.total:,} unlabelled", key=f"all {listing}")
    boxes = {f"tick {listing} {everything} {hit.query}": hit for hit in hits.first}
    with st.form("many", border=False):
        with st.container(height=370, key="ticks"):
            columns = st.columns(COLUMNS, gap="small")
            for place, (key, hit) in enumerate(boxes.items()):
                with columns[place % COLUMNS].container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.checkbox(f"Query {place + 1}", everything, key=key, label_visibility="collapsed")
                    line(hit.text, f"{hit.count:,} times" if hit.count > 1 else "")
        answer_buttons(
            project,
            labeler,
            "many categories",
            lambda: [hit.query for key, hit in boxes.items() if st.session_state.get(key)],
        )
