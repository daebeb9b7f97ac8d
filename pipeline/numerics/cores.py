"""Running independent pieces of array work on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")
PIECES_PER_CORE = 6


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """A piece for each core beats sharing each matrix product, since the steps between products run in parallel too."""
    if len(pieces) < 2:
        return [work(piece) for piece in pieces]
    with _blas().limit(limits=1, user_api="blas"):
        return map_on_threads(work, pieces)


def each_on_cores(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
    """As `map_on_cores`, where the results are too large to hold all at once."""
    step = PIECES_PER_CORE * usable_cores()
    for start in range(0, len(pieces), step):
        yield from map_on_cores(work, pieces[start : start + step])


def map_on_threads(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """For work that uses one core for each piece by itself, as our ONNX sessions do."""
    if len(pieces) < 2:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(usable_cores()) as threads:
        return list(threads.map(work, pieces))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
