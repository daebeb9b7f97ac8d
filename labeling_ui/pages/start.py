"""Making a project in the browser."""

import tempfile
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from labeling_ui.host import Host
from labeling_ui.uploads import ENCODERS, FORMATS, Upload, previewed
from labeling_ui.widgets import line, tell, with_progress
from pipeline.project.browser_files import inspect, start_project
from pipeline.project.demo import NOTICE, make_demo

TITLES = {
    "queries": f"Queries ({FORMATS})",
    "categories": "Categories, if any (one a line, or a taxonomy with levels)",
}


def show(host: Host) -> None:
    st.header("Start a project", anchor=False)
    line(
        "Give it your queries, and your categories if you have a list. Without one, it proposes some.",
        f"In {host.folder}",
    )
    # The buttons stand above the previews, which would push them out of a laptop's window.
    boxes, buttons, previews = st.columns(2, gap="large"), st.container(), st.columns(2, gap="large")
    queries, categories = map(_upload, TITLES, boxes, previews)
    has_list = bool(st.session_state.get("kept categories"))  # one that cannot be read is not passed over
    with buttons, st.container(horizontal=True, vertical_alignment="bottom"):
        most = st.number_input("Most categories for one query", 1, value=5)
        encoder = st.selectbox("Encoder", list(ENCODERS), format_func=ENCODERS.__getitem__)
        is_ready = queries and (categories or not has_list)
        starts = st.button("Start labelling" if has_list else "Find categories", type="primary", disabled=not is_ready)
        tries = st.button("Try the example instead")
    if starts and queries and is_ready:
        files = (queries.opened(), queries.options), (categories.opened(), categories.options) if categories else None
        tell(str(with_progress("Reading", lambda: start_project(host.folder, *files, most, encoder, host.report))))
        st.rerun()
    if tries:
        folder = Path(tempfile.mkdtemp(prefix="protolabel-example-"))
        with_progress("Reading", lambda: make_demo(folder, encoder))
        host.show_example(folder)
        tell(f"{NOTICE} It is in a temporary folder, and your own is untouched.", "note")
        st.rerun()


def _upload(kind: str, box: DeltaGenerator, preview: DeltaGenerator) -> Upload | None:
    """Streamlit forgets a file while its box is not on show, as during a visit to the example, so it is kept here."""
    state, kept = st.session_state, f"kept {kind}"
    in_box = box.file_uploader(TITLES[kind], key=kind, on_change=lambda: state.update({kept: state[kind]}))
    file = in_box or state.get(kept)
    with preview:
        if file and not in_box:
            line(file.name, "Uploaded earlier. Another file will replace it.")
        return previewed(file, kind, lambda upload: inspect(upload.opened(), kind, upload.options))
