"""The wording that the readers' notes and errors share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pipeline.errors import UserError
from pipeline.files.records import Reading

_SHOWN_LINES = 5


def quoted(text: str, longest: int = 80) -> str:
    """A user's text, made short and safe for a one-line message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:longest])
    return f'"{shown}{"..." if len(text) > longest else ""}"'


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def error_at(reading: Reading, line: int, problem: str) -> UserError:
    return UserError(f"{reading.name}, {reading.unit} {line}: {problem}")


@dataclass
class Tally:
    """Rows that met the same fate, for one note however many they are."""

    what: str
    count: int = 0
    lines: list[int] = field(default_factory=list)

    def add(self, line: int) -> None:
        self.count += 1
        if len(self.lines) < _SHOWN_LINES:
            self.lines.append(line)

    def report(self, reading: Reading) -> None:
        if self.count:
            unit = reading.unit + ("s" if self.count > 1 else "")
            more = f" and {self.count - len(self.lines):,} more" if self.count > len(self.lines) else ""
            reading.notes.append(f"{self.what}: {unit} {', '.join(map(str, self.lines))}{more}.")
