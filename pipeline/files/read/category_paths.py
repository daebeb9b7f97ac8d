"""The ids and levels that are written inside a category's name."""

import re
from dataclasses import replace
from itertools import pairwise

from pipeline.files.records import ListedCategory, Reading
from pipeline.normalise import LEVEL_SEPARATOR

Listed = list[tuple[int, ListedCategory]]  # with its line

ID = re.compile(r"\d[\d.]*|\w+://\S+|[A-Za-z]{1,4}[-_]?\d[\w.-]*")
_ID_BEFORE_NAME = re.compile(rf"({ID.pattern})(?:\s+[-–—]|\s*:)\s+(\S.*)")
_ARROW = re.compile(r"\s*[>›»]+\s*")


def as_paths(listed: Listed, reading: Reading) -> Listed:
    return _with_levels(_with_ids(_with_indents(listed)), reading)


def has_levels(name: str) -> bool:
    return LEVEL_SEPARATOR in name or " > " in name


def _with_indents(listed: Listed) -> Listed:
    """An outline: several names are indented, by whole steps and by one step at a time."""
    indents = [len(name := each.name.expandtabs(4)) - len(name.lstrip(" ")) for _, each in listed]
    step = min(filter(None, indents), default=0)
    is_even = step > 1 and all(now % step == 0 and now <= above + step for above, now in pairwise([-step, *indents]))
    if not is_even or sum(map(bool, indents)) < 2 or any(has_levels(each.name) for _, each in listed):
        return listed
    path, outline = list[str](), []
    for (line, each), indent in zip(listed, indents, strict=True):
        path = [*path[: indent // step], each.name.strip()]
        outline.append((line, replace(each, name=LEVEL_SEPARATOR.join(path))))
    return outline


def _with_ids(listed: Listed) -> Listed:
    """Google's `11 - Garden > Tools` and Shopify's `gid://... : Garden > Tools`, if most lines are so."""
    matches = [None if each.code else _ID_BEFORE_NAME.fullmatch(each.name.strip()) for _, each in listed]
    worded = [match for match in matches if match and not match[2][0].isdigit()]  # `18 - 24` is a name
    if 3 * len(worded) <= 2 * len(listed):
        return listed
    return [
        (line, replace(each, code=match[1], name=match[2]) if match else each)
        for (line, each), match in zip(listed, matches, strict=True)
    ]


def _with_levels(listed: Listed, reading: Reading) -> Listed:
    """`>` separates levels where it makes a tree, so `Price > 100` in a flat list stays one name."""
    names = [each.name.strip() for _, each in listed]
    if any(LEVEL_SEPARATOR in name for name in names):
        return listed
    separator = re.compile("/") if all(name.startswith("/") for name in names) else _ARROW
    paths = {tuple(separator.split(name)) for name in names}
    deep = sum(len(path) > 1 for path in paths)
    if not deep or 2 * deep <= len(paths) and len({path[0] for path in paths}) == len(paths):
        return listed
    reading.notes.append(f"Read the levels from the names. Categories are written with {LEVEL_SEPARATOR} between them.")
    return [(line, replace(each, name=LEVEL_SEPARATOR.join(separator.split(each.name)))) for line, each in listed]
