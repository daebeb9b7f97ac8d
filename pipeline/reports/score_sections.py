"""The report's sections on the project and the model's scores."""

from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.scores import CategoryScore, Evaluation
from pipeline.numerics.metrics import Score
from pipeline.reports.level_sections import level_sections
from pipeline.reports.page import COLOURS, Bar, Headline, PageTable, Part, Plot, Section, new_figure
from pipeline.reports.plots import name_rows
from pipeline.training.summary import TrainingSummary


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
    coverage = [summary.coverage] if summary.coverage else []
    headline = Headline({caption: f"{count:,}" for caption, count in counts.items()})
    return Section("Project", [headline, f"The model is {snapshot.settings.model}, on {features}. {trend}", *coverage])


def score_sections(evaluation: Evaluation | str) -> list[Section]:
    if isinstance(evaluation, str):
        return [Section("Scores", ["The model has no score yet.", evaluation])]
    return [
        Section("Scores", _scores(evaluation)),
        Section("Scores by category", _by_category(evaluation.categories)),
        *level_sections(evaluation),
    ]


def _scores(evaluation: Evaluation) -> list[Part]:
    low, high = evaluation.f1_interval
    figures = {
        f"F1 per distinct query (95%: {low:.3f} to {high:.3f})": f"{evaluation.f1:.3f}",
        "precision": f"{evaluation.precision:.3f}",
        "recall": f"{evaluation.recall:.3f}",
        "of queries with a category get a right one": f"{evaluation.one_right:.1%}",
    }
    if evaluation.three_right:
        figures["get three right"] = f"{evaluation.three_right:.1%}"
    if evaluation.weighted_f1_interval:
        low, high = evaluation.weighted_f1_interval
        figures[f"F1 by counts, without trained queries (95%: {low:.3f} to {high:.3f})"] = (
            f"{evaluation.weighted_f1:.3f}"
        )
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
    return [Headline(figures), basis, *evaluation.caveats, _f1_plot(evaluation), table]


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
    name_rows(axes, list(bars))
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
