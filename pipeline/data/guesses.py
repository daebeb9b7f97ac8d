"""A record of the guesses that a project has written out, by which they are told from people's answers later.

Each run of `predict` leaves one small file. It holds no text, only a checksum of each query with its categories' ids.
"""

import hashlib
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories
from pipeline.errors import UserError
from pipeline.files.atomic import whole_file
from pipeline.files.records import PredictionBatch
from pipeline.normalise import query_key
from stores.codec import BadValueError, pack, unpack

FOLDER = "guesses.store"
SUFFIX = ".run"
MOST_ROWS = 5_000_000  # of one run, so that predicting stays in bounded memory
MOST_RUNS = 200
MOST_BYTES = 64_000_000
SPACES = bytes(code for code in range(128) if chr(code).isspace() and chr(code) != "\n")
PROBABILITY_STEPS = 10_000  # files hold four decimals


@dataclass(frozen=True)
class Run:
    """The model's rows of one output, in their order."""

    name: str  # of the file; empty for standard output
    checksums: np.ndarray
    choices: np.ndarray  # positions in `answers`
    probabilities: np.ndarray  # of each row's first category, in steps
    answers: list[Categories]
    is_whole: bool


class Recorder:
    def __init__(self, project: Path, taxonomy: Taxonomy, name: str) -> None:
        self._folder, self._taxonomy, self._name = project / FOLDER, taxonomy, name
        self._checksums: list[np.ndarray] = []
        self._choices: list[np.ndarray] = []
        self._probabilities: list[np.ndarray] = []
        self._answers: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self._rows = 0

    def watching(self, batches: Iterable[PredictionBatch]) -> Iterator[PredictionBatch]:
        answers = self._answers
        for batch in batches:
            if self._rows < MOST_ROWS and (guesses := [row for row in batch.predictions if not row.by_people]):
                self._checksums.append(checksums_of([row.text for row in guesses]))
                self._choices.append(np.array([answers[row.categories] for row in guesses], np.uint32))
                first = np.array([row.probabilities[0] if row.probabilities else 0 for row in guesses], float)
                self._probabilities.append((first * PROBABILITY_STEPS + 0.5).astype(np.uint16))
                self._rows += len(guesses)
            yield batch

    def save(self) -> None:
        """A project that cannot be written to keeps no record, and its predictions do not fail for that."""
        if not self._rows:
            return
        with suppress(OSError, UserError):
            ids = {name: self._taxonomy.origin(name) for name in set().union(*self._answers)}
            answers = [tuple(map(ids.__getitem__, names)) for names in self._answers]
            choices = np.concatenate(self._choices).astype(np.min_scalar_type(len(answers)))
            self._folder.mkdir(mode=0o700, exist_ok=True)
            rows = np.concatenate(self._checksums), choices, np.concatenate(self._probabilities)
            _write(self._folder, Run(self._name, *rows, answers, is_whole=self._rows < MOST_ROWS))
            _drop_oldest(self._folder)


def checksums_of(texts: Sequence[str]) -> np.ndarray:
    """Equal for spellings of one query. ASCII texts are normalised all at once, which is several times quicker."""
    if not texts:
        return np.empty(0, np.uint32)
    joined = "\n".join([text if text.isascii() else query_key(text) for text in texts])
    if joined.count("\n") >= len(texts):
        joined = "\n".join(map(query_key, texts))
    keys = joined.encode(errors="replace").lower().translate(None, SPACES).split(b"\n")
    return np.fromiter(map(zlib.crc32, keys), np.uint32, len(texts))


def recorded_runs(project: Path) -> Iterator[Run]:
    """The newest first."""
    return (run for path in run_files(project / FOLDER) if (run := _read(path)))


def run_files(folder: Path) -> list[Path]:
    """The newest first."""
    times = {}
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(FileNotFoundError):  # another command has just dropped it
            times[path] = path.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)


def forget_guesses(project: Path, texts: Sequence[str]) -> None:
    erased = checksums_of(texts)
    for path in run_files(project / FOLDER):
        if run := _read(path):
            kept = ~np.isin(run.checksums, erased)
            if kept.all():
                continue
            rows = run.checksums[kept], run.choices[kept], run.probabilities[kept]
            shutil.copystat(path, _write(path.parent, Run(run.name, *rows, run.answers, run.is_whole)))
        path.unlink()


def _read(path: Path) -> Run | None:
    with suppress(OSError, BadValueError):
        return unpack(path.read_bytes(), Run)
    return None


def _write(folder: Path, run: Run) -> Path:
    """Named by its content, so that the same predictions again take no more room."""
    content = pack(run)
    path = folder / (hashlib.sha1(content, usedforsecurity=False).hexdigest() + SUFFIX)
    with whole_file(path) as temporary:
        temporary.chmod(0o600)
        temporary.write_bytes(content)
    return path


def _drop_oldest(folder: Path) -> None:
    """Past the number of runs the smallest go, so that many one-line runs push out no large one."""
    sizes = {path: path.stat().st_size for path in run_files(folder)}
    newest, *earlier = sizes
    kept, room = set(sorted(earlier, key=lambda path: -sizes[path])[: MOST_RUNS - 1]), MOST_BYTES - sizes[newest]
    for path in earlier:
        room -= sizes[path] * (path in kept)
        if path not in kept or room < 0:
            path.unlink(missing_ok=True)
