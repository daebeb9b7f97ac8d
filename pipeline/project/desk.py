"""Everything that the labelling screen asks of a project."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.data.edits.answers import correct_queries, save_answers, undo_step
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.held_out import held_out
from pipeline.evaluation.scores import Evaluation, evaluate
from pipeline.labelling.desk import finding, mistakes, review
from pipeline.labelling.desk.background import BackgroundTrainer
from pipeline.labelling.desk.cards import Card, bare_card, with_hints
from pipeline.labelling.desk.dealing import Dealer, in_random_sample
from pipeline.labelling.desk.failures import describe
from pipeline.labelling.desk.pace import Pace, pace_of
from pipeline.labelling.desk.team import Team, team_of
from pipeline.labelling.queue import waiting_queries
from pipeline.normalise import collapse
from pipeline.training.stage import TrainedModel, load_model
from stores.records import LabelSource


@dataclass(frozen=True)
class Hand:
    """What one seat is to show next."""

    cards: list[Card]
    categories: tuple[str, ...]
    max_labels: int
    pace: Pace
    is_preparing: bool  # the first queries are still being picked
    failures: dict[str, str]  # by background task
    trend: str | None  # once more labels have stopped paying


class Desk:
    """Safe to share between threads. Call `learner.start()` to learn in the background, or `learner.catch_up()`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.dealer = Dealer()
        self.learner = BackgroundTrainer(workspace, self.dealer.in_hand)

    def deal(self, seat: str, labeler: str, held: Sequence[int] = (), unsaved: Sequence[int] = ()) -> Hand:
        """Tops up a seat's hand from what is known now. It never waits for picking or training."""
        labeler, learner = collapse(labeler), self.learner
        has_picked, snapshot = learner.has_picked, self.workspace.snapshot()
        waiting = waiting_queries(self.workspace, snapshot)
        queries = self.dealer.deal(snapshot, seat, labeler, held, unsaved, waiting, has_picked)
        table, failures = self.workspace.queries(), learner.failures
        cards = [bare_card(snapshot, table, query) for query in queries]
        try:
            cards = [with_hints(card, snapshot, table, learner.knowledge, learner.tree) for card in cards]
        except Exception as error:  # people can label without hints
            failures = failures | {"Suggesting": describe(error)}
        summary = learner.knowledge.model.summary if learner.knowledge else None
        trend = summary.trend if summary and summary.has_levelled_off else None
        categories, most = snapshot.taxonomy.names(snapshot.taxonomy.active), snapshot.settings.max_labels
        return Hand(cards, categories, most, pace_of(snapshot, labeler), not has_picked, failures, trend)

    def save(self, query: int, categories: Sequence[str] | None, labeler: str, token: str | None = None) -> int:
        """The answer to a card. No categories is "none applies", and None is a skip. Returns the step."""
        return save_answers(self.workspace, [query], categories, labeler, self._source(query, "screen"), token)

    def label_many(self, queries: Sequence[int], categories: Sequence[str], labeler: str) -> int:
        """One answer for many queries, as one step. Gold queries and the random sample are left out."""
        reserved = self.workspace.snapshot().reserved
        free = [int(query) for query in queries if query not in reserved]
        return save_answers(self.workspace, free, categories, labeler, "bulk")

    def revise(self, query: int, categories: Sequence[str], labeler: str) -> int:
        """A second look. Where other people have answered too, it settles the query."""
        others = self.workspace.snapshot().labels.standing(query)
        others.pop(collapse(labeler), None)
        overrules = any(answer is not None for answer in others.values())
        source: LabelSource = "settled" if overrules else self._source(query, "review")
        return save_answers(self.workspace, [query], categories, labeler, source)

    def settle(self, query: int, categories: Sequence[str], labeler: str) -> int:
        """Overrides every earlier answer on the query."""
        return save_answers(self.workspace, [query], categories, labeler, "settled")

    def undo(self, step: int) -> None:
        undo_step(self.workspace, step)

    def undo_save(self, token: str) -> None:
        """Takes back the save that was sent with this token, if it was stored."""
        step = self.workspace.snapshot().labels.tokens.get(token)
        if step is not None:
            self.undo(step)

    def correct(self, query: int, spelling: str) -> None:
        correct_queries(self.workspace, {query: spelling})

    def search(self, words: str, limit: int) -> finding.Hits:
        """Unlabelled queries that hold all the words, the commonest first."""
        snapshot, table = self.workspace.snapshot(), self.workspace.queries()
        return finding.unlabelled_among(snapshot, table, finding.commonest_containing(snapshot, table, words), limit)

    def members(self, cluster: int, limit: int) -> finding.Hits:
        """A cluster's unlabelled queries, the most central first."""
        if self.learner.tree is None:
            raise UserError("The clusters are not ready yet. Search by words meanwhile.")
        members = self.learner.tree.members(cluster)
        return finding.unlabelled_among(self.workspace.snapshot(), self.workspace.queries(), members, limit)

    def history(self, words: str = "", limit: int = 50, only_skipped: bool = False) -> list[review.PastAnswer]:
        return review.history(self.workspace.snapshot(), self.workspace.queries(), words, limit, only_skipped)

    def likely_mistakes(self) -> list[mistakes.Dispute]:
        """Without those that someone has had a second look at."""
        snapshot = self.workspace.snapshot()
        model = self._recent_model(snapshot)
        stamp, then = model.snapshot.stamps["train"], model.snapshot.training
        found = self.workspace.stages.remember(
            "disputes", stamp, lambda: mistakes.disputes(model, self.workspace.queries())
        )
        unchanged = (each for each in found if snapshot.training.get(each.query) == then[each.query])
        return [each for each in unchanged if not review.is_reviewed(snapshot, each.query)]

    def team(self) -> Team:
        return team_of(self.workspace.snapshot(), self.workspace.queries())

    def pace(self, labeler: str) -> Pace:
        return pace_of(self.workspace.snapshot(), collapse(labeler))

    def examples(self) -> dict[str, int]:
        """Each category's number of training labels."""
        snapshot = self.workspace.snapshot()
        counts = dict.fromkeys(snapshot.taxonomy.names(snapshot.taxonomy.active), 0)
        for answer in snapshot.training.values():
            for name in snapshot.taxonomy.names(answer):
                counts[name] += 1
        return counts

    def score(self) -> Evaluation:
        """Raises a UserError that says what is missing if there is nothing to score against."""
        snapshot = self.workspace.snapshot()
        held_out(snapshot)
        return self.workspace.stages.repairing(lambda: evaluate(self._recent_model(snapshot), snapshot))

    def try_query(self, text: str) -> dict[str, float]:
        """The model's own answer for any text, with probabilities. Nothing is stored."""
        trained = self._recent_model(self.workspace.snapshot())
        (answer,) = trained.predict([text])
        return dict(zip(answer.categories, answer.probabilities, strict=True))

    def _recent_model(self, snapshot: Snapshot) -> TrainedModel:
        """The learner's, which may lack the last few labels, unless the categories or the texts have changed."""
        if knowledge := self.learner.knowledge:
            then = knowledge.model.snapshot
            if then.taxonomy.version == snapshot.taxonomy.version and then.corrections == snapshot.corrections:
                return knowledge.model
        return self.workspace.stages.repairing(lambda: load_model(self.workspace, snapshot))

    def _source(self, query: int, usual: LabelSource) -> LabelSource:
        return "audit" if in_random_sample(self.workspace.snapshot(), query) else usual
