"""Prediction with a packed model, which needs no project."""

from pathlib import Path

from pipeline.files.atomic import refuse_overwrite
from pipeline.files.read.readers import read_inputs
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.files.write.writers import write_predictions
from pipeline.model.caution import Caution
from pipeline.model.model import Model
from pipeline.partitions import runner_for
from pipeline.prediction.streaming import predict_batches, reporting, started
from pipeline.progress import Progress


def predict_file(
    packed: Path,
    output: Path | None,
    source: Source,
    caution: Caution,
    keep_columns: bool,
    scheduler: str | None,
    options: ReadOptions,
    progress: Progress,
) -> list[str]:
    """Streams predictions for `source` to a file or standard output. Returns notes."""
    if output is not None:
        refuse_overwrite(output, [packed, *([Path(source)] if isinstance(source, str | Path) else [])])
    model, reading = Model.load(packed), Reading()
    if caution.precision is not None:
        reading.notes.append(model.precision.note(caution.precision))
    batches = started(read_inputs(source, options, reading, keep_columns))
    with runner_for(scheduler) as runner:
        write_predictions(
            output, reporting(predict_batches(model, batches, runner, {}, caution), progress), model.max_labels
        )
    return reading.notes
