"""95% percentile bootstrap intervals for F1, resampling whole groups such as documents."""

from collections.abc import Sequence

Triple = tuple[int, int, int]
RESAMPLES = 1000


def f1_interval(counts: Sequence[Triple], seed: int) -> tuple[float, float]:
    """The interval of the pooled F1, from each group's tp, fp and fn."""
    return macro_f1_interval([counts], seed)


def macro_f1_interval(classes: Sequence[Sequence[Triple]], seed: int) -> tuple[float, float]:
    """The interval of the mean F1 of the classes. Each class lists the same groups in the same order.

    Fewer than two groups say nothing about the spread, so the interval is then all of 0 to 1.
    """
    import numpy as np

    size = len(classes[0])
    if size < 2:
        return 0.0, 1.0
    counts = np.array(classes, dtype=float)
    generator = np.random.default_rng(seed)
    scores = []
    for _ in range(RESAMPLES):
        weights = np.bincount(generator.integers(size, size=size), minlength=size)
        tp, fp, fn = (weights @ counts).T
        scores.append(np.mean(2 * tp / np.maximum(2 * tp + fp + fn, 1)))
    low, high = np.quantile(scores, [0.025, 0.975])
    return float(low), float(high)
