"""How far the work is, how good the model is, and a box to try it."""

import streamlit as st

from labeling_ui.widgets import failures_shown, notice, table
from pipeline import Project, UserError


def show(project: Project, labeler: str) -> None:
    st.header("Progress", anchor=False)
    status, pace = project.status(), project.desk.pace(labeler)
    for task, reason in project.desk.learner.failures.items():
        notice(f"{task} failed. {reason}", "error")
    figures = st.columns(4)
    figures[0].metric(f"Labelled, of {status.queries:,}", f"{status.labeled:,}")
    figures[1].metric("Your labels per minute", "–" if pace.per_minute is None else f"{pace.per_minute:.1f}")
    figures[2].metric("In the random sample", f"{status.audited:,}")
    figures[3].metric("Skipped", f"{status.skipped:,}")
    with st.container(key="halves"):
        left, right = st.columns([3, 2], gap="large")
    with right:
        missing = status.categories_without_examples
        st.subheader(f"Categories without examples: {len(missing):,} of {status.categories:,}", anchor=False)
        if missing:
            table(("Category",), [(name,) for name in missing])
    with left:
        st.subheader("The score so far", anchor=False)
        score = st.container()
        st.subheader("Try any query", anchor=False)
        _trial(project)
        with score:
            _score(project)
            if status.trend:
                notice(status.trend)


def _score(project: Project) -> None:
    try:
        with st.spinner("Scoring"):
            score = project.desk.score()
    except UserError as missing:
        notice(str(missing))
        return
    with st.container(horizontal=True):
        figures = {"F1": score.f1, "Precision": score.precision, "Recall": score.recall}
        for name, value in (figures | {"F1 by counts": score.weighted_f1}).items():
            if value is not None:
                st.metric(name, f"{value:.3f}")
    low, high = score.f1_interval
    st.caption(
        f"F1 is between {low:.3f} and {high:.3f} (95% interval). "
        f"From {score.labels:,} labels, on {score.queries:,} queries ({score.source})."
    )


def _trial(project: Project) -> None:
    text = st.text_input("Try any query", placeholder="Type a query and press Enter", label_visibility="collapsed")
    if text.strip():
        with failures_shown():
            rows = [(name, f"{probability:.0%}") for name, probability in project.desk.try_query(text).items()]
            table(("The model's answer", "Probability"), rows or [("None applies", "")])
