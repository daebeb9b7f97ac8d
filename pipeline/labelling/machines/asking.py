"""Asks about a few things in each request, and about fewer where a reply fails."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from pipeline.errors import UserError
from pipeline.labelling.machines.chat import BadReply, NoReply

T = TypeVar("T")
UNUSABLE = "the reply held no usable answer"
# So many failures in a row end a run. Halving a request down to one bad query takes five.
PATIENCE = {BadReply: 12, NoReply: 2}


class Asking(Generic[T]):
    """`attempt` makes one request, keeps what it gave, and returns the items that are still unanswered."""

    def __init__(self, attempt: Callable[[Sequence[T]], Sequence[T]]) -> None:
        self.failed: list[tuple[T, str]] = []  # with the reasons
        self.last_failure = ""
        self._attempt = attempt
        self._in_a_row: list[type[Exception]] = []
        self._stopping = threading.Event()

    def ask(self, requests: Sequence[Sequence[T]], parallel: int = 1) -> None:
        """Raises a UserError when the endpoint keeps failing. Requests that are under way are kept even then."""
        if parallel == 1:  # without a thread, Ctrl-C does not wait for the endpoint
            for items in requests:
                self._ask(items)
            return
        with ThreadPoolExecutor(parallel) as threads:
            try:
                list(threads.map(self._ask, requests))
            except BaseException:
                self._stopping.set()
                raise

    def _ask(self, items: Sequence[T]) -> None:
        if not items or self._stopping.is_set():
            return
        try:
            left = self._attempt(items)
            if len(left) == len(items):
                raise BadReply(UNUSABLE)
        except (BadReply, NoReply) as failure:
            self._after(failure, items)
        else:
            self._in_a_row = []
            self._ask(left)

    def _after(self, failure: BadReply | NoReply, items: Sequence[T]) -> None:
        self._in_a_row.append(type(failure))
        self.last_failure = str(failure)
        if self._in_a_row.count(type(failure)) >= PATIENCE[type(failure)]:
            self._stopping.set()
            raise UserError(f"Stopped, because requests keep failing: {failure}. Check the endpoint and the model.")
        if isinstance(failure, NoReply) or len(items) == 1:
            self.failed += [(item, str(failure)) for item in items]
        else:
            self._ask(items[: len(items) // 2])
            self._ask(items[len(items) // 2 :])
