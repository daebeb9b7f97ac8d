"""A small kit for HTML pages that are one file and make no request. All text is escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from pipeline.files.atomic import whole_file
from pipeline.reports.plots import COLOURS, data_address, new_figure

__all__ = ["COLOURS", "Bar", "Headline", "Map", "Part", "Plot", "Section", "PageTable", "new_figure", "write_page"]

ASSETS = Path(__file__).with_name("assets")
MISSING = "–"
NUMERIC = re.compile(r"(?:[-+−±–\d.,%()\[\] ]|to|s$)*")


@dataclass(frozen=True)
class Bar:
    """A table cell with a bar behind its text."""

    text: str
    length: float  # from 0 to 1


@dataclass(frozen=True)
class PageTable:
    """A cell is text, an int, a float (shown to three decimals), a Bar or None. Long tables scroll."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def is_numeric(self, column: int) -> bool:
        return all(not isinstance(row[column], str) or NUMERIC.fullmatch(row[column]) for row in self.rows)


@dataclass(frozen=True)
class Plot:
    figure: Figure
    description: str  # the caption, and the text for those who cannot see the figure


@dataclass(frozen=True)
class Headline:
    """A row of large figures, by their captions."""

    figures: dict[str, str]


@dataclass(frozen=True)
class Map:
    """The topic map, at most once in a page."""

    data: dict[str, Any]


Part = str | PageTable | Plot | Headline | Map


@dataclass(frozen=True)
class Section:
    heading: str
    parts: Sequence[Part]


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    """Creates the page's folder if need be. Pages quote people's queries, so only their owner may read them."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters |= {"kind": lambda part: type(part).__name__, "cell": _cell, "address": data_address}
    page = templates.get_template("page.html").render(title=title, sections=sections)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with whole_file(path) as temporary:
        temporary.chmod(0o600)
        temporary.write_text(page, encoding="utf-8")


def _cell(value: Any) -> str:
    if value is None or value != value:  # NaN
        return MISSING
    if isinstance(value, str):
        return value
    return f"{value:,}" if hasattr(value, "__index__") else f"{value:.3f}"
