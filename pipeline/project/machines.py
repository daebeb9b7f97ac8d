"""`Project.machines`: a language model's first pass, and the machines' answers that a project holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.arguments import listed
from pipeline.data.edits.keywords import add_keywords
from pipeline.data.machines.edits import set_withdrawn, withdrawn_sources
from pipeline.data.machines.exporting import export_machine_answers
from pipeline.data.workspace import Workspace
from pipeline.evaluation.machine_scores import SourceReport, source_reports
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.labelling.machines import drafting
from pipeline.labelling.machines.endpoint import TIMEOUT_SECONDS, endpoint_if_named, endpoint_named
from pipeline.labelling.machines.suggesting import SendingPlan, Suggested, SuggestRun, suggest
from pipeline.normalise import query_key
from pipeline.reports.machines.table import EXPLANATION, HEADINGS, machine_rows
from pipeline.training.stage import TrainedModel, load_model

__all__ = ["EXPLANATION", "HEADINGS", "Machines", "endpoint_if_named", "machine_rows"]

Announce = Callable[[object], None]


def _quiet(note: object) -> None:
    """The default for programs."""


@dataclass(frozen=True)
class Machines:
    """An `endpoint` or `model` that is not given comes from PROTOLABEL_ENDPOINT and PROTOLABEL_MODEL.

    `announce` is told what goes where, before anything is sent.
    """

    workspace: Workspace

    def plan(self, count: int, endpoint: str | None = None, model: str | None = None) -> SendingPlan:
        """What `suggest` would send, with its first prompt. Sends nothing, and needs no endpoint."""
        named = endpoint_if_named(endpoint, model)
        source = named.model if named else model or ""
        return self.workspace.stages.repairing(lambda: SuggestRun(self.workspace, count, named, source).plan)

    def suggest(
        self,
        count: int,
        endpoint: str | None = None,
        model: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        parallel: int = 1,
        announce: Announce = _quiet,
    ) -> Suggested:
        """Has a language model answer the next picks. Its answers are stored under the model's name."""
        return suggest(self.workspace, count, endpoint_named(endpoint, model, timeout), parallel, announce)

    def sources(self, model: TrainedModel | None = None) -> list[SourceReport]:
        """Each machine's answers, weight and score. Trains first, unless a recent `model` is given."""
        if not self.workspace.snapshot().machines.by_source:
            return []
        snapshot = snapshot_for_encoding(self.workspace)
        recent = model if model and model.snapshot.machines.version == snapshot.machines.version else None
        return self.workspace.stages.repairing(
            lambda: source_reports(recent or load_model(self.workspace, snapshot), snapshot)
        )

    def withdraw(self, source: str) -> None:
        """None of its answers counts until it is restored."""
        with self.workspace.work.write() as work:
            set_withdrawn(work, source, True)

    def restore(self, source: str) -> None:
        with self.workspace.work.write() as work:
            set_withdrawn(work, source, False)

    def withdrawn(self) -> list[str]:
        with self.workspace.work.read() as work:
            return withdrawn_sources(work)

    def export(self, source: str, output: str | Path) -> None:
        export_machine_answers(self.workspace, source, output)

    def keywords_request(self, categories: str | Sequence[str] = ()) -> drafting.DraftRequest:
        """What `draft_keywords` would send."""
        return drafting.keywords_request(self.workspace.snapshot(), self.workspace.queries(), self._ids(categories))

    def draft_keywords(
        self,
        categories: str | Sequence[str] = (),
        endpoint: str | None = None,
        model: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        announce: Announce = _quiet,
    ) -> dict[str, list[str]]:
        """New keywords for these categories, by default all. Stores nothing: see `accept_keywords`."""
        named, taxonomy = endpoint_named(endpoint, model, timeout), self.workspace.snapshot().taxonomy
        asked = [taxonomy.categories[each] for each in self._ids(categories)]
        drafts = drafting.draft(self.keywords_request(categories), named, self.workspace.progress, announce)
        new = {
            category.name: [word for word in words if query_key(word) not in map(query_key, category.keywords)]
            for category, words in zip(asked, drafts, strict=True)
        }
        return {name: words for name, words in new.items() if words}

    def accept_keywords(self, keywords: Mapping[str, Sequence[str]]) -> None:
        """Adds them to the categories' own, all or none."""
        with self.workspace.work.write() as work:
            taxonomy = self.workspace.snapshot_in(work).taxonomy
            add_keywords(work, {taxonomy.find(name): listed(words) for name, words in keywords.items()})

    def draft_names(
        self,
        groups: Sequence[Sequence[str]],
        endpoint: str | None = None,
        model: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        announce: Announce = _quiet,
    ) -> list[str | None]:
        """A category's name for each group of queries, or None where the model gave none. Stores nothing."""
        named, request = (
            endpoint_named(endpoint, model, timeout),
            drafting.names_request(self.workspace.snapshot(), groups),
        )
        return [
            names[0] if names else None for names in drafting.draft(request, named, self.workspace.progress, announce)
        ]

    def _ids(self, categories: str | Sequence[str]) -> list[int]:
        taxonomy = self.workspace.snapshot().taxonomy
        return list(dict.fromkeys(map(taxonomy.find, listed(categories)))) or taxonomy.active
