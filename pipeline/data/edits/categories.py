"""Changing the category list. Labels hold ids, so they follow by themselves."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.limits import MAX_CATEGORIES, MAX_CATEGORY_LENGTH
from pipeline.normalise import category_key, category_name, collapse, query_key
from stores.records import Category


def with_keywords(category: Category, keywords: Iterable[str]) -> Category:
    distinct: dict[str, str] = {}
    for word in filter(None, map(collapse, keywords)):
        distinct.setdefault(query_key(word), word)
    return replace(category, keywords=tuple(distinct.values()))


@dataclass(frozen=True)
class CategoryEditor:
    workspace: Workspace

    def all(self) -> list[Category]:
        taxonomy = self.workspace.snapshot().taxonomy
        return [taxonomy.categories[number] for number in taxonomy.active]

    def add(self, name: str) -> None:
        """Adding a retired category's name brings it back, with its labels."""
        with self._editing() as (taxonomy, categories):
            name = _free_name(taxonomy, name)
            if len(taxonomy.active) >= MAX_CATEGORIES:
                raise UserError(f"A project holds at most {MAX_CATEGORIES:,} categories. Merge or retire some first.")
            for number, category in enumerate(categories):
                if category.merged_into is None and category_key(category.name) == category_key(name):
                    categories[number] = replace(category, retired=False)
                    return
            categories.append(Category(name))

    def rename(self, name: str, new_name: str) -> None:
        with self._editing() as (taxonomy, categories):
            number = taxonomy.find(name)
            old = categories[number]
            new_name = _free_name(taxonomy, new_name, holder=number)
            categories[number] = replace(old, name=new_name, former_names=(*old.former_names, old.name))

    def merge(self, name: str, into: str) -> None:
        with self._editing() as (taxonomy, categories):
            source, target = taxonomy.find(name), taxonomy.find(into)
            if source == target:
                raise UserError("A category cannot be merged into itself. Name two different ones.")
            gone, kept = categories[source], categories[target]
            kept = replace(kept, former_names=(*kept.former_names, *gone.former_names, gone.name))
            categories[target] = with_keywords(kept, kept.keywords + gone.keywords)
            categories[source] = replace(gone, retired=True, merged_into=target)

    def retire(self, name: str) -> None:
        """A query that had no other category becomes unlabelled again."""
        with self._editing() as (taxonomy, categories):
            number = taxonomy.find(name)
            if len(taxonomy.active) == 1:
                raise UserError("The last category cannot be retired. Add another first.")
            categories[number] = replace(categories[number], retired=True)

    def set_keywords(self, name: str, keywords: Iterable[str]) -> None:
        with self._editing() as (taxonomy, categories):
            number = taxonomy.find(name)
            categories[number] = with_keywords(categories[number], keywords)

    @contextmanager
    def _editing(self) -> Iterator[tuple[Taxonomy, list[Category]]]:
        with self.workspace.work.write() as work:
            categories = work.categories()
            yield Taxonomy(list(categories)), categories
            work.put_categories(categories)


def _free_name(taxonomy: Taxonomy, name: str, holder: int | None = None) -> str:
    name = category_name(name)
    if not 0 < len(name) <= MAX_CATEGORY_LENGTH:
        raise UserError(f"A category needs a name of 1 to {MAX_CATEGORY_LENGTH:,} characters.")
    others = taxonomy.names(number for number in taxonomy.active if number != holder)
    if category_key(name) in map(category_key, others):
        raise UserError(f'The category "{name}" already exists. Choose another name, or merge the two.')
    return name
