"""The Python face of protolabel. Its methods mirror the commands.

Stages are imported where they are called: scipy alone takes longer to import than `status` takes to run.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from pipeline.edits import answers, importing, upkeep
from pipeline.edits.categories import CategoryEditor
from pipeline.edits.importing import ImportSummary
from pipeline.edits.incoming import incoming_answers, incoming_keywords, incoming_queries
from pipeline.encoders.names import DEFAULT_ENCODER, anchored
from pipeline.formats import readers, writers
from pipeline.formats.records import InputBatch, Prediction, Reading, ReadOptions
from pipeline.formats.sources import Source
from pipeline.partitions import runner_for
from pipeline.progress import Progress, silent
from pipeline.settings import DEFAULT_LABELER, DEFAULT_STRATEGY, Settings, write_settings
from pipeline.stages.exporting import label_rows
from pipeline.stages.status import Status, TrainingSummary, project_status
from pipeline.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.desk.desk import Desk
    from pipeline.stages.clusters import Clusters
    from pipeline.stages.comparison import Comparison
    from pipeline.stages.evaluation import Evaluation
    from pipeline.stages.experiment import Experiment, Plan

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Sources: TypeAlias = "Source | tuple[Source, ...] | None"
AUTOMATIC = ReadOptions()


def _repairing(
    method: Callable[Concatenate["Project", Arguments], Result],
) -> Callable[Concatenate["Project", Arguments], Result]:
    @wraps(method)
    def repaired(project: "Project", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return project.workspace.repairing(lambda: method(project, *args, **kwargs))

    return repaired


class Project:
    """One project folder. Each stage first runs any stale stage before it.

    A source is a path, an open binary file, a DataFrame or a list of texts.
    """

    def __init__(self, folder: str | Path, progress: Progress = silent) -> None:
        self.workspace = Workspace(Path(folder), progress)
        self.categories = CategoryEditor(self.workspace)

    @classmethod
    def init(
        cls,
        folder: str | Path,
        categories: Source,
        max_labels: int = 5,
        encoder: str = DEFAULT_ENCODER,
        options: ReadOptions = AUTOMATIC,
        progress: Progress = silent,
        **settings: Any,
    ) -> "Project":
        chosen = Settings().changed(max_labels=max_labels, encoder=anchored(encoder), **settings)
        upkeep.create_project(Path(folder), readers.read_categories(categories, options, Reading()), chosen)
        return cls(folder, progress)

    @property
    def folder(self) -> Path:
        return self.workspace.folder

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    def configure(self, **changes: Any) -> None:
        write_settings(self.folder, self.settings.changed(**changes))

    @cached_property
    def desk(self) -> "Desk":
        """What the labelling screen calls."""
        from pipeline.desk.desk import Desk

        return Desk(self.workspace)

    @cached_property
    def clusters(self) -> "Clusters":
        """The cluster stage, its tree and its statistics."""
        from pipeline.stages.clusters import Clusters

        return Clusters(self.workspace)

    def import_data(
        self,
        queries: Sources = None,
        labels: Sources = None,
        gold: Sources = None,
        keywords: Sources = None,
        labeler: str | None = None,
        options: ReadOptions = AUTOMATIC,
    ) -> list[ImportSummary]:
        """For several files of one kind, give a tuple. If any is refused, none is imported."""
        snapshot = self.workspace.snapshot()
        answer_rules = options, snapshot.taxonomy, labeler, snapshot.settings.max_labels
        files = [
            *(incoming_queries(source, options, self.workspace.progress) for source in _several(queries)),
            *(incoming_answers("labels", source, *answer_rules) for source in _several(labels)),
            *(incoming_answers("gold", source, *answer_rules) for source in _several(gold)),
            *(incoming_keywords(source, options, snapshot.taxonomy) for source in _several(keywords)),
        ]
        return importing.store_imports(self.workspace, files)

    def undo_import(self, number: int | None = None) -> str:
        """Takes back an import, by default the latest, and returns its file's name."""
        return importing.undo_import(self.workspace, number).name

    def label(self, text: str, categories: Sequence[str], labeler: str = DEFAULT_LABELER) -> None:
        """Saves a person's answer for one of the project's queries. No categories means "none applies"."""
        answers.save_answers(
            self.workspace, answers.known_queries(self.workspace, [text]), categories, labeler, "screen"
        )

    def correct(self, corrections: Mapping[str, str]) -> None:
        """Changes queries' spellings. Their labels stay."""
        queries = answers.known_queries(self.workspace, list(corrections))
        answers.correct_queries(self.workspace, dict(zip(queries, corrections.values(), strict=True)))

    @_repairing
    def features(self, encode_all: bool = False, scheduler: str | None = None) -> None:
        """Counts every query's words and encodes a sample, or with `encode_all` the whole pool."""
        from pipeline.stages import features

        snapshot = self.workspace.snapshot()
        if encode_all or scheduler:
            with runner_for(scheduler) as runner:
                features.encode_pool(self.workspace, snapshot, runner)
        features.build_features(self.workspace, snapshot)

    @_repairing
    def select(self, count: int, strategy: str = DEFAULT_STRATEGY) -> list[str]:
        from pipeline.stages.picking import queue_next

        picked = queue_next(self.workspace, count, strategy)
        return self.workspace.queries().texts(picked)

    @_repairing
    def train(self) -> TrainingSummary:
        from pipeline.stages.training import load_model

        return load_model(self.workspace, self.workspace.snapshot()).summary

    @_repairing
    def evaluate(self) -> "Evaluation":
        from pipeline.stages import evaluation, training

        snapshot = self.workspace.snapshot()
        evaluation.held_out(snapshot)  # if there is nothing to score against, say so before training
        return evaluation.evaluate(training.load_model(self.workspace, snapshot), snapshot)

    @_repairing
    def report(self) -> Path:
        """Runs every stale stage, and returns the HTML report's path."""
        from pipeline.stages.report import write_report

        return write_report(self.workspace)

    run = report

    def predict(self, texts: Iterable[str], fast: bool = False) -> list[Prediction]:
        from pipeline.stages import prediction

        batches = prediction.predict(self.workspace, [InputBatch(list(texts))], fast, None, [])
        return [each for batch in batches for each in batch.predictions]

    def predict_to(
        self,
        output: str | Path | None,
        source: "Source | None" = None,
        fast: bool = False,
        keep_columns: bool = False,
        scheduler: str | None = None,
        options: ReadOptions = AUTOMATIC,
    ) -> list[str]:
        """Streams predictions for `source`, by default the pool, to a file or standard output. Returns notes."""
        from pipeline.stages import prediction

        path, reading = None if output is None else upkeep.safe_output(self.workspace, output, source), Reading()
        batches = None if source is None else readers.read_inputs(source, options, reading, keep_columns)
        predictions = prediction.predict(self.workspace, batches, fast, scheduler, reading.notes)
        writers.write_predictions(path, predictions, self.settings.max_labels)
        return reading.notes

    def export(self, output: str | Path) -> list[str]:
        """Writes people's labels. Returns a note on anything that the format could not hold."""
        path = upkeep.safe_output(self.workspace, output)
        return writers.write_labels(path, label_rows(self.workspace, writers.holds_labelers(path)))

    @_repairing
    def status(self) -> Status:
        return project_status(self.workspace)

    @_repairing
    def experiment(self, plan: "Plan | None" = None) -> "Experiment":
        from pipeline.stages.experiment import Plan, run_experiment

        return run_experiment(self.workspace, plan or Plan())

    @_repairing
    def compare(self, models: Sequence[str] = ()) -> "Comparison":
        """Scores the named models, by default all, on the same labels and the same held-out queries."""
        from pipeline.stages.comparison import compare_models

        return compare_models(self.workspace, models)

    def backup(self, destination: str | Path) -> None:
        upkeep.back_up(self.workspace, Path(destination))

    @_repairing
    def forget(self, texts: Sequence[str]) -> int:
        """Erases queries and their labels for good. Returns how many were found."""
        return upkeep.forget(self.workspace, texts)


def _several(sources: Sources) -> "tuple[Source, ...]":
    return () if sources is None else sources if isinstance(sources, tuple) else (sources,)
