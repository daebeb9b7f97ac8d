"""Adds a file's keywords to the categories, and takes them back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pipeline.data.edits.categories import with_keywords
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.normalise import query_key
from stores.records import Import
from stores.work import WorkTransaction


def add_keywords(work: WorkTransaction, keywords: Mapping[int, list[str]]) -> dict[int, tuple[str, ...]]:
    """Returns those that an undo may remove: all but the ones that people had typed."""
    if not keywords:
        return {}
    categories, imported, claimed = work.categories(), _standing_keys(work), {}
    for named, words in keywords.items():
        number = Taxonomy(categories).follow(named)
        before = categories[number].keywords
        typed = set(map(query_key, before)) - imported[number]
        categories[number] = with_keywords(categories[number], [*before, *words])
        claimed[named] = tuple(word for word in words if query_key(word) not in typed)
    work.put_categories(categories)
    return claimed


def remove_keywords(work: WorkTransaction, undone: Import) -> None:
    """Keywords that another file gave too stay."""
    categories, still_given = work.categories(), _standing_keys(work)
    for number, keys in _keys(work, [undone]).items():
        gone = keys - still_given[number]
        kept = [word for word in categories[number].keywords if query_key(word) not in gone]
        categories[number] = with_keywords(categories[number], kept)
    work.put_categories(categories)


def _standing_keys(work: WorkTransaction) -> dict[int, set[str]]:
    return _keys(work, (record for record in work.imports() if not record.undone))


def _keys(work: WorkTransaction, imports: Iterable[Import]) -> dict[int, set[str]]:
    """The imports' keywords, under the categories that hold them now."""
    taxonomy = Taxonomy(work.categories())
    keys: dict[int, set[str]] = defaultdict(set)
    for record in imports:
        for number, words in record.keywords.items():
            keys[taxonomy.follow(number)].update(map(query_key, words))
    return keys
