"""Inputs for files, shared by the start page and the data page."""

from typing import Any

import streamlit as st

from labeling_ui.widgets import failures_shown, notice, with_progress
from pipeline import Project, ReadOptions

FORMATS = "Text, CSV, TSV, Excel, Parquet or JSON"
ENCODERS = {
    "all-MiniLM-L6-v2": "English, quick",
    "best": "English, best and slower",
    "multilingual": "Many languages",
    "none": "No encoder: words alone, nothing to download",
}


def read_options() -> ReadOptions:
    with st.expander("If a file is misread"):
        columns = st.columns(4)
        text = columns[0].text_input("Column of queries")
        label = columns[1].text_input("Column of categories")
        count = columns[2].text_input("Column of counts")
        encoding = columns[3].text_input("Encoding")
    return ReadOptions(text or None, (label,) if label else (), count or None, encoding or None)


def add_file(project: Project, labeler: str) -> None:
    kinds = {"queries": "Queries", "labels": "Labels", "gold": "Gold (one judge)", "keywords": "Keywords"}
    kind = st.radio("It holds", list(kinds), format_func=kinds.__getitem__, horizontal=True)
    file, options = st.file_uploader(FORMATS), read_options()
    if st.button("Import", disabled=file is None):
        arguments: dict[str, Any] = {kind: file, "labeler": labeler, "options": options}
        with failures_shown():
            notice(str(with_progress("Reading", lambda: project.import_data(**arguments))[0]), "success")
