"""How far a model's confidence can be taken for a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

BINS = 10


@dataclass(frozen=True, slots=True)
class Calibration:
    """Both run from 0, the best, to 1."""

    brier: float
    expected_error: float

    @classmethod
    def of(cls, probabilities: Sequence[float], happened: Sequence[bool]) -> Self:
        """The mean squared error, and the mean gap between probability and frequency in ten equal bins."""
        squares, gaps = 0.0, [0.0] * BINS
        for probability, outcome in zip(probabilities, happened, strict=True):
            squares += (probability - outcome) ** 2
            gaps[min(int(BINS * probability), BINS - 1)] += probability - outcome
        size = max(len(probabilities), 1)
        return cls(squares / size, sum(map(abs, gaps)) / size)
