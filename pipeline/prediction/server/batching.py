"""Answers the small requests that wait at one moment together, which costs far less than one at a time."""

import asyncio
from collections.abc import Callable
from itertools import islice

from pipeline.model.caution import Caution
from pipeline.prediction.server.messages import Answer

Predict = Callable[[list[str], Caution], list[Answer]]

SMALL_TEXTS, SMALL_CHARACTERS = 8, 400


class Batcher:
    """No request waits for others to arrive: a batch is whatever came while the last one was being answered."""

    def __init__(self, predict: Predict) -> None:
        self._predict = predict
        self._waiting: dict[Caution, list[tuple[list[str], asyncio.Future[list[Answer]]]]] = {}
        self._large = asyncio.Lock()

    async def predict(self, texts: list[str], caution: Caution) -> list[Answer]:
        if len(texts) > SMALL_TEXTS or sum(map(len, texts)) > SMALL_CHARACTERS:
            async with self._large:  # one uses every core, and small requests should still get a share
                return await asyncio.to_thread(self._predict, texts, caution)
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        if caution not in self._waiting:
            loop.call_soon(self._answer_waiting, caution)
        self._waiting.setdefault(caution, []).append((texts, answer))
        return await answer

    def _answer_waiting(self, caution: Caution) -> None:
        """Runs in the event loop, since handing a millisecond of work to a thread costs more than it frees."""
        requests = [(texts, answer) for texts, answer in self._waiting.pop(caution) if not answer.cancelled()]
        try:
            predictions = iter(self._predict([text for texts, _ in requests for text in texts], caution))
        except Exception as error:
            for _, answer in requests:
                answer.set_exception(error)
        else:
            for texts, answer in requests:
                answer.set_result(list(islice(predictions, len(texts))))
