"""What can go wrong with a store. Each message is one line for the user."""

from pathlib import Path


class StoreError(Exception):
    """A store cannot be used as asked."""


class ReadOnlyStore(StoreError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"The project {folder.parent} is read-only. Make it writable, or work on a backup of it.")


class DamagedStore(StoreError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"The store {folder} is damaged. Restore the project from a backup.")
        self.folder = folder
