"""Shares as the screen shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.evaluation.traffic.groups import groupings
from pipeline.normalise import LEVEL_SEPARATOR
from pipeline.project import Project
from pipeline.project.browser_files import download
from pipeline.reports.page import Bar, PageTable, Plot
from pipeline.reports.plots import data_address
from pipeline.reports.share_sections import share_parts
from pipeline.reports.share_text import basis_of

Table = tuple[Sequence[str], list[list[str]]]  # headings and rows


@dataclass(frozen=True)
class Drawing:
    address: str
    description: str


def ways_to_split(project: Project) -> tuple[list[str], list[int]]:
    """The values of `by` that the log allows, and the levels above the categories themselves."""
    depth = max((each.name.count(LEVEL_SEPARATOR) for each in project.categories.in_use()), default=0)
    with project.workspace.work.read() as work:
        return groupings(work), list(range(1, depth + 1))


def shares_on_screen(project: Project, by: str | None, level: int | None) -> tuple[list[str | Drawing | Table], bytes]:
    """What the report would show, and the shares as a CSV file."""
    parts: list[str | Drawing | Table] = []

    def write(path: Path) -> list[str]:
        shares = project.shares(by, level, path)
        for part in [*([basis_of(shares)] if by else []), *share_parts(shares)]:
            if isinstance(part, Plot):
                parts.append(Drawing(data_address(part.figure), part.description))
            elif isinstance(part, PageTable):
                parts.append((part.columns, [[c.text if isinstance(c, Bar) else c for c in row] for row in part.rows]))
            else:
                parts.append(str(part))
        return []

    return parts, download(project.folder, "shares.csv", write).content
