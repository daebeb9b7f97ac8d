"""What `Project.proposals` offers: finding proposals, and accepting or dismissing them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.clusters.discovery.members import member_sheets
from pipeline.clusters.discovery.new_categories import propose_categories
from pipeline.clusters.discovery.reshaping import propose_merges, propose_splits
from pipeline.clusters.discovery.results import Discovery, Merge, Proposal, Split
from pipeline.clusters.discovery.survey import Survey
from pipeline.data.edits.categories import CategoryEditor
from pipeline.data.outputs import safe_output
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.files.limits import MAX_CATEGORIES
from pipeline.files.write.tables import table_format, write_table
from stores.list_changes import Dismissal, dismissals, put_dismissals
from stores.records import Category

__all__ = ["Discovery", "Merge", "Proposal", "Proposals", "Split"]


@dataclass(frozen=True)
class Proposals:
    """Accepting changes only the list: no query is labelled. Each change returns a sentence on what it did."""

    workspace: Workspace

    def find(self, count: int | None = None, output: str | Path | None = None) -> Discovery:
        """Without a count, it is chosen. `output` gets a row for each member of each proposed category."""
        if count is not None and not 1 <= count <= MAX_CATEGORIES:
            raise UserError(f"The count must be from 1 to {MAX_CATEGORIES:,}.")
        if path := None if output is None else safe_output(self.workspace, output):
            table_format(path)
        survey, dismissed = Survey.of(self.workspace, snapshot_for_encoding(self.workspace)), self.dismissed()
        found = propose_categories(survey, count, {query for each in dismissed for query in each.queries})
        if path:
            write_table(path, member_sheets(survey, found))
        kept_as_is = {each.categories for each in dismissed}
        splits, merges = propose_splits(survey, kept_as_is), propose_merges(survey, kept_as_is)
        return Discovery(found.proposals, splits, merges, float(survey.shares @ survey.guesses[1]))

    def basis(self) -> object:
        """Changes when proposals may have: with the queries, and with answers other than ticked members."""
        snapshot = self.workspace.snapshot()
        steps = sum(entry.source != "bulk" and bool(entry.answers) for entry in snapshot.labels.entries)
        return snapshot.stamps["features"], steps

    def accept(self, proposal: Proposal, name: str | None = None) -> str:
        """Makes the category, with the proposal's typical queries as its keywords."""
        return self._editor.add(proposal.name if name is None else name, proposal.typical)

    def accept_all(self, proposals: Iterable[Proposal]) -> str:
        return self._editor.add_all(Category(each.name, each.typical) for each in proposals)

    def merge(self, proposal: Proposal, into: str) -> str:
        """The typical queries join the keywords of a category that exists."""
        return self._editor.add_keywords(into, proposal.typical)

    def accept_split(self, split: Split, names: Sequence[str] = ()) -> str:
        """Give one part the category's own name to keep the category."""
        names = names or [part.name for part in split.parts]
        if len(set(names)) < len(split.parts):
            raise UserError("Give each part a name of its own.")
        return self._editor.split(split.category, dict(zip(names, (part.typical for part in split.parts), strict=True)))

    def dismiss(self, proposal: Proposal | Split | Merge) -> str:
        """It is not proposed again until `restore`."""
        if isinstance(proposal, Proposal):
            dismissal = Dismissal(queries=tuple(proposal.members.tolist()))
        else:
            names = [proposal.category, *([proposal.into] if isinstance(proposal, Merge) else [])]
            dismissal = Dismissal(categories=tuple(sorted(map(self.workspace.snapshot().taxonomy.find, names))))
        with self.workspace.work.write() as work:
            put_dismissals(work.values, list(dict.fromkeys([*dismissals(work.values), dismissal])))
        return "Dismissed. It will not be proposed again."

    def dismissed(self) -> list[Dismissal]:
        with self.workspace.work.read() as work:
            return dismissals(work.values)

    def restore(self) -> str:
        with self.workspace.work.write() as work:
            put_dismissals(work.values, [])
        return "What was dismissed may be proposed again."

    @property
    def _editor(self) -> CategoryEditor:
        return CategoryEditor(self.workspace)
