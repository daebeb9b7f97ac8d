"""Who is labelling. The browser remembers the name; the address never holds it, so a copied link carries none."""

from urllib.parse import unquote

import streamlit as st

from labeling_ui.access import BROWSER_COOKIE
from labeling_ui.host import Host
from labeling_ui.widgets import line
from pipeline import Project
from pipeline.project.screen import DEFAULT_LABELER, collapse

COOKIE = "protolabel-name"
LONGEST_NAME = 80


def labeler_of(host: Host, project: Project) -> str | None:
    """None until a person who needs to give a name has given one."""
    state = st.session_state
    if "labeler" not in state:
        linked = collapse(st.query_params.pop("labeler", ""))[:LONGEST_NAME]
        usual = _name_on_arrival(host, project, unquote(st.context.cookies.get(COOKIE, "")))
        state["labeler"] = linked or usual
    if state["labeler"] is None:
        return None
    typed = st.sidebar.text_input("Your name", state["labeler"], key="typed name", max_chars=LONGEST_NAME)
    state["labeler"] = project.desk.labeler_named(collapse(typed) or state["labeler"])
    return state["labeler"]


def ask_for_name(project: Project) -> None:
    def take() -> None:
        st.session_state["labeler"] = collapse(st.session_state["given name"]) or None

    st.header("Who is labelling?", anchor=False)
    known = ", ".join(project.desk.labelers())
    line("Several people can label here, and each one's answers are kept apart.", known and f"So far: {known}")
    with st.form("name", border=False, width=420):
        st.text_input("Your name", key="given name", max_chars=LONGEST_NAME)
        st.form_submit_button("Start labelling", type="primary", on_click=take)


def _name_on_arrival(host: Host, project: Project, remembered: str) -> str | None:
    """Only the first browser may go without a name, and on a shared screen only while nobody has used the default."""
    is_first = host.admit(st.context.cookies.get(BROWSER_COOKIE, ""), bool(remembered))
    if is_first and host.labeler and (not host.is_shared or remembered in ("", DEFAULT_LABELER)):
        return host.labeler
    if remembered:
        return remembered
    is_taken = host.is_shared and DEFAULT_LABELER in project.desk.labelers()
    return DEFAULT_LABELER if is_first and not is_taken else None
