"""How tight each cluster is, by CLUTO's statistics, and how well it agrees with people's labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from pipeline.numerics.vectors import Rows, all_dots, cluster_sums, paired_dots, squared_lengths

SAMPLED_ROWS = 2000
# The least score for each word, set on web queries and Banking77. k-means on pure noise scores about 0.1.
TIGHTNESS = {"tight": 0.9, "moderate": 0.65, "loose": 0.2}
LIKE_RANDOM = "close to random"
SINGLE = "a single query"


@dataclass(frozen=True)
class ClusterQuality:
    """One entry per cluster. A statistic with nothing to average over is zero."""

    size: np.ndarray
    isim: np.ndarray  # Mean cosine between members, self-pairs included.
    isdev: np.ndarray  # Standard deviation of the members' own means.
    esim: np.ndarray  # Mean cosine between members and all other rows.
    esdev: np.ndarray
    i2: np.ndarray  # Length of the members' sum. These add up to the criterion.
    random_isim: np.ndarray  # The ISim expected of a random group of this size.
    tightness_score: np.ndarray  # Zero for a random group of any size; about one and above for a single topic.
    tightness: list[str]


@dataclass(frozen=True)
class LabelMix:
    """One entry per cluster. Purity and entropy are NaN where no member is labelled."""

    labelled: np.ndarray
    distinct_labels: np.ndarray
    purity: np.ndarray
    entropy: np.ndarray

    @property
    def overall_purity(self) -> float:
        return self._overall(self.purity)

    @property
    def overall_entropy(self) -> float:
        return self._overall(self.entropy)

    def _overall(self, values: np.ndarray) -> float:
        return float(np.nansum(values * self.labelled) / self.labelled.sum()) if self.labelled.any() else np.nan


def cluster_quality(rows: Rows, assignment: np.ndarray, cluster_count: int) -> ClusterQuality:
    """Statistics of unit-length rows, in time linear in their number."""
    count, size = len(assignment), np.bincount(assignment, minlength=cluster_count)
    sums = cluster_sums(rows, assignment, cluster_count)
    to_own = paired_dots(rows, sums, assignment).astype(np.float64)
    to_all = (rows @ sums.sum(axis=0)).astype(np.float64)
    isim, isdev = _mean_and_deviation(to_own / size[assignment], assignment, size)
    esim, esdev = _mean_and_deviation(_ratio(to_all - to_own, count - size[assignment]), assignment, size)

    # Self-pairs flatter small groups, so clusters are compared with random ones on pairs of different rows.
    to_self = squared_lengths(rows).astype(np.float64)
    random_pair = _ratio((to_all - to_self).sum(), count * (count - 1))
    own_pair = _ratio(np.bincount(assignment, to_own - to_self, cluster_count), size * (size - 1))
    excess = np.where(size > 1, own_pair - random_pair, 0)
    random_isim = _ratio(_ratio(to_self.sum(), count) + (size - 1) * random_pair, size)
    # Nearly any cluster beats chance, so the score is the size of the excess, not its significance. It is the geometric
    # mean of two scales, since each fails alone: the spread of random pairs is tiny for sparse rows, and the distance
    # from a random pair to identical rows is out of their reach.
    score = _ratio(excess, np.sqrt(_pair_deviation(rows) * max(1 - float(random_pair), 0)))
    words = [_tightness(*figures) for figures in zip(size, score, strict=True)]
    i2 = np.sqrt(squared_lengths(sums))
    return ClusterQuality(size, isim, isdev, esim, esdev, i2, random_isim, score, words)


def label_mix(assignment: np.ndarray, labels: Rows, cluster_count: int) -> LabelMix:
    """`assignment` (m,) and `labels` (m, categories; true or false) cover the labelled rows only.

    A row with several categories counts under the one that is commonest in its cluster, and rows with none form a
    class of their own. So purity is the share that carries the commonest category, members that all share a category
    have entropy zero, and with one label a row both are CLUTO's. Entropy is divided by log(classes in use).
    """
    indicators = np.asarray(
        labels if isinstance(labels, np.ndarray) else sparse.csr_array(labels).toarray(), dtype=bool
    )
    classes = np.column_stack([indicators, ~indicators.any(axis=1)])
    carriers = cluster_sums(classes.astype(np.float32), assignment, cluster_count)
    counted = np.zeros(carriers.shape)
    np.add.at(counted, (assignment, (carriers[assignment] * classes).argmax(axis=1)), 1)
    labelled = np.bincount(assignment, minlength=cluster_count)
    shares = counted / np.where(labelled > 0, labelled, np.nan)[:, None]
    entropy = special.entr(shares).sum(axis=1) / np.log(max(classes.any(axis=0).sum(), 2))
    return LabelMix(labelled, np.count_nonzero(carriers[:, :-1], axis=1), shares.max(axis=1), entropy)


def _tightness(size: int, score: float) -> str:
    if size == 1:
        return SINGLE
    return next((word for word, least in TIGHTNESS.items() if score >= least), LIKE_RANDOM)


def _pair_deviation(rows: Rows) -> float:
    """The standard deviation of the cosine of two different rows, from a fixed sample."""
    sample = rows[np.random.default_rng(0).permutation(rows.shape[0])[:SAMPLED_ROWS]]
    cosines = all_dots(sample, sample)
    return float(cosines[~np.eye(len(cosines), dtype=bool)].std()) if len(cosines) > 1 else 0.0


def _mean_and_deviation(values: np.ndarray, assignment: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = _ratio(np.bincount(assignment, values, len(size)), size)
    return mean, np.sqrt(_ratio(np.bincount(assignment, (values - mean[assignment]) ** 2, len(size)), size))


def _ratio(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """top / bottom, or zero where the bottom is zero but for rounding."""
    return top / np.where(np.greater(bottom, 1e-5), bottom, np.inf)
