"""A file from the browser: its first rows as they will be read, and the lists that change how it is read."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from labeling_ui.widgets import failures_shown, line, notice, table, tell, with_progress
from pipeline import Project, ReadOptions
from pipeline.project.browser_files import NO_COLUMN, Inspection, Reading, import_upload, inspect

FORMATS = "Text, CSV, TSV, Excel, Parquet, JSON or zip"
KINDS = {"queries": "Queries", "labels": "Labels", "gold": "Gold (one judge)", "keywords": "Keywords"}
ENCODERS = {
    "auto": "Chosen to suit the languages of the queries",
    "all-MiniLM-L6-v2": "English, quick",
    "best": "English, best and slower",
    "multilingual": "Many languages",
    "mixed": "English and many languages, side by side",
    "none": "No encoder: words alone, nothing to download",
}
ENCODINGS = ["utf-8", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman", "shift-jis"]
ENCODINGS += ["gbk", "big5", "euc-kr", "utf-16-le"]
# Each control is named for the field of `ReadOptions` that it sets.
TITLES = {
    "text_column": "Column of queries",
    "label_columns": "Column of categories",
    "count_column": "Column of counts",
    "date_column": "Column of dates",
    "segment_column": "Column of segments",
    "date_order": "Order of dates",
    "date": "Date of the file",
    "header_row": "Header",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "machine": "Made by a machine?",
}
_LAYOUT = ("sheet", "header_row", "encoding")
_ANSWERS = ("text_column", "label_columns", "count_column", *_LAYOUT)
CONTROLS = {
    "queries": ("text_column", "count_column", "date_column", "segment_column", "date_order", "date", *_LAYOUT),
    "labels": ("machine", *_ANSWERS),
    "gold": _ANSWERS,
    "keywords": _LAYOUT,
    "categories": ("label_columns", *_LAYOUT),
}
HEADER_ROWS = 30
LAST_LOG = "last log"
_LIST_WIDTH = 155  # three fit side by side on the Data page


@dataclass(frozen=True)
class Upload:
    """A file that can be read, and how."""

    file: UploadedFile
    options: ReadOptions

    def opened(self) -> io.BytesIO:
        """A stream of its own for each reader, since an earlier run of the page may still be reading."""
        stream = io.BytesIO(self.file.getvalue())
        stream.name = self.file.name
        return stream


def add_file(project: Project, labeler: str) -> None:
    """The whole upload, for a project that exists."""
    kind = st.radio("It holds", list(KINDS), format_func=KINDS.__getitem__, horizontal=True)
    imported = st.session_state.setdefault("files imported", 0)  # in the keys, so that each import empties the box
    file = st.file_uploader(FORMATS, key=f"file {imported}")
    upload = previewed(file, kind, lambda each: inspect(each.opened(), kind, each.options, project, labeler))
    if st.button("Import", key=f"import {imported}", type="primary", disabled=upload is None) and upload:
        with failures_shown():
            importing = project, kind, upload.opened(), upload.options, labeler
            tell(str(with_progress("Reading", lambda: import_upload(*importing))))
            st.session_state["files imported"] += 1
            if kind == "queries":
                st.session_state[LAST_LOG] = upload
            st.rerun()


def previewed(file: UploadedFile | None, kind: str, read: Callable[[Upload], Inspection]) -> Upload | None:
    """Shows the file as it is read, and its lists. None unless it can be read."""
    if file is None:
        return None
    state, prefix = st.session_state, f"{kind} {file.file_id}"
    chosen: dict[str, Any] = {name: value for name in CONTROLS[kind] if _is_set(value := state.get(f"{prefix} {name}"))}
    chosen["label_columns"] = tuple(chosen.get("label_columns", ()))
    upload = Upload(file, ReadOptions(**chosen))
    last = state.get(f"inspection of {kind}")
    # A refusal may be cured on another page, by adding a category.
    if last is None or last[0] != (prefix, upload.options) or last[1].problem:
        last = state[f"inspection of {kind}"] = (prefix, upload.options), with_progress("Reading", lambda: read(upload))
    found: Inspection = last[1]
    with st.container():
        if found.preview is None:
            notice(found.problem, "error")
        else:
            table(found.preview.headings, found.preview.rows)
            line(found.preview.summary)
            if found.preview.notes:
                notice(" ".join(found.preview.notes))
    with st.container(horizontal=True):
        for name in CONTROLS[kind]:
            _control(name, f"{prefix} {name}", chosen.get(name), found.reading)
    return upload if found.preview else None


def _is_set(value: object) -> bool:
    return value not in (None, "", [])


def _control(name: str, key: str, chosen: Any, reading: Reading) -> None:
    """Left empty, it shows what was found."""
    title, found = TITLES[name], ", ".join(reading.chosen.get(name, []))
    if hint := {"date": "Like 2024-01-31", "machine": "Then name it"}.get(name):
        st.text_input(title, key=key, placeholder=hint, width=_LIST_WIDTH)
        return
    choices: Mapping[Any, str] = {column: column for column in reading.columns if column}
    if name == "label_columns":
        st.multiselect(
            title, list(dict.fromkeys([*choices, *(chosen or ())])), key=key, placeholder=found, width=_LIST_WIDTH
        )
        return
    if name == "header_row":
        choices = {0: "No header"} | {row: f"Row {row}" for row in range(1, HEADER_ROWS + 1)}
        found = f"Row {reading.header_row}" if reading.header_row else "No header"
    elif name == "sheet":
        choices, found = {sheet: sheet for sheet in reading.sheets}, reading.sheet or ""
        if len(choices) < 2:
            return
    elif name == "encoding":
        choices, found = {encoding: encoding for encoding in ENCODINGS}, "Automatic"
    elif name == "date_order":
        choices, found = {"dmy": "Day first (dmy)", "mdy": "Month first (mdy)"}, "Automatic"
        if not reading.chosen.get("date_column"):
            return
    elif name != "text_column":
        choices = {NO_COLUMN: "None", **choices}
    offered = list(dict.fromkeys([*choices, *([] if chosen is None else [chosen])]))
    st.selectbox(
        title,
        offered,
        index=None,
        format_func=lambda choice: choices.get(choice, str(choice)),
        key=key,
        placeholder=found or "None",
        accept_new_options=name == "encoding",
        width=_LIST_WIDTH,
    )
