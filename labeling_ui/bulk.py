"""What the pages that label many queries at once share: the answer, its buttons, and undoing it."""

from collections.abc import Callable

import streamlit as st

from labeling_ui.widgets import act, category_picker, picked
from pipeline.errors import UserError
from pipeline.project import Project

SAVED = "Saved, as one step."


def saved_steps() -> list[int]:
    """This person's bulk saves, the latest last."""
    return st.session_state.setdefault("bulk steps", [])


def answer_buttons(project: Project, labeler: str, key: str, ticked: Callable[[], list[int]]) -> None:
    """The end of a form. `ticked` is called once the form has been sent."""

    def save(categories: list[str]) -> None:
        if not ticked():
            raise UserError("Tick at least one query.")
        saved_steps().append(project.desk.label_many(ticked(), categories, labeler))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        category_picker(project, key)
        st.form_submit_button("Label the ticked", type="primary", on_click=act, args=(lambda: save(picked(key)), SAVED))
        st.form_submit_button("None applies", on_click=act, args=(lambda: save([]), SAVED))


def undo_button(project: Project) -> None:
    def undo() -> None:
        project.desk.undo(saved_steps()[-1])
        saved_steps().pop()

    if saved_steps():
        st.button("Undo the last group", icon=":material/undo:", on_click=act, args=(undo, "Undone."))
