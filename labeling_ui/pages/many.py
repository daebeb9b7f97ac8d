"""Labelling the hits of a search, or the members of a cluster, in one step."""

from functools import partial

import streamlit as st

from labeling_ui.actions import undo_bar
from labeling_ui.forms import ticking_form
from pipeline import Project


def show(project: Project, labeler: str) -> None:
    st.header("Label many", anchor=False)
    left, right = st.columns(2)
    words = left.text_input("Search", key="words", on_change=st.session_state.update, kwargs={"cluster": None})
    with right:
        cluster = _choose_cluster(project)
    if cluster is not None:
        ticking_form(project, labeler, cluster, partial(project.desk.members, cluster))
    elif words.strip():
        ticking_form(project, labeler, words, partial(project.desk.search, words))
    else:
        st.caption("Search, or choose a cluster. Then tick the queries that share an answer.")
        undo_bar(project, labeler, "bulk")


def _choose_cluster(project: Project) -> int | None:
    tree = project.desk.learner.tree
    names = {node: f"{tree.name(node)} ({tree.sizes[node]:,})" for node in range(tree.cluster_count)} if tree else {}
    return st.selectbox(
        "Cluster",
        list(names),
        None,
        lambda node: f"{node + 1}. {names[node]}",
        key="cluster",
        placeholder="Type to find a cluster" if tree else "The clusters are being built",
        filter_mode="contains",
        on_change=st.session_state.update,
        kwargs={"words": ""},
    )
