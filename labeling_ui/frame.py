"""What every page has: see browser/frame.js."""

import streamlit as st

from labeling_ui.components import component
from labeling_ui.names import COOKIE
from pipeline import Project

FRAME = component("frame", '<div class="frame"></div>')


def show_frame(project: Project | None, labeler: str | None) -> None:
    data = {
        "project": project and project.desk.identity(),
        "remember": labeler and {"cookie": COOKIE, "name": labeler},
        "messages": st.session_state.get("messages", []),
    }
    FRAME(key="frame", data=data, on_rerun_change=lambda: None)
