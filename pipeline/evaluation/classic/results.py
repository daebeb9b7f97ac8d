"""What a comparison found, and its table."""

from dataclasses import dataclass

COLUMNS = ["Model", "F1", "95% interval", "Precision", "Recall", "Train", "Predict", "Features"]


@dataclass(frozen=True)
class ModelRow:
    """The figures are None for a model that was not run."""

    model: str
    features: str
    linear: bool  # so it can be made the project's model
    f1: float | None = None
    f1_low: float | None = None  # of a 95% interval
    f1_high: float | None = None
    precision: float | None = None
    recall: float | None = None
    train_seconds: float | None = None
    predict_seconds: float | None = None
    not_run: str | None = None  # the reason

    def cells(self) -> list[str]:
        """Under `COLUMNS`."""
        name = self.model + " *" * self.linear
        if self.not_run:
            return [name, *["-"] * (len(COLUMNS) - 2), self.not_run]
        quality = f"{self.f1:.3f}", f"{self.f1_low:.3f} to {self.f1_high:.3f}"
        parts = f"{self.precision:.3f}", f"{self.recall:.3f}"
        return [name, *quality, *parts, f"{self.train_seconds:.2f} s", f"{self.predict_seconds:.2f} s", self.features]


@dataclass(frozen=True)
class Comparison:
    models: list[ModelRow]  # best first
    labels: int  # that every model was trained on
    queries: int  # that every model was scored on
    source: str  # "gold", "random sample" or "part of the labels"
    note: str | None
    current: str  # the project's model
    csv: str
    page: str

    def remarks(self) -> list[str]:
        return [
            f"From {self.labels:,} labels, on {self.queries:,} held-out queries ({self.source}).",
            *([self.note] if self.note else []),
            f"* can be the project's model, now {self.current}: protolabel compare PROJECT --use NAME",
        ]
