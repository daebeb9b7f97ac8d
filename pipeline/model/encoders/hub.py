"""One commit of a Hugging Face repository.

The cache's documented layout is read directly, since importing the hub's client takes longer than loading a model.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import constants

from pipeline.model.encoders.names import PINNED_COMMITS
from pipeline.model.encoders.refusals import Incomplete

COMMIT = re.compile("[0-9a-f]{40}")
_listings: dict[tuple[str, str], set[str]] = {}  # the files of each repository and commit


class Snapshot:
    def __init__(self, name: str, *, download: bool) -> None:
        self.repository, _, revision = name.partition("@")
        self._download = download
        self._home = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}")
        self.commit = self._resolve(revision or PINNED_COMMITS.get(self.repository, "main"))

    def find(self, file: str) -> Path | None:
        """None only if the hub has said that this commit has no such file. A failed download says nothing."""
        path, absent = (self._home / kind / self.commit / file for kind in ("snapshots", ".no_exist"))
        if path.exists():
            return path
        if absent.exists():
            return None
        if file in self._listing(file):
            return self._fetch(file, self.commit)
        with suppress(OSError):  # noted as the hub's client notes it, so that the next start needs no request
            absent.parent.mkdir(parents=True, exist_ok=True)
            absent.touch()
        return None

    def _resolve(self, revision: str) -> str:
        if COMMIT.fullmatch(revision):
            return revision
        with suppress(OSError, ValueError):
            if known := COMMIT.fullmatch((self._home / "refs" / revision).read_text().strip()):
                return known[0]
        return self._fetch("tokenizer.json", revision).parent.name

    def _listing(self, wanted: str) -> set[str]:
        key = self.repository, self.commit
        if key not in _listings:
            with self._request(wanted):
                from huggingface_hub import model_info

                files = model_info(self.repository, revision=self.commit, timeout=30).siblings
            if not files:
                raise Incomplete("the hub did not list its files")
            _listings[key] = {each.rfilename for each in files}
        return _listings[key]

    def _fetch(self, file: str, revision: str) -> Path:
        with self._request(file):
            from huggingface_hub import hf_hub_download

            return Path(hf_hub_download(self.repository, file, revision=revision, cache_dir=self._home.parent))

    @contextmanager
    def _request(self, file: str) -> Iterator[None]:
        if not self._download:
            raise Incomplete(f"its {file} has not been downloaded")
        try:
            yield
        except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
            raise Incomplete(
                f"its {file} could not be downloaded ({type(error).__name__}). Check the name and the connection to "
                "huggingface.co"
            ) from error
