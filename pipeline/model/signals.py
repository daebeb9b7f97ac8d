"""Where a text lies among the pool's queries and people's answers. Like the decision, it is traced into the graph."""

from dataclasses import dataclass

import numpy as np

from pipeline.model.decision import Signals

NARROWNESS = 3.0  # of the kernel


@dataclass(frozen=True)
class NoneRegions:
    """A kernel regression of "none applies" on contexts. Those are means over groups, so it holds no query's vector."""

    centres: np.ndarray  # (width, answers), unit length
    weights: np.ndarray  # (answers, 1)


@dataclass(frozen=True)
class SignalReader:
    usual_likeness: float = 0.0  # of a pool query to its context
    likeness_scale: float = 0.0
    regions: NoneRegions | None = None

    def signals(self, embedding: np.ndarray, context: np.ndarray) -> Signals:
        typicality = (likeness(embedding, context) - self.usual_likeness) * self.likeness_scale
        if self.regions is None:
            return Signals(typicality, 0 * typicality)
        return Signals(typicality, kernel(directions(context), self.regions.centres) @ self.regions.weights)


def likeness(embedding: np.ndarray, context: np.ndarray) -> np.ndarray:
    return (embedding * context).sum(axis=1, keepdims=True)


def directions(context: np.ndarray) -> np.ndarray:
    return context / np.maximum(np.sqrt(likeness(context, context)), 1e-9)


def kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.exp(NARROWNESS * (rows @ columns - 1))
