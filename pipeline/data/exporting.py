"""Writing a project's labels and predictions to the files that people name."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.data.guesses import Recorder
from pipeline.data.outputs import safe_output
from pipeline.data.workspace import Workspace
from pipeline.files.records import LabelRow, PredictionBatch
from pipeline.files.sources import Source
from pipeline.files.write import writers


def export_labels(workspace: Workspace, output: str | Path) -> list[str]:
    path = safe_output(workspace, output)
    return writers.write_labels(path, label_rows(workspace, writers.holds_labelers(path)))


def export_predictions(
    workspace: Workspace, output: str | Path | None, source: "Source | None", batches: Iterable[PredictionBatch]
) -> None:
    """With no `output`, to standard output."""
    path = None if output is None else safe_output(workspace, output, source)
    recorder = Recorder(workspace.folder, workspace.snapshot().taxonomy, path.name if path else "")
    try:
        writers.write_predictions(path, recorder.watching(batches), workspace.settings.max_labels)
    finally:  # what went to standard output is out, even if the rest failed
        recorder.save()


def label_rows(workspace: Workspace, by_labeler: bool) -> Iterator[LabelRow]:
    """A row for each labeller's standing answer, or one for each query with the combined answer."""
    snapshot = workspace.snapshot()
    labels, names = snapshot.labels, snapshot.taxonomy.names
    queries = sorted(labels.combined.keys() | labels.skipped if by_labeler else labels.combined)
    for query, text in zip(queries, workspace.queries().texts(queries), strict=True):
        if not by_labeler:
            yield LabelRow(text, names(labels.combined[query]))
            continue
        count = snapshot.pool.count(query) if snapshot.pool.has(query) else 1
        for labeler, answer in labels.standing(query).items():
            categories = None if answer is None else names(answer)
            yield LabelRow(text, categories, answer is None, labeler, count)
