"""The sweep's page and CSV file."""

from dataclasses import asdict, astuple
from itertools import groupby
from pathlib import Path
from statistics import mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.clusters.sweep import REPRESENTATIONS, Sweep, SweepRow
from pipeline.reports.csv_file import write_csv
from pipeline.reports.page import COLOURS, PageTable, Plot, Section, new_figure, write_page

MEASURES = {
    "tfidf_fit": "Fit in tf-idf",
    "embeddings_fit": "Fit in embeddings",
    "purity": "Purity",
    "entropy": "Entropy (lower is better)",
}
COLUMNS = [
    *("Representation", "Similarity", "Clusters", "Found", "Own fit", "Fit in tf-idf", "Fit in embeddings"),
    *("Largest cluster's share", "Empty rows", "Purity", "Entropy", "Purity by chance"),
]
GUIDE = (
    "A fit is the mean cosine of a query to its cluster's centroid. Each clustering is measured on the same tf-idf "
    "rows and, with an encoder, the same embeddings; each measure favours its own kind. Purity and entropy come from "
    "people's labels and favour neither. All of them improve with more clusters, so compare at the same number."
)


def write_sweep(folder: Path, sweep: Sweep) -> None:
    """Writes sweep.html and sweep.csv."""
    trials = sweep.trials
    measures = [name for name in MEASURES if getattr(trials[0], name) is not None]
    basis = f"Every trial clusters the same {sweep.queries:,} queries, of which {sweep.labelled:,} are labelled."
    sections = [
        Section("Number of clusters", [basis, GUIDE, _by_count(trials, measures)]),
        Section("Representation", [_by_choice(trials, measures, "representation")]),
        Section("Similarity", [_by_choice(trials, measures, "similarity")]),
        Section("All trials", [PageTable(COLUMNS, list(map(astuple, trials)))]),
    ]
    write_page(folder / "sweep.html", "Clustering sweep", sections)
    write_csv(folder / "sweep.csv", list(map(asdict, trials)))


def _panels(measures: list[str], height: float) -> tuple[Figure, dict[str, Axes]]:
    figure = new_figure(1 + 2.75 * max(len(measures), 2), height)
    panels = dict(zip(measures, figure.subplots(1, len(measures), squeeze=False)[0], strict=True))
    for measure, axes in panels.items():
        axes.set_title(MEASURES[measure], fontsize=10)
    return figure, panels


def _by_count(trials: list[SweepRow], measures: list[str]) -> Plot:
    figure, panels = _panels(measures, 3.8)
    counts = sorted({trial.clusters for trial in trials})
    for (representation, similarity), group in groupby(trials, lambda trial: (trial.representation, trial.similarity)):
        its_runs, colour = list(group), COLOURS[REPRESENTATIONS.index(representation)]
        for measure, axes in panels.items():
            values, style = [getattr(trial, measure) for trial in its_runs], "o-" if similarity == "cosine" else "x--"
            axes.plot(counts, values, style, color=colour, markersize=4, label=f"{representation}, {similarity}")
    for axes in panels.values():
        axes.set(xscale="log", xlabel="Clusters")
        axes.set_xticks(counts, [f"{count:,}" for count in counts])
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return Plot(figure, "Quality against the number of clusters.")


def _by_choice(trials: list[SweepRow], measures: list[str], choice: str) -> Plot:
    figure, panels = _panels(measures, 2.4)
    options = list(dict.fromkeys(getattr(trial, choice) for trial in trials))
    for measure, axes in panels.items():
        means = [mean(getattr(each, measure) for each in trials if getattr(each, choice) == one) for one in options]
        axes.bar_label(axes.bar(options, means, 0.6), fmt="%.3f", fontsize=9)
        axes.margins(y=0.15)
        axes.grid(False, axis="x")
    return Plot(figure, f"Quality against the {choice}, averaged over the other choices.")
