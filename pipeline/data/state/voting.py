"""One answer from several people's."""

from collections import Counter
from collections.abc import Iterable, Sequence

Categories = tuple[int, ...]


def combine(answers: Sequence[Categories], max_labels: int) -> Categories:
    """The categories that at least half of the people chose, or else the commonest; ties go to the latest answer."""
    if len(answers) == 1:
        return answers[0][:max_labels]
    if 2 * answers.count(()) > len(answers):
        return ()
    ranked = commonest(reversed(answers))
    agreed = [category for category, votes in ranked if 2 * votes >= len(answers)]
    return tuple(agreed[:max_labels]) or (ranked[0][0],)


def combine_with_imports(established: Sequence[Categories], imported: Sequence[Categories], most: int) -> Categories:
    """Imported answers change the established one only by outvoting it. On a tie it stays."""
    held, everyone = combine(established, most), [*established, *imported]
    if not imported:
        return held
    votes = Counter(category for answer in everyone for category in answer)
    ranked = sorted(dict.fromkeys([*held, *votes]), key=lambda category: -votes[category])
    agreed = [category for category in ranked if 2 * votes[category] + (category in held) > len(everyone)]
    if agreed or not ranked:
        return tuple(agreed[:most])
    lead = votes[ranked[0]] - everyone.count(())
    return (ranked[0],) if lead > 0 or (lead == 0 and held) else ()


def commonest(answers: Iterable[Categories]) -> list[tuple[int, int]]:
    """Categories with their votes, most first, and in order of appearance among equals."""
    return Counter(category for categories in answers for category in categories).most_common()
