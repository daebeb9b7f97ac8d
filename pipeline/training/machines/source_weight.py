"""What training made of one source. It is part of the summary, which `status` reads without the learners."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceWeight:
    weight: float  # of an answer that is surely right, where a person's has 1
    agreement: float  # with people, estimated over all the source's answers
    checked: int  # the answers that the estimate could compare with people's
