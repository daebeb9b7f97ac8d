"""Changing the category list mid-project."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from labeling_ui.actions import action_button, submit_button
from labeling_ui.forms import choose_category
from labeling_ui.uploads import Upload
from labeling_ui.widgets import line, more_button, notice, offer, rows_shown, table
from pipeline import Project, ReadOptions
from pipeline.project.browser_files import download
from pipeline.project.screen import ListedCategory, search_key

FIRST_ROWS = 500


def show(project: Project, labeler: str) -> None:
    st.header("Categories", anchor=False)
    categories, examples = {each.name: each for each in project.categories.in_use()}, project.desk.examples()
    with st.container(key="halves"):
        left, right = st.columns(2, gap="large")
    with left:
        with st.form("add", clear_on_submit=True, border=False), _row():
            st.text_input("New category", key="new category", placeholder="A backslash separates levels")
            submit_button("Add", "", lambda: project.categories.add(st.session_state["new category"]), width=130)
        _files(project)
        name = choose_category(project, "Change a category")
        if name in categories:
            _editor(project, categories[name], categories, examples.get(name, 0))
    with right:
        sought = [search_key(word) for word in st.text_input("Filter by name or keyword", live=True).split()]
        found = [each for each in categories.values() if _holds(each, sought)]
        rows = [(each.name, examples.get(each.name, 0), ", ".join(each.keywords)) for each in found]
        if rows:
            table((f"Category ({len(rows):,})", "Labels", "Keywords"), rows[: rows_shown("categories", FIRST_ROWS)])
            more_button("categories", len(rows), FIRST_ROWS)
        else:
            notice("No category in use matches.")
        _retired(project, [each for each in project.categories.retired() if _holds(each, sought)])


def _files(project: Project) -> None:
    with st.expander("Add from a file, or download the list"):
        if file := st.file_uploader("One a line, or a taxonomy with levels", key="more categories"):
            opened = Upload(file, ReadOptions()).opened
            action_button("Add these", file.file_id, lambda: " ".join(project.categories.add_file(opened())))
        if st.button("Export the list"):
            offer(download(project.folder, "categories.csv", project.categories.export))


def _lines(text: str) -> list[str]:
    return list(filter(str.strip, text.splitlines()))


def _holds(category: ListedCategory, sought: list[str]) -> bool:
    text = search_key(" ".join([category.name, *category.keywords])) if sought else ""
    return all(word in text for word in sought)


def _editor(project: Project, category: ListedCategory, categories: dict[str, ListedCategory], labels: int) -> None:
    editor, state = project.categories, st.session_state
    name, keywords, parts = f"name {category.id} {category.name}", f"keywords {category}", f"parts {category.id}"

    def save_keywords() -> str:
        return editor.set_keywords(category, state[keywords].splitlines())

    with st.form("rename", border=False), _row():
        st.text_input("Name", category.name, key=name)
        submit_button("Rename", category, lambda: editor.rename(category, state[name]), width=130)
    with st.form("keywords", border=False), _row():
        st.text_area("Keywords, one a line", "\n".join(category.keywords), key=keywords)
        submit_button("Save keywords", category, save_keywords, width=130)
    with st.form("split", border=False), _row():
        st.text_area("Split into, one a line", key=parts, placeholder="To keep this category, name it too")
        submit_button("Split", category, lambda: editor.split(category, _lines(state[parts])), width=130)
    with _row():
        target = categories.get(choose_category(project, "Merge into", category.id, without=category.name) or "")
        if target:
            asks = f"Merge “{category.name}” into “{target.name}”? Its labels ({labels:,}) move. This cannot be undone."
            action_button("Merge", (category, target), partial(editor.merge, category, target), asks, width=130)
        else:
            st.button("Merge", disabled=True, width=130)
    with _row():
        st.caption("Retiring takes it off every label, until you bring it back.")
        action_button("Retire", category, partial(editor.retire, category), width=130)


def _retired(project: Project, retired: list[ListedCategory]) -> None:
    if retired:
        st.subheader(f"Retired and merged: {len(retired):,}", anchor=False)
    for each in retired[: rows_shown("retired")]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            line(each.name, f"merged into {each.merged_into}" if each.merged_into else "retired")
            if not each.merged_into:
                action_button("Bring back", each, partial(project.categories.add, each.name), width=130)
    more_button("retired", len(retired))


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=False)
