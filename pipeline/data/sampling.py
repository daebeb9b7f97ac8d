"""Changes to the random sample: handing it out, taking its answers back, and carrying it over an import."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.data.edits.incoming import Incoming
from pipeline.data.state.sample_answers import member_chances, unasked
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from stores.records import Answer
from stores.work import WorkTransaction


def hand_out(workspace: Workspace, count: int) -> list[int]:
    """The first unanswered members, after enlarging the sample if it has too few."""
    with workspace.work.write() as work:
        snapshot = workspace.snapshot_in(work)
        pool, labels = snapshot.pool, snapshot.labels
        picks = set(snapshot.only_open(work.queue().waiting))  # which will be answered as picks
        closed = pool.gold, labels.combined, labels.skipped, pool.drawn.released, picks
        drawn = pool.random_draw(snapshot.settings.seed, count + sum(map(len, closed)))
        queries = [query for query in unasked(snapshot, drawn) if query not in picks][:count]
        if queries:
            size = max(pool.drawn.size, drawn.queries.tolist().index(queries[-1]) + 1 + len(pool.drawn.released))
            handed_out = tuple(dict.fromkeys([*pool.drawn.handed_out, *queries]))
            released = (*pool.drawn.released, *sorted(picks.intersection(drawn.queries.tolist())))
            work.put_sample(replace(pool.drawn, size=size, handed_out=handed_out, released=released))
    return queries


def release(work: WorkTransaction, snapshot: Snapshot, picked: Sequence[int]) -> list[int]:
    """Takes picked members that nobody has been asked out of the sample, which then speaks for the other queries."""
    sample = work.sample()
    free = set(unasked(snapshot, snapshot.random_sample)) - set(sample.handed_out)
    if members := [query for query in picked if query in free]:
        work.put_sample(replace(sample, released=(*sample.released, *members)))
    return members


def carry_sample(work: WorkTransaction, before: Snapshot) -> None:
    """Records the members' chances, which cannot be worked out once the pool has changed."""
    sample = work.sample()
    carried = sample.carried | member_chances(before, with_handed_out=True)[0]
    work.put_sample(replace(sample, carried=carried, caps_counts=True))


def as_sample_answers(snapshot: Snapshot, file: Incoming, answers: list[Answer], notes: list[str]) -> list[Answer]:
    """Marks the answers to queries that were handed out, unless they were given beside the model's."""
    handed_out = set() if file.is_predictions else set(snapshot.pool.drawn.handed_out) - snapshot.training.keys()
    if returned := handed_out & {answer.query for answer in answers if answer.categories is not None}:
        notes.append(f"Queries of the random sample ({len(returned):,}) count for the score, and are not trained on.")
    return [replace(answer, blind=True) if answer.query in handed_out else answer for answer in answers]
