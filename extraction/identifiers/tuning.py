"""Resampling, and the choice of the SVM's settings on inner folds of its training data."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from extraction.identifiers.articles import Progress
from extraction.identifiers.examples import Question
from extraction.identifiers.features import features
from extraction.identifiers.kernel_machine import Array, matrix_of, solve, squared_distances, vocabulary_of
from extraction.identifiers.pairs import Pair
from extraction.scoring.folds import assign_folds

WRONG_PER_RIGHT = 10
MOST_RIGHT, MOST_WRONG = 2000, 6000
INNER_FOLDS = 4
FEWEST_TO_TUNE = 20
MOST_PAIRS_TO_TUNE = 20_000
COSTS, GAMMAS = (1.0, 0.3), (0.0186, 0.005)


@dataclass(frozen=True, slots=True)
class Choice:
    """An answer's margin is at least `threshold`."""

    cost: float
    gamma: float
    threshold: float


PAPER = Choice(cost=1.0, gamma=0.0186, threshold=0.0)


def resample(asked: Sequence[Question], seed: int) -> tuple[list[Pair], Array]:
    """The right pairs and a sample of the wrong ones, few enough for their kernel to fit in memory."""
    generator = random.Random(seed)
    right: list[Pair] = []
    wrong: list[Pair] = []
    for question in asked:
        for pair, is_right in zip(question.pairs, question.right, strict=True):
            (right if is_right else wrong).append(pair)
    right = generator.sample(right, min(len(right), MOST_RIGHT))
    wrong = generator.sample(wrong, min(len(wrong), MOST_WRONG, WRONG_PER_RIGHT * len(right)))
    return right + wrong, np.arange(len(right) + len(wrong)) < len(right)


def choose(asked: Sequence[Question], numbers: Collection[int], seed: int, progress: Progress) -> Choice:
    """The settings with the highest F1 on unseen documents; with little gold, the paper's."""
    if sum(any(question.right) for question in asked) < FEWEST_TO_TUNE:
        return PAPER
    by_document = len({question.document for question in asked}) >= INNER_FOLDS
    groups = [question.document if by_document else "" for question in asked]
    places = assign_folds(groups, folds=INNER_FOLDS, seed=seed)
    grid = list(product(COSTS, GAMMAS))
    answers: dict[tuple[float, float], list[tuple[float, bool]]] = {setting: [] for setting in grid}
    defined = 0
    for fold in range(INNER_FOLDS):
        pairs, right = resample([q for q, place in zip(asked, places, strict=True) if place != fold], seed)
        if right.all() or not right.any():
            continue
        rows = [features(pair, numbers) for pair in pairs]
        vocabulary = vocabulary_of(rows)
        matrix = matrix_of(rows, vocabulary)
        distances = squared_distances(matrix, matrix)
        machines = [solve(np.exp(-gamma * distances), right, cost) for cost, gamma in grid]
        for question in (q for q, place in zip(asked, places, strict=True) if place == fold):
            defined += question.defined
            if question.pairs:
                tested = matrix_of([features(pair, numbers) for pair in question.pairs], vocabulary)
                distances = squared_distances(tested, matrix)
                for (cost, gamma), (support, weights, intercept) in zip(grid, machines, strict=True):
                    margins = np.exp(-gamma * distances[:, support]) @ weights + intercept
                    answers[cost, gamma].append((float(margins.max()), question.right[margins.argmax()]))
        progress((fold + 1) / INNER_FOLDS)
    results = {setting: best_threshold(answers[setting], defined) for setting in grid}
    cost, gamma = max(grid, key=lambda setting: results[setting][0])
    return Choice(cost, gamma, results[cost, gamma][1])


def best_threshold(answers: Sequence[tuple[float, bool]], defined: int) -> tuple[float, float]:
    """The highest F1 and its threshold. An answer is a margin, and whether it is right."""
    best = (0.0, PAPER.threshold)
    found = 0
    for given, (margin, right) in enumerate(sorted(answers, reverse=True), 1):
        found += right
        if (f1 := 2 * found / (given + defined)) > best[0]:
            best = (f1, margin)
    return best
