"""Tells that a file has been imported before, whatever has happened to the project since."""

import hashlib
from collections.abc import Iterator

import numpy as np

from pipeline.data.edits.incoming import Incoming
from pipeline.data.state.labels import Labels
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories
from pipeline.normalise import query_key
from stores.records import Import
from stores.work import WorkTransaction

PREFIX = "2:"  # sets a digest apart from those of format 1


def digest_of(file: Incoming) -> str:
    """Of the content, so that a file saved again in another form is still the same import."""
    answers = [(each.query, query_key(each.labeler), each.categories) for each in file.answers]
    if file.machine is not None:
        return PREFIX + _digest(file, repr((query_key(file.machine), answers, file.confidences)), {}, file.counts)
    if (rows := file.occurrences) is None:
        return PREFIX + _digest(file, repr(answers), file.keywords, file.counts)
    # The same queries and counts with other dates are another period.
    numbers = np.concatenate([part.astype(np.int64) for part in (rows.queries, rows.days, rows.segments, rows.counts)])
    return PREFIX + _digest(file, repr(rows.segment_names), file.keywords, numbers)


def earlier_import(work: WorkTransaction, labels: Labels, file: Incoming, digest: str) -> int | None:
    """The number, from 1, of the standing import that held the same."""
    for number, record in enumerate(work.imports()):
        if record.undone or record.kind != file.kind:
            continue
        if record.digest.startswith(PREFIX) or file.machine is not None:
            is_same = record.digest == digest
        else:
            is_same = record.digest in _format_1_digests(work, labels, file, number, record)
        if is_same:
            return number + 1
    return None


def _digest(file: Incoming, content: str, keywords: dict[int, list[str]], counts: np.ndarray) -> str:
    # Two judges may agree on everything, so a gold file is also told by its name.
    judge = file.reading.name if file.kind == "gold" else ""
    digest = hashlib.blake2b(f"({file.kind!r}, {judge!r}, {content}, {keywords!r})".encode(), digest_size=16)
    for part in (*file.keys.buffers()[1:], counts.data):
        digest.update(part if part is not None else b"")
    return digest.hexdigest()


def _format_1_digests(
    work: WorkTransaction, labels: Labels, file: Incoming, number: int, record: Import
) -> Iterator[str]:
    """Format 1 digested a file after following the merges, and cutting to the `max_labels`, of that day.

    Neither was recorded, so each state that the import's stored answers allow is tried.
    """
    rows = work.import_rows(number)
    if len(rows.queries) > len(file.keys):
        return
    stored = rows.gold if record.log_entry is None else [a.categories for a in labels.entries[record.log_entry].answers]
    used = {category for answer in stored for category in answer or ()} | record.keywords.keys()
    longest = max((len(answer.categories or ()) for answer in file.answers), default=0)
    widths = range(max((len(answer or ()) for answer in stored), default=0), longest + 1)
    for ids in _merge_states(labels.taxonomy, file, used):
        keywords: dict[int, list[str]] = {}
        for category, words in file.keywords.items():
            keywords.setdefault(ids[category], []).extend(words)
        for width in widths:
            answers = ", ".join(
                f"Answer(query={each.query}, labeler={each.labeler!r}, categories={_as(each.categories, ids, width)})"
                for each in file.answers
            )
            yield _digest(file, f"[{answers}]", keywords, file.counts.clip(min=1))


def _merge_states(taxonomy: Taxonomy, file: Incoming, used: set[int]) -> list[dict[int, int]]:
    """What the file's categories may have stood for: merges followed as far as a category that the import used.

    Those that only forgotten queries had may have been merged by then, or not.
    """
    named = {category for answer in file.answers for category in answer.categories or ()} | file.keywords.keys()
    reached = {}
    for category in named:
        number = category
        while number not in used and (target := taxonomy.categories[number].merged_into) is not None:
            number = target
        reached[category] = number
    unmerged = {category: category for category in named}
    return [reached] if reached == unmerged else [reached, unmerged]


def _as(categories: Categories | None, ids: dict[int, int], width: int) -> Categories | None:
    return categories and tuple(dict.fromkeys(ids[category] for category in categories))[:width]
