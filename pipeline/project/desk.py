"""Everything that the labelling screen asks of a project."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pipeline.data.edits.answers import redo_step, save_answers, undo_step
from pipeline.data.edits.spellings import correct_queries
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.held_out import held_out
from pipeline.evaluation.scores import Evaluation, evaluate
from pipeline.labelling.desk import finding, mistakes, review, saves, steps
from pipeline.labelling.desk.background import BackgroundTrainer
from pipeline.labelling.desk.cards import Card, bare_card, with_hints
from pipeline.labelling.desk.dealing import Dealer, in_random_sample
from pipeline.labelling.desk.failures import describe
from pipeline.labelling.desk.pace import Pace, pace_of
from pipeline.labelling.desk.team import Team, team_of
from pipeline.labelling.queue import waiting_queries
from pipeline.project.traffic import TrafficWatch
from pipeline.training.stage import TrainedModel, load_model
from stores.records import LabelSource


@dataclass(frozen=True)
class Hand:
    """What one seat is to show next."""

    cards: list[Card]
    categories: tuple[str, ...]
    pace: Pace
    is_preparing: bool  # the first queries are still being picked
    failures: dict[str, str]  # by background task
    trend: str | None  # once more labels have stopped paying


@dataclass(frozen=True)
class CategoryList:
    """What a picker offers."""

    version: str
    names: tuple[str, ...]
    max_labels: int


class Desk:
    """Safe to share between threads. Call `learner.start()` to learn in the background, or `learner.catch_up()`.

    A save returns its step. Repeating it with the same `token` saves nothing more. Given `seen`, which is what
    `seen()` was when the person's page was drawn, it is refused if it would override what the person has not seen.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.dealer = Dealer()
        self.learner = BackgroundTrainer(workspace, self.dealer.in_hand)
        self.traffic = TrafficWatch(self.learner)
        self.learner.further_tasks["Estimating the traffic"] = self.traffic.update

    def identity(self) -> str:
        """Tells projects apart, so that a tab left open cannot send its query numbers to the next one on its port."""
        first_import = [each.time for each in self.workspace.snapshot().pool.imports[:1]]
        return hashlib.blake2b(repr(first_import).encode(), digest_size=8).hexdigest()

    def seen(self) -> int:
        return len(self.workspace.snapshot().labels.entries)

    def category_list(self) -> CategoryList:
        snapshot = self.workspace.snapshot()
        taxonomy, most = snapshot.taxonomy, snapshot.settings.max_labels
        return CategoryList(f"{taxonomy.version} {most}", taxonomy.names(taxonomy.active), most)

    def labelers(self) -> list[str]:
        return list(self.workspace.snapshot().labels.labelers.values())

    def labeler_named(self, name: str) -> str:
        """The name as the project first spelt it."""
        return self.workspace.snapshot().labels.labeler_named(name)

    def has_queries(self) -> bool:
        return len(self.workspace.snapshot().pool.queries) > 0

    def clustering(self) -> tuple[str, bool]:
        """A stamp that changes whenever the clusters do, and whether they are built yet."""
        stamp = self.workspace.snapshot().stamps["cluster"]
        return stamp, self.workspace.stages.store.stamp("cluster") == stamp

    def deal(self, seat: str, labeler: str, held: Sequence[int] = (), unsaved: Sequence[int] = ()) -> Hand:
        """Tops up a seat's hand from what is known now. It never waits for picking or training."""
        labeler, learner = self.labeler_named(labeler), self.learner
        has_picked, snapshot = learner.has_picked, self.workspace.snapshot()
        waiting = waiting_queries(self.workspace, snapshot)
        queries = self.dealer.deal(snapshot, seat, labeler, held, unsaved, waiting, has_picked)
        table, failures = self.workspace.queries(), learner.failures
        cards = [bare_card(snapshot, table, query, query in waiting) for query in queries]
        try:
            cards = [with_hints(card, snapshot, table, learner.knowledge, learner.tree) for card in cards]
        except Exception as error:  # people can label without hints
            failures = failures | {"Suggesting": describe(error)}
        summary = learner.knowledge.model.summary if learner.knowledge else None
        trend = summary.trend if summary and summary.has_levelled_off else None
        categories = snapshot.taxonomy.names(snapshot.taxonomy.active)
        return Hand(
            cards, categories, self.traffic.added_to(pace_of(snapshot, labeler)), not has_picked, failures, trend
        )

    def save(
        self,
        query: int,
        categories: Sequence[str] | None,
        labeler: str,
        token: str | None = None,
        seen: int | None = None,
    ) -> int:
        """The answer to a card. No categories is "none applies", and None is a skip.

        It stands beside other people's answers, so only the person's own newer answer, or a settlement, refuses it.
        """
        labels, labeler = self.workspace.snapshot().labels, self.labeler_named(labeler)
        newer = [answer for step, answer in labels.live(query) if seen is not None and step >= seen]
        clashes = categories is not None and any(each.labeler == labeler or query in labels.settled for each in newer)
        source = self._source(query, "screen")
        return save_answers(self.workspace, [query], categories, labeler, source, token, seen if clashes else None)

    def label_many(
        self,
        queries: Sequence[int],
        categories: Sequence[str],
        labeler: str,
        token: str | None = None,
        seen: int | None = None,
    ) -> int:
        """One answer for many queries, as one step. Gold queries and the random sample are left out."""
        reserved = self.workspace.snapshot().reserved
        free = [int(query) for query in queries if query not in reserved]
        return save_answers(self.workspace, free, categories, labeler, "bulk", token, seen)

    def revise(
        self,
        query: int,
        categories: Sequence[str],
        labeler: str,
        token: str | None = None,
        seen: int | None = None,
        spelling: str | None = None,
    ) -> int:
        """A second look, which may correct the spelling too. Where others have answered, it settles the query."""
        others = self.workspace.snapshot().labels.standing(query)
        others.pop(self.labeler_named(labeler), None)
        overrules = any(answer is not None for answer in others.values())
        source: LabelSource = "settled" if overrules else self._source(query, "review")
        return save_answers(self.workspace, [query], categories, labeler, source, token, seen, spelling)

    def settle(
        self, query: int, categories: Sequence[str], labeler: str, token: str | None = None, seen: int | None = None
    ) -> int:
        """Overrides every earlier answer on the query."""
        return save_answers(self.workspace, [query], categories, labeler, "settled", token, seen)

    def undo(self, step: int) -> None:
        undo_step(self.workspace, step)

    def redo(self, step: int) -> None:
        redo_step(self.workspace, step)

    def undo_save(self, token: str) -> int | None:
        """Takes back the save that was sent with this token, and returns its step, if it was stored."""
        step = self.workspace.snapshot().labels.tokens.get(token)
        if step is not None:
            self.undo(step)
        return step

    def save_at(self, step: int) -> saves.Save:
        return saves.save_at(self.workspace.snapshot().labels, self.workspace.queries(), step)

    def undo_and_redo(self, labeler: str, source: LabelSource) -> list[saves.Save | None]:
        """What a person's Undo and Redo would act on, among their steps from this source."""
        snapshot = self.workspace.snapshot()
        found = (find(snapshot, labeler, [source]) for find in (steps.undoable_step, steps.redoable_step))
        return [self.save_at(step.number) if step else None for step in found]

    def undone(self, limit: int) -> list[saves.Save]:
        return [self.save_at(step) for step in islice(saves.undone_steps(self.workspace.snapshot().labels), limit)]

    def answer_steps(self, query: int) -> list[int]:
        """The steps that answer a query and are not undone."""
        return [step for step, _ in self.workspace.snapshot().labels.live(query)]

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
        return self.unlabelled_among(self.learner.tree.members(cluster), limit)

    def unlabelled_among(self, queries: np.ndarray, limit: int) -> finding.Hits:
        return finding.unlabelled_among(self.workspace.snapshot(), self.workspace.queries(), queries, limit)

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
        return pace_of(self.workspace.snapshot(), self.labeler_named(labeler))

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

    def recent_model(self) -> TrainedModel:
        return self._recent_model(self.workspace.snapshot())

    def _recent_model(self, snapshot: Snapshot) -> TrainedModel:
        """The learner's, which may lack the last few labels, unless the categories or the texts have changed."""
        if knowledge := self.learner.knowledge:
            then = knowledge.model.snapshot
            if then.taxonomy.version == snapshot.taxonomy.version and then.corrections == snapshot.corrections:
                return knowledge.model
        return self.workspace.stages.repairing(lambda: load_model(self.workspace, snapshot))

    def _source(self, query: int, usual: LabelSource) -> LabelSource:
        return "audit" if in_random_sample(self.workspace.snapshot(), query) else usual
