"""What can go wrong with a store. Each message is one line for the user."""

from pathlib import Path


class StoreError(Exception):
    """A store cannot be used as asked."""


class DamagedStore(StoreError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"The store {folder} is damaged. Restore the project from a backup.")
        self.folder = folder
