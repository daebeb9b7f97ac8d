"""Makes a project from the built-in example."""

from pathlib import Path

from pipeline.model.encoders.names import AUTOMATIC_ENCODER
from pipeline.progress import Progress, silent
from pipeline.project import Project

EXAMPLE = Path(__file__).parents[1] / "example"
NOTICE = "The example is model-written and model-labelled. It shows the product, and backs no claim."


def make_demo(folder: str | Path, encoder: str = AUTOMATIC_ENCODER, progress: Progress = silent) -> Project:
    project = Project.init(folder, EXAMPLE / "categories.txt", max_labels=3, encoder=encoder, progress=progress)
    project.import_data(
        queries=EXAMPLE / "queries.tsv",
        labels=EXAMPLE / "labels.tsv",
        gold=EXAMPLE / "gold.tsv",
        labeler="example (model-labelled)",
    )
    return project
