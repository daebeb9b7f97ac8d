"""`protolabel compare` on the public data sets, as one table."""

import shutil
from collections import defaultdict

import pandas as pd

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import Bench, Tables, by_columns
from benchmarks.kdd import kdd_project
from benchmarks.models import waiting_time_against_rbf
from pipeline import Project
from pipeline.evaluation.classic.results import ModelRow
from pipeline.evaluation.experiment.simulation import simulate

LABELS = 400


def model_tables(bench: Bench) -> Tables:
    projects = {} if bench.development else {"KDD, 111 labels": kdd_project(bench.work / "kdd", bench.data)}
    projects |= {f"{name}, {LABELS} labels": _labelled(bench, name) for name in present(bench, "Banking77", "Magnetic")}
    results = defaultdict(list)
    for name, project in projects.items():
        for row in project.compare().models:
            results[row.model, name].append(row)
    yield "Models: F1, half its 95% interval, and seconds to train", by_columns("Model", results, _cell)
    yield "The waiting-time classifier on synthetic texts", waiting_time_against_rbf()


def _labelled(bench: Bench, name: str) -> Project:
    """A copy of the job, with the labels that the default strategy picks."""
    project, known = labelling_job(bench, name)
    workspace, folder = project.workspace, project.folder.with_name(f"{project.folder.name}-labelled")
    (later,) = simulate(workspace.scratch(), workspace.snapshot(), known, "adaptive", [LABELS])
    shutil.rmtree(folder, ignore_errors=True)
    copy = Project(shutil.copytree(project.folder, folder))
    names = [later.taxonomy.names(answer)[0] for answer in later.training.values()]
    copy.import_data(labels=pd.DataFrame({"text": workspace.queries().texts(list(later.training)), "label": names}))
    return copy


def _cell(rows: list[ModelRow]) -> str:
    (row,) = rows
    if row.f1 is None or row.f1_low is None or row.f1_high is None:
        return "does not apply"
    return f"{row.f1:.3f} ±{(row.f1_high - row.f1_low) / 2:.3f}, {row.train_seconds:.1f} s"
