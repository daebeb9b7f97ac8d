"""Compares the two arms of a blind trial: the same model, given the picked labels or as many random ones."""

from dataclasses import dataclass

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.experiment.simulation import answers_on
from pipeline.evaluation.held_out import held_out
from pipeline.labelling.picking import without_labels
from pipeline.numerics import metrics

FEWEST_PER_ARM = 5


@dataclass(frozen=True)
class BlindTrial:
    labels: int  # in each arm
    before: float  # F1 with neither arm
    picked: float
    random: float
    difference_interval: metrics.Interval  # 95%, of picked less random


def score_trial(workspace: Workspace, snapshot: Snapshot) -> BlindTrial | None:
    """None if no trial was ever queued."""
    scratch = workspace.scratch()
    with workspace.work.read() as work:
        arms = work.queue().arms
    if not arms:
        return None
    answered = [
        [query for query in arms if arms[query] == arm and query in snapshot.training] for arm in ("picked", "random")
    ]
    labels = min(map(len, answered))
    if labels < FEWEST_PER_ARM:
        raise UserError(f"It needs at least {FEWEST_PER_ARM} labels in each arm. Go on with `protolabel label`.")
    test = held_out(snapshot)
    judges = list(test.judges.values())
    before, picked, random = (
        answers_on(scratch, without_labels(snapshot, arms.keys() - set(kept[:labels])), test)
        for kept in ([], *answered)
    )
    f1 = [metrics.weighted_f1(given, judges, test.weights) for given in (before, picked, random)]
    return BlindTrial(
        labels,
        f1[0],
        f1[1],
        f1[2],
        metrics.difference_interval(picked, random, judges, snapshot.settings.seed, test.weights),
    )
