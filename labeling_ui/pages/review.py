"""The history, skipped queries and likely mistakes."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from labeling_ui.widgets import act, answer_text, category_picker, line, more_button, notice, picked, rows_shown
from pipeline.labelling.desk.mistakes import LABELS_FOR_DOUBT
from pipeline.labelling.desk.review import PastAnswer
from pipeline.project import Project

VIEWS = ("History", "Skipped", "Likely mistakes")
ORIGINS = {
    "import": "from a file",
    "bulk": "in a group",
    "review": "on review",
    "audit": "random sample",
    "settled": "settled",
}


def show(project: Project, labeler: str) -> None:
    st.header("Review", anchor=False)
    with st.container(horizontal=True):
        view = st.segmented_control("Show", VIEWS, default=VIEWS[0], required=True, label_visibility="collapsed")
        hint = "Search by query, category or labeller"
        words = st.text_input(hint, placeholder=hint, label_visibility="collapsed") if view != VIEWS[2] else ""
    if view == VIEWS[2]:
        _mistakes(project, labeler)
        return
    answers = project.desk.history(words, rows_shown("history") + 1, only_skipped=view == VIEWS[1])
    if not answers:
        notice("Nothing is here.")
    for answer in answers[: rows_shown("history")]:
        _past_answer(project, labeler, answer)
    more_button("history", len(answers))


def _past_answer(project: Project, labeler: str, answer: PastAnswer) -> None:
    key = f"{answer.step} {answer.query} {answer.labeler}"
    when = datetime.fromtimestamp(answer.time).strftime("%Y-%m-%d %H:%M")
    details = answer.labeler, when, ORIGINS.get(answer.source), None if answer.is_latest else "changed since"
    with _row((answer.text, " · ".join(filter(None, details))), (answer_text(answer.categories), "")):
        _edit_button(key)
        st.button(
            "Undo" if answer.step_size == 1 or answer.source == "import" else f"Undo {answer.step_size:,}",
            key=f"undo {key}",
            width=90,
            disabled=answer.source == "import",
            on_click=act,
            args=(partial(project.desk.undo, answer.step), "Undone."),
        )
    _editor(project, labeler, key, answer.query, answer.text, answer.categories or ())


def _mistakes(project: Project, labeler: str) -> None:
    st.caption(f"Labels that a model disputes when it is trained without them. It needs {LABELS_FOR_DOUBT} labels.")
    with st.spinner("Cross-validating"):
        disputes = project.desk.likely_mistakes()
    if not disputes:
        notice("The model disputes no label.")
    for each in disputes[: rows_shown("mistakes")]:
        key = f"dispute {each.query}"
        rival = each.suggested, f"the model, {each.probability:.0%}"
        with _row((each.text, ""), (answer_text(each.given), "the label"), rival):
            for verb, categories in (("Keep", each.given), ("Switch", [each.suggested])):
                revise = partial(project.desk.revise, each.query, categories, labeler)
                st.button(verb, key=f"{verb} {key}", on_click=act, args=(revise, "Saved."))
            _edit_button(key)
        _editor(project, labeler, key, each.query, each.text, each.given)
    more_button("mistakes", len(disputes))


def _row(*cells: tuple[str, str]) -> DeltaGenerator:
    """Shows each cell's text and detail, and returns the place for the row's buttons."""
    *columns, last = st.columns([3] * len(cells) + [len(cells)], vertical_alignment="center")
    for column, cell in zip(columns, cells, strict=True):
        with column:
            line(*cell)
    return last.container(horizontal=True, horizontal_alignment="right", gap="xsmall")


def _edit_button(key: str) -> None:
    editing = None if st.session_state.get("editing") == key else key
    st.button("Edit", key=f"edit {key}", on_click=st.session_state.update, kwargs={"editing": editing})


def _editor(project: Project, labeler: str, key: str, query: int, text: str, categories: Sequence[str]) -> None:
    if st.session_state.get("editing") != key:
        return

    def save(chosen: Sequence[str]) -> None:
        project.desk.revise(query, chosen, labeler)
        st.session_state["editing"] = None

    def correct() -> None:
        project.desk.correct(query, st.session_state[f"spelling {key}"])

    with st.form(f"form {key}", enter_to_submit=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            category_picker(project, f"categories {key}", categories)
            saving = lambda: save(picked(f"categories {key}")), "Saved."
            st.form_submit_button("Save", type="primary", on_click=act, args=saving)
            st.form_submit_button("None applies", on_click=act, args=(partial(save, []), "Saved."))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Spelling", text, key=f"spelling {key}")
            st.form_submit_button("Correct the spelling", on_click=act, args=(correct, "Corrected. Its labels stay."))
