"""Where the traffic goes: in all, by period or by segment."""

import html
from typing import TypeVar

import streamlit as st

from labeling_ui.widgets import failures_shown, notice, table, with_progress
from pipeline import Project
from pipeline.project.shares_page import Drawing, shares_on_screen, ways_to_split

T = TypeVar("T")
WHOLE, CATEGORIES = "In all", "Categories"


def show(project: Project, labeler: str) -> None:
    st.header("Shares", anchor=False)
    groupings, levels = ways_to_split(project)
    with st.container(horizontal=True, gap="large", vertical_alignment="bottom"):
        by = _choice("Show", {None: WHOLE} | {each: f"By {each}" for each in groupings})
        level = _choice("Roll up to", {None: CATEGORIES} | {each: f"Level {each}" for each in levels})
        button = st.container(width="content")
    with failures_shown():
        parts, file = with_progress("Estimating shares", lambda: shares_on_screen(project, by, level))
        button.download_button("Download shares.csv", file, "shares.csv", on_click="ignore")
        for part in parts:
            if isinstance(part, str):
                notice(part)
            elif isinstance(part, Drawing):
                picture = f'<img src="{part.address}" alt="{html.escape(part.description)}"'
                st.html(f'{picture} style="width: 100%; max-width: 62rem; background: white; border-radius: 0.5rem">')
                st.caption(part.description)
            else:
                table(*part)


def _choice(title: str, names: dict[T | None, str]) -> T | None:
    return st.radio(title, list(names), format_func=names.__getitem__, horizontal=True) if len(names) > 1 else None
