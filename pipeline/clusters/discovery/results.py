"""What discovery proposes."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Proposal:
    """A group of queries that could be a category."""

    name: str
    share: float  # of the traffic
    typical: tuple[str, ...]  # never gold or of the random sample, since they become the category's keywords
    nearest: str | None  # the category that the model thinks likeliest for it
    members: np.ndarray  # ids, the typical ones first; in a large pool, only those sampled or frequent


@dataclass(frozen=True)
class Split:
    category: str
    parts: tuple[Proposal, ...]


@dataclass(frozen=True)
class Merge:
    category: str
    into: str
    reason: str


@dataclass(frozen=True)
class Discovery:
    proposals: list[Proposal]  # by traffic
    splits: list[Split]
    merges: list[Merge]
    uncovered: float  # the share of the traffic that the model thinks has no category
