"""What a training run found, small enough to be read without its model."""

from dataclasses import dataclass, field

from pipeline.training.machines.source_weight import SourceWeight

WORTHWHILE_GAIN = 0.02  # in F1, from doubling the labels
LABELS_FOR_A_VERDICT = 150
MUCH_UNCOVERED = 0.1


@dataclass(frozen=True)
class Forecast:
    """What doubling the labels should add to F1."""

    gain: float
    low: float
    high: float


@dataclass(frozen=True)
class TrainingSummary:
    labels: int
    forecast: Forecast | None  # None with too few labels to tell
    categories_without_examples: int
    uncovered: float = 0.0  # the share of the traffic that fits no category
    machines: dict[str, SourceWeight] = field(default_factory=dict)

    @property
    def has_levelled_off(self) -> bool:
        """Never on few labels, or while a category has no example."""
        is_small = self.forecast is not None and self.forecast.high < WORTHWHILE_GAIN
        return is_small and self.labels >= LABELS_FOR_A_VERDICT and not self.categories_without_examples

    @property
    def coverage(self) -> str | None:
        if self.uncovered < MUCH_UNCOVERED:
            return None
        return f"About {self.uncovered:.0%} of the traffic fits no category. `protolabel discover` proposes some."

    @property
    def trend(self) -> str | None:
        if self.forecast is None:
            return None
        gain, low, high = self.forecast.gain, self.forecast.low, self.forecast.high
        forecast = (
            f"Another {self.labels:,} labels should add about {gain:.2f} to F1 (between {low:.2f} and {high:.2f})."
        )
        if self.has_levelled_off:
            return f"More labels have stopped paying. {forecast}"
        if missing := self.categories_without_examples:
            return f"{forecast} Categories with no example yet: {missing:,}."
        return forecast
