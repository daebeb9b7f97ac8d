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
        """The category that each name was given to, even if it has since been merged into one in use.

        Codes count as names. So do former names, so that files from before a rename or a merge still import.
        """
        merged = [
            number
            for number, category in enumerate(self.categories)
            if category.retired and not self.categories[self.follow(number)].retired
        ]
        merged.sort(key=self._merges_from)  # a merge's target lists the names of those merged into it too
        names = [
            *((self.categories[each].code, each) for each in (*merged, *self.active)),
            *((name, each) for each in (*self.active, *merged) for name in self.categories[each].former_names),
            *((self.categories[each].name, each) for each in (*merged, *self.active)),
        ]
        return {category_key(name): number for name, number in names if name}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """For each key, a name that `origin` and `find` take to the same category."""
        names = {key: self.categories[number].name for key, number in self.ids_by_key.items()}
        return {
            key: name if self.ids_by_key.get(category_key(name)) == self.ids_by_key[key] else key
            for key, name in names.items()
        }

    def names(self, ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.categories[number].name for number in ids)

    def find(self, category: str | int) -> int:
        """The category in use that a name or an id stands for today."""
        number = self.follow(self.origin(category) if isinstance(category, str) else category)
        if self.categories[number].retired:
            raise UserError(f'The category "{self.categories[number].name}" has been retired. Choose another.')
        return number

    def origin(self, name: str) -> int:
        """As `find`, but a merge is not followed."""
        key = category_key(name)
        if key not in self.ids_by_key:
            nearest = difflib.get_close_matches(key, self.ids_by_key, n=1, cutoff=0)
            advice = f'The nearest is "{self.categories[self.find(nearest[0])].name}".' if nearest else "Add it first."
            raise UserError(f'There is no category "{name}". {advice}')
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

    def split_from(self, number: int) -> set[int]:
        """The categories that this one was split from, directly or through others."""
        wholes = set()
        while (whole := self.categories[number].split_from) is not None:
            wholes.add(self.follow(whole))
            number = whole
        return wholes

    def require_some(self) -> None:
        if not self.active:
            raise UserError(
                "The project has no categories yet. Find some with `protolabel discover PROJECT`, "
                "or add your own with `protolabel categories add PROJECT NAME`."
            )

    def _merges_from(self, number: int) -> int:
        merges = 0
        while (target := self.categories[number].merged_into) is not None:
            number, merges = target, merges + 1
        return merges
