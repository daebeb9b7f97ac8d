"""Prediction in a project, which adds people's answers and reuses stored vectors."""

from collections.abc import Iterable, Iterator
from functools import partial

from pipeline.data.edits.spellings import find_queries, people_answers_by_key
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import embed_partitions, snapshot_for_encoding
from pipeline.files.records import InputBatch, PredictionBatch
from pipeline.model.caution import Caution
from pipeline.model.model import TEXTS_AT_ONCE, Model
from pipeline.partitions import runner_for
from pipeline.prediction.overtaken import without_overtaken
from pipeline.prediction.streaming import predict_batches, reporting, started
from pipeline.training.deciding.stage import with_precision
from pipeline.training.stage import load_model


def model_of(
    workspace: Workspace, snapshot: Snapshot, fast: bool, for_pool: bool = False, with_cutoffs: bool = True
) -> tuple[Model, list[str]]:
    """The project's model, trained first if it is stale, and what a person should know about it."""
    trained = load_model(workspace, snapshot)
    if fast:
        from pipeline.training.fast.stage import load_fast_model  # brings in ONNX's builder, which is slow to import

        model, *notes = load_fast_model(trained, for_pool)
    else:
        model, notes = trained.model, []
    return with_precision(model, trained, fast) if with_cutoffs else model, notes


def predict(
    workspace: Workspace,
    batches: Iterable[InputBatch] | None,
    fast: bool,
    caution: Caution,
    scheduler: str | None,
    notes: list[str],
) -> Iterator[PredictionBatch]:
    """Predictions for `batches`, by default the pool. What a person should know about them is added to `notes`."""
    inputs, snapshot = None if batches is None else started(batches), snapshot_for_encoding(workspace)
    model, remarks = workspace.stages.repairing(
        lambda: model_of(workspace, snapshot, fast, inputs is None, caution.precision is not None)
    )
    notes += remarks if caution.precision is None else [*remarks, model.precision.note(caution.precision)]
    standing = without_overtaken(load_model(workspace, snapshot), snapshot)
    table, by_people = workspace.queries(), people_answers_by_key(workspace, standing)

    def is_in_project(keys: list[str]) -> list[bool]:
        """Texts from outside the project leave no trace in it."""
        known = find_queries(table, keys)
        return [key in known for key in keys]

    total = len(snapshot.pool.queries) if inputs is None else 0
    with runner_for(scheduler) as runner:
        stored = partial(embed_partitions, workspace, model.encoders, runner=runner, keep=is_in_project)
        inputs = inputs or _pool_batches(workspace, snapshot)
        predictions = predict_batches(model, inputs, runner, by_people, caution, None if fast else stored)
        yield from reporting(predictions, workspace.progress, total)


def _pool_batches(workspace: Workspace, snapshot: Snapshot) -> Iterator[InputBatch]:
    table, queries = workspace.queries(), snapshot.pool.queries
    for start in range(0, len(queries), TEXTS_AT_ONCE):
        chunk = queries[start : start + TEXTS_AT_ONCE]
        yield InputBatch(table.texts(chunk), counts=snapshot.pool.occurrences[chunk].tolist())
