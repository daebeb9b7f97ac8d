"""What the screen says when something goes wrong."""

import logging

from pipeline.errors import UserError
from stores.errors import StoreError


def describe(error: Exception) -> str:
    """One line for people. A fault of the program's also goes to the terminal in full."""
    if isinstance(error, UserError | StoreError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}. Check the project's folder and the free disk space."
    logging.getLogger("protolabel").error("The screen met a fault.", exc_info=error)
    return f"An unexpected {type(error).__name__}. The terminal that runs the screen has the details."
