"""The pages, and the name that a person labels under."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st

from labeling_ui.host import Host
from labeling_ui.widgets import failures_shown, show_messages
from pipeline.normalise import collapse
from pipeline.project import Project

# A page is a module with `show(project, labeler)`, imported when it is first opened.
# Pages have no icons, because the browser would fetch each from Google to show it in the tab.
PAGES = {
    "label": ("Label", "labeling_ui.pages.label"),
    "many": ("Label many", "labeling_ui.pages.many"),
    "topics": ("Topics", "labeling_ui.pages.topics"),
    "review": ("Review", "labeling_ui.pages.review"),
    "categories": ("Categories", "labeling_ui.pages.categories"),
    "team": ("Team", "labeling_ui.pages.team"),
    "progress": ("Progress", "labeling_ui.pages.progress"),
    "data": ("Data", "labeling_ui.pages.data"),
}
STYLE = Path(__file__).with_name("style.css")
LONGEST_NAME = 80


def show_app(host: Host) -> None:
    st.set_page_config("protolabel", layout="wide", initial_sidebar_state=210)
    st.html(STYLE)
    st.session_state["host"] = host
    with failures_shown():
        project = host.open()
        if project is None:
            from labeling_ui.pages import start

            start.show(host)
            return
        labeler = _labeler(host.labeler)
        st.session_state["pages"] = pages = {
            path: st.Page(_page(module, project, labeler), title=title, url_path=path)
            for path, (title, module) in PAGES.items()
        }
        page = st.navigation(list(pages.values()))
        with st.container(key="messages"):
            show_messages()
        page.run()


def _page(module: str, project: Project, labeler: str) -> Callable[[], None]:
    return lambda: import_module(module).show(project, labeler)


def _labeler(default: str) -> str:
    """The name is kept in the address too, so that it survives a reload."""
    st.session_state.setdefault("labeler", st.query_params.get("labeler", default))
    name = collapse(st.sidebar.text_input("Your name", key="labeler", max_chars=LONGEST_NAME)) or default
    if name != st.query_params.get("labeler", default):
        st.query_params["labeler"] = name
    return name
