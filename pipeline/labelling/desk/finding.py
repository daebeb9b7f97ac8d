"""Finding queries by their words, and those that may be labelled together."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pipeline.data.state.snapshot import Snapshot
from pipeline.normalise import query_key
from pipeline.numerics.arrow_arrays import to_mask
from pipeline.numerics.words import EMOJI_STYLES, spaced
from stores.queries import QueryTable

EMOJI_JOINER = "\N{ZERO WIDTH JOINER}"


@dataclass(frozen=True)
class Hit:
    query: int
    text: str
    count: int


@dataclass(frozen=True)
class Hits:
    first: list[Hit]
    total: int


def search_key(name: str) -> str:
    """Its letters and digits, without case or accents, as the picker in the browser compares them."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def containing(table: QueryTable, words: str) -> np.ndarray:
    """By query id: whether it holds every one of the words, in any letter case, and each emoji in any style."""
    wanted = spaced(re.sub(f"[{EMOJI_STYLES}]", "", query_key(words))).replace(EMOJI_JOINER, " ")
    found = np.ones(len(table), bool)
    for word in wanted.split() if len(table) else ():
        found &= to_mask(pc.match_substring(table.all_keys, word).combine_chunks())
    return found


def commonest_containing(snapshot: Snapshot, table: QueryTable, words: str) -> np.ndarray:
    queries = snapshot.pool.queries[containing(table, words)[snapshot.pool.queries]]
    return queries[np.argsort(-snapshot.pool.counts[queries], kind="stable")]


def unlabelled_among(snapshot: Snapshot, table: QueryTable, queries: np.ndarray, limit: int) -> Hits:
    """Leaves out gold and the random sample too."""
    queries = queries[snapshot.is_open(queries)]
    first = queries[:limit].tolist()
    texts = zip(first, table.texts(first), strict=True)
    return Hits([Hit(query, text, snapshot.pool.count(query)) for query, text in texts], len(queries))
