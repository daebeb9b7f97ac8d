"""Hands the pool's tf-idf matrix to the classic tools, and takes a clustering back. Rows are in pool order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from pipeline.arguments import listed
from pipeline.clusters.clustering import spread_solution
from pipeline.data.outputs import new_folder, safe_output
from pipeline.data.settings import SETTINGS_FILE
from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.features.sample import load_sample, require_pool
from pipeline.features.term_counts import all_pool_words
from pipeline.files import cluto
from pipeline.files.atomic import refuse_overwrite
from pipeline.files.write import svmlight
from pipeline.numerics.tfidf import tfidf
from pipeline.progress import in_chunks
from stores.records import Solution


def pool_matrix(workspace: Workspace, snapshot: Snapshot) -> tuple[sparse.csr_array, list[str], list[str]]:
    """Unit-length tf-idf of words and word pairs, with the queries of its rows and the terms of its columns."""
    require_pool(snapshot)
    words = all_pool_words(workspace, snapshot)
    return tfidf(words), workspace.queries().texts(snapshot.pool.queries), words.terms.to_pylist()


def write_cluto(workspace: Workspace, path: Path) -> None:
    for file in cluto.matrix_files(path):
        refuse_overwrite(safe_output(workspace, file), [workspace.folder / SETTINGS_FILE])
    cluto.write_matrix(path, *pool_matrix(workspace, workspace.snapshot()))


def write_svmlight(workspace: Workspace, folder: Path, categories: Sequence[str]) -> None:
    snapshot = workspace.snapshot()
    taxonomy = snapshot.taxonomy
    chosen = list(dict.fromkeys(map(taxonomy.find, listed(categories)))) or taxonomy.active
    with new_folder(folder) as temporary:
        matrix, queries, terms = pool_matrix(workspace, snapshot)
        svmlight.write_categories(temporary, matrix, taxonomy.names(chosen), _targets(workspace, snapshot, chosen))
        cluto.write_lines(temporary / "queries.txt", queries)
        cluto.write_lines(temporary / "terms.txt", terms)


def adopt_solution(workspace: Workspace, path: Path) -> None:
    snapshot = snapshot_for_encoding(workspace)
    require_pool(snapshot)
    solution = Solution(snapshot.pool.membership, cluto.read_solution(path, len(snapshot.pool.queries)))
    spread_solution(snapshot, solution, load_sample(workspace, snapshot))  # one that is of no use is never stored
    with workspace.work.write() as work:
        work.put_solution(solution)


def _targets(workspace: Workspace, snapshot: Snapshot, categories: list[int]) -> Iterator[np.ndarray]:
    """Held-out queries count as unlabelled."""
    labelled = np.fromiter(snapshot.training, np.int64)
    inside = snapshot.pool.holds(labelled)
    rows = np.searchsorted(snapshot.pool.queries, labelled[inside])
    indicators = indicators_of(snapshot, snapshot.training.values())[inside]
    for step in in_chunks(workspace.progress, "Writing categories", len(categories), 1):
        targets = np.zeros(len(snapshot.pool.queries), np.int8)
        targets[rows] = np.where(indicators[:, snapshot.taxonomy.active.index(categories[step.start])], 1, -1)
        yield targets
