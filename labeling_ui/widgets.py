"""What the pages share. Most of Streamlit's elements parse Markdown, so people's text goes only through these."""

import html
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Literal, TypeVar

import streamlit as st

from pipeline.errors import UserError
from pipeline.labelling.desk.failures import describe
from pipeline.project import Project

T = TypeVar("T")
Tone = Literal["note", "success", "error"]
PAGE_ROWS = 20


def notice(text: str, tone: Tone = "note") -> None:
    st.html(f'<div class="notice {tone}" role="{"alert" if tone == "error" else "status"}">{html.escape(text)}</div>')


def line(text: str, detail: str = "") -> None:
    """A query or a name, with smaller words under it."""
    st.html(f'<div class="line"><bdi>{html.escape(text)}</bdi><small>{html.escape(detail)}</small></div>')


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    def cells(tag: str, row: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in row) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    st.html(f'<div class="listing"><table><thead>{cells("th", headings)}</thead><tbody>{body}</tbody></table></div>')


def answer_text(categories: Sequence[str] | None) -> str:
    return "Skipped" if categories is None else ", ".join(categories) or "None applies"


def category_picker(project: Project, key: str, chosen: Sequence[str] = (), label: str = "Categories") -> None:
    names, most = [category.name for category in project.categories.all()], project.settings.max_labels
    default = [name for name in chosen if name in names][:most]
    st.multiselect(label, names, default, key=key, max_selections=most, placeholder="Type to find a category")


def picked(key: str) -> list[str]:
    """The categories in a picker, of which there must be some."""
    if not st.session_state[key]:
        raise UserError('Choose a category, or press "None applies".')
    return st.session_state[key]


def rows_shown(key: str) -> int:
    return st.session_state.get(f"rows {key}", PAGE_ROWS)


def more_button(key: str, rows: int) -> None:
    """Offers more where there are over `rows_shown(key)`."""
    if rows > rows_shown(key):
        more = {f"rows {key}": rows_shown(key) + PAGE_ROWS}
        st.button("Show more", key=f"more {key}", on_click=st.session_state.update, args=(more,))


def tell(text: str, tone: Tone = "success") -> None:
    """A message for the top of the page's next run."""
    st.session_state.setdefault("messages", []).append((text, tone))


def show_messages() -> None:
    for text, tone in st.session_state.pop("messages", []):
        notice(text, tone)


def act(action: Callable[[], object], success: str) -> None:
    """For a button's `on_click`, whose arguments are those of the page that was on screen."""
    try:
        action()
    except Exception as error:
        tell(f"Not saved. {describe(error)}", "error")
    else:
        tell(success)


@contextmanager
def failures_shown() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notice(describe(error), "error")


def with_progress(task: str, work: Callable[[], T]) -> T:
    """Runs long work, and shows the stages that it reports."""
    host, bar, thread = st.session_state["host"], st.progress(0, task), ThreadPoolExecutor(1)
    future = thread.submit(work)
    thread.shutdown(wait=False)
    while not wait([future], timeout=0.3).done:
        now = host.activity
        bar.progress(min(now.done / now.total, 1.0) if now and now.total else 0, now.task if now else task)
    bar.empty()
    return future.result()
