"""People's labels as rows for a file."""

from collections.abc import Iterator

from pipeline.formats.records import LabelRow
from pipeline.workspace import Workspace


def label_rows(workspace: Workspace, by_labeler: bool) -> Iterator[LabelRow]:
    """A row for each labeller's standing answer, or one for each query with the combined answer."""
    snapshot = workspace.snapshot()
    labels, names = snapshot.labels, snapshot.taxonomy.names
    queries = sorted(labels.combined.keys() | labels.skipped if by_labeler else labels.combined)
    for query, text in zip(queries, workspace.queries().texts(queries), strict=True):
        if not by_labeler:
            yield LabelRow(text, names(labels.combined[query]))
            continue
        for labeler, answer in labels.standing(query).items():
            categories = None if answer is None else names(answer)
            yield LabelRow(text, categories, answer is None, labeler, snapshot.pool.count(query) or 1)
