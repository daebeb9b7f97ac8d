"""The labelling card. It lives in the browser (see ../card), so a key press never waits for a rerun."""

from pathlib import Path

import streamlit as st

from labeling_ui.host import identity
from labeling_ui.widgets import notice
from pipeline.project import Project

FILES = Path(__file__).parents[1] / "card"
SCRIPTS = ("outbox.js", "seat.js", "choice.js", "view.js", "main.js")  # joined into one module


def _read(*names: str) -> str:
    return "\n".join((FILES / name).read_text(encoding="utf-8") for name in names)


CARD = st.components.v2.component("card", html=_read("card.html"), css=_read("card.css"), js=_read(*SCRIPTS))


def show(project: Project, labeler: str) -> None:
    pages = st.session_state["pages"]
    if not len(project.workspace.snapshot().pool.queries):
        notice("The project has no queries yet.")
        st.page_link(pages["data"], label="Add some")
        return
    result = CARD(key="card", data={"project": identity(project), "labeler": labeler}, on_cluster_change=lambda: None)
    if result.cluster is not None:
        st.session_state["cluster"] = result.cluster
        st.switch_page(pages["many"])
