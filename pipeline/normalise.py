"""When two spellings are the same query, or the same category."""

import unicodedata

LEVEL_SEPARATOR = "\\"


def collapse(text: str) -> str:
    """The spelling that is shown: as typed, on one line, with single spaces."""
    return " ".join(text.split())


def query_spelling(text: str) -> str:
    """The spelling that is stored. Composing its accents changes nothing that people see."""
    return unicodedata.normalize("NFC", collapse(text))


def query_key(text: str) -> str:
    """Equal for texts that differ only in Unicode form, letter case or whitespace."""
    if text.isascii():
        return collapse(text.lower())
    # Case folding can undo the normal form, so it is applied on both sides.
    return collapse(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()))


def keys_of_spellings(spellings: list[str]) -> list[str]:
    """`query_key` for many results of `query_spelling`, whose whitespace needs no second look."""
    return [text.lower() if text.isascii() else query_key(text) for text in spellings]


def category_levels(name: str) -> list[str]:
    return [collapse(level) for level in name.split(LEVEL_SEPARATOR) if level.strip()]


def category_name(name: str) -> str:
    """The spelling that is stored: no spaces around the separators."""
    return LEVEL_SEPARATOR.join(category_levels(name))


def category_key(name: str) -> str:
    return query_key(category_name(name))
