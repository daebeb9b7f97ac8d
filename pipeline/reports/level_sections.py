"""Scores by level and the commonest confusions in the report."""

from collections.abc import Iterator

from pipeline.evaluation.scores import Evaluation
from pipeline.reports.page import PageTable, Section


def level_sections(evaluation: Evaluation) -> Iterator[Section]:
    if evaluation.levels:
        rows = [[each.level, each.precision, each.recall, each.f1] for each in evaluation.levels]
        guide = "Each row scores the answers with every category cut to that many levels."
        yield Section("Scores by level", [guide, PageTable(["Levels", "Precision", "Recall", "F1"], rows)])
    if evaluation.confusions:
        pairs = [[each.wanted, each.given, f"{each.queries:,.1f}"] for each in evaluation.confusions]
        yield Section("Commonest confusions", [PageTable(["People gave", "The model gave", "Scored queries"], pairs)])
