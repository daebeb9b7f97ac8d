"""The table of machines, as the command, the screen and the report show it."""

from pipeline.evaluation.machine_scores import SourceReport
from pipeline.numerics.metrics import Interval

HEADINGS = ("Machine", "Answers", "Its F1", "The model's F1", "Scored on", "Checked", "Agreement", "Weight")
EXPLANATION = (
    "Both scores are on the same held-out queries, with 95% intervals. With one category a query, F1 is accuracy. "
    "Agreement with people is estimated from the checked answers, and gives the weight in training, where a "
    "person's answer has 1."
)
MISSING = "–"


def machine_rows(reports: list[SourceReport]) -> list[tuple[str, ...]]:
    return [(each.name, f"{each.answers:,}", *_scores(each), *_training(each)) for each in reports]


def _scores(report: SourceReport) -> tuple[str, ...]:
    if (score := report.score) is None:
        return MISSING, MISSING, "too few yet"
    scored = f"{score.queries:,}, {score.on}"
    return _f1(score.f1, score.f1_interval), _f1(score.model_f1, score.model_f1_interval), scored


def _training(report: SourceReport) -> tuple[str, ...]:
    if (found := report.training) is None:
        return (MISSING,) * 3
    return f"{found.checked:,}", f"{found.agreement:.0%}" if found.checked else MISSING, f"{found.weight:.2f}"


def _f1(value: float, interval: Interval) -> str:
    return f"{value:.2f} ({interval[0]:.2f} to {interval[1]:.2f})"
