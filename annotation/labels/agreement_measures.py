"""Cohen's kappa, Krippendorff's alpha and F1, from counts."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

# How many units got each combination of classes, with one class for every person who judged the unit.
Judgements = Mapping[tuple[Hashable, ...], int]


@dataclass(frozen=True)
class Figure:
    """A value, or the reason why there is none."""

    value: float | None = None
    reason: str = ""

    def __str__(self) -> str:
        return self.reason if self.value is None else f"{self.value:.3f}"


NO_OVERLAP = Figure(reason="no overlap")
ONE_CLASS = Figure(reason="one class only")
NOTHING_MARKED = Figure(reason="nothing marked")


def cohens_kappa(judgements: Judgements) -> Figure:
    """Of two people."""
    firsts: Counter[Hashable] = Counter()
    seconds: Counter[Hashable] = Counter()
    agreed = 0
    for (first, second), count in judgements.items():
        firsts[first] += count
        seconds[second] += count
        agreed += count * (first == second)
    units = firsts.total()
    by_chance = sum(count * seconds[name] for name, count in firsts.items())
    if by_chance == units**2:
        return ONE_CLASS if units else NO_OVERLAP
    return Figure((agreed * units - by_chance) / (units**2 - by_chance))


def _unlike_pairs(classes: Counter[Hashable]) -> int:
    return classes.total() ** 2 - sum(count**2 for count in classes.values())


def krippendorffs_alpha(judgements: Judgements) -> Figure:
    """For nominal classes, and units that two or more people judged."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for classes, count in judgements.items():
        observed += count * _unlike_pairs(Counter(classes)) / (len(classes) - 1)
        for name in classes:
            totals[name] += count
    expected = _unlike_pairs(totals)
    if not expected:
        return ONE_CLASS if totals else NO_OVERLAP
    return Figure(1 - (totals.total() - 1) * observed / expected)


def f1(*, shared: int, marked: int) -> Figure:
    """`marked` counts the items of both people, so a shared one twice."""
    return Figure(2 * shared / marked) if marked else NOTHING_MARKED


def mean_of(figures: Iterable[Figure]) -> Figure:
    """Of those that have a value."""
    figures = list(figures)
    if values := [figure.value for figure in figures if figure.value is not None]:
        return Figure(fmean(values))
    return figures[0] if figures else NO_OVERLAP
