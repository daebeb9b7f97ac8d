"""Shares as the screen shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.data.workspace import Workspace
from pipeline.project.browser_files import download
from pipeline.project.traffic import shares_of
from pipeline.reports.page import Bar, PageTable, Plot
from pipeline.reports.plots import data_address
from pipeline.reports.share_sections import share_parts
from pipeline.reports.share_text import basis_of

Table = tuple[Sequence[str], list[list[str]]]  # headings and rows


@dataclass(frozen=True)
class Drawing:
    address: str
    description: str


def shares_on_screen(
    workspace: Workspace, by: str | None, level: int | None
) -> tuple[list[str | Drawing | Table], bytes]:
    """What the report would show, and the shares as a CSV file."""
    parts: list[str | Drawing | Table] = []

    def write(path: Path) -> list[str]:
        shares = workspace.stages.repairing(lambda: shares_of(workspace, by, level, path))
        for part in [*([basis_of(shares)] if by else []), *share_parts(shares)]:
            if isinstance(part, Plot):
                parts.append(Drawing(data_address(part.figure), part.description))
            elif isinstance(part, PageTable):
                parts.append((part.columns, [[c.text if isinstance(c, Bar) else c for c in row] for row in part.rows]))
            else:
                parts.append(str(part))
        return []

    return parts, download(workspace.folder, "shares.csv", write).content
