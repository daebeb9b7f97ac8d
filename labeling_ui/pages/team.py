"""Agreement between labellers, and settling their disagreements."""

import streamlit as st

from labeling_ui.actions import act, undo_bar
from labeling_ui.forms import answer_form
from labeling_ui.widgets import answer_text, line, more_button, rows_shown, table
from pipeline import Project
from pipeline.project.screen import Disagreement

RULE = (
    "Training uses each person's latest answer, and keeps the categories that at least half of them chose; failing "
    "that the commonest. An answer from a file never wins a tie. A settled answer stands until it is settled again."
)


def show(project: Project, labeler: str) -> None:
    st.header("Team", anchor=False)
    seen = project.desk.seen()
    team = project.desk.team()
    figures = st.columns(4)
    figures[0].metric("Answered by several", f"{team.shared:,}")
    agreement = "–" if team.agreement is None else f"{team.agreement:.0%}"
    figures[1].metric("Agreement", agreement, help="F1 between two people's categories, over all pairs of answers.")
    figures[2].metric("Identical answers", "–" if team.identical is None else f"{team.identical:.0%}")
    with figures[3]:
        _overlap(project)
    st.caption(RULE)
    with st.container(key="halves"):
        left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader(f"Disagreements to settle: {len(team.disagreements):,}", anchor=False)
        undo_bar(project, labeler, "settled")
        for disagreement in team.disagreements[: rows_shown("disagreements")]:
            _settling(project, labeler, disagreement, seen)
        more_button("disagreements", len(team.disagreements))
    with right:
        table(("Labeller", "Labels"), [(name, f"{count:,}") for name, count in team.labels.items()])
        if team.categories:
            rows = [(each.name, f"{each.agreement:.0%}", each.uses) for each in team.categories]
            table(("Category", "Agreement", "Uses"), rows)


def _overlap(project: Project) -> None:
    def save() -> str:
        project.configure(overlap=round(st.session_state["overlap"], 2))
        return f"Saved: an overlap of {project.settings.overlap:.0%}."

    st.session_state["overlap"] = float(project.settings.overlap)  # a steady key, or each step would cost the focus
    hint = "The share of each person's cards that someone else has answered too."
    st.slider("Overlap", 0.0, 1.0, step=0.05, format="percent", key="overlap", help=hint, on_change=act, args=(save,))


def _settling(project: Project, labeler: str, disagreement: Disagreement, seen: int) -> None:
    with st.container(border=True, key=f"disagreement {disagreement.query}"):
        line(disagreement.text)
        with st.container(horizontal=True):
            for name, answer in disagreement.answers.items():
                line(answer_text(answer), name)
        answer_form(project, labeler, "settle", disagreement.query, disagreement.text, disagreement.combined, seen)
