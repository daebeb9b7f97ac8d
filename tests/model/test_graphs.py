"""The graphs against plain statements of what they compute."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.features.space import fit_space, unweighted_terms
from pipeline.features.views import Featurizer
from pipeline.model.space import FeatureSpace
from pipeline.model.words import WordRules
from pipeline.numerics.words import SEPARATORS, SIGNS
from pipeline.training.stage import load_model

UNWEIGHTED = Featurizer(FeatureSpace([], None, unweighted_terms(WordRules())))


def cosine(left, right):
    lengths = np.linalg.norm(list(left.values())) * np.linalg.norm(list(right.values()))
    return sum(left[term] * right[term] for term in left) / (lengths or 1)


def terms_of(text):
    words, signs = re.findall(f"[{SIGNS}]|[^{SIGNS}{SEPARATORS}]+", text), re.findall(f"[{SIGNS}]", text)
    spelt = [word for word in words if word not in signs]
    grams = signs + [f" {word} "[i : i + n] for word in spelt for n in (2, 3, 4) for i in range(len(word) + 3 - n)]
    return Counter(grams), Counter([*words, *zip(words, words[1:], strict=False)])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab1 -_'é́हि東京𠮷😀🏽、\0", max_size=14), min_size=1, max_size=6))
def test_hashed_terms_have_the_cosines_of_the_terms_themselves(texts):
    rows = UNWEIGHTED.views(texts, []).lexical
    expected = [[np.mean(list(map(cosine, terms_of(one), terms_of(other)))) for other in texts] for one in texts]
    assert (rows @ rows.T).toarray() == pytest.approx(np.array(expected), abs=1e-5)


def test_a_long_text_has_unit_length_and_leaves_its_neighbours_alone():
    rows = UNWEIGHTED.views(["word " * 2000, "word"], []).lexical
    assert (rows**2).sum(axis=1) == pytest.approx(1)
    assert (rows[[1]] != UNWEIGHTED.views(["word"], []).lexical).nnz == 0


def test_common_terms_weigh_less_and_rare_ones_are_not_recorded():
    keys = ["red wine", "red car", "red sky", "red sea", "secret"]
    space = fit_space(keys, [], WordRules())
    common, rare, both = Featurizer(space).views(["red", "zebra", "red zebra"], []).lexical.toarray()
    assert both @ rare > both @ common
    assert np.isin(UNWEIGHTED.views(["secret"], []).lexical.indices, space.terms.terms).sum() == 2  # "re" and " s"


def test_stop_words_and_stems_apply():
    rules = WordRules(stop_words=True, stemming=True)
    rows = Featurizer(FeatureSpace([], None, unweighted_terms(rules))).views(["running of the shoes", "run shoe"], [])
    assert (rows.lexical[[0]] != rows.lexical[[1]]).nnz == 0


@pytest.mark.parametrize("changes", [{}, {"encoder": "none"}, {"max_labels": 1}, {"model": "naive-bayes"}])
def test_the_model_gives_the_answers_that_training_chose(demo, changes):
    demo.configure(**changes)
    for text in demo.select(30):
        demo.label(text, [])
    trained = load_model(demo.workspace, demo.workspace.snapshot())
    margins = trained.classifier.margins(trained.sample.views)
    expected, answers = trained.classifier.answers(trained.sample.views), trained.answers(trained.sample.queries)
    assert trained.scores(trained.sample.queries)[0] == pytest.approx(margins, abs=5e-3)
    assert answers.probabilities == pytest.approx(expected.probabilities, abs=5e-3)
    assert (answers.indicators(20) == expected.indicators(20)).all(axis=1).mean() > 0.99
