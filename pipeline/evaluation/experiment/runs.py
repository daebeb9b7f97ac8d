"""Measures what labels buy: with a simulated labeller, or from a blind trial that people have labelled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from pipeline.data.edits.incoming import incoming_answers
from pipeline.data.machines.standing import MachineAnswers
from pipeline.data.state.labels import Categories
from pipeline.data.state.pool import Judge
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.experiment.blind_trial import BlindTrial, score_trial
from pipeline.evaluation.experiment.curves import labels_to_reach, mean_and_reach
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import FEWEST_LABELS_TO_SPLIT, HeldOut, held_out, labels_kept_back
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.files.records import ReadOptions
from pipeline.files.sources import Source
from pipeline.labelling.picking import without_labels
from pipeline.labelling.strategies import STRATEGIES
from pipeline.model.encoders.names import NO_ENCODER

FEATURES = ("default", "tfidf")
TRAINING = {"inductive": "inductive-svm", "transductive": "transductive-svm"}


@dataclass(frozen=True)
class Plan:
    strategies: tuple[str, ...] = tuple(STRATEGIES)
    budgets: tuple[int | str, ...] = (50, 100, 200, 400)  # counts, or percentages of the pool such as "2%"
    features: tuple[str, ...] = FEATURES
    training: tuple[str, ...] = tuple(TRAINING)
    seeds: int = 3
    answers: "Source | None" = None  # known labels to add to the project's own; by default its own are replayed
    options: ReadOptions = ReadOptions()

    def __post_init__(self) -> None:
        for name in ("strategies", "budgets", "features", "training"):
            chosen = getattr(self, name)
            object.__setattr__(self, name, (chosen,) if isinstance(chosen, str | int) else tuple(chosen))


@dataclass(frozen=True)
class Run:
    features: str
    training: str
    strategy: str
    labels: int
    seed: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Point:
    """The mean of a setting's runs."""

    features: str
    training: str
    strategy: str
    labels: int
    f1: float
    reach: float  # half the width of the 95% interval over seeds
    gain_over_none: float
    gain_over_random: float | None
    labels_saved: int | None  # against random labelling of equal F1
    saved_is_at_least: bool  # random labelling did not get there within the largest budget


@dataclass(frozen=True)
class Experiment:
    runs: list[Run]
    points: list[Point]
    trial: BlindTrial | None
    method: str
    files: tuple[Path, ...] = ()


def run_experiment(workspace: Workspace, plan: Plan) -> Experiment:
    """The simulation and any blind trial. One that cannot be had yet is left out with its reason, unless both are."""
    _check(plan)
    snapshot, trial, remarks = snapshot_for_encoding(workspace), None, []
    try:
        trial = score_trial(workspace, snapshot)
    except UserError as missing:
        remarks.append(f"The blind trial has no result yet. {missing}")
    try:
        start, known, test, method = _set_up(workspace, snapshot, plan)
    except UserError as missing:
        if trial is None or plan.answers is not None:
            raise UserError(" ".join([str(missing), *remarks])) from missing
        return Experiment([], [], trial, f"Nothing was simulated. {missing}")
    runs = list(_runs(workspace, plan, start, known, test))
    return Experiment(runs, summarise(runs), trial, " ".join([method, *remarks]))


def summarise(runs: list[Run]) -> list[Point]:
    scores: dict[tuple[str, str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        scores[run.features, run.training, run.strategy][run.labels].append(run.f1)
    curves = {key: {labels: mean_and_reach(f1s) for labels, f1s in curve.items()} for key, curve in scores.items()}
    points = []
    for (features, training, strategy), curve in curves.items():
        random = {} if strategy == "random" else curves.get((features, training, "random"), {})
        for labels, (f1, reach) in curve.items():
            gain, saved, at_least = None, None, False
            if random and labels:
                needed = labels_to_reach(f1, list(random), [mean for mean, _ in random.values()])
                gain, at_least = f1 - random[labels][0], needed is None
                saved = round(max(random) if needed is None else needed) - labels
            points.append(
                Point(features, training, strategy, labels, f1, reach, f1 - curve[0][0], gain, saved, at_least)
            )
    return points


def _check(plan: Plan) -> None:
    for chosen, offered in ((plan.strategies, STRATEGIES), (plan.features, FEATURES), (plan.training, TRAINING)):
        if not chosen or set(chosen) - set(offered):
            raise UserError(f"Choose from {', '.join(offered)}, not {', '.join(chosen) or 'nothing'}.")


def _set_up(workspace: Workspace, start: Snapshot, plan: Plan) -> tuple[Snapshot, dict[int, Categories], HeldOut, str]:
    """The starting point, the labels that the simulated person knows, what is scored, and that in words."""
    known = start.training if plan.answers is None else _answers_in_file(workspace, start, plan)
    if len(known) < FEWEST_LABELS_TO_SPLIT:
        raise UserError(
            f"An experiment needs at least {FEWEST_LABELS_TO_SPLIT} pool queries with known labels. Import some or "
            "give --answers FILE, or have people label a trial: protolabel select PROJECT --count 200 --strategy blind"
        )
    try:
        test = held_out(start)
        scored = f"{len(test.queries):,} held-out queries"
    except UserError:
        test = labels_kept_back(start, known)
        judge = Judge("known labels", {query: known[query] for query in test.queries.tolist()})
        start = replace(start, pool=replace(start.pool, judges=[judge]))  # gold is never picked or trained on
        scored = f"{len(test.queries):,} of the known labels, kept back"
    known = {query: answer for query, answer in known.items() if query not in start.pool.gold}
    start = replace(without_labels(start, set(known)), machines=MachineAnswers())  # the curves are of people's labels
    method = f"A simulated labeller knew {len(known):,} queries, and started from {len(start.training):,} labels."
    return start, known, test, f"{method} Scores are on {scored}."


def _answers_in_file(workspace: Workspace, snapshot: Snapshot, plan: Plan) -> dict[int, Categories]:
    assert plan.answers is not None
    file = incoming_answers("gold", plan.answers, plan.options, snapshot.taxonomy, None, snapshot.settings.max_labels)
    queries = workspace.queries().find(file.keys).tolist()
    answers = {queries[each.query]: each.categories or () for each in file.answers if queries[each.query] >= 0}
    return {
        query: answers[query] for query in answers if snapshot.pool.has(query) and query not in snapshot.labels.combined
    }


def _runs(
    workspace: Workspace, plan: Plan, start: Snapshot, known: dict[int, Categories], test: HeldOut
) -> Iterator[Run]:
    """The default model does the picking, so both kinds of training are scored on the same labels."""
    seeds = range(start.settings.seed, start.settings.seed + plan.seeds)
    most = min(len(with_settings(start, seed=seed).only_open(list(known))) for seed in seeds)
    budgets = sorted({0, *(min(_count(budget, len(start.pool.queries)), most) for budget in plan.budgets)})
    features = plan.features if start.encoders else ("tfidf",)
    scratch, settings = workspace.scratch(), list(product(features, seeds, plan.strategies))
    for done, (kind, seed, strategy) in enumerate(settings):
        workspace.progress("Simulating", done, len(settings))
        encoder = NO_ENCODER if kind == "tfidf" else start.settings.encoder
        setting = with_settings(start, seed=seed, encoder=encoder, model="svm")
        for labels, later in zip(budgets, simulate(scratch, setting, known, strategy, budgets), strict=True):
            for training in plan.training:
                score = score_on(scratch, with_settings(later, model=TRAINING[training]), test)
                yield Run(kind, training, strategy, labels, seed, **vars(score))
    workspace.progress("Simulating", len(settings), len(settings))


def _count(budget: int | str, pool_size: int) -> int:
    text = str(budget).strip()
    try:
        count = round(float(text[:-1]) * pool_size / 100) if text.endswith("%") else int(text)
    except (ValueError, OverflowError):
        count = 0
    if count < 1:
        raise UserError(f'The budget "{budget}" gives no labels. Write a count such as 200, or a share such as 2%.')
    return count
