"""Values that are worked out again only when what they come from has changed."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo(dict[str, tuple[object, Any]]):
    def remember(self, name: str, version: object, make: Callable[[], T]) -> T:
        """Keeps one value under each name, until its version changes."""
        known = self.get(name)
        if known is None or known[0] != version:
            known = self[name] = (version, make())
        return known[1]
