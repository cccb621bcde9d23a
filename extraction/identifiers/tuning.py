"""The choice of the SVM's settings, on inner folds of its training data."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product

import numpy as np

from extraction.identifiers.articles import Progress
from extraction.identifiers.examples import Question, prefers_verbatim, telling_examples
from extraction.identifiers.features import Features
from extraction.identifiers.kernel_machine import matrix_of, solve, squared_distances, vocabulary_of
from extraction.identifiers.pairs import Pair
from extraction.scoring.folds import assign_folds

INNER_FOLDS = 5
FEWEST_TO_TUNE = 20
MOST_TO_TUNE = 500
# The best answer is nearly always among an identifier's likeliest pairs, and the others would take the time.
TESTED_PAIRS = 40
SMOOTHING = 0.1


@dataclass(frozen=True, slots=True)
class Choice:
    """An answer's margin is at least `threshold`. `verbatim` answers keep the words as they stand."""

    cost: float
    gamma: float
    threshold: float = 0.0
    verbatim: bool = False


PAPER = Choice(cost=1.0, gamma=0.0186)
GRID = tuple(Choice(cost, gamma) for cost, gamma in product((1.0, 3.0), (PAPER.gamma, 0.05)))


def choose(
    asked: Sequence[Question], describe: Callable[[Pair], Features], seed: int, progress: Progress
) -> Choice:
    """The settings with the highest F1 on unseen documents; with little gold, the paper's."""
    verbatim = prefers_verbatim(asked)
    asked = random.Random(seed).sample(asked, min(len(asked), MOST_TO_TUNE))
    if sum(bool(question.accepted) for question in asked) < FEWEST_TO_TUNE:
        return replace(PAPER, verbatim=verbatim)
    by_document = len({question.document for question in asked}) >= INNER_FOLDS
    groups = [question.document if by_document else "" for question in asked]
    folds = list(zip(asked, assign_folds(groups, folds=INNER_FOLDS, seed=seed), strict=True))
    answers: dict[Choice, list[tuple[float, bool]]] = {choice: [] for choice in GRID}
    for fold in range(INNER_FOLDS):
        training = [question for question, place in folds if place != fold]
        tested = [question for question, place in folds if place == fold and question.pairs]
        for choice, winners in _winners(training, tested, describe, seed).items():
            answers[choice] += [
                (margin, (pair.phrase.verbatim if verbatim else pair.phrase.text) in question.accepted)
                for question, (margin, pair) in zip(tested, winners, strict=True)
            ]
        progress((fold + 1) / INNER_FOLDS)
    defined = sum(question.defined for question in asked)
    results = {choice: best_threshold(answers[choice], defined) for choice in GRID}
    best = max(GRID, key=lambda choice: results[choice][0])
    return replace(best, threshold=results[best][1], verbatim=verbatim)


def _winners(
    training: Sequence[Question], tested: Sequence[Question], describe: Callable[[Pair], Features], seed: int
) -> dict[Choice, list[tuple[float, Pair]]]:
    """For each setting, each tested identifier's best pair with its margin."""
    examples = telling_examples(training, seed)
    right = np.array([is_right for _, is_right in examples])
    if not tested or right.all() or not right.any():
        return {}
    rows = [describe(pair) for pair, _ in examples]
    vocabulary = vocabulary_of(rows)
    matrix = matrix_of(rows, vocabulary)
    pairs = [pair for question in tested for pair in question.pairs[:TESTED_PAIRS]]
    within = squared_distances(matrix, matrix)
    across = squared_distances(matrix_of([describe(pair) for pair in pairs], vocabulary), matrix)
    edges = [0, *accumulate(len(question.pairs[:TESTED_PAIRS]) for question in tested)]
    winners = {}
    for choice in GRID:
        support, weights, intercept = solve(np.exp(-choice.gamma * within), right, choice.cost)
        margins = np.exp(-choice.gamma * across[:, support]) @ weights + intercept
        best = [start + int(margins[start:end].argmax()) for start, end in pairwise(edges)]
        winners[choice] = [(float(margins[index]), pairs[index]) for index in best]
    return winners


def best_threshold(answers: Sequence[tuple[float, bool]], defined: int) -> tuple[float, float]:
    """The highest F1 and its threshold. An answer is a margin, and whether it is right.

    Answers near the threshold count in part, so that one lucky answer does not decide it.
    """
    if not answers:
        return 0.0, PAPER.threshold
    margins, right = np.array(answers).T
    thresholds = np.linspace(margins.min() - 5 * SMOOTHING, margins.max(), 200)
    given = (1 + np.tanh((margins - thresholds[:, None]) / SMOOTHING)) / 2
    scores = 2 * (given @ right) / (given.sum(axis=1) + defined)
    return float(scores.max()), float(thresholds[scores.argmax()])
