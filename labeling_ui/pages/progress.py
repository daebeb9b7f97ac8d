"""How far the work is, how good the model is, alone and against a packed one, and a box to try it."""

import streamlit as st

from labeling_ui.actions import action_button
from labeling_ui.pages.machines import machine_scores
from labeling_ui.widgets import answer_text, failures_shown, line, notice, table, with_progress
from pipeline import Project, UserError
from pipeline.project.screen import against_summary

MORE_SAMPLE = 100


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
    machines = st.container()
    with st.container(key="halves"):
        left, right = st.columns([3, 2], gap="large")
    with right:
        missing = status.categories_without_examples
        st.subheader(f"Categories without examples: {len(missing):,} of {status.categories:,}", anchor=False)
        if missing:
            table(("Category",), [(name,) for name in missing])
    with left:
        _traffic(project)
        st.subheader("The score so far", anchor=False)
        score = st.container()
        st.subheader("Try any query", anchor=False)
        _trial(project)
        st.subheader("Compare with a packed model", anchor=False)
        comparison = st.container()
        with score:
            _score(project)
            for remark in filter(None, (status.coverage, status.trend)):
                notice(remark)
        with comparison, failures_shown():
            _comparison(project)
    with machines:
        machine_scores(project)


def _score(project: Project) -> None:
    try:
        with st.spinner("Scoring"):
            score = project.desk.score()
    except UserError as missing:
        notice(str(missing))
        _enlarging(project)
        return
    with st.container(horizontal=True):
        figures = {"F1": score.f1, "Precision": score.precision, "Recall": score.recall}
        for name, value in (figures | {"F1 by counts": score.weighted_f1}).items():
            if value is not None:
                st.metric(name, f"{value:.3f}")
    low, high = score.f1_interval
    st.caption(
        f"F1 per distinct query is between {low:.3f} and {high:.3f} (95% interval). "
        f"From {score.labels:,} labels, on {score.queries:,} queries ({score.source})."
    )
    for caveat in score.caveats:
        notice(caveat)
    if score.source == "random sample":
        _enlarging(project)


def _enlarging(project: Project) -> None:
    def enlarge() -> str:
        return f"{len(project.select(MORE_SAMPLE, 'sample')):,} queries of the random sample now wait for answers."

    if not project.status().sample_waiting:
        action_button("Enlarge the random sample", "sample", enlarge)


def _traffic(project: Project) -> None:
    if traffic := project.desk.traffic.latest:
        st.subheader("The traffic", anchor=False)
        with st.container(horizontal=True):
            st.metric("Checked by people", f"{traffic.checked:.1%}")
            st.metric("Estimated right", f"{traffic.right:.1%}")
        st.caption(f"Between {traffic.low:.1%} and {traffic.high:.1%} is right (95% interval), with people's answers.")


def _comparison(project: Project) -> None:
    file = st.file_uploader("A file from “Pack the model” on the Data page")
    if not st.button("Compare", disabled=file is None) or file is None:
        return
    file.seek(0)
    against = with_progress("Comparing", lambda: project.evaluate_against(file))
    *figures, verdict = against_summary(against)
    notice(verdict)
    for sentence in figures:
        line(sentence)
    for heading, changes in (("Gained", against.gained), ("Lost", against.lost)):
        if changes:
            rows = [(each.name, f"{each.packed_f1:.3f}", f"{each.f1:.3f}", f"{each.wanted:.0f}") for each in changes]
            table((heading, "Packed F1", "F1 now", "Queries"), rows)
    if against.changed:
        answers = [
            (each.text, answer_text(each.packed_categories), answer_text(each.categories), _people(each.people))
            for each in against.changed
        ]
        table(("Changed answer", "Packed", "Now", "People"), answers)


def _people(categories: tuple[str, ...] | None) -> str:
    return "" if categories is None else answer_text(categories)


def _trial(project: Project) -> None:
    text = st.text_input("Try any query", placeholder="Type a query and press Enter", label_visibility="collapsed")
    if text.strip():
        with failures_shown():
            rows = [(name, f"{probability:.0%}") for name, probability in project.desk.try_query(text).items()]
            table(("The model's answer", "Probability"), rows or [("None applies", "")])
