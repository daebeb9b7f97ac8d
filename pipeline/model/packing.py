"""A model as one file: a zip of ONNX graphs, tokenizers and a manifest. Reading it runs no stored code."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated, NamedTuple

import msgspec

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file
from pipeline.model.encoders.protocol import Encoder
from pipeline.model.encoders.refusals import failing_as
from pipeline.model.encoders.runtime import OnnxEncoder
from pipeline.model.head import Head
from pipeline.model.precision import Precision
from pipeline.model.word_average import WordAverage
from pipeline.model.words import WordRules

FORMAT = 1
MANIFEST, HEAD = "manifest.json", "head.onnx"
MOST_UNPACKING = 10  # times the file's size. `pack` does not compress, but someone may zip the parts again.


class Contents(NamedTuple):
    categories: tuple[str, ...]
    max_labels: int
    encoders: tuple[Encoder, ...]
    head: Head
    codes: dict[str, str]
    precision: Precision


class Version(msgspec.Struct):
    protolabel_model: int


class EncoderEntry(msgspec.Struct):
    """`graph`, `tokenizer` and `word_graph` name parts of the file."""

    graph: str
    tokenizer: str
    prompt: str
    identity: str
    word_graph: str | None = None  # the fast model's


class Manifest(Version):
    categories: tuple[str, ...]
    codes: dict[str, str]
    max_labels: Annotated[int, msgspec.Meta(ge=1)]
    stop_words: bool
    stemming: bool
    encoders: list[EncoderEntry]
    precision: Precision


def write_pack(path: Path, contents: Contents) -> None:
    """The same model always gives the same bytes."""
    with whole_file(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in _parts(contents):
            archive.writestr(zipfile.ZipInfo(name), content)


def read_pack(file: str | Path | IO[bytes]) -> Contents:
    path = file if isinstance(file, str | Path) else getattr(file, "name", "The file")

    def damaged(error: Exception) -> Exception:
        if isinstance(error, OSError) and error.filename:
            return UserError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.")
        if isinstance(error, _Newer):
            return UserError(f"{path} was packed by a newer protolabel (model format {error}). Upgrade to use it.")
        return UserError(
            f"{path} is damaged, or is not a packed model. Copy it again, or make one with `protolabel pack`."
        )

    with failing_as(damaged), zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKING * archive.start_dir:
            raise ValueError("it unpacks to too much")
        contents = _contents(archive)
        _try_out(contents)
    return contents


class _Newer(Exception):
    """Its argument is the file's format."""


def _parts(contents: Contents) -> Iterator[tuple[str, bytes]]:
    entries = []
    for number, encoder in enumerate(contents.encoders):
        word_graph = None
        if isinstance(encoder, WordAverage):
            yield (word_graph := f"words-{number}.onnx"), encoder.graph
            encoder = encoder.encoder
        if not isinstance(encoder, OnnxEncoder):
            raise UserError(f"An encoder of the kind {type(encoder).__name__} cannot be packed. Use an ONNX one.")
        names = f"encoder-{number}.onnx", f"tokenizer-{number}.json"
        yield from zip(names, (encoder.graph, encoder.tokenizer), strict=True)
        entries.append(EncoderEntry(*names, encoder.prompt, encoder.identity, word_graph))
    yield HEAD, contents.head.graph
    rules = contents.head.rules
    manifest = Manifest(
        FORMAT,
        contents.categories,
        contents.codes,
        contents.max_labels,
        rules.stop_words,
        rules.stemming,
        entries,
        contents.precision,
    )
    yield MANIFEST, msgspec.json.format(msgspec.json.encode(manifest))


def _contents(archive: zipfile.ZipFile) -> Contents:
    """Each part's checksum is checked as it is read."""
    written = archive.read(MANIFEST)
    if (version := msgspec.json.decode(written, type=Version).protolabel_model) > FORMAT:
        raise _Newer(version)
    manifest = msgspec.json.decode(written, type=Manifest)

    def encoder_of(entry: EncoderEntry) -> Encoder:
        encoder = OnnxEncoder(archive.read(entry.graph), archive.read(entry.tokenizer), entry.prompt, entry.identity)
        return WordAverage(encoder, archive.read(entry.word_graph)) if entry.word_graph else encoder

    head = Head(archive.read(HEAD), WordRules(manifest.stop_words, manifest.stemming))
    encoders = tuple(map(encoder_of, manifest.encoders))
    return Contents(manifest.categories, manifest.max_labels, encoders, head, manifest.codes, manifest.precision)


def _try_out(contents: Contents) -> None:
    """Parts that do not fit together fail now, and not at a user's first query."""
    keys = ["a first query"]
    vectors = [encoder.encode(keys) for encoder in contents.encoders]
    margins, ranked, *_ = contents.head.run(["margins", "ranked", "probabilities", "lengths", "none"], keys, vectors)
    if (margins.size, ranked.size) != (len(contents.categories), min(contents.max_labels, margins.size)):
        raise ValueError("the manifest and the head disagree")
