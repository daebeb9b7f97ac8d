"""Compares a project's model with a packed one, on the same queries."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.errors import UserError
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.model.model import Model
from pipeline.normalise import category_key
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Interval, Judged
from pipeline.training.stage import TrainedModel

POOL_QUERIES = 2000
CHANGES_SHOWN = 20


@dataclass(frozen=True)
class Difference:
    """F1 of the project's model and of the packed one, and the first less the second."""

    f1: float
    packed_f1: float
    difference: float
    difference_interval: Interval  # 95%, paired
    queries: int

    @property
    def verdict(self) -> str:
        low, high = self.difference_interval
        if low > 0 or high < 0:
            return f"The project's model is {'better' if low > 0 else 'worse'} than the packed one."
        if low == high:
            return "The two models gave the same answers."
        return f"The two cannot be told apart. If the project's model is worse, it is by at most {-low:.3f}."


@dataclass(frozen=True)
class CategoryChange:
    name: str
    f1: float
    packed_f1: float
    wanted: float  # scored queries that belong to it, as a mean over the judges


@dataclass(frozen=True)
class ChangedAnswer:
    text: str
    categories: tuple[str, ...]
    packed_categories: tuple[str, ...]
    people: tuple[str, ...] | None  # what any judge gave; None for a query that nobody has judged


@dataclass(frozen=True)
class Against:
    overall: Difference | None  # None where there is nothing to score against
    on_shared_categories: Difference | None  # on the queries that both lists can answer; None if those are all
    source: str  # "gold", "random sample", or what a score still needs
    gained: list[CategoryChange]  # the largest change first
    lost: list[CategoryChange]
    only_in_project: list[str]
    only_in_packed: list[str]
    changed_share: float  # of the pool's distinct queries, from a sample
    changed: list[ChangedAnswer]  # judged queries, then frequent ones


def compare_with_packed(trained: TrainedModel, snapshot: Snapshot, packed: Model) -> Against:
    try:
        test = held_out(snapshot)
        source = test.source
    except UserError as missing:
        test, source = None, str(missing)
    scored = np.empty(0, np.int64) if test is None else test.queries
    queries = np.concatenate([scored, _pool_queries(snapshot)])
    texts = trained.workspace.queries().texts(queries)
    names, columns = _joint_columns(snapshot.taxonomy, packed)
    ours, theirs = _widened(trained.indicators(queries), len(names)), np.zeros((len(queries), len(names)), bool)
    for row, prediction in zip(theirs, packed.predict(texts), strict=True):
        row[[columns[name] for name in prediction.categories]] = True

    listed, differs = len(trained.category_names), (ours != theirs).any(axis=1)
    is_shared = np.isin(np.arange(len(names)), list(columns.values())) & (np.arange(len(names)) < listed)
    unscored = Against(
        *(None, None, source, [], []),
        only_in_project=[names[column] for column in np.flatnonzero(~is_shared[:listed])],
        only_in_packed=names[listed:],
        changed_share=float(differs[len(scored) :].sum() / max(len(queries) - len(scored), 1)),
        changed=[
            ChangedAnswer(texts[row], _named(ours[row], names), _named(theirs[row], names), _said(test, row, names))
            for row in _shown(differs, len(scored))
        ],
    )
    if test is None:
        return unscored
    judges = {name: Judged(judge.rows, _widened(judge.truth, len(names))) for name, judge in test.judges.items()}
    test, both = replace(test, judges=judges), (ours[: len(scored)], theirs[: len(scored)])
    changes, seed = _category_changes(test, *both, names), snapshot.settings.seed
    shared = _within(test, is_shared) if unscored.only_in_project else None
    return replace(
        unscored,
        overall=_difference(test, *both, seed, differs.any()),
        on_shared_categories=_difference(shared, *both, seed, differs.any()) if shared else None,
        gained=[each for each in changes if each.f1 > each.packed_f1],
        lost=[each for each in changes if each.f1 < each.packed_f1],
    )


def _pool_queries(snapshot: Snapshot) -> np.ndarray:
    """The most frequent first. Queries that people have yet to answer blind are never shown with a model's answer."""
    drawn = snapshot.pool.sample(POOL_QUERIES, snapshot.settings.seed)
    drawn = drawn[~np.isin(drawn, list(snapshot.reserved))]
    return drawn[np.argsort(-snapshot.pool.counts[drawn], kind="stable")]


def _joint_columns(taxonomy: Taxonomy, packed: Model) -> tuple[list[str], dict[str, int]]:
    """The project's categories and then those that only the packed model has; and where each packed one lies.

    Renames and merges are followed, as in a label file.
    """
    names = list(taxonomy.names(taxonomy.active))
    place, columns = {category: column for column, category in enumerate(taxonomy.active)}, {}
    for name in packed.categories:
        if (category := taxonomy.ids_by_key.get(category_key(name))) is None:
            names.append(name)
        columns[name] = len(names) - 1 if category is None else place[taxonomy.follow(category)]
    return names, columns


def _difference(test: HeldOut, ours: np.ndarray, theirs: np.ndarray, seed: int, differ: bool) -> Difference:
    judges = list(test.judges.values())
    f1, packed_f1 = (metrics.weighted_f1(given, judges, test.weights) for given in (ours, theirs))
    interval = metrics.difference_interval(ours, theirs, judges, seed, test.weights) if differ else (0.0, 0.0)
    return Difference(f1, packed_f1, f1 - packed_f1, interval, len(set().union(*(judge.rows for judge in judges))))


def _within(test: HeldOut, is_shared: np.ndarray) -> HeldOut | None:
    """Without the judgements that name any other category."""
    kept = {name: ~judge.truth[:, ~is_shared].any(axis=1) for name, judge in test.judges.items()}
    judges = {
        name: Judged(judge.rows[kept[name]], judge.truth[kept[name]])
        for name, judge in test.judges.items()
        if kept[name].any()
    }
    return replace(test, judges=judges) if judges else None


def _category_changes(test: HeldOut, ours: np.ndarray, theirs: np.ndarray, names: list[str]) -> list[CategoryChange]:
    """By the change in F1 times the category's size, so that one query in a tiny category does not lead."""
    judges = list(test.judges.values())
    now, before = (metrics.category_tallies(given, judges).T for given in (ours, theirs))
    changes = [
        CategoryChange(name, metrics.score_of(*tally).f1, metrics.score_of(*packed_tally).f1, float(tally[2]))
        for name, tally, packed_tally in zip(names, now, before, strict=True)
    ]
    return sorted(changes, key=lambda each: -abs(each.f1 - each.packed_f1) * each.wanted)


def _shown(differs: np.ndarray, scored: int) -> list[int]:
    """Judged queries get half of the places, and either kind takes those that the other leaves."""
    rows = np.flatnonzero(differs)
    judged, others = rows[rows < scored], rows[rows >= scored]
    places = max(CHANGES_SHOWN // 2, CHANGES_SHOWN - len(others))
    judged = judged[:: max(len(judged) // places, 1)][:places]  # a gold file may be sorted by category
    return [*judged.tolist(), *others.tolist()][:CHANGES_SHOWN]


def _said(test: HeldOut | None, row: int, names: list[str]) -> tuple[str, ...] | None:
    given = [truth for judge in (test.judges.values() if test else ()) for truth in judge.truth[judge.rows == row]]
    return _named(np.any(given, axis=0), names) if given else None


def _named(indicators: np.ndarray, names: list[str]) -> tuple[str, ...]:
    return tuple(names[column] for column in np.flatnonzero(indicators))


def _widened(indicators: np.ndarray, categories: int) -> np.ndarray:
    return np.pad(indicators, [(0, 0), (0, categories - indicators.shape[1])])
