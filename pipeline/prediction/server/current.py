"""The model that a server answers with, and taking up its replacement."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pipeline.model.model import Model

POLL_SECONDS = 0.25


@dataclass(frozen=True)
class ModelSource:
    version: Callable[[], object]  # quick, and changes when the model does
    load: Callable[[], Model]


def packed_file(path: Path) -> ModelSource:
    def version() -> object:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    return ModelSource(version, lambda: Model.load(path))


class CurrentModel:
    """A new model is opened beside the old one, which answers meanwhile, and stays if the new one is refused."""

    def __init__(self, source: ModelSource, say: Callable[[str], None]) -> None:
        self._source, self._say = source, say
        self._version = source.version()
        self.model = self._load()
        self.loads = 1
        self.is_outdated = False

    def watch(self) -> None:
        threading.Thread(target=self._poll, name="watcher", daemon=True).start()

    def _poll(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            try:
                self._refresh()
            except Exception as error:  # whatever is wrong with the new model, the old one goes on
                if not self.is_outdated:
                    self._say(f"Still serving the earlier model. {error}")
                self.is_outdated = True

    def _refresh(self) -> None:
        if (version := self._source.version()) != self._version:
            self._version = version
            if (model := self._load()) is not self.model:
                self.model, self.loads = model, self.loads + 1
                self._say("Serving the new model.")
            self.is_outdated = False

    def _load(self) -> Model:
        model = self._source.load()
        model.predict("opens its graphs before a request waits for that")
        return model
