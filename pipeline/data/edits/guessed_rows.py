"""Finds the rows of a label file that are the model's guesses, as the project wrote them.

A person's own labels agree with the model on most rows, so a matching row proves nothing. First the file as a whole
must be one of the project's outputs.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.data.edits.incoming import Incoming
from pipeline.data.guesses import PROBABILITY_STEPS, Run, checksums_of, recorded_runs
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories
from pipeline.numerics.arrow_arrays import take

# Someone who changed more than this has been through the file, and so has checked the rows that they left.
FEW_CHANGES, SHARE_CHANGED = 3, 0.1
SHARE_OF_A_WHOLE = 0.9
SHORTEST_STRETCH = 10
SHORTEST_EXCERPT, SHARE_CHANGED_IN_EXCERPT = 50, 0.01


@dataclass(frozen=True)
class Match:
    """Rows of a file beside one run. Each array has a value for each row."""

    run: Run
    places: np.ndarray  # in the run, or -1
    same: np.ndarray  # whether the row has the run's guess

    @property
    def changed(self) -> np.ndarray:
        return (self.places >= 0) & ~self.same


def marked_guesses(project: Path, taxonomy: Taxonomy, file: Incoming) -> set[int]:
    """Of the rows that a file marks as the model's, the positions of all but those that a person has changed.

    Another model's guesses differ from ours as well, so changes count only where the probabilities show our run.
    """
    guessed = file.guessed
    rows, probabilities = np.array(list(guessed), np.int64), np.array(list(guessed.values()), float)
    for match in _matches(project, taxonomy, file, rows):
        stated = ~np.isnan(probabilities)
        written = match.run.probabilities[match.places[stated]] / PROBABILITY_STEPS
        agree = (match.places[stated] >= 0) & (abs(written - probabilities[stated]) < 0.5 / PROBABILITY_STEPS)
        if agree.any() and agree.mean() >= SHARE_OF_A_WHOLE:
            return set(rows[~match.changed].tolist())
    return set(guessed)


def unmarked_guesses(project: Path, taxonomy: Taxonomy, file: Incoming, by_people: Collection[int]) -> set[int]:
    """The positions of the unchanged guesses in a file with no marks. `by_people` repeat answers that people gave."""
    rows = np.setdiff1d(np.arange(len(file.keys)), list(by_people))
    sources = (each for each in _matches(project, taxonomy, file, rows) if _is_source(each, file.reading.name))
    best = max(sources, key=lambda each: each.same.sum(), default=None)
    if best is None:
        return set()
    return set(rows[best.same if best.run.is_whole else ~best.changed].tolist())


def _matches(project: Path, taxonomy: Taxonomy, file: Incoming, rows: np.ndarray) -> Iterator[Match]:
    """With each run that shares a query with these rows, the newest first."""
    numbers: dict[Categories | None, int] = {}

    def numbered(answers: Iterable[Categories]) -> np.ndarray:
        current = {answer: numbers.setdefault(taxonomy.current(answer), len(numbers)) for answer in set(answers)}
        return np.array([current[answer] for answer in answers], np.int64)

    said = {answer.query: answer.categories for answer in file.answers}
    checksums = checksums_of(take(file.keys, rows).to_pylist())
    # A guess of no category is written as a query alone. Pairs are compared, since a few queries share a checksum.
    pairs = checksums.astype(np.int64) << 31 | numbered([said.get(row) or () for row in rows.tolist()])
    for run in recorded_runs(project):
        distinct, first = np.unique(run.checksums, return_index=True)
        if (known := np.isin(checksums, distinct)).any():
            places = np.where(known, first[np.searchsorted(distinct, checksums).clip(max=len(first) - 1)], -1)
            written = run.checksums.astype(np.int64) << 31 | numbered(run.answers)[run.choices]
            yield Match(run, places, np.isin(pairs, written))


def _is_source(match: Match, name: str) -> bool:
    """Whether the file is the run's output: by its name, or as all or a part of it with few changes."""
    same, changed, places = match.same.sum(), match.changed.sum(), match.places[match.places >= 0]
    if name == match.run.name:
        return bool(same)
    if same >= SHORTEST_EXCERPT and changed <= SHARE_CHANGED_IN_EXCERPT * len(places):
        return True
    written = np.sort(np.unique(match.run.checksums, return_index=True)[1])
    share = SHARE_OF_A_WHOLE if len(places) < SHORTEST_EXCERPT else 0.5
    is_most = len(places) >= share * len(written) and 2 * len(places) > len(match.places)
    is_stretch = len(places) >= SHORTEST_STRETCH and np.median(np.diff(np.searchsorted(written, places))) == 1
    return bool((is_most or is_stretch) and changed < same and changed <= max(FEW_CHANGES, SHARE_CHANGED * len(places)))
