"""Writing one machine's answers to a file."""

from pathlib import Path

from pipeline.data.exporting import export_predictions
from pipeline.data.machines.standing import no_such_source
from pipeline.data.workspace import Workspace
from pipeline.files.records import Prediction, PredictionBatch


def export_machine_answers(workspace: Workspace, source: str, output: str | Path) -> None:
    """They are written as predictions are, so that importing the file cannot turn them into people's labels."""
    snapshot = workspace.snapshot()
    if not (answers := snapshot.machines.of(source)):
        raise no_such_source(source, snapshot.machines.by_source)
    rows = [
        Prediction(text, snapshot.taxonomy.names(categories), () if sure is None else (sure,) * len(categories))
        for text, (categories, sure, _) in zip(workspace.queries().texts(list(answers)), answers.values(), strict=True)
    ]
    export_predictions(workspace, output, None, [PredictionBatch(rows)])
