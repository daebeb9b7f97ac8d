"""Each category's share of the traffic, corrected for the model's errors, with a 95% interval."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from pipeline.clusters.discovery.new_topics import new_topics
from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.traffic.correction import Correction, fit_correction, sharpened, spreads_of
from pipeline.evaluation.traffic.evidence import LABELS_TO_HALVE_NONE, Evidence
from pipeline.evaluation.traffic.groups import Groups
from pipeline.evaluation.traffic.new_traffic import NewTraffic
from pipeline.evaluation.traffic.totals import estimate_totals
from pipeline.normalise import LEVEL_SEPARATOR
from pipeline.numerics.metrics import Z_95
from pipeline.training.stage import TrainedModel

NONE = "(none)"
BEYOND_THE_ENCODED = 5000  # queries that are scored for their counts
DRIVERS, DRIVERS_AMONG = 3, 1000
MOST_SURE = 0.999  # the chances of a parent's categories may add up to more
NONE_SPREAD = 1.0  # added to that of a category, until people have labelled the log itself
Leaders = dict[tuple[int, int, bool], tuple[str, ...]]


@dataclass(frozen=True)
class Share:
    """Fractions of the traffic. The change is against the period before, where there is one."""

    category: str
    share: float
    low: float
    high: float
    group: str | None = None
    change: float | None = None
    change_low: float | None = None
    change_high: float | None = None
    largest: tuple[str, ...] = ()  # its most frequent queries
    drivers: tuple[str, ...] = ()  # the queries that moved most in the direction of a clear change

    @property
    def has_changed(self) -> bool:
        """Whether the change's interval leaves out zero."""
        return (self.change_low or 0) > 0 or (self.change_high or 0) < 0


@dataclass(frozen=True)
class Shares:
    """A query counts for each of its categories, so shares can add up to more than one."""

    rows: list[Share]  # by group, and within each the categories that are largest overall first
    by: str | None
    checked: float  # the share of the traffic that people have answered, which counts exactly
    sample: int  # answers on the random sample, which correct the rest
    sample_behind: int  # answers that it needs to speak for the latest imports too
    in_new_topics: float  # the share of the traffic in topics that are newer than most labels, and have no category

    def __iter__(self) -> Iterator[Share]:
        return iter(self.rows)


def traffic_shares(
    model: TrainedModel, snapshot: Snapshot, groups: Groups, by: str | None = None, level: int | None = None
) -> Shares:
    """Without `by`, `groups` is the whole traffic. `level` rolls categories up to that depth."""
    evidence, totals = Evidence(model, snapshot), groups.counts.sum(axis=0)
    names, parents = _rolled_up(model.category_names, level)
    sums = _estimate(evidence, groups, parents)
    now, changes = slice(1, 1 + len(totals)), slice(1 + len(totals), None)
    shares = sums.shares(now)
    moves = sums.changes(changes, shares[: groups.periods, :, 0], totals[: groups.periods])
    order, rows = np.argsort(-sums.middle[0], kind="stable").tolist(), []
    for place, group in enumerate(groups.names):
        for column in order:
            share, low, high = shares[place, column].tolist()
            largest = sums.leaders.get((now.start + place, column, True), ())
            row = Share(names[column], share, low, high, group if by else None, largest=largest)
            if 0 < place < groups.periods:
                change, low, high = moves[place - 1, column].tolist()
                drivers = sums.leaders.get((changes.start + place - 1, column, change > 0), ()) * (low * high > 0)
                row = replace(row, change=change, change_low=low, change_high=high, drivers=drivers)
            rows.append(row)
    sample = evidence.sample
    return Shares(rows, by, float(sums.checked[0]), len(sample.queries), sample.behind, sums.in_new_topics)


@dataclass(frozen=True)
class _Estimates:
    """Arrays are (sums, categories), in the order of `_sums`."""

    exact: np.ndarray  # the part that people have answered
    middle: np.ndarray
    below: np.ndarray
    above: np.ndarray
    checked: np.ndarray  # (sums,)
    leaders: Leaders
    in_new_topics: float

    def shares(self, sums: slice) -> np.ndarray:
        """(sums, categories, 3): the estimate and its interval, within what the answers leave possible."""
        least, most = self.exact[sums], self.exact[sums] + 1 - self.checked[sums, None]
        figures = self.middle, self.middle - self.below, self.middle + self.above
        return np.stack([each[sums].clip(least, most).clip(0, 1) for each in figures], axis=2)

    def changes(self, sums: slice, shares: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """As `shares`, from the periods' shares and counts. Counts vary by chance even where nothing has changed."""
        noise = Z_95**2 * shares * (1 - shares) / totals[:, None]
        below, above = (np.sqrt(each[sums] ** 2 + noise[1:] + noise[:-1]) for each in (self.below, self.above))
        change = self.middle[sums]
        return np.stack([change, change - below, change + above], axis=2).clip(-1, 1)


def _estimate(evidence: Evidence, groups: Groups, parents: sparse.csr_array) -> _Estimates:
    snapshot, totals = evidence.snapshot, groups.counts.sum(axis=0)
    shares, sums = sparse.csr_array(groups.counts @ sparse.diags_array(1 / totals)), _sums(totals, groups.periods)
    answers = (evidence.truth(snapshot.labels.combined[each] for each in evidence.answered.tolist()) @ parents).sign()
    answered, scored = shares[evidence.answered] @ sums, evidence.scored(shares, BEYOND_THE_ENCODED, with_encoded=True)
    exact, checked, likeliest = (answered.T @ answers).toarray(), answered.sum(axis=0), [np.empty(0, np.int64)]
    weights, correction = scored.weights @ sums, _correction(evidence, groups, parents)
    topics = new_topics(evidence.model.workspace, evidence.model.snapshot)
    new = NewTraffic.empty(topics, topics.topic_of(evidence.model, scored.queries), weights, parents.shape[1])

    def chunks() -> Iterator[np.ndarray]:
        for chunk in evidence.chunks(scored.queries):
            rolled = _roll(evidence, chunk, parents)
            is_none = new.add(sum(map(len, likeliest)), correction.best(rolled))
            likeliest.append(np.where(is_none, parents.shape[1] - 1, rolled.argmax(axis=1)))
            yield rolled

    rest = new.applied(estimate_totals(weights, scored.chances, chunks(), correction))
    # A group too small for any of its queries to be scored is guessed to be typical, but could lie anywhere.
    typical = rest.estimate[0] / (weights[:, [0]].sum() or 1)
    middle = exact + rest.estimate + np.outer(scored.unreached @ sums, typical)
    unreached = (scored.unreached @ abs(sums))[:, None]
    guesses = sparse.eye_array(parents.shape[1], format="csr")[np.concatenate(likeliest)]
    queries, categories = np.concatenate([evidence.answered, scored.queries]), sparse.vstack([answers, guesses], "csr")
    leaders = _leaders(evidence.model, queries, sparse.csc_array(shares[queries] @ sums), categories)
    below, above = rest.below + unreached, rest.above + unreached
    return _Estimates(exact, middle, below, above, checked.clip(0, 1), leaders, new.share)


def _sums(totals: np.ndarray, periods: int) -> sparse.csr_array:
    """(groups, sums): the whole traffic, then each group, then each period less the one before."""
    each = sparse.eye_array(len(totals), format="csc")
    changes = each[:, 1 : max(periods, 1)] - each[:, : max(periods - 1, 0)]
    return sparse.hstack([sparse.csc_array(totals[:, None] / totals.sum()), each, changes], "csr")


def _rolled_up(categories: tuple[str, ...], level: int | None) -> tuple[list[str], sparse.csr_array]:
    """The names at that level, and (categories, names): which one each belongs to. "None" is last in both."""
    parents = [LEVEL_SEPARATOR.join(name.split(LEVEL_SEPARATOR)[:level]) for name in categories]
    column = {name: place for place, name in enumerate(dict.fromkeys(parents))}
    columns = [*map(column.__getitem__, parents), len(column)]
    return [*column, NONE], sparse.eye_array(len(column) + 1, dtype=np.float32, format="csr")[columns]


def _roll(evidence: Evidence, probabilities: np.ndarray, parents: sparse.csr_array) -> np.ndarray:
    if evidence.snapshot.settings.max_labels == 1:
        probabilities = sharpened(probabilities)
    return (probabilities @ parents).clip(max=MOST_SURE)


def _correction(evidence: Evidence, groups: Groups, parents: sparse.csr_array) -> Correction:
    snapshot, sample = evidence.model.snapshot, evidence.sample
    examples = evidence.truth(snapshot.training.values()).sum(axis=0) @ parents
    spreads = spreads_of(examples)
    spreads[-1] += NONE_SPREAD / (1 + evidence.labels_on_the_log / LABELS_TO_HALVE_NONE)
    truth = (evidence.truth(sample.answers) @ parents).sign().toarray()
    weights = evidence.sample_weights(groups.counts.sum(axis=1))
    probabilities = _roll(evidence, evidence.probabilities(sample.queries), parents)
    correction = fit_correction(probabilities, truth, weights, spreads).doubting(examples + truth.sum(axis=0))
    return correction.for_one_category(probabilities, weights) if snapshot.settings.max_labels == 1 else correction


def _leaders(
    model: TrainedModel, queries: np.ndarray, parts: sparse.csc_array, categories: sparse.csr_array
) -> Leaders:
    """The queries with the largest `parts`, (queries, sums): by sum, category, and whether the part is positive."""
    found: dict[tuple[int, int, bool], list[int]] = defaultdict(list)
    columns = np.split(categories.indices, categories.indptr[1:-1])
    for place, (start, end) in enumerate(pairwise(parts.indptr)):
        top = start + np.argsort(-abs(parts.data[start:end]), kind="stable")[:DRIVERS_AMONG]
        for row, part in zip(parts.indices[top].tolist(), parts.data[top].tolist(), strict=True):
            for column in columns[row].tolist():
                if part and len(leading := found[place, column, part > 0]) < DRIVERS:
                    leading.append(int(queries[row]))
    named = list({query for leading in found.values() for query in leading})
    texts = dict(zip(named, model.workspace.queries().texts(named), strict=True))
    return {key: tuple(map(texts.__getitem__, leading)) for key, leading in found.items()}
