"""Changing the category list. Labels hold ids, so they follow by themselves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.arguments import listed
from pipeline.data.list_files import read_list, write_list
from pipeline.data.outputs import file_identity, safe_output
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.files.limits import MAX_CATEGORIES, MAX_CATEGORY_LENGTH
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.normalise import LEVEL_SEPARATOR, category_key, category_levels, category_name, collapse, query_key
from stores.records import Category

AUTOMATIC = ReadOptions()


def with_keywords(category: Category, keywords: Iterable[str]) -> Category:
    distinct: dict[str, str] = {}
    for word in filter(None, map(collapse, keywords)):
        distinct.setdefault(query_key(word), word)
    return replace(category, keywords=tuple(distinct.values()))


@dataclass(frozen=True)
class ListedCategory:
    """A category as a page showed it. An edit that is given one is refused if the category has changed since."""

    id: int
    name: str
    keywords: tuple[str, ...]
    merged_into: str | None = None


@dataclass(frozen=True)
class CategoryEditor:
    """Each edit is safe to repeat, and returns a sentence on what it did."""

    workspace: Workspace

    def all(self) -> list[Category]:
        taxonomy = self.workspace.snapshot().taxonomy
        return [taxonomy.categories[number] for number in taxonomy.active]

    def in_use(self) -> list[ListedCategory]:
        return self._listed(retired=False)

    def retired(self) -> list[ListedCategory]:
        """With those that were merged into another."""
        return self._listed(retired=True)

    def add(self, name: str, keywords: Iterable[str] = ()) -> str:
        """Adding a retired category's name brings it back, with its labels."""
        name, keywords = _valid(name), listed(keywords)
        with self._editing() as (taxonomy, categories):
            if name in taxonomy.names(taxonomy.active):
                number = taxonomy.find(name)
                categories[number] = with_keywords(categories[number], [*categories[number].keywords, *keywords])
                return f'"{name}" is in the list.'
            _check_distinct([*taxonomy.names(taxonomy.active), name], [name])
            (number,) = _put_in_use(taxonomy, categories, [with_keywords(Category(name), keywords)])
            is_new = number >= len(taxonomy.categories)
            return f'Added "{name}".' if is_new else f'Brought back "{categories[number].name}", with its labels.'

    def find_or_add(self, name: str) -> str:
        """Returns the name as the list spells it, not a sentence."""
        self.add_all([Category(name)])
        taxonomy = self.workspace.snapshot().taxonomy
        return taxonomy.categories[taxonomy.find(name)].name

    def add_all(self, new: Iterable[Category]) -> str:
        """In one step. Those whose names are in the list already are left as they are."""
        distinct = {category_key(each.name): replace(each, name=_valid(each.name)) for each in new}
        with self._editing() as (taxonomy, categories):
            in_use = set(map(category_key, taxonomy.names(taxonomy.active)))
            added = _put_in_use(taxonomy, categories, [each for key, each in distinct.items() if key not in in_use])
            others = len(distinct) - len(added)
            return f"Added categories: {len(added):,}." + (f" In the list already: {others:,}." if others else "")

    def add_file(self, source: Source, options: ReadOptions = AUTOMATIC) -> list[str]:
        """From a category list, or from the file that `discover` writes. Returns notes."""
        reading = Reading()
        done = self.add_all(read_list(self.workspace, source, options, reading))
        with self.workspace.work.write() as work:
            work.add_other_file(file_identity(source))
        return [*reading.notes, done]

    def export(self, output: str | Path) -> list[str]:
        """Writes the list in a form that `init` and `add_file` read. Returns notes."""
        return write_list(safe_output(self.workspace, output), self.all())

    def split(self, category: str | ListedCategory, parts: Iterable[str] | Mapping[str, Iterable[str]]) -> str:
        """`parts` are names, or names with keywords. The category stays if it is among them, or if there is only one.

        Its answers are asked again. Until then, each trains the part that it is nearest to.
        """
        keywords = parts if isinstance(parts, Mapping) else dict.fromkeys(listed(parts), ())
        wanted = [with_keywords(Category(_valid(name)), words) for name, words in keywords.items()]
        _check_distinct(*[[each.name for each in wanted]] * 2)
        with self._editing() as (taxonomy, categories):
            number = _locate(taxonomy, category)
            whole = categories[number]
            new = [each for each in wanted if category_key(each.name) != category_key(whole.name)]
            if not new:
                raise UserError(f'Name at least one new category to split "{whole.name}" into.')
            stays, names = len(new) < len(wanted) or len(new) == 1, [each.name for each in new]
            made = {each.name for each in categories if each.split_from == number and not each.retired}
            if not made.issuperset(names):
                _check_as_seen(taxonomy, number, category)
                _check_distinct([*taxonomy.names(taxonomy.active), *names], names)
                _check_room(len(taxonomy.active) + len(new))
                categories += [replace(each, split_from=number) for each in new]
                categories[number] = replace(whole, retired=not stays)
                _rename_retired_namesakes(categories)
            into = ", ".join(f'"{name}"' for name in [whole.name] * stays + names)
            return f'Split "{whole.name}" into {into}. Its answers will be asked again.'

    def rename(self, category: str | ListedCategory, new_name: str) -> str:
        """The categories under it follow. A level that is no category itself can be renamed too."""
        new_name = _valid(new_name)
        with self._editing() as (taxonomy, categories):
            if isinstance(category, str) and _under(taxonomy.names(taxonomy.active), category):
                name = category_name(category)
            else:
                number = _locate(taxonomy, category)
                name = categories[number].name
                if name == new_name and not categories[number].retired:
                    return f'Renamed "{_name_of(category)}" to "{new_name}".'
                _check_as_seen(taxonomy, number, category)
            depth, names = len(category_levels(name)), [each.name for each in categories]
            renamed = {
                number: _valid(LEVEL_SEPARATOR.join([new_name, *category_levels(names[number])[depth:]]))
                for number in _under(names, name)
                if categories[number].merged_into is None
            }
            for number, new in renamed.items():
                old = categories[number]
                if new != old.name:
                    categories[number] = replace(old, name=new, former_names=(*old.former_names, old.name))
            _check_distinct([categories[number].name for number in taxonomy.active], renamed.values())
            _rename_retired_namesakes(categories)
            below = sum(new != new_name and not categories[number].retired for number, new in renamed.items())
            return f'Renamed "{name}" to "{new_name}"' + (f", with the {below:,} under it." if below else ".")

    def merge(self, category: str | ListedCategory, into: str | ListedCategory) -> str:
        with self._editing() as (taxonomy, categories):
            source, target = _locate(taxonomy, category), _locate(taxonomy, into)
            if source == target:
                raise UserError("A category cannot be merged into itself. Name two different ones.")
            gone, kept = categories[source], categories[target]
            if gone.merged_into != target:
                _check_as_seen(taxonomy, source, category)
                _check_as_seen(taxonomy, target, into)
                kept = replace(kept, former_names=(*kept.former_names, *gone.former_names, gone.name))
                categories[target] = with_keywords(kept, kept.keywords + gone.keywords)
                categories[source] = replace(gone, retired=True, merged_into=target)
            return f'Merged "{gone.name}" into "{kept.name}", with its labels.'

    def retire(self, category: str | ListedCategory) -> str:
        """A query that had no other category becomes unlabelled again."""
        with self._editing() as (taxonomy, categories):
            number = _locate(taxonomy, category)
            old = categories[number]
            if not old.retired or old.merged_into is not None:
                _check_as_seen(taxonomy, number, category)
                if len(taxonomy.active) == 1:
                    raise UserError("The last category cannot be retired. Add another first.")
                categories[number] = replace(old, retired=True)
            return f'Retired "{old.name}".'

    def set_keywords(self, category: str | ListedCategory, keywords: Iterable[str]) -> str:
        with self._editing() as (taxonomy, categories):
            number = _locate(taxonomy, category)
            _check_as_seen(taxonomy, number, category)
            old, new = categories[number], with_keywords(categories[number], listed(keywords))
            if isinstance(category, ListedCategory) and old.keywords not in (category.keywords, new.keywords):
                raise UserError(f'The keywords of "{old.name}" have changed since this page was shown. Look again.')
            categories[number] = new
            return f'Saved the keywords of "{new.name}" ({len(new.keywords):,}).'

    def add_keywords(self, category: str, keywords: Iterable[str]) -> str:
        with self._editing() as (taxonomy, categories):
            number = taxonomy.find(category)
            new = categories[number] = with_keywords(categories[number], [*categories[number].keywords, *keywords])
            return f'Added to the keywords of "{new.name}" ({len(new.keywords):,}).'

    def _listed(self, retired: bool) -> list[ListedCategory]:
        taxonomy = self.workspace.snapshot().taxonomy
        return [
            ListedCategory(number, each.name, each.keywords, _merged_into(taxonomy, number))
            for number, each in enumerate(taxonomy.categories)
            if each.retired == retired
        ]

    @contextmanager
    def _editing(self) -> Iterator[tuple[Taxonomy, list[Category]]]:
        with self.workspace.work.write() as work:
            categories = work.categories()
            before = Taxonomy(list(categories))
            yield before, categories
            if categories != before.categories:
                steps, imports = len(self.workspace.snapshot_in(work).labels.entries), len(work.imports())
                for number in range(len(before.categories), len(categories)):
                    categories[number] = replace(categories[number], steps_before=steps, imports_before=imports)
                work.put_categories(categories)


def _put_in_use(taxonomy: Taxonomy, categories: list[Category], new: list[Category]) -> list[int]:
    """Returns their ids. An id from a file is dropped if the project already knows it as a name or an id."""
    _check_room(len(taxonomy.active) + len(new))
    retired, numbers = {category_key(each.name) for each in categories if each.retired}, []
    for each in new:
        number = _retired_as(taxonomy, each.name) if category_key(each.name) in retired else None
        if number is None:
            numbers.append(len(categories))
            categories.append(replace(each, code="") if category_key(each.code) in taxonomy.ids_by_key else each)
        else:
            numbers.append(number)
            old = categories[number]
            categories[number] = with_keywords(replace(old, retired=False), old.keywords + each.keywords)
    return numbers


def _check_room(in_use: int) -> None:
    if in_use > MAX_CATEGORIES:
        raise UserError(f"A project holds at most {MAX_CATEGORIES:,} categories. Merge or retire some first.")


def _name_of(category: str | ListedCategory) -> str:
    return category if isinstance(category, str) else category.name


def _merged_into(taxonomy: Taxonomy, number: int) -> str | None:
    target = taxonomy.follow(number)
    return None if target == number else taxonomy.categories[target].name


def _locate(taxonomy: Taxonomy, category: str | ListedCategory) -> int:
    """The very category that is meant, even if it is no longer in use."""
    if isinstance(category, ListedCategory):
        return category.id
    in_use = category_key(category) in map(category_key, taxonomy.names(taxonomy.active))
    retired = None if in_use else _retired_as(taxonomy, category)
    return taxonomy.origin(category) if retired is None else retired


def _retired_as(taxonomy: Taxonomy, name: str) -> int | None:
    """Format 1 let a category be renamed to a retired one's name. The renamed one had it last."""
    namesakes = [
        number
        for number, each in enumerate(taxonomy.categories)
        if each.retired and each.merged_into is None and category_key(each.name) == category_key(name)
    ]
    return max(namesakes, key=lambda number: len(taxonomy.categories[number].former_names), default=None)


def _check_as_seen(taxonomy: Taxonomy, number: int, seen: str | ListedCategory) -> None:
    now = taxonomy.categories[number]
    if target := _merged_into(taxonomy, number):
        change = f'merged into "{target}"'
    elif now.retired:
        change = "retired"
    elif isinstance(seen, ListedCategory) and seen.name != now.name:
        change = f'renamed to "{now.name}"'
    else:
        return
    raise UserError(f'Nothing was changed: "{_name_of(seen)}" has been {change}. Look at the list again.')


def _under(names: Iterable[str], parent: str) -> list[int]:
    """The positions of `parent` and of the names below it."""
    prefix = category_key(parent) + LEVEL_SEPARATOR
    return [place for place, name in enumerate(names) if (category_key(name) + LEVEL_SEPARATOR).startswith(prefix)]


def _valid(name: str) -> str:
    name = category_name(name)
    if not 0 < len(name) <= MAX_CATEGORY_LENGTH:
        raise UserError(f"A category needs a name of 1 to {MAX_CATEGORY_LENGTH:,} characters.")
    return name


def _check_distinct(in_use: Iterable[str], new_names: Iterable[str]) -> None:
    holders = Counter(map(category_key, in_use))
    for name in new_names:
        if holders[category_key(name)] > 1:
            raise UserError(f'The category "{name}" already exists. Choose another name, or merge the two.')


def _rename_retired_namesakes(categories: list[Category]) -> None:
    """A retired category is brought back by its name, so it may share that with no other."""
    taken = {category_key(each.name) for each in categories if not each.retired}
    for number, category in enumerate(categories):
        if category.retired and category.merged_into is None:
            name = category.name
            while category_key(name) in taken:
                name += " (retired)"
            taken.add(category_key(name))
            categories[number] = replace(category, name=name)
