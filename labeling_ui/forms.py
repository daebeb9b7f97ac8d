"""The card's picker, for every other page. A form's answer goes through the browser's outbox to api.py.

`seen` is `Desk.seen()`, taken before the page read what it shows. An answer is refused if its query has changed since.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, Literal

import streamlit as st

from labeling_ui.actions import undo_bar
from labeling_ui.components import component, read
from labeling_ui.widgets import notice
from pipeline import Project
from pipeline.project.screen import Hits

FORM = component("form", read("form.html"), read("picker.css", "form.css"))
CHOOSER = component("chooser", '<div class="picker"></div>', read("picker.css"))
FIRST_HITS = 200
KINDS: dict[str, dict[str, Any]] = {
    "revise": {"label": "Categories", "verb": "Save", "can_respell": True},
    "settle": {"label": "Settle as", "verb": "Settle"},
    "many": {"label": "Categories", "verb": "Label the ticked"},
}


def answer_form(
    project: Project,
    labeler: str,
    kind: Literal["revise", "settle"],
    query: int,
    text: str,
    picks: Sequence[str],
    seen: int,
    on_saved: Callable[[], None] = lambda: None,
) -> None:
    """For one query. It starts afresh whenever the query's answers change."""
    action = {"kind": kind, "labeler": labeler, "seen": seen, "query": query}
    data = _catalogue(project) | KINDS[kind] | {"action": action, "text": text, "picks": list(picks)}
    key = _key(kind, query, text, project.desk.answer_steps(query), picks)
    FORM(key=key, data=data, on_saved_change=on_saved)


def ticking_form(
    project: Project, labeler: str, listing: object, find: Callable[[int], Hits], picks: Sequence[str] = ()
) -> None:
    """For the queries that `find(limit)` gives. Ticks and picks last for as long as `listing` is the same."""
    key, seen = _key("many", listing), project.desk.seen()
    limit = st.session_state.get(f"limit {key}", FIRST_HITS)
    hits = find(limit)
    if hits.first:
        action = {"kind": "many", "labeler": labeler, "seen": seen}
        listed = {"action": action, "hits": [vars(hit) for hit in hits.first], "total": hits.total}
        FORM(
            key=key,
            data=_catalogue(project) | KINDS["many"] | listed | {"picks": list(picks)},
            on_more_change=lambda: st.session_state.update({f"limit {key}": 2 * limit}),
            on_saved_change=lambda: None,
        )
    else:
        notice("No unlabelled query is here.")
    undo_bar(project, labeler, "bulk")


def choose_category(
    project: Project, label: str, subject: object = None, without: str | None = None, default: str | None = None
) -> str | None:
    """The name of the one category that the person has picked, if any."""
    key = _key(label, subject)
    chosen = st.session_state.get(key, {}).get("chosen", default)
    with st.container(gap="xxsmall"):
        st.caption(label)
        data = _catalogue(project) | {"label": label, "chosen": chosen, "without": without}
        return CHOOSER(key=key, data=data, default={"chosen": default}, on_chosen_change=lambda: None).get("chosen")


def _catalogue(project: Project) -> dict[str, Any]:
    """The browser fetches the category list itself, once for each version."""
    return {"project": project.desk.identity(), "categories_version": project.desk.category_list().version}


def _key(*subject: object) -> str:
    """People's text stays out of it, since Streamlit refuses a component's key with a double underscore."""
    return f"form {hashlib.blake2b(repr(subject).encode(), digest_size=8).hexdigest()}"
