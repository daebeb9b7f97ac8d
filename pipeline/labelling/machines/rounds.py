"""Which queries a machine is asked, round by round."""

from collections.abc import Collection
from dataclasses import replace

from pipeline.data.machines.standing import MachineAnswers
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.labelling.picking import pick
from pipeline.labelling.queue import waiting_queries
from stores.records import Answer, Entry

SMALLEST_ROUND = 50
ROUND_SHARE = 0.5  # of the source's answers so far
SAMPLE_SHARE, ENOUGH_OF_THE_SAMPLE = 0.2, 100


def sample_to_ask(snapshot: Snapshot, source: str, count: int) -> list[int]:
    """The start of the random sample, so that people's answers there score the source too."""
    sample = [each for each in snapshot.random_sample.queries.tolist() if each not in snapshot.pool.gold]
    wanted = [each for at, each in enumerate(sample) if at < ENOUGH_OF_THE_SAMPLE or each in snapshot.labels.blind]
    answered = snapshot.machines.of(source)
    return [each for each in wanted if each in snapshot.reserved and each not in answered][: int(SAMPLE_SHARE * count)]


def left_to_ask(snapshot: Snapshot, source: str) -> int:
    answered = snapshot.only_open(list(snapshot.machines.of(source)))
    return int(snapshot.is_open(snapshot.pool.queries).sum()) - len(answered)


def as_if_right(snapshot: Snapshot, source: str) -> Snapshot:
    """With the source's answers in the place of missing labels, so that picking moves on. For scratch workspaces."""
    answers = snapshot.machines.of(source)
    given = tuple(Answer(query, source, answers[query].categories) for query in snapshot.only_open(list(answers)))
    return replace(snapshot, labels=snapshot.labels.after([Entry(0, "simulated", given)]), machines=MachineAnswers())


def next_round(scratch: Workspace, snapshot: Snapshot, most: int, asked: Collection[int] = ()) -> list[int]:
    """`snapshot` is from `as_if_right`. Queries that wait for people come first, so that their cards get a proposal."""
    count = min(most, max(SMALLEST_ROUND, int(ROUND_SHARE * len(snapshot.training))))
    waiting = [query for query in snapshot.only_open(waiting_queries(scratch, snapshot)) if query not in asked][:count]
    if len(waiting) == count:
        return waiting
    unanswered = sorted(set(asked) - snapshot.labels.combined.keys())  # failures, and the random sample
    return waiting + pick(scratch, snapshot, count - len(waiting), waiting=[*waiting, *unanswered])
