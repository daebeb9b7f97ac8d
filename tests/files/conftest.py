import pytest

from pipeline.files.read.readers import read_inputs, read_labels, read_queries
from pipeline.files.records import Reading, ReadOptions
from pipeline.normalise import category_key

CATEGORIES = ["Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains", "Computers\\Hardware"]


class Reader:
    """The readers with their results gathered, and the last file's notes in `notes`."""

    def _start(self):
        self.reading = Reading()
        return self.reading

    @property
    def notes(self):
        return " ".join(self.reading.notes)

    def counted(self, source, **options):
        batches = read_queries(source, ReadOptions(**options), self._start())
        return [pair for b in batches for pair in zip(b.texts, b.counts or [None] * len(b.texts), strict=True)]

    def queries(self, source, **options):
        return [text for text, _ in self.counted(source, **options)]

    def rows(self, source, categories=CATEGORIES, **options):
        known = {category_key(name): name for name in categories}
        return read_labels(source, known, ReadOptions(**options), self._start())

    def labels(self, source, categories=CATEGORIES, **options):
        return [(row.text, row.categories) for row in self.rows(source, categories, **options)]

    def inputs(self, source, keep_columns=False, **options):
        return list(read_inputs(source, ReadOptions(**options), self._start(), keep_columns))


@pytest.fixture(scope="session")
def read():
    return Reader()


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
