import numpy as np
import pytest

from pipeline.clusters.terms import tree_terms
from pipeline.numerics.terms import count_words
from pipeline.numerics.tfidf import tfidf

GROUPS = [
    ["new york hotels", "new york hotel", "new york pizza", "new york"],
    ["cheap hotels", "cheap flights", "cheap pizza"],
    ["dog food", "dog breeds", "cheap dog beds"],
]
MERGES = np.array([[0, 1], [3, 2]])


def counted(groups):
    return count_words(sum(groups, [])), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


@pytest.mark.parametrize(("node", "clusters"), [(0, [0]), (1, [1]), (2, [2]), (3, [0, 1])])
def test_shares_match_brute_force(node, clusters):
    words, assignment = counted(GROUPS)
    rows, inside, terms = tfidf(words).toarray(), np.isin(assignment, clusters), np.array(words.terms.to_pylist())
    own, rest = (total / np.linalg.norm(total) for total in (rows[inside].sum(axis=0), rows[~inside].sum(axis=0)))
    distance = (own - rest) ** 2 / ((own - rest) ** 2).sum()
    found = tree_terms(words, assignment, MERGES, top=100)[node]
    for shares, expected, listed in [
        (found.descriptive, own**2, own > 0),
        (found.discriminating, distance, own > rest),
    ]:
        assert dict(shares) == pytest.approx(dict(zip(terms[listed], expected[listed], strict=True)), abs=1e-5)
        assert [share for _, share in shares] == sorted(dict(shares).values(), reverse=True)


def test_the_tree_starts_with_the_clusters_and_ends_with_a_named_root():
    words, assignment = counted(GROUPS)
    nodes = tree_terms(words, assignment, MERGES)
    assert len(nodes) == 5
    assert "new york" in nodes[-1].name and nodes[-1].discriminating == []


def test_names_use_phrases_and_repeat_no_word():
    name = tree_terms(*counted(GROUPS), MERGES)[:3][0].name
    assert name.startswith("new york, ") and name.count("york") == name.count("hotel") == 1


def test_names_hold_stop_words_only_when_there_is_nothing_else():
    groups = [["how to knit", "how to sew", "how to bake"], ["the who"], ["???"]]
    names = [found.name for found in tree_terms(*counted(groups), MERGES)[:3]]
    assert names == ["bake, knit, sew", "the who", ""]
