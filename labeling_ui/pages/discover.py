"""Proposals, one at a time: new categories, splits and merges."""

import secrets
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from labeling_ui.actions import Action, act, action_button, submit_button
from labeling_ui.forms import choose_category, ticking_form
from labeling_ui.widgets import line, more_button, notice, rows_shown, table, with_progress
from pipeline import Project, UserError
from pipeline.project.proposals import Merge, Proposal, Split

FIRST_ROWS = 200


@dataclass
class Round:
    """What was proposed when the person came, and what they have decided. It does not change under their fingers."""

    basis: object
    items: list[Proposal | Split | Merge]
    uncovered: float
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    place: int = 0
    outcomes: dict[int, str] = field(default_factory=dict)
    to_tick: tuple[Proposal, str] | None = None  # the proposal that was last given a category, and that category

    @property
    def open(self) -> list[int]:
        return [place for place in range(len(self.items)) if place not in self.outcomes]

    def move(self, step: int) -> None:
        self.place = min(self.open, key=lambda place: (step * (place - self.place) - 1) % len(self.items), default=0)

    def deciding(self, action: Action, outcome: str) -> Action:
        place = self.place

        def decide() -> str:
            done = action()
            self.outcomes[place], self.place = outcome, place
            self.move(1)
            return done

        return decide


def show(project: Project, labeler: str) -> None:
    st.header("Discover", anchor=False)
    if not project.desk.has_queries():
        notice("The project has no queries yet.")
        return
    now = _round(project)
    with st.container(key="halves"):
        left, right = st.columns(2, gap="large")
    with left:
        if now.open:
            _current(project, now)
        else:
            notice("Every proposal is decided." if now.items else "No group of queries lacks a category.")
            st.page_link(st.session_state["pages"]["label"], label="Go on to labelling")
    with right:
        if now.to_tick:
            proposal, name = now.to_tick
            line(f"Which of these are “{name}”?", "Only the queries that you tick are labelled. You may leave this.")
            find = partial(project.desk.unlabelled_among, proposal.members)
            ticking_form(project, labeler, (now.id, proposal.name), find, [name])
        _overview(project, now)


def _round(project: Project) -> Round:
    """A new one once the queries have changed, or someone has labelled cards or imported answers."""
    count, now = st.session_state.get("proposal count"), st.session_state.get("round")
    basis = project.desk.identity(), project.proposals.basis(), count
    if now is None or now.basis != basis:
        found = with_progress("Finding topics", partial(project.discover, count))
        basis = project.desk.identity(), project.proposals.basis(), count  # the encoder may have just been chosen
        now = Round(basis, [*found.proposals, *found.splits, *found.merges], found.uncovered)
        st.session_state["round"] = now
    return now


def _current(project: Project, now: Round) -> None:
    item, subject = now.items[now.place], (now.id, now.place)
    with st.container(border=True):
        st.caption(f"Proposal {now.place + 1:,} of {len(now.items):,}")
        with st.form(f"proposal {subject}", border=False):
            buttons = st.container(horizontal=True)  # first, so that they stay under the pointer
            if isinstance(item, Proposal):
                accept = _new_category(project, now, item, f"name {subject}")
            elif isinstance(item, Split):
                accept = _split(project, item, f"name {subject}")
            else:
                line(f"Merge “{item.category}” into “{item.into}”? This cannot be undone.", item.reason)
                accept = partial(project.categories.merge, item.category, item.into)
            with buttons:
                # A merge is final, so it has no key that a person who is accepting in a row would press.
                key = None if isinstance(item, Merge) else "A"
                submit_button("Accept", subject, now.deciding(accept, "accepted"), type="primary", shortcut=key)
                dismiss = now.deciding(partial(project.proposals.dismiss, item), "dismissed")
                submit_button("Dismiss", subject, dismiss, shortcut="D")
                for label, step, arrow in (("Back", -1, "Left"), ("Next", 1, "Right")):
                    st.form_submit_button(
                        label, key=f"{label} {now.id}", on_click=now.move, args=(step,), shortcut=arrow
                    )
        if isinstance(item, Proposal) and project.desk.category_list().names:
            _merging(project, now, item)


def _new_category(project: Project, now: Round, proposal: Proposal, key: str) -> Action:
    st.text_input("Name", proposal.name, key=key, help="A backslash separates levels. Enter accepts.")
    _typical(proposal)

    def accept() -> str:
        done = project.proposals.accept(proposal, st.session_state[key])
        now.to_tick = proposal, project.categories.find_or_add(st.session_state[key])
        return done

    return accept


def _split(project: Project, split: Split, key: str) -> Action:
    line(f"Split “{split.category}”? It holds distinct topics.", "To keep it, give one part its name.")
    for number, (part, column) in enumerate(zip(split.parts, st.columns(len(split.parts)), strict=True), start=1):
        with column:
            st.text_input(f"Part {number}", part.name, key=f"{key} {number}")
            _typical(part)
    keys = [f"{key} {number + 1}" for number in range(len(split.parts))]
    return lambda: project.proposals.accept_split(split, [st.session_state[each] for each in keys])


def _merging(project: Project, now: Round, proposal: Proposal) -> None:
    subject = now.id, now.place
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        target = choose_category(project, "Or merge it into", subject, default=proposal.nearest)

        def merge() -> str:
            if not target:
                raise UserError("Choose the category to merge it into.")
            done = project.proposals.merge(proposal, target)
            now.to_tick = proposal, target
            return done

        action_button("Merge", subject, now.deciding(merge, "merged"), shortcut="M")


def _typical(proposal: Proposal) -> None:
    table([f"Typical queries ({proposal.share:.1%} of the traffic)"], [[text] for text in proposal.typical])


def _overview(project: Project, now: Round) -> None:
    if not project.desk.category_list().names:
        st.caption("The project has no categories yet. Accept these, and edit them now or later under Categories.")
    elif now.uncovered >= 0.01 and not now.outcomes:
        st.caption(f"About {now.uncovered:.0%} of the traffic fits no category.")
    new = {place: item for place in now.open if isinstance(item := now.items[place], Proposal)}

    def accept_all() -> str:
        done = project.proposals.accept_all(new.values())
        now.outcomes |= dict.fromkeys(new, "accepted")
        now.move(1)
        return done

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if new:
            action_button(f"Accept all {len(new):,}", now.id, accept_all)
        st.button("Look again", on_click=st.session_state.pop, args=("round", None))
        st.number_input("How many", 1, value=None, key="proposal count", placeholder="Automatic", width=170)
    rows = [(place + 1, *_summary(item), now.outcomes.get(place, "")) for place, item in enumerate(now.items)]
    if rows:
        table(("No.", "Proposal", "Traffic", ""), rows[: rows_shown("proposals", FIRST_ROWS)])
        more_button("proposals", len(rows), FIRST_ROWS)
    if dismissed := len(project.proposals.dismissed()):
        st.button(f"Bring back the dismissed ({dismissed:,})", on_click=_restore, args=(project,))


def _restore(project: Project) -> None:
    act(project.proposals.restore)
    st.session_state.pop("round", None)


def _summary(item: Proposal | Split | Merge) -> tuple[str, str]:
    if isinstance(item, Merge):
        return f"Merge {item.category} into {item.into}", ""
    if isinstance(item, Split):
        return f"Split {item.category}", f"{sum(part.share for part in item.parts):.1%}"
    return item.name, f"{item.share:.1%}"
