"""Counting words and word pairs by their spellings, for naming clusters and for exchanging files.

Strings are handled by Arrow's kernels, and anything slow is done once per distinct word, not once per occurrence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pipeline.numerics.arrow_arrays import from_integers, from_strings, take, to_integers
from pipeline.numerics.stop_words import STOP_WORDS
from pipeline.numerics.vectors import drop_unused_columns
from pipeline.numerics.words import SEPARATORS, spaced

BETWEEN_WORDS = f"[{SEPARATORS}]+"
SPACE = from_strings([" "])[0]
MISSING = from_integers(np.array([-1], dtype=np.int32))[0]


@dataclass(frozen=True)
class TermCounts:
    """matrix[i, j] is how often terms[j] occurs in text i, as float32. Terms are distinct, in no set order."""

    terms: pa.Array
    matrix: sparse.csr_array

    def take(self, rows: np.ndarray | Sequence[int] | slice) -> "TermCounts":
        """These rows, without the terms that none of them uses."""
        matrix, used = drop_unused_columns(self.matrix[rows])
        return TermCounts(take(self.terms, used), matrix)

    def aligned(self, vocabulary: pa.Array) -> sparse.csr_array:
        """The counts with one column per term of the vocabulary. Other terms are dropped."""
        if len(self.terms) < len(vocabulary):  # Hash the shorter list: one query must not pay for a million terms.
            found = _positions(vocabulary, self.terms)
            columns = np.full(len(self.terms), -1, dtype=np.int32)
            columns[found[found >= 0]] = np.flatnonzero(found >= 0)
        else:
            columns = _positions(self.terms, vocabulary)
        return _move_columns(self.matrix, columns, len(vocabulary))


def stack(parts: Sequence[TermCounts]) -> TermCounts:
    """The rows of all parts, in order, over the union of their terms."""
    if not parts:
        return count_words([])
    terms, columns = _distinct(pa.concat_arrays([part.terms.cast(pa.string()) for part in parts]))
    columns_by_part = np.split(columns, np.cumsum([len(part.terms) for part in parts])[:-1])
    moved = [
        _move_columns(part.matrix, places, len(terms)) for part, places in zip(parts, columns_by_part, strict=True)
    ]
    return TermCounts(terms, sparse.vstack(moved, format="csr"))


def count_words(texts: Sequence[str] | pa.Array, stop_words: bool = False, stem: bool = False) -> TermCounts:
    """Words and pairs of neighbouring words, of texts that are already lower case.

    Words are those of `words_in`. `stop_words` drops English stop words before pairs are formed;
    `stem` applies the English Snowball stemmer.
    """
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    strings = texts.cast(pa.string()) if isinstance(texts, pa.Array) else from_strings(texts)
    words, word_ids, rows = _find_words(strings, stop_words, stem)
    follows = np.flatnonzero(rows[1:] == rows[:-1])
    pairs, pair_ids = _distinct(from_integers(word_ids[follows].astype(np.int64) * len(words) + word_ids[follows + 1]))
    first, second = np.divmod(to_integers(pairs), max(len(words), 1))
    terms = pa.concat_arrays([words, pc.binary_join_element_wise(take(words, first), take(words, second), SPACE)])
    columns = np.concatenate([word_ids, pair_ids + len(words)])
    return TermCounts(terms, _tally(np.concatenate([rows, rows[follows]]), columns, (len(strings), len(terms))))


def _find_words(texts: pa.Array, stop_words: bool, stem: bool) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct words; then, for each occurrence in reading order, its word and its text."""
    # Splitting at spaces is far quicker than the regular expression, which then sees distinct chunks only.
    chunked = pc.ascii_split_whitespace(texts)
    chunks, chunk_ids = _distinct(chunked.flatten())
    pieces = _split_chunks(chunks)
    spellings, chunk_of_piece = pieces.flatten(), to_integers(pc.list_parent_indices(pieces))
    unwanted = from_strings(["", *(STOP_WORDS if stop_words else ())])
    kept = np.flatnonzero(_positions(spellings, unwanted) < 0)
    words, word_of_piece = _distinct(take(spellings, kept))
    if stem:
        words, stem_of_word = _distinct(_stems(words))
        word_of_piece = stem_of_word[word_of_piece]
    pieces_per_chunk = np.bincount(chunk_of_piece[kept], minlength=len(chunks)).astype(np.int32)
    first_piece = np.cumsum(pieces_per_chunk, dtype=np.int32) - pieces_per_chunk
    widths = pieces_per_chunk[chunk_ids]
    rows = np.repeat(to_integers(pc.list_parent_indices(chunked)).astype(np.int32), widths)
    return words, word_of_piece[_ranges(first_piece[chunk_ids], widths)], rows


def _split_chunks(chunks: pa.Array) -> pa.ListArray:
    if pc.all(pc.ascii_is_alnum(chunks)).as_py():  # Compiling the expression takes longer than counting one text.
        return pc.ascii_split_whitespace(chunks)
    is_wide = pc.invert(pc.string_is_ascii(chunks))
    if wide := chunks.filter(is_wide).to_pylist():
        chunks = pc.replace_with_mask(chunks, is_wide, from_strings(list(map(spaced, wide))))
    return pc.split_pattern_regex(chunks, BETWEEN_WORDS)


def _stems(words: pa.Array) -> pa.Array:
    import snowballstemmer  # Loads some thirty languages, so only on request.

    return from_strings(snowballstemmer.stemmer("english").stemWords(words.to_pylist()))


def _ranges(starts: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """range(start, start + width) for each pair, end to end."""
    offsets = np.cumsum(widths, dtype=np.int32) - widths
    return np.repeat(starts - offsets, widths) + np.arange(widths.sum(), dtype=np.int32)


def _distinct(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, and each value's position among them."""
    encoded = values.dictionary_encode()
    return encoded.dictionary, to_integers(encoded.indices)


def _positions(terms: pa.Array, vocabulary: pa.Array) -> np.ndarray:
    """Each term's position in the vocabulary, or -1."""
    return to_integers(pc.index_in(terms, value_set=vocabulary).fill_null(MISSING))


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    places = (rows.astype(np.int32, copy=False), columns)
    return sparse.csr_array((np.ones(len(rows), dtype=np.float32), places), shape=shape)


def _move_columns(matrix: sparse.csr_array, new_columns: np.ndarray, width: int) -> sparse.csr_array:
    """Column j becomes new_columns[j], or is dropped where that is -1."""
    columns = new_columns[matrix.indices]
    kept = columns >= 0
    indptr = np.concatenate([[0], np.cumsum(kept, dtype=np.int32)], dtype=np.int32)[matrix.indptr]
    moved = sparse.csr_array((matrix.data[kept], columns[kept], indptr), shape=(matrix.shape[0], width))
    moved.sort_indices()  # Sums over a row then round the same way whichever batch the text came in.
    return moved
