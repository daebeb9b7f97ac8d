"""An experiment's result as a CSV file, a page with learning curves, and lines for the terminal."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from itertools import groupby
from pathlib import Path

import numpy as np

from pipeline.evaluation.experiment.blind_trial import BlindTrial
from pipeline.evaluation.experiment.runs import Experiment, Point, Run
from pipeline.reports.csv_file import write_csv
from pipeline.reports.page import Headline, PageTable, Plot, Section, new_figure, write_page

COLUMNS = ["features", "training", "strategy", "labels", "F1", "±95%", "over none", "over random", "labels saved"]
BLIND = "In the blind trial, people labelled picked and random queries without knowing which."
READING = (
    "F1 is the mean over seeds, with half the width of its 95% interval. Gains are over no added labels and over "
    "as many random ones. Labels saved is how many more random labels give the same F1; with a plus sign, random "
    "labelling did not get there within the largest budget."
)


def write_experiment(folder: Path, experiment: Experiment) -> tuple[Path, Path]:
    """The table has a row for each simulated run, and then one for each arm of a blind trial."""
    page, table = folder / "experiment.html", folder / "experiment.csv"
    write_page(page, "What the labels bought", list(_sections(experiment)))
    rows = list(map(asdict, experiment.runs))
    if trial := experiment.trial:
        arms = (
            ("neither", 0, trial.before),
            ("picked", trial.labels, trial.picked),
            ("random", trial.labels, trial.random),
        )
        empty = dict.fromkeys(field.name for field in fields(Run))
        rows += [empty | {"strategy": f"blind: {arm}", "labels": labels, "f1": f1} for arm, labels, f1 in arms]
    write_csv(table, rows)
    return page, table


def experiment_lines(experiment: Experiment) -> Iterator[str]:
    if experiment.points:
        for row in (COLUMNS, *map(_cells, experiment.points)):
            yield " ".join(f"{cell:<12}" for cell in row).rstrip()
    if experiment.trial:
        yield BLIND
        yield from (f"{name}: {value}" for name, value in _trial_figures(experiment.trial).items())
        yield _verdict(experiment.trial)


def _sections(experiment: Experiment) -> Iterator[Section]:
    if experiment.trial:
        yield Section("Blind trial", [BLIND, Headline(_trial_figures(experiment.trial)), _verdict(experiment.trial)])
    if experiment.points:
        yield Section("Learning curves", [experiment.method, _curves(experiment.points)])
        yield Section("Gains", [READING, PageTable(COLUMNS, list(map(_cells, experiment.points)))])


def _cells(point: Point) -> list[str]:
    saved = "–" if point.labels_saved is None else f"{point.labels_saved:,}{'+' * point.saved_is_at_least}"
    return [
        *(point.features, point.training, point.strategy, f"{point.labels:,}", f"{point.f1:.3f}"),
        "–" if np.isnan(point.reach) else f"{point.reach:.3f}",
        f"{point.gain_over_none:+.3f}",
        "–" if point.gain_over_random is None else f"{point.gain_over_random:+.3f}",
        saved,
    ]


def _curves(points: list[Point]) -> Plot:
    features, training = (
        list(dict.fromkeys(getattr(each, name) for each in points)) for name in ("features", "training")
    )
    figure = new_figure(10, 3.6 * len(features))
    panels = figure.subplots(len(features), len(training), sharex=True, sharey="row", squeeze=False)
    for (kind, model, strategy), curve in groupby(points, lambda each: (each.features, each.training, each.strategy)):
        labels, f1, reach = np.array([(each.labels, each.f1, each.reach) for each in curve]).T
        axes = panels[features.index(kind), training.index(model)]
        (line,) = axes.plot(labels, f1, marker="o", markersize=4, label=strategy)
        axes.fill_between(labels, f1 - reach, f1 + reach, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=f"{kind} features, {model}", xlabel="Labels added", ylabel="F1")
    panels[0, 0].legend(frameon=False)
    return Plot(figure, "F1 against labels added, for each strategy, with 95% intervals over seeds.")


def _trial_figures(trial: BlindTrial) -> dict[str, str]:
    return {
        "F1 before": f"{trial.before:.3f}",
        f"F1 with {trial.labels:,} picked labels": f"{trial.picked:.3f}",
        f"F1 with {trial.labels:,} random labels": f"{trial.random:.3f}",
    }


def _verdict(trial: BlindTrial) -> str:
    low, high = trial.difference_interval
    verdict = "Picking won" if low > 0 else "Random labelling won" if high < 0 else "The arms cannot be told apart yet"
    return (
        f"{verdict}: picked less random is {trial.picked - trial.random:+.3f} (95% interval {low:+.3f} to {high:+.3f})."
    )
