"""What a training run found, small enough to be read without its model."""

from dataclasses import dataclass

WORTHWHILE_GAIN = 0.01


@dataclass(frozen=True)
class TrainingSummary:
    labels: int
    recent_labels: int
    recent_gain: float | None  # in F1, estimated; None with too few labels to tell

    @property
    def has_levelled_off(self) -> bool:
        return self.recent_gain is not None and self.recent_gain < WORTHWHILE_GAIN

    @property
    def trend(self) -> str | None:
        if self.recent_gain is None:
            return None
        verdict = "More labels have stopped paying" if self.has_levelled_off else "More labels still pay"
        return f"{verdict}: the last {self.recent_labels:,} added about {max(self.recent_gain, 0):.3f} to F1."
