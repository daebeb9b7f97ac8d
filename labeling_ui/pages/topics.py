"""The topic map. A node shows its quality and its queries, which can be labelled together."""

from dataclasses import asdict
from importlib.resources import files
from typing import Any

import streamlit as st

from labeling_ui.bulk import answer_buttons, saved_steps, undo_button
from labeling_ui.widgets import line, notice, table, with_progress
from pipeline.labelling.desk.finding import Hit, unlabelled_among
from pipeline.project import Project
from pipeline.project.clusters import ClusterTree
from pipeline.reports.cluster_text import details

SHOWN = 200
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
    snapshot = project.workspace.snapshot()
    if not len(snapshot.pool.queries):
        notice("The project has no queries yet.")
        return
    stamp = snapshot.stamps["cluster"]
    is_built = project.workspace.stages.store.stamp("cluster") == stamp
    tree = project.clusters.load() if is_built else with_progress("Clustering", project.clusters.load)
    node = _map(project, tree, f"map {stamp}")
    row = project.clusters.describe(node)
    figures, queries = st.columns([2, 3], gap="medium")
    with figures:
        line(row.name, f"Queries: {row.size:,}")
        if node == tree.root:  # the whole pool is a random group, so its own figures say nothing
            st.caption("Choose a tile to see how tight its topic is, and what its queries say.")
        else:
            table(["Quality", ""], list(details(row).items()))
        if node == tree.root and tree.unplaced:
            st.caption(f"Queries in no cluster: {tree.unplaced:,}. Search for them under Label many.")
    with queries:
        hits = unlabelled_among(snapshot, project.workspace.queries(), tree.members(node), SHOWN)
        if hits.first:
            _ticking(project, labeler, hits.first, hits.total)
        else:
            notice("No unlabelled query is here.")
        undo_button(project)


def _map(project: Project, tree: ClusterTree, key: str) -> int:
    """Returns the chosen node. The colours are from the learner's last model, so the page never waits for training."""
    knowledge = project.desk.learner.knowledge
    nodes = [asdict(topic) for topic in project.clusters.topics(knowledge.model if knowledge else None)]
    view: dict[str, Any] = st.session_state.setdefault(f"view of {key}", {"chosen": tree.root})
    MAP(key=key, data={"nodes": nodes} | view, on_view_change=lambda: view.update(st.session_state[key].view or {}))
    return view["chosen"]


def _ticking(project: Project, labeler: str, hits: list[Hit], total: int) -> None:
    # The key follows the list, so a tick can never come to mean another query.
    key = f"ticks {hash(tuple(hit.query for hit in hits))} {len(saved_steps())}"
    st.set_option("client.disableDataExport", True)  # the grid's own CSV would let a query run as a formula
    with st.form("topic", border=False):
        st.caption(
            f"{len(hits):,} of {total:,} unlabelled queries, most central first. Tick those that share an answer."
        )
        columns = {"Query": [hit.text for hit in hits], "Count": [hit.count for hit in hits]}
        st.dataframe(columns, height=290, hide_index=True, key=key, on_select="rerun", selection_mode="multi-row")
        answer_buttons(
            project,
            labeler,
            "topic categories",
            lambda: [hits[row].query for row in st.session_state[key].selection.rows],
        )
