"""The choice of the SVM's settings, on inner folds of its training data."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from scipy import sparse

from extraction.identifiers.articles import Progress
from extraction.identifiers.examples import Question, prefers_verbatim, telling_examples
from extraction.identifiers.features import Features
from extraction.identifiers.kernel_machine import (
    FEWEST_SIGHTINGS,
    Array,
    matrix_of,
    solve,
    squared_distances,
    vocabulary_of,
)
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
    places = assign_folds(groups, folds=INNER_FOLDS, seed=seed)
    table = _Table.of(asked, describe, seed, verbatim)
    answers: dict[Choice, list[tuple[float, bool]]] = {choice: [] for choice in GRID}
    for fold in range(INNER_FOLDS):
        for choice, answer in table.answers(np.array(places) == fold):
            answers[choice].append(answer)
        progress((fold + 1) / INNER_FOLDS)
    defined = sum(question.defined for question in asked)
    results = {choice: best_threshold(answers[choice], defined) for choice in GRID}
    best = max(GRID, key=lambda choice: results[choice][0])
    return replace(best, threshold=results[best][1], verbatim=verbatim)


@dataclass(frozen=True, slots=True)
class _Table:
    """A row for each pair that trains or is tested, so that no fold describes a pair again."""

    matrix: sparse.csr_matrix
    question: Array
    trains: Array
    right: Array
    scores: Array

    @classmethod
    def of(
        cls, asked: Sequence[Question], describe: Callable[[Pair], Features], seed: int, verbatim: bool
    ) -> Self:
        training = {id(pair) for pair, _ in telling_examples(asked, seed)}
        rows, facts = [], []
        for number, question in enumerate(asked):
            for rank, pair in enumerate(question.pairs):
                if rank < TESTED_PAIRS or id(pair) in training:
                    rows.append(describe(pair))
                    scores = (pair.phrase.verbatim if verbatim else pair.phrase.text) in question.accepted
                    facts.append((number, id(pair) in training, question.is_right(pair), scores))
        return cls(matrix_of(rows, vocabulary_of(rows)), *map(np.array, zip(*facts, strict=True)))

    def answers(self, held_out: Array) -> Iterator[tuple[Choice, tuple[float, bool]]]:
        """For each setting and held-out question, the best margin and whether the policy takes its pair."""
        tested = held_out[self.question]
        training = self.trains & ~tested
        right = self.right[training]
        if not tested.any() or right.all() or not right.any():
            return
        known = self.matrix[:, self.matrix[training].getnnz(axis=0) >= FEWEST_SIGHTINGS]
        within, across = (squared_distances(known[rows], known[training]) for rows in (training, tested))
        questions, scores = self.question[tested], self.scores[tested]
        groups = np.split(np.arange(len(questions)), np.flatnonzero(np.diff(questions)) + 1)
        for choice in GRID:
            support, weights, intercept = solve(np.exp(-choice.gamma * within), right, choice.cost)
            margins = np.exp(-choice.gamma * across[:, support]) @ weights + intercept
            for rows in groups:
                best = rows[margins[rows].argmax()]
                yield choice, (float(margins[best]), bool(scores[best]))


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
