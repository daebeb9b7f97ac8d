"""Files in, results out, and the settings that matter while labelling."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from labeling_ui.actions import action_button, submit_button
from labeling_ui.uploads import ENCODERS, LAST_LOG, Upload, add_file
from labeling_ui.widgets import failures_shown, line, more_button, offer, rows_shown, with_progress
from pipeline import Project, ReadOptions
from pipeline.project.browser_files import Download, download

LARGE_POOL = 150_000  # below this, teaching the fast model takes about as long as it saves
PRECISIONS = {None: "Every query"} | {rate: f"Where {rate:.0%} are right" for rate in (0.9, 0.95)}
EXTENSIONS = (".csv", ".xlsx", ".tsv", ".jsonl", ".parquet")


def show(project: Project, labeler: str) -> None:
    st.header("Data", anchor=False)
    with st.container(key="halves"):
        left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Add a file", anchor=False)
        add_file(project, labeler)
        _imports(project)
    with right:
        _downloads(project)
        _settings(project)


def _imports(project: Project) -> None:
    def undo(number: int) -> str:
        return f"Undid import {number}, “{project.undo_import(number)}”."

    newest_first = list(project.status().imports.items())[::-1]
    if newest_first:
        st.subheader("Imports", anchor=False)
    for number, name in newest_first[: rows_shown("imports")]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            line(name, f"import {number}")
            asks = f"Undo import {number} ({name})? What it added is taken back, until you import the file again."
            action_button("Undo this import", number, partial(undo, number), asks, width=150)
    more_button("imports", len(newest_first))


def _downloads(project: Project) -> None:
    st.subheader("Download", anchor=False)
    extension = st.radio("Format", EXTENSIONS, horizontal=True)
    is_large = project.status().queries > LARGE_POOL
    fast = is_large and st.toggle("Categorize several times faster, and a little less accurately")
    precision = st.radio("Answer", PRECISIONS, format_func=PRECISIONS.__getitem__, horizontal=True)
    predict = partial(project.predict_to, fast=fast, precision=precision)

    def written(name: str, write: Callable[[Path], list[str]]) -> Callable[[], Download]:
        return lambda: download(project.folder, name + extension, write)

    makers = {
        "Categorize every query": written("predictions", predict),
        "Export the labels": written("labels", project.export),
        "Write the report": lambda: Download("report.html", project.report().read_bytes(), []),
        "Pack the model": lambda: download(project.folder, "model.zip", partial(project.pack, fast=fast)),
    }
    with st.expander("Get a file back with categories added"):
        file = st.file_uploader("It keeps its own rows and columns, and is not imported.", key="file to categorize")
    if upload := Upload(file, ReadOptions()) if file else st.session_state.get(LAST_LOG):
        makers["Categorize the uploaded file"] = written(
            "categorized", partial(predict, source=upload.opened(), keep_columns=True, options=upload.options)
        )
    with st.container(horizontal=True):
        pressed = [label for label in makers if st.button(label)]
    for label in pressed:
        with failures_shown():
            offer(with_progress("Working", makers[label]))


def _settings(project: Project) -> None:
    st.subheader("Settings", anchor=False)
    settings, state = project.settings, st.session_state
    share, encoder = f"share {settings.audit_share}", f"encoder {settings.encoder}"
    encoders = {settings.encoder: settings.encoder} | ENCODERS

    def save() -> str:
        """Only what the person changed, so that a stale page puts back no old setting."""
        chosen = {"audit_share": round(state[share], 2), "encoder": state[encoder]}
        project.configure(**{name: value for name, value in chosen.items() if value != getattr(settings, name)})
        now = project.settings
        return f"Saved the settings: {now.audit_share:.0%} random cards, and the encoder {now.encoder}."

    with st.form("settings", border=False):
        st.slider("Share of random cards, for an honest score", 0.0, 1.0, settings.audit_share, 0.05, "percent", share)
        st.selectbox("Encoder", list(encoders), format_func=encoders.__getitem__, key=encoder)
        line(f"In use: {project.status().encoder}")
        submit_button("Save settings", "", save)
