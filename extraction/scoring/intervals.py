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
    return intervals_of([classes], [range(len(classes))], seed)[0]


def gain_interval(classes: Classes, rival: Classes, seed: int) -> tuple[float, float]:
    """The interval of one system's mean F1 less its rival's, on the same groups."""
    return intervals_of([classes, rival], [range(len(classes))], seed)[0]


def intervals_of(
    systems: Sequence[Classes], measures: Sequence[Sequence[int]], seed: int
) -> list[tuple[float, float]]:
    """Of the first system's scores, less the second's if there is one, from one set of resamples.

    A measure is the mean F1 of the classes at its indices.
    """
    import numpy as np

    size = len(systems[0][0])
    if size < 2:
        return [(1.0 - len(systems), 1.0)] * len(measures)
    counts = np.array(systems, dtype=float)
    generator = np.random.default_rng(seed)
    sums = [
        np.bincount(generator.integers(size, size=size), minlength=size) @ counts for _ in range(RESAMPLES)
    ]
    tp, fp, fn = np.moveaxis(np.array(sums), -1, 0)
    f1 = 2 * tp / np.maximum(2 * tp + fp + fn, 1)
    scores = f1[:, 0] - f1[:, 1:].sum(axis=1)
    ends = (np.quantile(scores[:, list(indices)].mean(axis=1), [0.025, 0.975]) for indices in measures)
    return [(float(low), float(high)) for low, high in ends]
