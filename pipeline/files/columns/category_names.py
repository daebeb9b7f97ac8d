"""From what people wrote in a cell to the project's categories."""

import ast
import difflib
import re
import warnings
from collections.abc import Mapping
from typing import Any

from pipeline.files.limits import MAX_CATEGORY_LENGTH, MAX_TEXT_LENGTH
from pipeline.files.names import NONE_APPLIES, NONE_MARKER, is_label_name
from pipeline.files.notes import quoted
from pipeline.files.table import as_text
from pipeline.normalise import LEVEL_SEPARATOR, category_key

Split = tuple[str, ...]

_PUNCTUATION = re.compile(r"[,;|#\n\r\t]+")
_PUNCTUATION_OR_SPACE = re.compile(r"[,;|#/\s]+")
_MOST_PIECES = 200


class CategoryNames:
    def __init__(self, known: Mapping[str, str]) -> None:
        self._known = known
        self._loose: dict[str, set[str]] = {}
        for key, name in known.items():
            self._loose.setdefault(_loose_key(key), set()).add(name)
        self._longest = 2 * max(map(len, known), default=0) + 20
        self._splits: dict[str, list[Split]] = {}

    def find(self, text: str) -> str | None:
        """One name. `Living > Travel` and `card arrival` match too, where they can mean only one category."""
        key = category_key(text)
        if key in self._known:
            return self._known[key]
        loose = self._loose.get(_loose_key(key), set())
        return next(iter(loose)) if key and len(loose) == 1 else None

    def is_exact(self, text: str) -> bool:
        return category_key(text) in self._known

    def is_number_id(self, text: str) -> bool:
        return text.isdecimal() and self.find(text) != text

    def in_heading(self, heading: str) -> str | None:
        """The category of a one-hot column, which pandas heads `label_Travel`."""
        prefix, _, rest = heading.partition("_")
        return self.find(heading) or (self.find(rest) if is_label_name(prefix) else None)

    def in_order(self) -> list[str] | None:
        """The categories, if the project lists them as sorting would. Only then is a place in a list beyond doubt."""
        names = [name for key, name in self._known.items() if key == category_key(name)]
        return names if names in (sorted(names), [str(number) for number in range(len(names))]) else None

    def is_known(self, text: str) -> bool:
        return bool(self.splits(text))

    def resembles(self, text: str, closeness: float = 0.85) -> bool:
        """Also true of a misspelt name, which must not pass for a column's heading."""
        key = category_key(text[:MAX_CATEGORY_LENGTH])
        return self.is_known(text) or bool(difflib.get_close_matches(key, self._known, n=1, cutoff=closeness))

    def splits(self, text: str) -> list[Split]:
        """The ways to read a cell as known names: none, one, or two to show that it is ambiguous."""
        if text not in self._splits:
            self._splits[text] = self._split(text) if len(text) <= MAX_TEXT_LENGTH else []
        return self._splits[text]

    def lost_separator(self, text: str) -> bool:
        """Whether a cell that is known holds names with nothing but a space between them."""
        return len(self.splits(text)[0]) > 1 and not _PUNCTUATION.search(text)

    def problem(self, text: str) -> str:
        """Why a cell does not read as known names in exactly one way."""
        if ways := self.splits(text):
            first, second = (" + ".join(map(quoted, way)) for way in ways)
            return f"{quoted(text)} could be {first} or {second}. Put each category in a cell of its own."
        if re.fullmatch(r"\{.*: 0\.\d*[1-9].*", text):
            return f"{quoted(text)} holds a model's scores, not answers. Write 1 or 0 for each category."
        pieces = [piece.strip() for piece in _PUNCTUATION.split(text[:MAX_TEXT_LENGTH]) if piece.strip()]
        unknown = [piece for piece in pieces if not self.is_known(piece)]
        name = unknown[0] if 0 < len(unknown) < len(pieces) else text.strip()
        nearest = self._nearest(category_key(name[:MAX_CATEGORY_LENGTH]))
        hint = f" The nearest is {quoted(nearest, MAX_CATEGORY_LENGTH)}." if nearest else ""
        return f"unknown category {quoted(name, 200)}.{hint} Correct it, or add the category to the project."

    def _nearest(self, key: str) -> str | None:
        leaves = [known for known in self._known if known.endswith("\\" + key)]
        matches = leaves or difflib.get_close_matches(key, self._known, n=1, cutoff=0)
        return self._known[matches[0]] if matches else None

    def _split(self, text: str) -> list[Split]:
        if name := self.find(text):
            return [(name,)]
        if category_key(text) in (NONE_MARKER, NONE_APPLIES):
            return [()]
        return self._cover(text, _PUNCTUATION) or self._cover(text, _PUNCTUATION_OR_SPACE)

    def _cover(self, text: str, separator: re.Pattern[str]) -> list[Split]:
        """Names may hold the separators, so every run of pieces is tried."""
        gaps = [gap.span() for gap in separator.finditer(text)]
        spans = zip([0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)], strict=True)
        pieces = [(start, end) for start, end in spans if text[start:end].strip()]
        if not 0 < len(pieces) <= _MOST_PIECES:
            return []
        ways: list[list[Split]] = [[()], *([] for _ in pieces)]  # ways[n] covers the first n pieces
        for first, (start, _) in enumerate(pieces):
            for last, (_, end) in enumerate(pieces[first:] if ways[first] else [], first):
                if end - start <= self._longest and (name := self.find(text[start:end])):
                    ways[last + 1] = list(dict.fromkeys(ways[last + 1] + [(*way, name) for way in ways[first]]))[:2]
        return ways[-1]

    def entries(self, value: Any) -> list[str]:
        """The texts in a cell, which may be a list, or a list that pandas printed."""
        if isinstance(value, dict):
            return self.entries(chosen(value) or _flagged(value) or value.get("cats")) or [as_text(value)] * any(
                value.values()
            )
        if isinstance(value, list | tuple | set):
            return [text for item in value for text in self.entries(item)]
        text = as_text(value).strip()
        if text.startswith(("[", "{")) and not self.is_exact(text) and (printed := _literal(text)) is not None:
            return self.entries(printed)
        return [text] if text else []


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def chosen(value: dict[str, Any]) -> list[Any]:
    """The categories in one of Label Studio's `value` objects."""
    paths = [LEVEL_SEPARATOR.join(map(as_text, as_list(path))) for path in as_list(value.get("taxonomy"))]
    return as_list(value.get("choices")) + paths


def _flagged(cats: dict[str, Any]) -> list[str]:
    """spaCy's `{"Travel": 1.0, "Food": 0.0}`. Values in between are a model's scores, which are no answer."""
    if not cats or any(value not in (0, 1, None) for value in cats.values()):
        return []
    return [name for name, value in cats.items() if value] or [NONE_MARKER] * (None not in cats.values())


def _loose_key(key: str) -> str:
    return " ".join(re.sub(r"\s*(?:[>/\\›»]|::)+\s*", r"\\", key).replace("_", " ").split())


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text) if len(text) <= MAX_TEXT_LENGTH else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | dict) else None
