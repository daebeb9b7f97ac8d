"""The topic map. A node shows its quality and its queries, which can be labelled together."""

from dataclasses import asdict
from functools import partial
from importlib.resources import files
from typing import Any

import streamlit as st

from labeling_ui.forms import ticking_form
from labeling_ui.widgets import line, notice, offer, table, with_progress
from pipeline import Project
from pipeline.project.browser_files import download
from pipeline.project.clusters import ClusterTree
from pipeline.project.screen import cluster_details

ASSETS = files("pipeline.reports") / "assets"
MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const host = parentElement.querySelector("#map");
  drawTopicMap(host, data, (view) => setTriggerValue("view", view));
}
"""
MAP = st.components.v2.component(
    "topic_map",
    html='<div id="map" style="--height: 340px"></div>',
    css=(ASSETS / "topic_map.css").read_text(encoding="utf-8"),
    js=(ASSETS / "topic_map.js").read_text(encoding="utf-8") + MOUNT,
)


def show(project: Project, labeler: str) -> None:
    st.header("Topics", anchor=False)
    if not project.desk.has_queries():
        notice("The project has no queries yet.")
        return
    stamp, is_built = project.desk.clustering()
    tree = project.clusters.load() if is_built else with_progress("Clustering", project.clusters.load)
    node = _map(project, tree, f"map {stamp}")
    row = project.clusters.describe(node)
    with st.container(key="halves"):
        figures, queries = st.columns([2, 3], gap="medium")
    with figures:
        line(row.name, f"Queries: {row.size:,}")
        if node == tree.root:  # the whole pool is a random group, so its own figures say nothing
            st.caption("Choose a tile to see how tight its topic is, and what its queries say.")
        else:
            table(["Quality", ""], list(cluster_details(row).items()))
        if node == tree.root and tree.unplaced:
            st.caption(f"Queries in no cluster: {tree.unplaced:,}. Search for them under Label many.")
        if node == tree.root and st.button("Export each query's cluster"):
            offer(download(project.folder, "clusters.csv", project.clusters.export))
    with queries:
        st.caption("The most central queries come first. Tick those that share an answer.")
        ticking_form(project, labeler, (stamp, node), partial(project.desk.unlabelled_among, tree.members(node)))


def _map(project: Project, tree: ClusterTree, key: str) -> int:
    """Returns the chosen node. The colours are from the learner's last model, so the page never waits for training."""
    knowledge = project.desk.learner.knowledge
    nodes = [asdict(topic) for topic in project.clusters.topics(knowledge.model if knowledge else None)]
    view: dict[str, Any] = st.session_state.setdefault(f"view of {key}", {"chosen": tree.root})
    MAP(key=key, data={"nodes": nodes} | view, on_view_change=lambda: view.update(st.session_state[key].view or {}))
    return view["chosen"]
