from dataclasses import replace

import numpy as np
import pytest

from pipeline.labelling.candidates import Candidates
from pipeline.labelling.strategies import STRATEGIES, pick_adaptive, pick_prototypes
from pipeline.numerics.vectors import centrality, unit_rows

TOPICS, EACH = 8, 200
TOPIC = np.repeat(np.arange(TOPICS), EACH)


def candidates(covered=(), seed=0, examples=0, probabilities=None):
    rng = np.random.default_rng(0)
    rows = unit_rows(np.eye(TOPICS, 20)[TOPIC] + rng.normal(size=(len(TOPIC), 20)) / 20)
    is_covered = np.isin(np.arange(len(rows)), covered)
    chances = rng.dirichlet(np.ones(TOPICS), len(rows)) if probabilities is None else probabilities
    counts = np.broadcast_to(examples, TOPICS)
    return Candidates(rows, ~is_covered, is_covered, counts, lambda: chances, seed)


@pytest.mark.parametrize("examples", [0, 20])
@pytest.mark.parametrize("count", [1, 25, 5000])
@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_gives_distinct_open_rows_and_repeats_itself(name, count, examples):
    offered = candidates(covered=range(0, 1600, 2), examples=examples)
    picked = STRATEGIES[name](offered, count).tolist()
    assert len(set(picked)) == len(picked) == min(count, 800)
    assert offered.is_open[picked].all()
    assert STRATEGIES[name](offered, count).tolist() == picked


@pytest.mark.parametrize("examples", [0, 20])
@pytest.mark.parametrize("name", STRATEGIES)
def test_nothing_is_picked_when_nothing_is_open(name, examples):
    assert not len(STRATEGIES[name](candidates(covered=range(1600), examples=examples), 5))


def test_prototypes_cover_the_topics_that_labels_do_not():
    assert sorted(TOPIC[pick_prototypes(candidates(covered=[0, EACH, 2 * EACH]), 5)]) == [3, 4, 5, 6, 7]


def test_doubtful_topics_are_asked_about():
    chances = np.eye(TOPICS)[TOPIC]
    chances[TOPIC >= 4] = [0.5, 0.5, 0, 0, 0, 0, 0, 0]
    assert (TOPIC[pick_adaptive(candidates(examples=20, probabilities=chances), 10)] >= 4).all()


def test_a_category_with_no_example_is_sought():
    chances = np.tile([0.5, 0.5, 0, 0, 0, 0, 0, 0], (len(TOPIC), 1))
    chances[1234] = np.eye(TOPICS)[7]
    assert 1234 in pick_adaptive(candidates(examples=[20] * 7 + [0], probabilities=chances), 10)


def test_the_first_picks_go_to_topics_that_the_names_leave_in_doubt():
    chances = np.eye(TOPICS)[TOPIC]
    chances[TOPIC >= 5] = [0.5, 0.5, 0, 0, 0, 0, 0, 0]
    assert sorted(TOPIC[pick_adaptive(candidates(probabilities=chances), 6)[:3]]) == [5, 6, 7]


def test_with_several_labels_a_query_doubt_about_rare_categories_comes_first():
    chances = np.eye(TOPICS)[TOPIC] / 2
    picked = pick_adaptive(
        candidates(
            examples=[100] * 6 + [1, 1], probabilities=chances + np.random.default_rng(0).random(chances.shape) / 1000
        ),
        8,
    )
    assert sorted(set(TOPIC[picked[:4]])) == [6, 7]


def test_a_prototype_is_the_most_central_open_member_of_its_cluster():
    ranked = np.argsort(-centrality(candidates().rows, TOPIC)).tolist()
    first, second = (
        [[row for row in ranked if TOPIC[row] == topic][place] for topic in range(TOPICS)] for place in (0, 1)
    )
    assert sorted(pick_prototypes(candidates(), TOPICS)) == first
    closed = replace(candidates(), is_open=~np.isin(np.arange(len(TOPIC)), first))
    assert sorted(pick_prototypes(closed, TOPICS)) == second
