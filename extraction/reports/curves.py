"""Learning curves, and what they say about labelling more. No Django."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from defreview.jobs.child import Report
from extraction.identifiers import NotEnoughGold
from extraction.learning.methods import TERMS, Tally, mean_f1, method_of
from extraction.reports.tallies import group_of, grouped, triples
from extraction.scoring.folds import assign_folds
from extraction.scoring.intervals import gain_interval, macro_f1_interval
from extraction.terms import NotEnoughLabels
from extraction.terms.splits import Split, splits

# Each is half of the one before it, so every gain is that of doubling the labels.
SHARES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16)
# A gain in F1 under this is not worth labelling as much again.
WORTHWHILE = 0.02


@dataclass(frozen=True)
class Point:
    """`labels` is a fold's mean number to train on. The gain is over the next smaller point, if any."""

    labels: int
    f1: float
    interval: tuple[float, float]
    gain: float | None = None
    gain_interval: tuple[float, float] | None = None


def _in_labelling_order(indices: Sequence[int], groups: Sequence[str], seed: int) -> list[int]:
    """Document after document, so that more labels are more documents too."""
    members = defaultdict(list)
    for index in indices:
        members[groups[index]].append(index)
    return [
        index for own in random.Random(seed).sample(list(members.values()), len(members)) for index in own
    ]


def _by_group(tally: Tally, groups: Sequence[str]) -> Tally:
    named = ([{"all-tp": tp, "all-fp": fp, "all-fn": fn} for tp, fp, fn in counts] for counts in tally)
    return [triples(grouped(zip(groups, counts, strict=True)), "all") for counts in named]


def _article_splits(titles: Sequence[str], folds: int, seed: int) -> list[Split]:
    places = assign_folds(titles, folds=folds, seed=seed)
    return [
        (
            [n for n, place in enumerate(places) if place != fold],
            [n for n, place in enumerate(places) if place == fold],
        )
        for fold in sorted(set(places))
    ]


def learning_curve(
    name: str, items: Sequence[Any], *, folds: int, seed: int, progress: Report
) -> list[Point]:
    """The smallest first. Each is tested on all the items; a share too small to train on is left out."""
    method = method_of(name)
    if method is TERMS:
        groups, parts = list(map(group_of, items)), splits(items, folds, seed)
    else:
        groups = [article.document.title for article in items]
        parts = _article_splits(groups, folds, seed)
    orders = [_in_labelling_order(train, groups, seed + fold) for fold, (train, _) in enumerate(parts)]
    tested = [groups[index] for _, test in parts for index in test]

    def report(step: int, fold: int, done: float) -> None:
        progress((sum(SHARES[:step]) + SHARES[step] * (fold + done) / len(parts)) / sum(SHARES))

    def measure(step: int) -> tuple[int, Tally]:
        sizes, tallies = [], []
        for fold, (order, (_, test)) in enumerate(zip(orders, parts, strict=True)):
            training = [items[index] for index in sorted(order[: round(SHARES[step] * len(order))])]
            model = method.fit(name, training, [], seed, partial(report, step, fold))
            sizes.append(len(training) if method is TERMS else method.positives(training))
            tallies.append(method.tally(model, [items[index] for index in test]))
        joined = [[counts for own in classes for counts in own] for classes in zip(*tallies, strict=True)]
        return round(fmean(sizes)), _by_group(joined, tested)

    measured: list[tuple[int, Tally]] = []
    for step in range(len(SHARES)):
        try:
            measured.insert(0, measure(step))
        except (NotEnoughLabels, NotEnoughGold) as error:
            if len(measured) > 1:
                break
            raise type(error)(
                f"A learning curve has to train on half of the labels, or fewer. {error}"
            ) from error
    points = []
    for number, (size, tally) in enumerate(measured):
        gains: tuple[Any, ...] = ()
        if number:
            smaller = measured[number - 1][1]
            gains = mean_f1(tally) - mean_f1(smaller), gain_interval(tally, smaller, seed)
        points.append(Point(size, mean_f1(tally), macro_f1_interval(tally, seed), *gains))
    return points


def verdict(last: Point) -> str:
    """What the last doubling of the labels says about the next."""
    low, high = last.gain_interval or (-1, 1)
    # A model that finds nothing yet has gained nothing either.
    if high < WORTHWHILE and last.interval[0] > 0:
        return "More labelling no longer pays"
    if low > 0:
        return "More labelling still pays" if (last.gain or 0) >= WORTHWHILE else "More labelling pays little"
    return "More labelling may or may not pay"
