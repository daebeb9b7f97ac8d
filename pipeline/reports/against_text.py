"""A comparison with a packed model in words, the same in the terminal and on the screen."""

from collections.abc import Iterator, Sequence

from pipeline.evaluation.against import Against, CategoryChange, Difference

CATEGORIES_SHOWN = 10


def summary_lines(against: Against) -> Iterator[str]:
    for where, names in (("the project", against.only_in_project), ("the packed model", against.only_in_packed)):
        if names:
            more = f" and {len(names) - CATEGORIES_SHOWN:,} more" if len(names) > CATEGORIES_SHOWN else ""
            yield f"Categories only in {where}: {', '.join(names[:CATEGORIES_SHOWN])}{more}."
    yield f"The answers differ on {against.changed_share:.1%} of the pool's distinct queries."
    if against.overall is None:
        yield f"Which is better cannot be told yet. {against.source}"
        return
    if shared := against.on_shared_categories:
        yield f"On the {shared.queries:,} queries that both lists can answer: {_figures(shared)}"
    yield f"On {against.overall.queries:,} queries ({against.source}): {_figures(against.overall)}"
    yield against.overall.verdict


def detail_lines(against: Against) -> Iterator[str]:
    if against.changed:
        yield "Some answers that changed:"
    for each in against.changed:
        people = "" if each.people is None else f" (people: {_answer(each.people)})"
        yield f"  {each.text}: {_answer(each.packed_categories)} -> {_answer(each.categories)}{people}"
    for heading, changes in (("gained", against.gained), ("lost", against.lost)):
        if changes:
            yield f"Categories that {heading} ({len(changes):,}):"
            yield from map(_change, changes[:CATEGORIES_SHOWN])


def _figures(difference: Difference) -> str:
    low, high = difference.difference_interval
    return (
        f"F1 {difference.f1:.4f} against the packed model's {difference.packed_f1:.4f}, "
        f"a difference of {difference.difference:+.4f} (95% interval {low:+.3f} to {high:+.3f})."
    )


def _change(change: CategoryChange) -> str:
    return f"  F1 {change.packed_f1:.3f} -> {change.f1:.3f}  wanted {change.wanted:>5.0f}  {change.name}"


def _answer(categories: Sequence[str]) -> str:
    return ", ".join(categories) or "(none)"
