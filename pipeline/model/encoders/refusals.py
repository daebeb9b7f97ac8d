"""Why an encoder cannot be used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Refused(Exception):
    """Its vectors cannot be computed as its authors meant. The message follows "Cannot load the encoder NAME:"."""


class Incomplete(Refused):
    """A file that it needs, or may need, is not on this machine."""


@contextmanager
def failing_as(clear_error: Callable[[Exception], Exception]) -> Iterator[None]:
    """The libraries that read an encoder's files have no common base class for their errors."""
    try:
        yield
    except (Refused, MemoryError):
        raise
    except Exception as error:
        raise (MemoryError() if "bad_alloc" in str(error) else clear_error(error)) from error
