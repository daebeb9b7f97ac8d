"""What the first few hundred labels give on even, skewed and multi-label data, and what the pool and seeking add."""

from collections import defaultdict
from unittest.mock import patch

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import held_out
from pipeline.labelling import strategies

DATA_SETS = ("Banking77", "HWU64", "Hotels", "Magnetic", "Banking77, skewed", "HWU64, skewed")
BUDGETS = (100, 200, 400)


def first_labels(bench: Bench) -> Tables:
    for name in present(bench, *DATA_SETS):
        project, known = labelling_job(bench, name)
        scratch, base = project.workspace.scratch(), project.workspace.snapshot()
        test, scores, found = held_out(base), defaultdict(list), defaultdict(list)
        budgets = [each for each in BUDGETS if each < len(known)]
        for seed in SEEDS:
            start = with_settings(base, seed=seed)
            for row, strategy, seeking in (
                ("protolabel", "adaptive", strategies.SEEKING_SHARE),
                ("without seeking empty categories", "adaptive", 0),
                ("random labels", "random", 0),
            ):
                with patch.object(strategies, "SEEKING_SHARE", seeking):
                    for labels, later in zip(budgets, simulate(scratch, start, known, strategy, budgets), strict=True):
                        scores[row, labels].append(score_on(scratch, later, test).f1)
                        found[row, labels].append(len(set().union(*later.training.values())))
                        if row == "protolabel":
                            for model in ("inductive-svm", "transductive-svm")[: 2 if labels == budgets[0] else 1]:
                                other = with_settings(later, model=model)
                                scores[f"its labels, {model}", labels].append(score_on(scratch, other, test).f1)
        yield f"{name}, F1 by labels", by_columns("Method", scores)
        yield f"{name}, categories with an example", by_columns("Method", found, mean_only)
