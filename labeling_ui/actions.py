"""Buttons that change the project. Answers go through the outbox instead: see forms.py.

A button acts on the object that was on screen when it was drawn. That object is in its key, so a press that arrives
after the page has moved on reaches no other object's button. An action is safe to repeat, and says what it did.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import streamlit as st

from labeling_ui.widgets import answer_text, line, tell
from labeling_ui.wording import bare_reason
from pipeline import Project
from pipeline.project.screen import Save, describe

Action = Callable[[], str]
STEP_NOUNS = {"bulk": "group", "settled": "settlement"}


def act(action: Action) -> None:
    try:
        tell(action())
    except Exception as error:
        tell(f"Not saved. {bare_reason(describe(error))}", "error")


def action_button(label: str, subject: object, action: Action, asks: str | None = None, **look: Any) -> None:
    """With `asks`, the action waits for a yes to that question."""
    pressed = partial(st.session_state.update, question=(asks, label, action)) if asks else partial(act, action)
    st.button(label, key=f"{label} {subject!r}", on_click=pressed, **look)


def submit_button(label: str, subject: object, action: Action, **look: Any) -> None:
    """For an action that reads the fields of its form."""
    st.form_submit_button(label, key=f"{label} {subject!r}", on_click=act, args=(action,), **look)


def show_question() -> None:
    if "question" in st.session_state:
        st.dialog("Are you sure?", on_dismiss=_drop_question)(_question)(*st.session_state["question"])


def _question(text: str, verb: str, action: Action) -> None:
    line(text)
    with st.container(horizontal=True):
        agrees, declines = st.button(f"Yes, {verb.lower()}", type="primary"), st.button("Cancel")
    if agrees or declines:
        if _drop_question() and agrees:
            act(action)
        st.rerun()


def _drop_question() -> Any:
    return st.session_state.pop("question", None)


def save_text(save: Save) -> str:
    subject = f"“{save.first_text}”" if save.size == 1 else f"{save.size:,} queries"
    return f"{subject} → {answer_text(save.categories)}"


def undo(project: Project, step: int) -> str:
    project.desk.undo(step)
    return f"Undone: {save_text(project.desk.save_at(step))}"


def redo(project: Project, step: int) -> str:
    project.desk.redo(step)
    return f"Redone: {save_text(project.desk.save_at(step))}"


def undo_bar(project: Project, labeler: str, source: Literal["bulk", "settled"]) -> None:
    """Undo and Redo for a person's steps from one source. They come from the label log, so a reload keeps them."""
    undoable, redoable = project.desk.undo_and_redo(labeler, source)
    for label, save, action in ((f"Undo the last {STEP_NOUNS[source]}", undoable, undo), ("Redo", redoable, redo)):
        if save:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                action_button(label, save.step, partial(action, project, save.step))
                line("", save_text(save))
