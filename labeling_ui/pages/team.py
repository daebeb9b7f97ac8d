"""Agreement between labellers, and settling their disagreements."""

from functools import partial

import streamlit as st

from labeling_ui.widgets import act, answer_text, category_picker, line, more_button, picked, rows_shown, table
from pipeline.labelling.desk.team import Disagreement
from pipeline.project import Project

RULE = (
    "Training uses each person's latest answer, and keeps the categories that at least half of them chose; failing "
    "that the commonest, with ties going to the latest answer. A settled answer overrides all earlier ones."
)


def show(project: Project, labeler: str) -> None:
    st.header("Team", anchor=False)
    team = project.desk.team()
    figures = st.columns(4)
    figures[0].metric("Answered by several", f"{team.shared:,}")
    agreement = "–" if team.agreement is None else f"{team.agreement:.0%}"
    figures[1].metric("Agreement", agreement, help="F1 between two people's categories, over all pairs of answers.")
    figures[2].metric("Identical answers", "–" if team.identical is None else f"{team.identical:.0%}")
    overlap = project.settings.overlap
    figures[3].slider(
        "Overlap",
        0.0,
        1.0,
        overlap,
        0.05,
        format="percent",
        key=f"overlap {overlap}",
        help="The share of each person's cards that someone else has answered too.",
        on_change=act,
        args=(lambda: project.configure(overlap=round(st.session_state[f"overlap {overlap}"], 2)), "Saved."),
    )
    st.caption(RULE)
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader(f"Disagreements to settle: {len(team.disagreements):,}", anchor=False)
        for disagreement in team.disagreements[: rows_shown("disagreements")]:
            _settling(project, labeler, disagreement)
        more_button("disagreements", len(team.disagreements))
    with right:
        table(("Labeller", "Labels"), [(name, f"{count:,}") for name, count in team.labels.items()])
        if team.categories:
            rows = [(each.name, f"{each.agreement:.0%}", each.uses) for each in team.categories]
            table(("Category", "Agreement", "Uses"), rows)


def _settling(project: Project, labeler: str, disagreement: Disagreement) -> None:
    key = f"settle {disagreement.query}"
    settle = partial(project.desk.settle, disagreement.query, labeler=labeler)
    with st.form(key):
        line(disagreement.text)
        with st.container(horizontal=True):
            for name, answer in disagreement.answers.items():
                line(answer_text(answer), name)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            category_picker(project, f"{key} as", disagreement.combined, "Settle as")
            settling = lambda: settle(picked(f"{key} as")), "Settled."
            st.form_submit_button("Settle", type="primary", on_click=act, args=settling)
            st.form_submit_button("None applies", on_click=act, args=(partial(settle, []), "Settled."))
