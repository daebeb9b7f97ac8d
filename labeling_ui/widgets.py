"""What the pages share. Most of Streamlit's elements parse Markdown, so people's text goes only through these."""

import html
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Literal, TypeVar

import streamlit as st

from labeling_ui.wording import in_page_words
from pipeline.project.browser_files import Download
from pipeline.project.screen import describe

T = TypeVar("T")
Tone = Literal["note", "success", "error"]
PAGE_ROWS = 20
KEPT_MESSAGES = 5


def notice(text: str, tone: Tone = "note") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="notice {tone}" role="{role}">{html.escape(in_page_words(text))}</div>')


def line(text: str, detail: str = "") -> None:
    """A query or a name, with smaller words under it."""
    st.html(f'<div class="line"><bdi>{html.escape(text)}</bdi><small>{html.escape(detail)}</small></div>')


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    def cells(tag: str, row: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in row) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    head = cells("th", headings)
    st.html(f'<div class="listing" tabindex="0"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>')


def offer(ready: Download) -> None:
    st.download_button(f"Download {ready.name}", ready.content, ready.name, type="primary", on_click="ignore")
    for note in ready.notes:
        notice(note)


def answer_text(categories: Sequence[str] | None) -> str:
    return "Skipped" if categories is None else ", ".join(categories) or "None applies"


def rows_shown(key: str, at_once: int = PAGE_ROWS) -> int:
    return st.session_state.get(f"rows {key}", at_once)


def more_button(key: str, rows: int, at_once: int = PAGE_ROWS) -> None:
    """Offers more where there are over `rows_shown(key)`."""
    if rows > (shown := rows_shown(key, at_once)):
        more = {f"rows {key}": shown + at_once}
        st.button("Show more", key=f"more {key}", on_click=st.session_state.update, args=(more,))


def tell(text: str, tone: Tone = "success") -> None:
    """A message for the top of the page's next run. The browser shows each once, however many runs send it."""
    message = {"id": secrets.token_hex(8), "text": in_page_words(text), "tone": tone}
    st.session_state["messages"] = [*st.session_state.get("messages", []), message][-KEPT_MESSAGES:]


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
