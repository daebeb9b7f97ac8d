"""Labelling the hits of a search, or the members of a cluster, in one step."""

import streamlit as st

from labeling_ui.widgets import act, category_picker, line, notice, picked
from pipeline.desk.finding import Hit, Hits
from pipeline.errors import UserError
from pipeline.project import Project

SHOWN = 60
COLUMNS = 3


def show(project: Project, labeler: str) -> None:
    st.header("Label many", anchor=False)
    hits = _find(project)
    if steps := st.session_state.get("bulk steps"):
        st.button("Undo the last group", icon=":material/undo:", on_click=act, args=(lambda: _undo(project), "Undone."))
    if hits is None:
        st.caption("Search, or choose a cluster. Then tick the queries that share an answer.")
    elif not hits.first:
        notice("No unlabelled query is here.")
    else:
        _ticking(project, labeler, hits, len(steps or ()))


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


def _ticking(project: Project, labeler: str, hits: Hits, round_: int) -> None:
    listing = f"{round_} {st.session_state['words']} {st.session_state['cluster']}"
    everything = st.toggle(f"Tick all {len(hits.first)} shown, of {hits.total:,} unlabelled", key=f"all {listing}")
    boxes = {f"tick {listing} {everything} {hit.query}": hit for hit in hits.first}
    with st.form("many", border=False):
        with st.container(height=370, key="ticks"):
            columns = st.columns(COLUMNS, gap="small")
            for place, (key, hit) in enumerate(boxes.items()):
                with columns[place % COLUMNS].container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.checkbox(f"Query {place + 1}", everything, key=key, label_visibility="collapsed")
                    line(hit.text, f"{hit.count:,} times" if hit.count > 1 else "")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            category_picker(project, "many categories")
            labelled = lambda: _label(project, labeler, boxes, picked("many categories")), "Saved, as one step."
            none = lambda: _label(project, labeler, boxes, []), "Saved, as one step."
            st.form_submit_button("Label the ticked", type="primary", on_click=act, args=labelled)
            st.form_submit_button("None applies", on_click=act, args=none)


def _label(project: Project, labeler: str, boxes: dict[str, Hit], categories: list[str]) -> None:
    ticked = [hit.query for key, hit in boxes.items() if st.session_state.get(key)]
    if not ticked:
        raise UserError("Tick at least one query.")
    st.session_state.setdefault("bulk steps", []).append(project.desk.label_many(ticked, categories, labeler))


def _undo(project: Project) -> None:
    project.desk.undo(st.session_state["bulk steps"][-1])
    st.session_state["bulk steps"].pop()
