"""What the screen needs beside `Project`: the types of its results, and how text is compared and failures are told."""

from pathlib import Path

from pipeline.data.edits.categories import ListedCategory
from pipeline.data.settings import DEFAULT_LABELER, SETTINGS_FILE
from pipeline.labelling.desk.failures import describe
from pipeline.labelling.desk.finding import Hits, search_key
from pipeline.labelling.desk.mistakes import LABELS_FOR_DOUBT
from pipeline.labelling.desk.review import PastAnswer
from pipeline.labelling.desk.saves import Save
from pipeline.labelling.desk.team import Disagreement
from pipeline.normalise import collapse
from pipeline.reports.against_text import summary_lines as against_summary
from pipeline.reports.cluster_text import details as cluster_details

__all__ = [
    "DEFAULT_LABELER",
    "LABELS_FOR_DOUBT",
    "Disagreement",
    "Hits",
    "ListedCategory",
    "PastAnswer",
    "Save",
    "against_summary",
    "cluster_details",
    "collapse",
    "describe",
    "is_project",
    "search_key",
]


def is_project(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).exists()
