"""Repairs broken texts and leaves out unusable ones, keeping count."""

from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.files.notes import Tally
from pipeline.files.records import Reading
from pipeline.files.table import Block, filled, valid_unicode


class TextChecks:
    def __init__(self) -> None:
        self._broken = Tally("Repaired half a character by putting \ufffd in its place")
        self._long = Tally(f"Left out text of over {MAX_TEXT_LENGTH:,} characters")
        self._missing = Tally("Left out rows with no text")

    def repaired(self, block: Block, column: int) -> list[str]:
        texts = block.texts(column)
        try:
            "".join(texts).encode()
        except UnicodeEncodeError:
            for position, text in enumerate(texts):
                if (valid := valid_unicode(text)) != text:
                    texts[position] = valid
                    self._broken.add(block.lines[position])
        return texts

    def usable(self, block: Block, column: int) -> tuple[list[str], Block]:
        """The texts fit to import, and their rows."""
        texts = self.repaired(block, column)
        if all(map(str.strip, texts)) and max(map(len, texts), default=0) <= MAX_TEXT_LENGTH:
            return texts, block
        if max(map(len, block.rows)) <= 1 and not any(map(str.strip, texts)):
            return [], Block([], [])
        unusable = {at for at, text in enumerate(texts) if len(text) > MAX_TEXT_LENGTH or not text.strip()}
        for position in sorted(unusable):
            row = block.rows[position]
            if texts[position].strip():
                self._long.add(block.lines[position])
            elif len(row) > 1 and filled(row):
                self._missing.add(block.lines[position])
        return [text for at, text in enumerate(texts) if at not in unusable], block.without(unusable)

    def report(self, reading: Reading) -> None:
        for tally in (self._broken, self._long, self._missing):
            tally.report(reading)
