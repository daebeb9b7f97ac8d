"""The category list, with merges, renames and retirements followed."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pipeline.errors import UserError
from pipeline.normalise import category_key
from stores.records import Category


@dataclass(frozen=True)
class Taxonomy:
    categories: list[Category]  # by id, retired ones included
    version: str = ""

    @cached_property
    def active(self) -> list[int]:
        """The ids in use. A model's columns are in this order."""
        return [number for number, category in enumerate(self.categories) if not category.retired]

    @cached_property
    def ids_by_key(self) -> dict[str, int]:
        """Codes count as names. So do former names, so that files from before a rename or a merge still import."""
        former = {category_key(name): each for each in self.active for name in self.categories[each].former_names}
        codes = {category_key(code): each for each in self.active if (code := self.categories[each].code)}
        return codes | former | {category_key(self.categories[each].name): each for each in self.active}

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {key: self.categories[number].name for key, number in self.ids_by_key.items()}

    def names(self, ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.categories[number].name for number in ids)

    def find(self, name: str) -> int:
        key = category_key(name)
        if key not in self.ids_by_key:
            nearest = difflib.get_close_matches(key, self.ids_by_key, n=1, cutoff=0)[0]
            raise UserError(f'There is no category "{name}". The nearest is "{self.spellings[nearest]}".')
        return self.ids_by_key[key]

    def current(self, ids: tuple[int, ...]) -> tuple[int, ...] | None:
        """What stored ids mean today. None if all were retired: that is no answer, not "none applies"."""
        followed = dict.fromkeys(self.follow(number) for number in ids)
        kept = tuple(number for number in followed if not self.categories[number].retired)
        return kept if kept or not ids else None

    def follow(self, number: int) -> int:
        """The category that this one was merged into, or itself."""
        while (target := self.categories[number].merged_into) is not None:
            number = target
        return number
