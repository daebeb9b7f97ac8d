"""The store of people's work: categories, queries, imports, the label log and the queue."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stores.codec import BadValueError
from stores.engine import DATA_FILE
from stores.environment import Environment
from stores.errors import DamagedStore, StoreError
from stores.formats import FORMAT, FORMAT_KEY, check_keys, in_its_format, migrated
from stores.records import Category, Entry, Import, ImportRows, Queue, SampleRecord, Solution
from stores.transaction import Transaction, numbered

FOLDER = "work.lmdb"


class WorkTransaction:
    """A consistent view of people's work and, when opened for writing, one all-or-nothing change to it."""

    def __init__(self, values: Transaction) -> None:
        self.values = values

    def version(self, part: str) -> str:
        """Changes whenever the part does. Random, so that a restored backup is never mistaken for a later state."""
        return self.values.get(f"version/{part}", str) or ""

    def touch(self, part: str) -> None:
        self.values.put(f"version/{part}", uuid.uuid4().hex)

    def categories(self) -> list[Category]:
        return self.values.require("categories", list[Category])

    def put_categories(self, categories: list[Category]) -> None:
        self.values.put("categories", categories)
        self.touch("categories")

    def imports(self) -> list[Import]:
        return list(self.values.scan("imports", Import))

    def put_import(self, number: int, record: Import) -> None:
        self.values.put(numbered("imports", number), record)
        self.touch("imports")

    def other_files(self) -> list[str]:
        """As `Import.file`, for files that the project was given but that made no import."""
        return self.values.get("other-files", list[str]) or []

    def add_other_file(self, identity: str | None) -> None:
        if identity and identity not in (known := self.other_files()):
            self.values.put("other-files", [*known, identity])

    def import_rows(self, number: int) -> ImportRows:
        return self.values.require(numbered("import-rows", number), ImportRows)

    def put_import_rows(self, number: int, rows: ImportRows) -> None:
        self.values.put(numbered("import-rows", number), rows)
        self.touch("imports")

    def log(self, start: int = 0) -> Iterator[Entry]:
        length = self.values.get("log-length", int) or 0
        if self.values.get(numbered("log", length), Entry):  # the next save would overwrite it
            raise BadValueError("log-length")
        return (self.values.require(numbered("log", number), Entry) for number in range(start, length))

    def append(self, entry: Entry) -> int:
        number = self.values.get("log-length", int) or 0
        self.values.put(numbered("log", number), entry)
        self.values.put("log-length", number + 1)
        return number

    def redact(self, number: int, entry: Entry) -> None:
        """The one exception to the log being append-only: a query is erased, or merged into another."""
        self.values.put(numbered("log", number), entry)
        self.touch("log")

    def queue(self) -> Queue:
        return self.values.get("queue", Queue) or Queue()

    def put_queue(self, queue: Queue) -> None:
        self.values.put("queue", queue)

    def sample(self) -> SampleRecord:
        return self.values.get("sample", SampleRecord) or SampleRecord()

    def put_sample(self, sample: SampleRecord) -> None:
        self.values.put("sample", sample)
        self.touch("sample")

    def solution(self) -> Solution | None:
        return self.values.get("solution", Solution) if self.version("solution") else None

    def put_solution(self, solution: Solution | None) -> None:
        self.values.put("solution", solution)
        self.values.put("version/solution", uuid.uuid4().hex if solution else "")


class WorkStore:
    def __init__(self, project: Path) -> None:
        data = project / FOLDER / DATA_FILE
        if not data.exists() or not data.stat().st_size:  # LMDB would quietly start an empty store
            raise DamagedStore(data.parent)
        self._project = project
        self.environment = Environment.at(data.parent)
        self.verify()

    def verify(self) -> None:
        """Checks the structure and the keys. Values are checked as they are read."""
        self.environment.verify()
        with self.read() as work:
            check_keys(work.values)

    @classmethod
    def create(cls, project: Path, categories: list[Category], category_file: str | None = None) -> None:
        """The store appears whole or not at all. One that an interrupted `init` left unused is taken over."""
        if not (project / FOLDER).exists():
            unfinished = project / f"{FOLDER}.new"
            shutil.rmtree(unfinished, ignore_errors=True)
            with Environment.at(unfinished).write() as values:
                values.put(FORMAT_KEY, FORMAT)
            unfinished.rename(project / FOLDER)
        with cls(project).write() as work:
            if work.imports():
                raise StoreError(
                    f"{project} holds a project that lost its settings. An empty protolabel.toml opens it."
                )
            work.put_categories(categories)
            work.add_other_file(category_file)

    @contextmanager
    def read(self) -> Iterator[WorkTransaction]:
        with self.environment.read() as values:
            yield WorkTransaction(in_its_format(values, self._project))

    @contextmanager
    def write(self) -> Iterator[WorkTransaction]:
        with self.environment.write() as values:
            yield self._for_writing(values)

    def rewrite(self, change: Callable[[WorkTransaction], None]) -> None:
        self.environment.rewrite(lambda values: change(self._for_writing(values)))

    def _for_writing(self, values: Transaction) -> WorkTransaction:
        return WorkTransaction(migrated(in_its_format(values, self._project)))
