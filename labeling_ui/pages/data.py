"""Files in, results out, and the settings that matter while labelling."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from labeling_ui.uploads import ENCODERS, FORMATS, read_options
from labeling_ui.widgets import act, failures_shown, notice, table, with_progress
from pipeline.project import Project
from pipeline.project.browser_files import Download, download

KINDS = {"queries": "Queries", "labels": "Labels", "gold": "Gold (one judge)", "keywords": "Keywords"}
LARGE_POOL = 150_000  # below this, teaching the fast model takes about as long as it saves
EXTENSIONS = (".csv", ".xlsx", ".tsv", ".jsonl", ".parquet")


def show(project: Project, labeler: str) -> None:
    st.header("Data", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        _adding(project)
    with right:
        _downloads(project)
        _settings(project)


def _adding(project: Project) -> None:
    st.subheader("Add a file", anchor=False)
    kind = st.radio("It holds", list(KINDS), format_func=KINDS.__getitem__, horizontal=True)
    file, options = st.file_uploader(FORMATS), read_options()
    if st.button("Import", disabled=file is None):
        sources: dict[str, Any] = {kind: file}
        with failures_shown():
            notice(str(with_progress("Reading", lambda: project.import_data(**sources, options=options))[0]), "success")
    if imports := project.status().imports:
        table(("Import", "File"), list(imports.items()))
        st.button("Undo the latest import", on_click=act, args=(lambda: project.undo_import(max(imports)), "Undone."))


def _downloads(project: Project) -> None:
    st.subheader("Download", anchor=False)
    extension = st.radio("Format", EXTENSIONS, horizontal=True)
    is_large = project.status().queries > LARGE_POOL
    fast = is_large and st.toggle("Categorize several times faster, and a little less accurately")

    def written(name: str, write: Callable[[Path], list[str]]) -> Callable[[], Download]:
        return lambda: download(project.folder, name + extension, write)

    makers = {
        "Categorize every query": written("predictions", lambda path: project.predict_to(path, fast=fast)),
        "Export the labels": written("labels", project.export),
        "Write the report": lambda: Download("report.html", project.report().read_bytes(), []),
    }
    with st.container(horizontal=True):
        pressed = [label for label in makers if st.button(label)]
    for label in pressed:
        with failures_shown():
            ready = with_progress("Working", makers[label])
            st.download_button(f"Download {ready.name}", ready.content, ready.name, type="primary", on_click="ignore")
            for note in ready.notes:
                notice(note)


def _settings(project: Project) -> None:
    st.subheader("Settings", anchor=False)
    settings, state = project.settings, st.session_state
    share, encoder = f"share {settings.audit_share}", f"encoder {settings.encoder}"
    encoders = {settings.encoder: settings.encoder} | ENCODERS
    with st.form("settings", border=False):
        st.slider("Share of random cards, for an honest score", 0.0, 1.0, settings.audit_share, 0.05, "percent", share)
        st.selectbox("Encoder", list(encoders), format_func=encoders.__getitem__, key=encoder)
        saving = lambda: project.configure(audit_share=round(state[share], 2), encoder=state[encoder]), "Saved."
        st.form_submit_button("Save settings", on_click=act, args=saving)
