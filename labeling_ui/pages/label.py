"""The labelling card. It lives in the browser (see ../browser/card.js), so a key press never waits for a rerun."""

import streamlit as st

from labeling_ui.components import component, read
from labeling_ui.widgets import notice
from pipeline import Project

CARD = component("card", read("card.html"), read("picker.css", "card.css"))


def show(project: Project, labeler: str) -> None:
    pages = st.session_state["pages"]
    if not project.desk.has_queries():
        notice("The project has no queries yet.")
        st.page_link(pages["data"], label="Add some")
        return
    if not project.desk.category_list().names and not st.session_state.get("was led to discover"):
        st.session_state["was led to discover"] = True
        st.switch_page(pages["discover"])
    data = {"project": project.desk.identity(), "labeler": labeler}
    result = CARD(key="card", data=data, on_cluster_change=lambda: None)
    if result.cluster is not None:
        st.session_state["cluster"] = result.cluster
        st.switch_page(pages["many"])
