"""Tf-idf of a text's character 2-4-grams, words and word pairs, from its code points. Terms are only hashed."""

import re
from functools import cache

import numpy as np
from onnx import TensorProto

from pipeline.model.encoders.nodes import integers
from pipeline.model.graphs.building import Graph
from pipeline.model.space import TERM_BUCKETS, TermWeights
from pipeline.numerics.words import SEPARATORS, SIGNS

# Arbitrary, and small enough that no product with a code point or a hash overflows.
FACTORS = integers(387_420_499, 1_162_261_523, 2_654_435_761, 3_266_489_917, 668_265_263, 374_761_393)
PADDING, SPACE, ZERO, ONE = (np.int64(value) for value in (TERM_BUCKETS, ord(" "), 0, 1))
SEPARATOR, LETTER, SIGN = np.arange(3, dtype=np.int32)
LAST_LISTED = 0x20000  # a Chinese character, which stands for all the code points after it


def tfidf(graph: Graph, weights: TermWeights) -> tuple[str, str]:
    """Each text's distinct terms, and their weights at unit length. Padding has a weight of zero."""
    characters = graph.as_integer(graph.input("characters", TensorProto.INT32, "length"))
    grams, words = _hashed_terms(graph, graph("Pad", characters, integers(0, 1, 0, 4)))
    idf = graph.by_term(weights.terms, weights.idf, np.float32(weights.rare_idf))
    terms, values = [], []
    for kind in (grams, words) if weights.character_grams else (words,):  # each kind gets an equal say
        distinct, counts = _counted(graph, graph("Concat", *kind, axis=1))
        terms.append(distinct)
        values.append(graph.unit_rows(graph("Mul", counts, graph("Gather", idf, distinct))))
    return graph("Concat", *terms, axis=1), graph.unit_rows(graph("Concat", *values, axis=1))


def _hashed_terms(graph: Graph, characters: str) -> tuple[list[str], list[str]]:
    """The grams within words, which count a space at each end; and the words and pairs.

    A graph has no dictionary, so each Chinese character is a word, like each emoji. Its only gram is itself.
    """
    codes = graph("Min", characters, np.int64(LAST_LISTED))
    in_word = graph("Gather", _kinds() == LETTER, codes)
    is_sign = graph("Gather", _kinds() == SIGN, graph.columns(codes, 1, -3))
    spaced = graph("Where", in_word, characters, SPACE)
    first, second, third = (graph.columns(in_word, place, place - 4) for place in range(3))
    parts = [graph("Mul", graph.columns(spaced, place, place - 4), FACTORS[place]) for place in range(4)]
    two = graph("Add", parts[0], parts[1])
    three = graph("Add", two, parts[2])
    is_counted = graph("Or", second, is_sign)
    sign = graph("Mul", graph.columns(characters, 1, -3), FACTORS[1])
    grams = [
        _hash(graph, two, graph("Or", first, second)),
        _hash(graph, graph("Where", is_sign, sign, three), is_counted),
        _hash(graph, graph("Add", three, parts[3]), graph("And", second, third)),
    ]
    # A word is known by the sum of the squares of its 3-grams' hashes. Without squaring, anagrams would be equal.
    squares = graph("Where", is_counted, graph("Add", graph("Mul", grams[1], grams[1]), ONE), ZERO)
    starts = graph("Or", is_sign, graph("And", second, graph("Not", first)))
    word_number = graph("CumSum", graph.as_integer(starts), ONE)
    sums = _grouped(graph, squares, word_number, ZERO, "add", spare=2)
    word, following = graph.columns(sums, 1, -1), graph.columns(sums, 2)
    pair = (
        graph("Mul", graph("Mod", each, PADDING), FACTORS[4 + place]) for place, each in enumerate([word, following])
    )
    words = [
        _hash(graph, word, graph("Greater", word, ZERO)),
        _hash(graph, graph("Add", *pair), graph("Greater", following, ZERO)),
    ]
    return grams, words


@cache
def _kinds() -> np.ndarray:
    """What each code point is."""
    every = np.arange(LAST_LISTED + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(len(every), LETTER)
    for kind, members in ((SEPARATOR, SEPARATORS), (SIGN, SIGNS)):
        for run in re.finditer(f"[{members}]+", every):
            kinds[run.start() : run.end()] = kind
    return kinds


def _hash(graph: Graph, value: str, is_term: str) -> str:
    return graph("Where", is_term, graph("Mod", value, PADDING), PADDING)


def _counted(graph: Graph, terms: str) -> tuple[str, str]:
    """The distinct terms of each row, and how often each occurs."""
    ordered = graph.largest(terms, graph("Shape", terms, start=1), largest=0)[0]
    previous = graph("Pad", graph.columns(ordered, 0, -1), integers(0, 1, 0, 0), np.int64(-1))
    run = graph("CumSum", graph.as_integer(graph("Greater", ordered, previous)), ONE)
    ones = graph.filled(graph("Shape", terms), np.float32(1))
    return _grouped(graph, ordered, run, PADDING, "min"), _grouped(graph, ones, run, np.float32(0), "add")


def _grouped(graph: Graph, values: str, groups: str, start: np.generic, reduction: str, spare: int = 0) -> str:
    """Each row's values, reduced into a column for each group number, and `spare` columns more."""
    width = graph("Add", graph("Reshape", graph("ReduceMax", groups), integers(1)), np.int64(1 + spare))
    empty = graph.filled(graph("Concat", graph("Shape", values, end=1), width, axis=0), start)
    return graph("ScatterElements", empty, groups, values, axis=1, reduction=reduction)
