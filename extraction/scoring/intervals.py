"""95% percentile bootstrap intervals for F1, resampling whole groups such as documents."""

from collections.abc import Sequence

Triple = tuple[int, int, int]
# For each class, each group's tp, fp and fn. Every class lists the same groups in the same order.
Classes = Sequence[Sequence[Triple]]
RESAMPLES = 1000


def f1_interval(counts: Sequence[Triple], seed: int) -> tuple[float, float]:
    """The interval of the pooled F1, from each group's tp, fp and fn."""
    return macro_f1_interval([counts], seed)


def macro_f1_interval(classes: Classes, seed: int) -> tuple[float, float]:
    """The interval of the mean F1 of the classes.

    Fewer than two groups say nothing about the spread, so the interval is then all of 0 to 1.
    """
    return _interval([classes], seed) if len(classes[0]) > 1 else (0.0, 1.0)


def gain_interval(classes: Classes, rival: Classes, seed: int) -> tuple[float, float]:
    """The interval of one system's mean F1 less its rival's, on the same groups."""
    return _interval([classes, rival], seed) if len(classes[0]) > 1 else (-1.0, 1.0)


def _interval(systems: Sequence[Classes], seed: int) -> tuple[float, float]:
    """Of the first system's score, less the second's if there is one."""
    import numpy as np

    counts = np.array(systems, dtype=float)
    size = counts.shape[2]
    generator = np.random.default_rng(seed)
    sums = [
        np.bincount(generator.integers(size, size=size), minlength=size) @ counts for _ in range(RESAMPLES)
    ]
    tp, fp, fn = np.moveaxis(np.array(sums), -1, 0)
    scores = np.mean(2 * tp / np.maximum(2 * tp + fp + fn, 1), axis=2)
    low, high = np.quantile(scores[:, 0] - scores[:, 1:].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
