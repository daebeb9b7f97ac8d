"""Making a project in the browser."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from labeling_ui.host import Host
from labeling_ui.uploads import ENCODERS, FORMATS, read_options
from labeling_ui.widgets import failures_shown, line, table, tell, with_progress
from pipeline.project.browser_files import Preview, preview_categories, preview_queries, start_project
from pipeline.project.demo import NOTICE, make_demo


def show(host: Host) -> None:
    st.header("Start a project", anchor=False)
    line("Give it your queries and your categories. It picks the few that are worth labelling.", f"In {host.folder}")
    left, right = st.columns(2, gap="large")
    queries = left.file_uploader(f"Queries ({FORMATS})", key="queries")
    categories = right.file_uploader("Categories (one a line; a backslash separates levels)", key="categories")
    options = read_options()
    with left:
        has_queries = _shows_preview(queries, lambda file: preview_queries(file, options))
    with right:
        has_categories = _shows_preview(categories, lambda file: preview_categories(file, options))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = st.number_input("Most categories for one query", 1, value=5)
        encoder = st.selectbox("Encoder", list(ENCODERS), format_func=ENCODERS.__getitem__)
        starts = st.button("Start labelling", type="primary", disabled=not (has_queries and has_categories))
        tries = st.button("Try the example instead")
    if starts and queries and categories:
        making = host.folder, queries, categories, most, encoder, options, host.report
        tell(str(with_progress("Reading", lambda: start_project(*making))))
        st.rerun()
    if tries:
        with_progress("Reading", lambda: make_demo(host.folder, encoder))
        tell(NOTICE, "note")
        st.rerun()


def _shows_preview(file: UploadedFile | None, read: Callable[[UploadedFile], Preview]) -> bool:
    """True if the file can be read."""
    if file is not None:
        with failures_shown():
            preview = read(file)
            table(("The first rows, as read",), [(text,) for text in preview.first])
            line("", " ".join(preview.notes))
            return True
    return False
