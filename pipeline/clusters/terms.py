"""The terms that describe a cluster, those that set it apart, and a name made from them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pipeline.numerics.arrow_arrays import take, to_mask
from pipeline.numerics.stop_words import STOP_WORDS
from pipeline.numerics.terms import TermCounts
from pipeline.numerics.tfidf import tfidf
from pipeline.numerics.vectors import cluster_sums

NAME_TERMS = 3
NAME_CANDIDATES = 30
# A pair replaces one of its words in a name when it has this much of the word's share: "new york", not "york".
PHRASE_SHARE = 0.35
# A term this much weaker than the first would make a name misleading, not fuller.
MINOR_SHARE = 0.01
UNREADABLE = rf"^[a-z0-9]$|(^| )({'|'.join(sorted(STOP_WORDS))})( |$)"

Shares = list[tuple[str, float]]


@dataclass(frozen=True)
class ClusterTerms:
    """Terms with their shares, largest first, without stop words. Shares are CLUTO's, on tf-idf rows."""

    name: str  # Empty if the members hold no words.
    descriptive: Shares  # Of the similarity between members.
    discriminating: Shares  # Of the squared distance to the other rows' centroid; only terms that are heavier here.


def tree_terms(words: TermCounts, assignment: np.ndarray, merges: np.ndarray, top: int = 5) -> list[ClusterTerms]:
    """One entry per node of the tree: the k clusters, then the k - 1 merges. `words` is from `count_words`."""
    cluster_count = len(merges) + 1
    sums = leaves_under(merges) @ cluster_sums(tfidf(words), assignment, cluster_count)
    return _describe_all(words.terms, sums, cluster_count, top)


def leaves_under(merges: np.ndarray) -> sparse.csr_array:
    """(2k - 1, k): one where a cluster lies under a node. Multiplying by it turns cluster totals into node totals."""
    leaves = [[cluster] for cluster in range(len(merges) + 1)]
    for left, right in merges:
        leaves.append(leaves[left] + leaves[right])
    indptr = np.cumsum([0, *map(len, leaves)], dtype=np.int32)
    return sparse.csr_array((np.ones(indptr[-1], dtype=np.float32), np.concatenate(leaves, dtype=np.int32), indptr))


def _describe_all(terms: pa.Array, sums: sparse.csr_array, cluster_count: int, top: int) -> list[ClusterTerms]:
    """`sums` has a row per node, the clusters first."""
    total = sums[:cluster_count].astype(np.float64).sum(axis=0)
    total_square = total @ total
    readable = ~to_mask(pc.match_substring_regex(terms, UNREADABLE))
    described = []
    for start, stop in zip(sums.indptr[:-1], sums.indptr[1:], strict=True):
        columns, weights = sums.indices[start:stop], sums.data[start:stop].astype(np.float64)
        # A cluster made only of stop words is still better named by them than not at all.
        shown = readable[columns] if readable[columns].any() else np.ones(len(columns), dtype=bool)
        descriptive, discriminating = (
            _largest(terms, columns[shown], shares[shown], max(top, NAME_CANDIDATES))
            for shares in _shares(weights, total[columns], total_square)
        )
        described.append(ClusterTerms(_name(discriminating or descriptive), descriptive[:top], discriminating[:top]))
    return described


def _shares(inside: np.ndarray, total: np.ndarray, total_square: float) -> tuple[np.ndarray, np.ndarray]:
    """Descriptive and discriminating shares, from a node's weights and the whole pool's on the same terms."""
    centroid = inside / np.linalg.norm(inside)
    rest_square = total_square - total @ total + np.square(total - inside).sum()
    if rest_square < 0.5:  # Any non-zero row outside would add at least one: this is the root.
        return centroid**2, np.zeros_like(centroid)
    rest = (total - inside) / np.sqrt(rest_square)
    return centroid**2, np.maximum(centroid - rest, 0) ** 2 / max(2 - 2 * centroid @ rest, 1e-9)


def _largest(terms: pa.Array, columns: np.ndarray, shares: np.ndarray, count: int) -> Shares:
    best = np.argpartition(-shares, count)[:count] if len(shares) > count else np.arange(len(shares))
    best = best[shares[best] > 0]
    pairs = zip(take(terms, columns[best]).to_pylist(), shares[best].tolist(), strict=True)
    return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))


def _name(candidates: Shares) -> str:
    """The strongest terms, as phrases where the words go together, with no word twice."""
    chosen: list[str] = []
    used: set[str] = set()
    for term, share in candidates:
        if len(chosen) == NAME_TERMS or share < MINOR_SHARE * candidates[0][1]:
            break
        phrases = [pair for pair, own in candidates if own >= PHRASE_SHARE * share and term in _halves(pair)]
        for option in [*phrases, term]:
            singulars = [word.removesuffix("s") for word in option.split()]
            if used.isdisjoint(singulars) and len(set(singulars)) == len(singulars):
                chosen.append(option)
                used.update(singulars)
                break
    return ", ".join(chosen)


def _halves(term: str) -> list[str]:
    return term.split() if " " in term else []
