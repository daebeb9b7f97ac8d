"""Measures what labels buy: with a simulated labeller, or from a blind trial that people have labelled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from pipeline.data.edits.incoming import incoming_answers
from pipeline.data.state.labels import Categories
from pipeline.data.state.pool import Judge
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.experiment.blind_trial import Trial, score_trial
from pipeline.evaluation.experiment.curves import labels_to_reach, mean_and_reach
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.files.records import ReadOptions
from pipeline.files.sources import Source
from pipeline.labelling.picking import without_labels
from pipeline.labelling.strategies import STRATEGIES
from pipeline.model.encoders.names import NO_ENCODER

FEATURES = ("default", "tfidf")
MODELS = {"inductive": "svm", "transductive": "transductive-svm"}
FEWEST_KNOWN = 20
TEST_SHARE = 0.25


@dataclass(frozen=True)
class Plan:
    strategies: tuple[str, ...] = tuple(STRATEGIES)
    budgets: tuple[int | str, ...] = (50, 100, 200, 400)  # counts, or percentages of the pool such as "2%"
    features: tuple[str, ...] = FEATURES
    training: tuple[str, ...] = tuple(MODELS)
    seeds: int = 3
    answers: "Source | None" = None  # known labels to add to the project's own; by default its own are replayed
    options: ReadOptions = ReadOptions()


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
    trial: Trial | None
    method: str
    files: tuple[Path, ...] = ()


def run_experiment(workspace: Workspace, plan: Plan) -> Experiment:
    trial = None if plan.answers is not None else score_trial(workspace)
    if trial:
        return Experiment([], [], trial, "People labelled picked and random queries without knowing which.")
    start, known, test, method = _set_up(workspace, plan)
    runs = list(_runs(workspace, plan, start, known, test))
    return Experiment(runs, summarise(runs), None, method)


def summarise(runs: list[Run]) -> list[Point]:
    scores: dict[tuple[str, str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        scores[run.features, run.training, run.strategy][run.labels].append(run.f1)
    curves = {key: {labels: mean_and_reach(own) for labels, own in curve.items()} for key, curve in scores.items()}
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


def _set_up(workspace: Workspace, plan: Plan) -> tuple[Snapshot, dict[int, Categories], HeldOut, str]:
    """The starting point, the labels that the simulated person knows, what is scored, and that in words."""
    for chosen, offered in ((plan.strategies, STRATEGIES), (plan.features, FEATURES), (plan.training, MODELS)):
        if not chosen or set(chosen) - set(offered):
            raise UserError(f"Choose from {', '.join(offered)}, not {', '.join(chosen) or 'nothing'}.")
    start = workspace.snapshot()
    known = start.training if plan.answers is None else _answers_in_file(workspace, start, plan)
    if len(known) < FEWEST_KNOWN:
        raise UserError(
            f"An experiment needs at least {FEWEST_KNOWN} pool queries with known labels. Import some or give "
            "--answers FILE, or have people label a trial: protolabel select PROJECT --count 200 --strategy blind"
        )
    try:
        test = held_out(start)
        scored = f"{len(test.queries):,} held-out queries"
    except UserError:
        kept_back = np.random.default_rng(start.settings.seed).permutation(list(known))[: int(TEST_SHARE * len(known))]
        judge = Judge("known labels", {query: known[query] for query in kept_back.tolist()})
        start = replace(start, pool=replace(start.pool, judges=[judge]))
        test, scored = held_out(start), f"{len(kept_back):,} of the known labels, kept back"
    known = {query: answer for query, answer in known.items() if query not in start.pool.gold}
    start = without_labels(start, set(known))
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
    """The inductive model does the picking, so both kinds of training are scored on the same labels."""
    seeds = range(start.settings.seed, start.settings.seed + plan.seeds)
    most = min(len(with_settings(start, seed=seed).only_open(list(known))) for seed in seeds)
    budgets = sorted({0, *(min(_count(budget, len(start.pool.queries)), most) for budget in plan.budgets)})
    features = plan.features if start.encoders else ("tfidf",)
    scratch, settings = workspace.scratch(), list(product(features, seeds, plan.strategies))
    for done, (kind, seed, strategy) in enumerate(settings):
        workspace.progress("Simulating", done, len(settings))
        encoder = NO_ENCODER if kind == "tfidf" else start.settings.encoder
        own = with_settings(start, seed=seed, encoder=encoder, model="svm")
        for labels, later in zip(budgets, simulate(scratch, own, known, strategy, budgets), strict=True):
            for training in plan.training:
                score = score_on(scratch, with_settings(later, model=MODELS[training]), test)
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
