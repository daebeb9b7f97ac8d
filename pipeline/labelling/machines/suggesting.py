"""`suggest`: has a language model answer the next picks, and stores each reply as it arrives."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.labelling.machines.asking import Asking
from pipeline.labelling.machines.chat import Chat, Prompt
from pipeline.labelling.machines.endpoint import Endpoint
from pipeline.labelling.machines.prompts import (
    Question,
    answers_in,
    in_requests,
    is_shortlisted,
    prompt_for,
    questions_on,
)
from pipeline.labelling.machines.rounds import as_if_right, left_to_ask, next_round, sample_to_ask
from pipeline.training.stage import load_model
from stores.machines import MachineBatch, append_batch

REPLY_TOKENS_PER_QUERY = 25
TASK = "Asking the language model"


@dataclass(frozen=True)
class SendingPlan:
    """What a run would send."""

    queries: int
    tokens: int  # about
    reply_tokens: int
    endpoint: Endpoint | None
    prompt: Prompt  # the first

    def __str__(self) -> str:
        key = self.endpoint and self.endpoint.key_variable
        where = f"{self.endpoint}, with {f'the key in {key}' if key else 'no key'}" if self.endpoint else "the endpoint"
        return (
            f"{self.queries:,} queries go to {where}. With them go categories, keywords and similar queries that "
            f"people have labelled: about {self.tokens:,} tokens, and about {self.reply_tokens:,} come back."
        )


@dataclass(frozen=True)
class Suggested:
    source: str
    answered: int
    failed: dict[str, int]  # queries, by the reason

    def __str__(self) -> str:
        reasons = "; ".join(f"{count:,} because {reason}" for reason, count in self.failed.items())
        left = f" Left unanswered, for a later run: {reasons}." if reasons else ""
        return f"Stored {self.answered:,} answers by {self.source}.{left}"


class SuggestRun:
    """Making one picks the first round, and sends nothing."""

    def __init__(self, workspace: Workspace, count: int, endpoint: Endpoint | None, source: str) -> None:
        if count < 1:
            raise UserError("The count must be at least 1.")
        self._workspace, self._source, self._answered = workspace, source, list[int]()
        self._snapshot = snapshot = snapshot_for_encoding(workspace)
        self._scratch = workspace.scratch()
        sample = sample_to_ask(snapshot, source, count)
        self._count = min(count, len(sample) + left_to_ask(snapshot, source))
        self._requests = self._round(snapshot, self._count - len(sample), (), sample)
        if not self._requests:
            raise UserError("No query is left to ask about. Add some with: protolabel import PROJECT --queries FILE")
        prompts = [prompt_for(questions, snapshot) for questions in self._requests]
        tokens = sum(each.tokens for each in prompts) * self._count / sum(map(len, self._requests))
        reply_tokens = REPLY_TOKENS_PER_QUERY * self._count
        self.plan = SendingPlan(self._count, int(round(tokens, -2)), reply_tokens, endpoint, prompts[0])

    def send(self, chat: Chat, parallel: int) -> Suggested:
        asking = Asking[Question](lambda questions: self._attempt(chat, questions))
        self._workspace.progress(TASK, 0, self._count)
        try:
            while self._requests:
                asking.ask(self._requests, parallel)
                failed = {question.query for question, _ in asking.failed}
                most = self._count - len(self._answered) - len(failed)
                self._snapshot = snapshot_for_encoding(self._workspace)
                self._requests = self._round(self._snapshot, most, failed)
        except UserError as error:
            raise UserError(f"{error} The {len(self._answered):,} answers so far are stored.") from None
        finally:
            self._workspace.progress(TASK, len(self._answered) or 1, len(self._answered) or 1)
        if not self._answered:
            raise UserError(f"No query was answered: {asking.last_failure}. Check the endpoint and the model.")
        return Suggested(self._source, len(self._answered), dict(Counter(reason for _, reason in asking.failed)))

    def _round(
        self, snapshot: Snapshot, most: int, failed: Collection[int], sample: Sequence[int] = ()
    ) -> list[list[Question]]:
        picking = as_if_right(snapshot, self._source)
        asked = {*failed, *sample, *self._answered, *snapshot.machines.of(self._source)}
        queries = [*sample, *(next_round(self._scratch, picking, most, asked) if most > 0 else ())]
        return in_requests(questions_on(queries, load_model(self._scratch, picking), snapshot)) if queries else []

    def _attempt(self, chat: Chat, questions: Sequence[Question]) -> list[Question]:
        snapshot = self._snapshot
        answers = answers_in(chat.ask(prompt_for(questions, snapshot)), questions, snapshot)
        if answers:
            known = len(snapshot.taxonomy.categories)
            batch = MachineBatch(self._source, time.time(), tuple(answers), known, is_shortlisted(snapshot))
            with self._workspace.work.write() as work:
                append_batch(work, batch)
                self._answered += [each.query for each in answers]
                self._workspace.progress(TASK, len(self._answered), self._count)
        answered = {each.query for each in answers}
        return [each for each in questions if each.query not in answered]


def suggest(
    workspace: Workspace, count: int, endpoint: Endpoint, parallel: int, announce: Callable[[SendingPlan], None]
) -> Suggested:
    """The model's name is the source's."""
    if parallel < 1:
        raise UserError("At least 1 request must run at a time.")
    with closing(Chat(endpoint)) as chat:
        with workspace.work.write():  # a read-only project is refused before anything is paid for
            pass
        run = SuggestRun(workspace, count, endpoint, endpoint.model)
        announce(run.plan)
        return run.send(chat, parallel)
