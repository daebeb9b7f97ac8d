"""How long work tells people where it is."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

Progress = Callable[[str, int, int], None]  # the task, the units done, the units in all (0 if unknown)


def silent(task: str, done: int, total: int) -> None:
    """The default for programs."""


class ProgressBars:
    """One bar for each task, on standard error."""

    def __init__(self) -> None:
        self._task = ""
        self._bar: Any = None

    def __call__(self, task: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if task != self._task or self._bar is None:
            self.close()
            # A log file gets a line now and then, where a terminal gets ten a second.
            interval = 0.1 if sys.stderr.isatty() else 10
            self._task, self._bar = task, tqdm(desc=task, total=total or None, mininterval=interval, unit="")
        self._bar.update(done - self._bar.n)
        if total and done >= total:
            self.close()

    def __enter__(self) -> "ProgressBars":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def in_chunks(progress: Progress, task: str, total: int, size: int) -> Iterator[slice]:
    """Slices that cover `total` rows, reporting each one as it is finished."""
    for start in range(0, total, size):
        progress(task, start, total)
        yield slice(start, start + size)
    if total:
        progress(task, total, total)
