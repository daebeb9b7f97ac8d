"""What a machine's first pass is worth. The machine is simulated: no language model is called."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns
from pipeline.data.machines.standing import MachineAnswers
from pipeline.data.state.labels import Categories
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_answers, with_settings
from pipeline.evaluation.held_out import held_out
from pipeline.labelling.machines.disputed import disputed_queries
from pipeline.labelling.machines.rounds import as_if_right, next_round, sample_to_ask
from pipeline.labelling.picking import pick
from pipeline.numerics.vectors import unit_rows
from pipeline.training.stage import load_model
from stores.machines import MachineAnswer, MachineBatch

DATA_SETS = ("Banking77", "HWU64")
BY_MACHINE, BY_PEOPLE, PEOPLES_ROUND = 2000, 200, 50
RIGHT, SIMILAR = 0.75, 3
SOURCE = "simulated machine"
Known = Mapping[int, Categories]


def machine_answers(bench: Bench) -> Tables:
    scores = defaultdict(list)
    for name in present(bench, *DATA_SETS):
        project, known = labelling_job(bench, name)
        scratch, base = project.workspace.scratch(), project.workspace.snapshot()
        test, gold, similar = held_out(base), base.pool.judges[0].answers, similar_categories(scratch, base, known)
        for seed in SEEDS:
            start, rng = with_settings(base, seed=seed), np.random.default_rng(seed)
            erring = erring_machine({**known, **gold}, similar, RIGHT, rng)
            random = {query: (int(rng.choice(base.taxonomy.active)),) for query in known}
            scores["The machine alone", name].append(np.mean([erring[query] == gold[query] for query in gold]))
            first = first_pass(scratch, start, erring)
            for row, snapshot in {
                "200 by people": next(simulate(scratch, start, known, "adaptive", [BY_PEOPLE])),
                "2,000 by the machine": first,
                "2,000 by the machine, then 200 by people": checked(scratch, first, known),
                "2,000 at random, then 200 by people": checked(scratch, first_pass(scratch, start, random), known),
            }.items():
                scores[row, name].append(score_on(scratch, snapshot, test).f1)
    yield f"Accuracy with a simulated machine that is {RIGHT:.0%} right", by_columns("Answers", scores)


def similar_categories(scratch: Workspace, snapshot: Snapshot, known: Known) -> dict[int, np.ndarray]:
    """By the cosine between the means of their queries."""
    rows, classes = load_model(scratch, snapshot).views(list(known)).geometry, np.ravel(list(known.values()))
    ids = np.unique(classes)
    means = unit_rows(np.array([rows[classes == each].mean(axis=0) for each in ids]))
    return dict(zip(ids.tolist(), ids[np.argsort(-means @ means.T)[:, 1 : 1 + SIMILAR]], strict=True))


def erring_machine(truth: Known, similar: Mapping[int, np.ndarray], right: float, rng: np.random.Generator) -> Known:
    return {
        query: answer if rng.random() < right else (int(rng.choice(similar[answer[0]])),)
        for query, answer in truth.items()
    }


def first_pass(scratch: Workspace, snapshot: Snapshot, machine: Known) -> Snapshot:
    """As `suggest` picks. Its answers on the random sample count among the 2,000, though nothing trains on them."""
    asked = sample_to_ask(snapshot, SOURCE, BY_MACHINE)
    while len(asked) < BY_MACHINE:
        asked += next_round(scratch, as_if_right(snapshot, SOURCE), BY_MACHINE - len(asked), set(asked))
        snapshot = with_machine(snapshot, {query: machine[query] for query in asked})
    return snapshot


def with_machine(snapshot: Snapshot, answers: Known) -> Snapshot:
    taxonomy, given = snapshot.taxonomy, tuple(MachineAnswer(*each) for each in answers.items())
    batch = MachineBatch(SOURCE, 0, given, len(taxonomy.categories))
    return replace(snapshot, machines=MachineAnswers([batch], taxonomy, snapshot.settings.max_labels, str(hash(given))))


def checked(scratch: Workspace, snapshot: Snapshot, known: Known) -> Snapshot:
    """As the screen deals: the disputed answers first, and then the usual picks."""
    for _ in range(BY_PEOPLE // PEOPLES_ROUND):
        asked = disputed_queries(load_model(scratch, snapshot))[:PEOPLES_ROUND]
        if len(asked) < PEOPLES_ROUND:
            asked += pick(scratch, snapshot, PEOPLES_ROUND - len(asked), waiting=asked)
        snapshot = with_answers(snapshot, {query: known[query] for query in asked})
    return snapshot
