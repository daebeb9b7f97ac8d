"""Reading the arguments that programs pass."""

from collections.abc import Iterable


def listed(texts: str | Iterable[str]) -> list[str]:
    """A bare string is one text, not a list of its letters."""
    return [texts] if isinstance(texts, str) else list(texts)
