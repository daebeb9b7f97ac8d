"""The pages."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st

from labeling_ui.actions import show_question
from labeling_ui.host import Host
from labeling_ui.names import ask_for_name, labeler_of
from labeling_ui.widgets import failures_shown
from pipeline import Project

# A page is a module with `show(project, labeler)`, imported when it is first opened.
# Pages have no icons, because the browser would fetch each from Google to show it in the tab.
PAGES = {
    "label": ("Label", "labeling_ui.pages.label"),
    "many": ("Label many", "labeling_ui.pages.many"),
    "discover": ("Discover", "labeling_ui.pages.discover"),
    "topics": ("Topics", "labeling_ui.pages.topics"),
    "review": ("Review", "labeling_ui.pages.review"),
    "categories": ("Categories", "labeling_ui.pages.categories"),
    "team": ("Team", "labeling_ui.pages.team"),
    "machines": ("Machines", "labeling_ui.pages.machines"),
    "progress": ("Progress", "labeling_ui.pages.progress"),
    "shares": ("Shares", "labeling_ui.pages.shares"),
    "data": ("Data", "labeling_ui.pages.data"),
}
STYLE = Path(__file__).with_name("style.css")


def show_app(host: Host) -> None:
    from labeling_ui.frame import show_frame  # a component can be registered only once Streamlit runs

    st.set_page_config("protolabel", layout="wide", initial_sidebar_state=210)
    st.html(STYLE)
    st.session_state["host"] = host
    with failures_shown():
        project = host.open()
        labeler = labeler_of(host, project) if project else None
        show_frame(project, labeler)
        if project is None:
            from labeling_ui.pages import start

            start.show(host)
            return
        st.session_state["pages"] = pages = {
            path: st.Page(_page(module, project, labeler), title=title, url_path=path)
            for path, (title, module) in PAGES.items()
        }
        page = st.navigation(list(pages.values()), position="sidebar" if labeler else "hidden")
        if host.example:
            st.sidebar.button("Leave the example", on_click=host.show_example, args=(None,))
        show_question()
        page.run()


def _page(module: str, project: Project, labeler: str | None) -> Callable[[], None]:
    return lambda: import_module(module).show(project, labeler) if labeler else ask_for_name(project)
