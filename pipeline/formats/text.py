"""Bytes to lines of text, in bounded memory."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from pipeline.errors import UserError
from pipeline.formats.limits import MAX_LINE_LENGTH
from pipeline.formats.notes import Tally, error_at, quoted
from pipeline.formats.records import Reading
from pipeline.formats.sources import first_bytes

_CHUNK = 1 << 18  # below MAX_LINE_LENGTH, so only a chunk's last line can be too long
_HEAD_LINES = 200


class TextFile:
    """A text that can be read more than once. Line ends are kept as they are, for the CSV parser."""

    def __init__(self, stream: IO[bytes], encoding: str | None, reading: Reading) -> None:
        self.reading = reading
        self._stream = stream
        self._encoding = _checked(encoding) if encoding else _find_encoding(stream, reading)
        self.head = self._read_head()

    def chunks(self) -> Iterator[str]:
        """The text in pieces that end anywhere."""
        decoder = codecs.getincrementaldecoder(self._encoding)()
        position, line = 0, 1
        while True:
            self._stream.seek(position)
            data = self._stream.read(_CHUNK)
            try:
                chunk = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
                problem = f"this is not {self._encoding} text. Name the encoding with --encoding, or save it as UTF-8."
                raise error_at(self.reading, line, problem) from error
            yield chunk if position else chunk.removeprefix("\ufeff")
            if not data:
                return
            position, line = position + len(data), line + chunk.count("\n")

    def line_blocks(self, report: bool = True) -> Iterator[list[str]]:
        """Whole lines. Of an absurdly long one only the start is kept, less the quotes that it would leave open."""
        cut = Tally(f"Read only the start of a line of over {MAX_LINE_LENGTH:,} characters")
        unfinished, done = "", 0
        for chunk in self.chunks():
            if len(unfinished) > MAX_LINE_LENGTH and "\n" not in chunk and "\r" not in chunk + unfinished[-1]:
                continue
            lines = io.StringIO(unfinished + chunk, newline="").readlines()
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            if lines:
                lines[0] = _shortened(lines[0], done + 1, cut)
                done += len(lines)
                yield lines
        if unfinished:
            yield [_shortened(unfinished, done + 1, cut)]
        if report:
            cut.report(self.reading)

    def _read_head(self) -> list[str]:
        head: list[str] = []
        for lines in self.line_blocks(report=False):
            head += lines[: _HEAD_LINES - len(head)]
            if len(head) == _HEAD_LINES or sum(map(len, head)) > 4 * MAX_LINE_LENGTH:
                break
        return head


def _shortened(line: str, number: int, cut: Tally) -> str:
    if len(line) <= MAX_LINE_LENGTH:
        return line
    cut.add(number)
    return line[: MAX_LINE_LENGTH - 1].replace('"', " ") + "\n"


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UserError(f"{quoted(encoding)} is no text encoding. Give --encoding a name such as cp1251.") from error
    return encoding


def _find_encoding(stream: IO[bytes], reading: Reading) -> str:
    match = charset_normalizer.from_bytes(_telling_bytes(stream), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise UserError(
            f"{reading.name} is not UTF-8, UTF-16 or Windows-1252 text. "
            "Name its encoding with --encoding (such as cp1251 or gbk), or save it as UTF-8."
        )
    if match.encoding == "cp1252":
        reading.notes.append("Read as Windows-1252 text; if accents look wrong, use --encoding.")
    return match.encoding


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The first stretch that is not plain ASCII, which may come late in a big log."""
    stream.seek(0)
    while data := stream.read(_CHUNK):
        if not data.isascii():
            return data + stream.readline(_CHUNK)
    return first_bytes(stream, _CHUNK)
