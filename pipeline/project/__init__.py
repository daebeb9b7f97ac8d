"""The Python face of protolabel. Its methods mirror the commands.

Stages are imported where they are called: scipy alone takes longer to import than `status` takes to run.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from pipeline.arguments import listed
from pipeline.data.backup import back_up
from pipeline.data.creating import create_project
from pipeline.data.edits import answers, erasing, importing, spellings
from pipeline.data.edits.categories import CategoryEditor
from pipeline.data.edits.importing import ImportSummary
from pipeline.data.edits.incoming import Sources, read_files
from pipeline.data.edits.previews import Preview, preview_files
from pipeline.data.exporting import export_labels, export_predictions
from pipeline.data.outputs import REPORTS_FOLDER, safe_output
from pipeline.data.settings import DEFAULT_LABELER, DEFAULT_STRATEGY, Settings, write_settings
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.files.read import readers
from pipeline.files.records import InputBatch, Prediction, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.model.caution import Caution
from pipeline.model.encoders.names import AUTOMATIC_ENCODER, anchored
from pipeline.partitions import runner_for
from pipeline.progress import Progress, silent
from pipeline.project.status import Status, project_status
from pipeline.training.summary import TrainingSummary

if TYPE_CHECKING:
    from pipeline.evaluation.against import Against
    from pipeline.evaluation.classic.comparison import Comparison
    from pipeline.evaluation.experiment.runs import Experiment, Plan
    from pipeline.evaluation.scores import Evaluation
    from pipeline.evaluation.traffic.shares import Shares
    from pipeline.labelling.desk.mistakes import Dispute
    from pipeline.labelling.machines.suggesting import Suggested
    from pipeline.model.model import Model
    from pipeline.prediction.server.current import ModelSource
    from pipeline.project.clusters import Clusters
    from pipeline.project.desk import Desk
    from pipeline.project.machines import Machines
    from pipeline.project.proposals import Discovery, Proposals
    from pipeline.training.stage import TrainedModel

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AUTOMATIC = ReadOptions()


def _repairing(
    method: Callable[Concatenate["Project", Arguments], Result],
) -> Callable[Concatenate["Project", Arguments], Result]:
    @wraps(method)
    def repaired(project: "Project", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return project.workspace.stages.repairing(lambda: method(project, *args, **kwargs))

    return repaired


class Project:
    """One project folder. Each stage first runs any stale stage before it.

    A source is a path, an open binary file, a DataFrame or a list of texts.
    """

    def __init__(self, folder: str | Path, progress: Progress = silent) -> None:
        self.workspace = Workspace(Path(folder), progress)
        self.categories = CategoryEditor(self.workspace)
        self.init_notes: list[str] = []  # what `init` chose, repaired or left out in the category file

    @classmethod
    def init(
        cls,
        folder: str | Path,
        categories: "Source | None" = None,
        max_labels: int = 5,
        encoder: str = AUTOMATIC_ENCODER,
        options: ReadOptions = AUTOMATIC,
        progress: Progress = silent,
        **settings: Any,
    ) -> "Project":
        chosen = Settings().changed(max_labels=max_labels, encoder=anchored(encoder), **settings)
        notes = create_project(Path(folder), categories, options, chosen)
        project = cls(folder, progress)
        project.init_notes = notes
        return project

    @property
    def folder(self) -> Path:
        return self.workspace.folder

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    def configure(self, **changes: Any) -> None:
        if isinstance(changes.get("encoder"), str):
            changes["encoder"] = anchored(changes["encoder"])
        settings = self.settings.changed(**changes)
        if "model" in changes:
            from pipeline.training.learners.choosing import learner_for

            learner_for(settings)  # refuses an unknown name
        write_settings(self.folder, settings)

    @cached_property
    def desk(self) -> "Desk":
        """What the labelling screen calls."""
        from pipeline.project.desk import Desk

        return Desk(self.workspace)

    @cached_property
    def clusters(self) -> "Clusters":
        """The cluster stage, its tree and its statistics."""
        from pipeline.project.clusters import Clusters

        return Clusters(self.workspace)

    @cached_property
    def proposals(self) -> "Proposals":
        """Accepts or dismisses what `discover` proposes."""
        from pipeline.project.proposals import Proposals

        return Proposals(self.workspace)

    @_repairing
    def discover(self, count: int | None = None, output: str | Path | None = None) -> "Discovery":
        """Proposes categories for the queries that fit none, and splits and merges. `output` gets their members."""
        return self.proposals.find(count, output)

    @cached_property
    def machines(self) -> "Machines":
        """A language model's first pass, and the sources of machine answers."""
        from pipeline.project.machines import Machines

        return Machines(self.workspace)

    def import_data(
        self,
        queries: Sources = None,
        labels: Sources = None,
        gold: Sources = None,
        keywords: Sources = None,
        labeler: str | None = None,
        options: ReadOptions = AUTOMATIC,
        machine: str | None = None,
    ) -> list[ImportSummary]:
        """For several files of one kind, give a tuple, or a list of `Path` objects.

        If any is refused, none is imported. With `machine`, the labels are that machine's answers, not people's.
        """
        options = options if machine is None else replace(options, machine=machine)
        sources = {"queries": queries, "labels": labels, "gold": gold, "keywords": keywords}
        files = read_files(self.workspace.snapshot(), sources, labeler, options, self.workspace.progress)
        return importing.store_imports(self.workspace, files)

    def preview(
        self,
        queries: Sources = None,
        labels: Sources = None,
        gold: Sources = None,
        keywords: Sources = None,
        labeler: str | None = None,
        options: ReadOptions = AUTOMATIC,
    ) -> list[Preview]:
        """Each file's first rows and totals, as `import_data` would read them. Stores nothing."""
        sources = {"queries": queries, "labels": labels, "gold": gold, "keywords": keywords}
        return preview_files(self.workspace, sources, labeler, options)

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
        spellings.correct_queries(self.workspace, dict(zip(queries, corrections.values(), strict=True)))

    @_repairing
    def features(self, encode_all: bool = False, scheduler: str | None = None) -> None:
        """Counts every query's words and encodes a sample, or with `encode_all` the whole pool."""
        from pipeline.features import sample

        snapshot = snapshot_for_encoding(self.workspace)
        if encode_all or scheduler:
            with runner_for(scheduler) as runner:
                sample.encode_pool(self.workspace, snapshot, runner)
        sample.build_features(self.workspace, snapshot)

    @_repairing
    def select(self, count: int, strategy: str = DEFAULT_STRATEGY) -> list[str]:
        from pipeline.labelling.picking import queue_next

        picked = queue_next(self.workspace, count, strategy)
        return self.workspace.queries().texts(picked)

    def suggest(self, count: int, endpoint: str | None = None, model: str | None = None, **options: Any) -> "Suggested":
        """Has a language model answer the next picks. `machines.suggest` has the options."""
        return self.machines.suggest(count, endpoint, model, **options)

    @_repairing
    def likely_mistakes(self) -> "list[Dispute]":
        """People's labels that a model disputes when it is trained without them, the strongest first."""
        return self.desk.likely_mistakes()

    @_repairing
    def train(self) -> TrainingSummary:
        return self._trained().summary

    @_repairing
    def model(self, fast: bool = False) -> "Model":
        """The model on its own. It gives its own answers even where people have given theirs."""
        from pipeline.prediction.in_project import model_of

        return model_of(self.workspace, snapshot_for_encoding(self.workspace), fast)[0]

    @_repairing
    def pack(self, output: str | Path, fast: bool = False) -> list[str]:
        """Writes the model as one file for `Model.load`. Returns notes."""
        from pipeline.prediction.in_project import model_of

        path = safe_output(self.workspace, output)
        model, notes = model_of(self.workspace, snapshot_for_encoding(self.workspace), fast)
        model.save(path)
        return notes

    def model_source(self) -> "ModelSource":
        """For a server: the model, which changes when any command or the screen trains a new one."""
        from pipeline.prediction.server.current import ModelSource

        return ModelSource(lambda: self.workspace.stages.store.stamp("train"), self.model)

    @_repairing
    def evaluate(self) -> "Evaluation":
        from pipeline.evaluation.held_out import held_out
        from pipeline.evaluation.scores import evaluate

        held_out(self.workspace.snapshot())  # if there is nothing to score against, say so before training
        trained = self._trained()
        return evaluate(trained, trained.snapshot)

    @_repairing
    def evaluate_against(self, packed: "str | Path | IO[bytes] | Model") -> "Against":
        """Compares the project's model with a packed one, on the same queries."""
        from pipeline.evaluation.against import compare_with_packed
        from pipeline.model.model import Model

        other, trained = packed if isinstance(packed, Model) else Model.load(packed), self._trained()
        return compare_with_packed(trained, trained.snapshot, other)

    @_repairing
    def shares(self, by: str | None = None, level: int | None = None, output: str | Path | None = None) -> "Shares":
        """Each category's share of the traffic, with a 95% interval. `by` is day, week, month or segment."""
        from pipeline.project.traffic import shares_of

        return shares_of(self.workspace, by, level, output)

    @_repairing
    def report(self) -> Path:
        """Runs every stale stage, and returns the HTML report's path."""
        from pipeline.project.report import write_report

        return write_report(self.workspace)

    run = report

    def predict(
        self, texts: str | Iterable[str], fast: bool = False, precision: float | None = None, parents: bool = False
    ) -> list[Prediction]:
        """People's answers come before the model's. `precision` and `parents` are as in `Model.predict`."""
        from pipeline.prediction import in_project

        batches = in_project.predict(
            self.workspace, [InputBatch(listed(texts))], fast, Caution(precision, parents), None, []
        )
        return [each for batch in batches for each in batch.predictions]

    def predict_to(
        self,
        output: str | Path | None,
        source: "Source | None" = None,
        fast: bool = False,
        keep_columns: bool = False,
        scheduler: str | None = None,
        options: ReadOptions = AUTOMATIC,
        precision: float | None = None,
        parents: bool = False,
    ) -> list[str]:
        """Streams predictions for `source`, by default the pool, to a file or standard output. Returns notes."""
        from pipeline.prediction import in_project

        reading = Reading()
        batches = None if source is None else readers.read_inputs(source, options, reading, keep_columns)
        predictions = in_project.predict(
            self.workspace, batches, fast, Caution(precision, parents), scheduler, reading.notes
        )
        export_predictions(self.workspace, output, source, predictions)
        return reading.notes

    def export(self, output: str | Path, machine: str | None = None) -> list[str]:
        """Writes people's labels, or one machine's answers. Returns notes on what the format could not hold."""
        if machine is not None:
            self.machines.export(machine, output)
            return []
        return export_labels(self.workspace, output)

    @_repairing
    def status(self) -> Status:
        return project_status(self.workspace)

    @_repairing
    def experiment(self, plan: "Plan | None" = None) -> "Experiment":
        from pipeline.evaluation.experiment.runs import Plan, run_experiment
        from pipeline.reports.experiment_page import write_experiment

        experiment = run_experiment(self.workspace, plan or Plan())
        return replace(experiment, files=write_experiment(self.folder / REPORTS_FOLDER, experiment))

    @_repairing
    def compare(self, models: Sequence[str] = ()) -> "Comparison":
        """Scores the named models, by default all, on the same labels and the same held-out queries."""
        from pipeline.evaluation.classic.comparison import compare_models
        from pipeline.reports.comparison_page import write_results

        comparison = compare_models(self.workspace, models)
        write_results(comparison)
        return comparison

    def backup(self, destination: str | Path) -> None:
        back_up(self.workspace, Path(destination))

    @_repairing
    def forget(self, texts: Sequence[str]) -> int:
        """Erases queries and their labels for good. Returns how many were found."""
        return erasing.forget(self.workspace, texts)

    def _trained(self) -> "TrainedModel":
        from pipeline.training.stage import load_model

        return load_model(self.workspace, snapshot_for_encoding(self.workspace))
