"""The select stage: gathers candidates, lets a strategy pick among them, and queues the picks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from pipeline.data.sampling import hand_out, release
from pipeline.data.settings import DEFAULT_STRATEGY
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.features.sample import load_sample, require_pool, views_of_queries
from pipeline.features.term_counts import pool_words, words_of
from pipeline.labelling.asking_again import ask_again
from pipeline.labelling.candidates import Candidates
from pipeline.labelling.exploring import exploring_first, pick_in_new_topics
from pipeline.labelling.queue import waiting_queries
from pipeline.labelling.stakes import pick_by_stake
from pipeline.labelling.strategies import STRATEGIES
from pipeline.numerics.tfidf import tfidf
from pipeline.training.stage import load_model, training_set
from stores.records import Arm, Queue

BLIND, SAMPLE = "blind", "sample"
CANDIDATES_PER_PICK = 3
HITS_PER_CATEGORY = 5


def queue_next(
    workspace: Workspace, count: int, strategy: str = DEFAULT_STRATEGY, snapshot: Snapshot | None = None
) -> list[int]:
    """Adds `count` queries to the queue. When the pool runs out, those already waiting make up the number.

    The random sample is handed out, not queued: the screen mixes it in by itself.
    """
    if strategy not in (*STRATEGIES, BLIND, SAMPLE):
        raise UserError(f'There is no strategy "{strategy}". Choose from {", ".join([*STRATEGIES, BLIND, SAMPLE])}.')
    if count < 1:
        raise UserError("The count must be at least 1.")
    if strategy == SAMPLE:
        require_pool(workspace.snapshot())
        return hand_out(workspace, count)
    # A caller's snapshot spares training again for a label saved meanwhile.
    snapshot = snapshot or snapshot_for_encoding(workspace)
    again = ask_again(workspace, snapshot, (count + 1) // 2) if strategy == DEFAULT_STRATEGY else []
    waiting, count = waiting_queries(workspace, snapshot), count - len(again)
    arms = _blind_arms(workspace, snapshot, count, waiting) if strategy == BLIND else {}
    picked = list(arms) or (pick(workspace, snapshot, count, strategy, waiting) if count else [])
    with workspace.work.write() as work:
        queue = work.queue()
        now = workspace.snapshot_in(work)
        is_waiting = {*now.only_open([*queue.waiting, *picked]), *release(work, now, picked)}
        still_waiting = [query for query in dict.fromkeys([*queue.waiting, *picked]) if query in is_waiting]
        work.put_queue(Queue(tuple(still_waiting), queue.arms | arms))
    return again + (picked + [query for query in waiting if query not in again])[:count]


def pick(
    workspace: Workspace,
    snapshot: Snapshot,
    count: int,
    strategy: str = DEFAULT_STRATEGY,
    waiting: Sequence[int] = (),
    among: np.ndarray | None = None,
) -> list[int]:
    """The next queries to label, other than those `waiting`. A simulation limits them to `among`. Stores nothing."""
    if strategy == DEFAULT_STRATEGY and not snapshot.taxonomy.active:
        strategy = "prototypes"  # they need no model
    first: list[int] = []
    if strategy == DEFAULT_STRATEGY and among is None:
        first += pick_in_new_topics(workspace, snapshot, count, waiting)
    if strategy == DEFAULT_STRATEGY and snapshot.settings.follow_traffic:
        first += pick_by_stake(workspace, snapshot, count - len(first), [*waiting, *first], among)
    if first and len(first) == count:
        return first
    return first + _pick(workspace, snapshot, count - len(first), strategy, [*waiting, *first], among)


def _pick(
    workspace: Workspace,
    snapshot: Snapshot,
    count: int,
    strategy: str,
    waiting: Sequence[int],
    among: np.ndarray | None,
) -> list[int]:
    sample, settings = load_sample(workspace, snapshot), snapshot.settings
    given = Counter(chain.from_iterable(snapshot.training.values()))
    examples = np.array([given[category] for category in snapshot.taxonomy.active])
    covered = np.array([*snapshot.training, *snapshot.labels.skipped, *waiting], np.int64)
    # A random pick must not come from candidates that were themselves chosen for something.
    chosen = [] if strategy == "random" or among is not None else _notable(workspace, snapshot, examples)
    drawn = _drawn(snapshot, count, covered) if among is None else among[: settings.sample_size]
    queries = np.fromiter(dict.fromkeys(np.concatenate([drawn, *chosen, covered]).tolist()), np.int64)
    version = snapshot.stamps["features"], queries.tobytes()
    views = workspace.stages.remember(
        "candidates", version, lambda: views_of_queries(workspace, snapshot, sample, queries)
    )

    def probabilities() -> np.ndarray:
        return load_model(workspace, snapshot).picking_probabilities(views)

    is_covered = np.isin(queries, covered)
    candidates = Candidates(
        rows=views.geometry,
        is_open=snapshot.is_open(queries) & ~is_covered,
        is_covered=is_covered,
        examples=examples,
        probabilities=probabilities,
        seed=settings.seed,
        single_label=settings.max_labels == 1,
    )
    return queries[STRATEGIES[exploring_first(workspace, snapshot, strategy)](candidates, count)].tolist()


def without_labels(snapshot: Snapshot, queries: set[int]) -> Snapshot:
    """As if nobody had answered these queries."""
    combined = {query: answer for query, answer in snapshot.labels.combined.items() if query not in queries}
    return replace(snapshot, labels=replace(snapshot.labels, combined=combined))


def _drawn(snapshot: Snapshot, count: int, covered: np.ndarray) -> np.ndarray:
    """The sample, and more of the same draw when the sample is running out."""
    needed = CANDIDATES_PER_PICK * count + len(covered) + len(snapshot.reserved)
    return snapshot.pool.sample(max(snapshot.settings.sample_size, needed), snapshot.settings.seed)


def _notable(workspace: Workspace, snapshot: Snapshot, examples: np.ndarray) -> list[np.ndarray]:
    """Queries that the sample may lack: word matches for categories with no example."""
    pool, taxonomy = snapshot.pool, snapshot.taxonomy
    if len(pool.queries) <= snapshot.settings.sample_size:
        return []
    missing = [category for category, seen in zip(taxonomy.active, examples, strict=True) if not seen]
    if not missing or not examples.any():
        return []
    version = snapshot.stamps["features"], taxonomy.version
    matches = workspace.stages.remember("word matches", version, lambda: _word_matches(workspace, snapshot))
    return [matches[category] for category in missing]


def _word_matches(workspace: Workspace, snapshot: Snapshot) -> dict[int, np.ndarray]:
    """For each category, the queries of the whole pool that are nearest by tf-idf to its name or a keyword."""
    taxonomy = snapshot.taxonomy
    names = training_set(taxonomy)
    name_words = words_of(names.texts, snapshot.settings)
    best: list[list[tuple[float, int]]] = [[] for _ in taxonomy.active]
    for queries, words in pool_words(workspace, snapshot):
        scores = name_words.aligned(words.terms) @ tfidf(words).T
        for example, start, end in zip(names.examples, scores.indptr, scores.indptr[1:], strict=False):
            top = start + np.argsort(-scores.data[start:end], kind="stable")[:HITS_PER_CATEGORY]
            best[example.categories[0]] += zip(-scores.data[top], queries[scores.indices[top]], strict=True)
    kept = [np.array([query for _, query in sorted(hits)[:HITS_PER_CATEGORY]], np.int64) for hits in best]
    return dict(zip(taxonomy.active, kept, strict=True))


def _blind_arms(workspace: Workspace, snapshot: Snapshot, count: int, waiting: list[int]) -> dict[int, Arm]:
    """Half picked and half random, shuffled within pairs. The picking model never sees the random arm's labels."""
    with workspace.work.read() as work:
        earlier = [query for query, arm in work.queue().arms.items() if arm == "random"]
    random = pick(workspace, snapshot, count // 2, "random", waiting)
    unaided = without_labels(snapshot, set(earlier))
    others = snapshot.pool.sample(snapshot.settings.sample_size, snapshot.settings.seed)
    others = others[~np.isin(others, earlier + random)]
    picked_waiting = sorted(set(waiting) - set(earlier))
    picked = pick(workspace.scratch(), unaided, count - len(random), DEFAULT_STRATEGY, picked_waiting, others)
    rng = np.random.default_rng([snapshot.settings.seed, len(earlier)])
    pairs = (pair[:: rng.choice([1, -1])] for pair in zip_longest(picked, random))
    return {query: "random" if query in random else "picked" for query in chain(*pairs) if query is not None}
