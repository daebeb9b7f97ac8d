"""Bytes to lines of text, in bounded memory."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from pipeline.errors import UserError
from pipeline.files.columns.header import HEAD_ROWS
from pipeline.files.limits import MAX_LINE_LENGTH
from pipeline.files.notes import Tally, error_at, quoted
from pipeline.files.records import Reading

_CHUNK = 1 << 18  # below MAX_LINE_LENGTH, so only a chunk's last line can be too long
_FENCE = "```"
_PREAMBLE = re.compile(rf"{_FENCE}\w*|sep=.?")  # of text copied from a chat, and Excel's hint
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_CHAOS = 0.6  # Western text scores up to about 0.2; Russian or Chinese read as Western, over 1


class TextFile:
    """A text that can be read more than once. Line ends are kept as they are, for the CSV parser."""

    def __init__(self, stream: IO[bytes], encoding: str | None, reading: Reading) -> None:
        self.reading = reading
        self.last_cut = 0  # the number of the latest line that was too long to read whole
        self._stream = stream
        self._encoding = _checked(encoding) if encoding else _find_encoding(stream, reading)
        self.head = self._read_head()
        start = "".join(self.head[:3])
        if not encoding and start.count("\0") > max(5, 0.4 * len(start)):
            raise _unknown_encoding(reading)  # binary data, or UTF-16 without its mark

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
        """Whole lines. Of an absurdly long one only the start is kept, as one cell with no quote left open."""
        cut = Tally(f"Read only the start of a line of over {MAX_LINE_LENGTH:,} characters")
        unfinished, done, is_fenced = "", 0, False
        for chunk in self.chunks():
            if len(unfinished) > MAX_LINE_LENGTH and "\n" not in chunk and "\r" not in chunk + unfinished[-1]:
                continue
            lines = io.StringIO(unfinished + chunk, newline="").readlines()
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            if lines:
                lines[0] = self._shortened(lines[0], done + 1, cut)
                if not done and _PREAMBLE.fullmatch(lines[0].strip()):
                    is_fenced, lines[0] = lines[0].startswith(_FENCE), "\n"
                done += len(lines)
                yield ["\n" if line.strip() == _FENCE else line for line in lines] if is_fenced else lines
        if unfinished and not (is_fenced and unfinished.strip() == _FENCE):
            yield [self._shortened(unfinished, done + 1, cut)]
        if report:
            cut.report(self.reading)

    def _read_head(self) -> list[str]:
        head: list[str] = []
        for lines in self.line_blocks(report=False):
            head += lines[: HEAD_ROWS - len(head)]
            if len(head) == HEAD_ROWS or sum(map(len, head)) > 4 * MAX_LINE_LENGTH:
                break
        return head

    def _shortened(self, line: str, number: int, cut: Tally) -> str:
        if len(line) <= MAX_LINE_LENGTH:
            return line
        cut.add(number)
        self.last_cut = number
        return re.sub(r'[",;|\t]', " ", line[: MAX_LINE_LENGTH - 1]) + "\n"


def _checked(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise UserError(f"{quoted(encoding)} is no text encoding. Give --encoding a name such as cp1251.") from error
    return encoding


def _find_encoding(stream: IO[bytes], reading: Reading) -> str:
    # No threshold in the call: it would drop valid UTF-8 that looks untidy, and `x×y` would become `xÃ—y`.
    matches = charset_normalizer.from_bytes(_telling_bytes(stream), cp_isolation=_ENCODINGS, threshold=math.inf)
    match = next((match for match in matches if match.encoding != "cp1252"), matches.best())
    if match is None or match.encoding == "cp1252" and match.chaos > _MOST_CHAOS:
        raise _unknown_encoding(reading)
    if match.encoding == "cp1252":
        reading.notes.append("Read as Windows-1252 text; if accents look wrong, use --encoding.")
    return match.encoding


def _unknown_encoding(reading: Reading) -> UserError:
    return UserError(
        f"{reading.name} is not UTF-8, Windows-1252 or marked UTF-16 text. "
        "Name its encoding with --encoding (such as cp1251, gbk or utf-16-le), or save it as UTF-8."
    )


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII. They may come late in a big log, and be few."""
    stream.seek(0)
    while data := stream.read(_CHUNK):
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data[:1000]
        if not data.isascii():
            data += stream.readline(_CHUNK)
            data += re.split(rb"[^\x80-\xbf]", stream.read(3))[0]  # the rest of a character, in a very long line
            return b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    return b""
