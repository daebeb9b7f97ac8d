"""A comparison as a page with a plot, and as a CSV file."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from pipeline.evaluation.classic.results import COLUMNS, Comparison, ModelRow
from pipeline.reports.csv_file import write_csv
from pipeline.reports.page import COLOURS, PageTable, Part, Plot, Section, new_figure, write_page

METHOD = (
    "Every model learns from the same labels, category names and keywords, and learns how many categories to give "
    "from its own out-of-fold scores. Times include that, but not the work that all share: encoding the queries and "
    "tuning the blend of features. Where two intervals overlap much, the order of the two may be chance."
)


def write_results(comparison: Comparison) -> None:
    scored = [row for row in comparison.models if not row.not_run]
    plots: list[Part] = [_plot(scored)] if scored else []
    table = PageTable(COLUMNS, [row.cells() for row in comparison.models])
    *basis, footnote = comparison.remarks()
    sections = [Section("Quality and time", [*basis, *plots]), Section("Figures", [table, footnote, METHOD])]
    write_page(Path(comparison.page), "The models side by side", sections)
    write_csv(Path(comparison.csv), list(map(asdict, comparison.models)))


def _plot(rows: list[ModelRow]) -> Plot:
    figure = new_figure(10, 1 + 0.3 * len(rows))
    quality, timing = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    names, colours = [row.model for row in rows], [COLOURS[0 if row.linear else -1] for row in rows]
    f1, low, high, training, predicting = np.array(
        [(row.f1, row.f1_low, row.f1_high, row.train_seconds, row.predict_seconds) for row in rows]
    ).T
    quality.hlines(names, low, high, colors=colours)
    quality.scatter(f1, names, color=colours)
    quality.set(xlabel="F1, with its 95% interval", ylim=(len(rows) - 0.5, -0.5))
    timing.barh(names, training + predicting, height=0.6, color=colours)
    timing.set(xlabel="Seconds to train and predict")
    return Plot(figure, "Each model's F1 and time, best first. Blue models can be made the project's model.")
