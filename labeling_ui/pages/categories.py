"""Changing the category list mid-project."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from labeling_ui.widgets import act, table
from pipeline.errors import UserError
from pipeline.project import Project
from stores.records import Category


def show(project: Project, labeler: str) -> None:
    st.header("Categories", anchor=False)
    categories, examples = {each.name: each for each in project.categories.all()}, project.desk.examples()
    left, right = st.columns(2, gap="large")
    with left:
        with st.form("add", clear_on_submit=True, border=False), _row():
            st.text_input("New category", key="new category", placeholder="A backslash separates levels")
            _submit("Add", lambda: project.categories.add(st.session_state["new category"]), "Added.")
        rows = [(name, examples.get(name, 0), ", ".join(each.keywords)) for name, each in categories.items()]
        table(("Category", "Labels", "Keywords"), rows)
    with right:
        name = st.selectbox("Change a category", list(categories), None, placeholder="Type to find a category")
        if name is not None:
            _editor(project, categories[name], [other for other in categories if other != name])


def _editor(project: Project, category: Category, others: list[str]) -> None:
    editor, name, state = project.categories, category.name, st.session_state

    def merge() -> None:
        if state[f"into {name}"] is None:
            raise UserError("Choose the category to merge into.")
        editor.merge(name, state[f"into {name}"])

    with st.form("rename", border=False), _row():
        st.text_input("Name", name, key=f"name {name}")
        _submit("Rename", lambda: editor.rename(name, state[f"name {name}"]), "Renamed. Its labels follow.")
    with st.form("keywords", border=False), _row():
        words = f"keywords {category}"
        st.text_area("Keywords, one a line", "\n".join(category.keywords), key=words)
        _submit("Save keywords", lambda: editor.set_keywords(name, state[words].splitlines()), "Keywords saved.")
    with st.form("merge", border=False), _row():
        st.selectbox("Merge into", others, None, key=f"into {name}", placeholder="This cannot be undone")
        _submit("Merge", merge, "Merged. Its labels follow.")
    with st.form("retire", border=False), _row():
        st.caption("Retiring takes it off every label. Adding its name again brings those labels back.")
        _submit("Retire", lambda: editor.retire(name), "Retired.")


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=False)


def _submit(label: str, action: Callable[[], None], success: str) -> None:
    st.form_submit_button(label, width=130, on_click=act, args=(action, success))
