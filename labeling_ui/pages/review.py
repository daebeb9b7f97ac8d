"""The history, skipped queries, undone steps and likely mistakes."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from labeling_ui.actions import action_button, redo, save_text, undo
from labeling_ui.forms import answer_form
from labeling_ui.widgets import answer_text, line, more_button, notice, rows_shown
from pipeline import Project
from pipeline.project.screen import LABELS_FOR_DOUBT, PastAnswer

VIEWS = ("History", "Skipped", "Undone", "Likely mistakes")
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
        words = st.text_input(hint, placeholder=hint, label_visibility="collapsed") if view in VIEWS[:2] else ""
    seen = project.desk.seen()
    if view == "Likely mistakes":
        _mistakes(project, labeler, seen)
    elif view == "Undone":
        _undone(project)
    else:
        answers = project.desk.history(words, rows_shown("history") + 1, only_skipped=view == "Skipped")
        if not answers:
            notice("Nothing is here.")
        for answer in answers[: rows_shown("history")]:
            _past_answer(project, labeler, answer, seen)
        more_button("history", len(answers))


def _past_answer(project: Project, labeler: str, answer: PastAnswer, seen: int) -> None:
    def take_back() -> str:
        return f"{undo(project, answer.step)}. Redo it under “Undone”."

    key = f"{answer.step} {answer.query} {answer.labeler}"
    when = datetime.fromtimestamp(answer.time).strftime("%Y-%m-%d %H:%M")
    details = " · ".join(filter(None, [answer.labeler, when, ORIGINS.get(answer.source)]))
    with _row((answer.text, details), (answer_text(answer.categories), _fate(answer))):
        _edit_button(key)
        label = "Undo" if answer.step_size == 1 or answer.source == "import" else f"Undo {answer.step_size:,}"
        action_button(label, key, take_back, width=90, disabled=answer.source == "import")
    _editor(project, labeler, key, answer.query, answer.text, answer.categories or (), seen)


def _fate(answer: PastAnswer) -> str:
    return "overruled" if answer.is_overruled else "" if answer.is_latest else "changed since"


def _undone(project: Project) -> None:
    saves = project.desk.undone(rows_shown("undone") + 1)
    if not saves:
        notice("Nothing is here.")
    for save in saves[: rows_shown("undone")]:
        with _row((save_text(save), save.labeler)):
            action_button("Redo", save.step, partial(redo, project, save.step))
    more_button("undone", len(saves))


def _mistakes(project: Project, labeler: str, seen: int) -> None:
    def revise(query: int, categories: Sequence[str], token: str) -> str:
        return f"Saved: {save_text(project.desk.save_at(project.desk.revise(query, categories, labeler, token, seen)))}"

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
                action_button(verb, key, partial(revise, each.query, categories, secrets.token_hex(16)))
            _edit_button(key)
        _editor(project, labeler, key, each.query, each.text, each.given, seen)
    more_button("mistakes", len(disputes))


def _row(*cells: tuple[str, str]) -> DeltaGenerator:
    """Shows each cell's text and detail, and returns the place for the row's buttons."""
    *columns, last = st.columns([2] * len(cells) + [len(cells)], vertical_alignment="center")
    for column, cell in zip(columns, cells, strict=True):
        with column:
            line(*cell)
    return last.container(horizontal=True, horizontal_alignment="right", gap="xsmall")


def _edit_button(key: str) -> None:
    editing = None if st.session_state.get("editing") == key else key
    st.button("Edit", key=f"edit {key}", on_click=st.session_state.update, kwargs={"editing": editing})


def _editor(project: Project, labeler: str, key: str, query: int, text: str, picks: Sequence[str], seen: int) -> None:
    if st.session_state.get("editing") == key:
        close = partial(st.session_state.update, editing=None)
        with st.container(border=True):
            answer_form(project, labeler, "revise", query, text, picks, seen, close)
