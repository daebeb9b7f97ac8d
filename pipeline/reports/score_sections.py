"""The report's sections on the project, the model's scores and the categories' shares."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.scores import CategoryScore, Evaluation
from pipeline.evaluation.shares import PoolShares, Share
from pipeline.numerics.metrics import Score
from pipeline.reports.page import COLOURS, Bar, Headline, PageTable, Part, Plot, Section, new_figure
from pipeline.training.summary import TrainingSummary

MOST_BARS = 20
LONGEST_NAME = 48


def overview_section(snapshot: Snapshot, summary: TrainingSummary) -> Section:
    pool = snapshot.pool
    counts = {
        "distinct queries": len(pool.queries),
        "with repeats": int(pool.counts.sum()),
        "categories": len(snapshot.taxonomy.active),
        "labels trained on": summary.labels,
        "gold queries": len(pool.gold),
    }
    encoder = ", ".join(name.rstrip("/").rsplit("/")[-1] for name in snapshot.encoders)
    features = f"tf-idf and embeddings from {encoder}" if encoder else "tf-idf alone"
    trend = summary.trend or "There are too few labels to tell what more would add."
    if not summary.labels:
        trend = "With no labels yet, it goes by the categories' names and keywords."
    headline = Headline({caption: f"{count:,}" for caption, count in counts.items()})
    return Section("Project", [headline, f"The model is {snapshot.settings.model}, on {features}. {trend}"])


def score_sections(evaluation: Evaluation | str) -> list[Section]:
    if isinstance(evaluation, str):
        return [Section("Scores", ["The model has no score yet.", evaluation])]
    return [Section("Scores", _scores(evaluation)), Section("Scores by category", _by_category(evaluation.categories))]


def shares_section(shares: PoolShares) -> Section:
    basis = f"These are exact for all {shares.counted:,} queries."
    if shares.drawn:
        basis = (
            f"These are estimates: {shares.counted:,} labelled or frequent queries are counted exactly, "
            f"and a random {shares.drawn:,} stand for the rest."
        )
    listed = shares.categories + ([shares.no_category] if shares.no_category.of_queries else [])
    longest = max(max(share.of_queries, share.of_counts) for share in listed) or 1
    rows = [
        [share.name, *(Bar(f"{each:.2%}", each / longest) for each in (share.of_queries, share.of_counts))]
        for share in listed
    ]
    note = "People's answers are used where there are any, and the model's, with its errors, elsewhere."
    several = "A query counts for each of its categories."
    table = PageTable(["Category", "Share of distinct queries", "Share by counts"], rows)
    return Section("Shares of the pool", [f"{note} {several} {basis}", _shares_plot(shares.categories), table])


def _scores(evaluation: Evaluation) -> list[Part]:
    low, high = evaluation.f1_interval
    figures = {
        f"F1 (95%: {low:.3f} to {high:.3f})": f"{evaluation.f1:.3f}",
        "precision": f"{evaluation.precision:.3f}",
        "recall": f"{evaluation.recall:.3f}",
        "have a right category": f"{evaluation.one_right:.1%}",
        "have three right": f"{evaluation.three_right:.1%}",
    }
    if evaluation.weighted_f1_interval:
        low, high = evaluation.weighted_f1_interval
        figures[f"F1 by counts (95%: {low:.3f} to {high:.3f})"] = f"{evaluation.weighted_f1:.3f}"
    rows = [["The model", *_figures(evaluation), evaluation.queries]]
    rows += [[f"Against {judge.name}", *_figures(judge), judge.queries] for judge in evaluation.judges]
    if evaluation.baseline:
        rows.append(["Always the commonest categories", *_figures(evaluation.baseline), evaluation.queries])
    if evaluation.agreement is not None:
        rows.append(["The judges against each other", None, None, evaluation.agreement, None])
    basis = (
        f"The model's own answers on {evaluation.queries:,} queries that it was never trained on ({evaluation.source})."
    )
    if len(evaluation.judges) > 1:
        basis += f" Each figure is the mean over the {len(evaluation.judges)} judges."
    table = PageTable(["", "Precision", "Recall", "F1", "Queries"], rows)
    return [Headline(figures), basis, _f1_plot(evaluation), table]


def _figures(score: Score) -> list[float]:
    return [score.precision, score.recall, score.f1]


def _f1_plot(evaluation: Evaluation) -> Plot:
    others = {
        "Always the commonest categories": evaluation.baseline.f1 if evaluation.baseline else None,
        "The judges against each other": evaluation.agreement,
    }
    bars = {"The model": evaluation.f1} | {name: f1 for name, f1 in others.items() if f1 is not None}
    figure = new_figure(8, 0.7 + 0.35 * len(bars))
    axes = figure.subplots()
    axes.barh(range(len(bars)), list(bars.values()), 0.6, color=[COLOURS[0], COLOURS[-1], COLOURS[-1]])
    axes.plot(evaluation.f1_interval, [0, 0], color="black", marker="|")
    axes.set(xlim=(0, 1), xlabel="F1")
    _name_rows(axes, list(bars))
    return Plot(figure, "F1 with its 95% interval.")


def _by_category(categories: list[CategoryScore]) -> list[Part]:
    seen = sorted((each for each in categories if each.given or each.wanted), key=lambda each: -each.wanted)
    figure = new_figure(8, 3.2)
    axes = figure.subplots()
    wanted = [each for each in seen if each.wanted]
    axes.scatter([each.wanted for each in wanted], [each.f1 for each in wanted], s=28, alpha=0.6, linewidths=0)
    axes.set(ylim=(-0.04, 1.04), xlabel="Scored queries that belong to the category", ylabel="F1")
    axes.set_xlim(left=0)
    rows = [
        [each.name, each.precision, each.recall, Bar(f"{each.f1:.3f}", each.f1), each.given, f"{each.wanted:,.1f}"]
        for each in seen
    ]
    parts: list[Part] = [
        Plot(figure, "Each dot is a category. Those on the left rest on few queries, so their scores are rough."),
        PageTable(["Category", "Precision", "Recall", "F1", "Given by the model", "Given by people (mean)"], rows),
    ]
    if len(seen) < len(categories):
        parts.append(f"Categories that nobody gave to a scored query are left out: {len(categories) - len(seen):,}.")
    return parts


def _shares_plot(shares: list[Share]) -> Plot:
    shown = sorted(shares, key=lambda share: -max(share.of_queries, share.of_counts))[:MOST_BARS]
    figure = new_figure(10, 0.9 + 0.27 * len(shown))
    axes, places = figure.subplots(), np.arange(len(shown))
    axes.barh(places - 0.19, [share.of_queries for share in shown], 0.38, label="Distinct queries")
    axes.barh(places + 0.19, [share.of_counts for share in shown], 0.38, label="By counts")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlim(left=0)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    _name_rows(axes, [share.name for share in shown])
    which = f"The {len(shown)} largest of {len(shares):,} categories" if len(shown) < len(shares) else "The categories"
    return Plot(figure, f"{which}, by their share of the pool.")


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    """A long name keeps its end, which tells it from its siblings."""
    labels = [name if len(name) <= LONGEST_NAME else "…" + name[-LONGEST_NAME:] for name in names]
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False, axis="y")
