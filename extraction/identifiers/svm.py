"""The support vector machine of Schubotz et al. (2017), in its four variants."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from annotation.text.meanings import Candidate
from extraction.identifiers.articles import (
    MOST_CANDIDATES,
    Article,
    NotEnoughGold,
    Progress,
    no_progress,
    ranked,
)
from extraction.identifiers.examples import Question, questions, random_examples, telling_examples
from extraction.identifiers.features import VARIANTS, Features, features
from extraction.identifiers.kernel_machine import KernelMachine
from extraction.identifiers.pairs import Pair
from extraction.identifiers.storing import write_settings
from extraction.identifiers.tuning import PAPER, Choice, choose

FEWEST_STATED = 5


class SvmLinker:
    """A `tuned` one chooses its settings on inner folds, and stands by one answer for an identifier."""

    def __init__(self, name: str, seed: int, tuned: bool) -> None:
        self.name, self.seed, self.tuned = name, seed, tuned
        self._choice = PAPER
        self._machine: KernelMachine | None = None

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"model": self.name, "seed": self.seed, "tuned": self.tuned, **asdict(self._choice)}

    def fit(self, articles: Sequence[Article], progress: Progress = no_progress) -> Self:
        asked: list[Question] = []
        for done, article in enumerate(articles, 1):
            asked += questions(article)
            progress(0.2 * done / len(articles))
        examples = (telling_examples if self.tuned else random_examples)(asked, self.seed)
        right = np.array([is_right for _, is_right in examples])
        stated = sum(bool(question.accepted) for question in asked)
        if stated < FEWEST_STATED or right.all() or not right.any():
            raise NotEnoughGold(
                f"{self.name} needs at least {FEWEST_STATED} identifiers whose meaning stands in a sentence "
                f"with them, among other phrases; the gold has {stated}."
            )
        if self.tuned:
            self._choice = choose(asked, self._describe, self.seed, lambda share: progress(0.2 + 0.6 * share))
        rows = [self._describe(pair) for pair, _ in examples]
        self._machine = KernelMachine.fit(rows, right, self._choice.cost, self._choice.gamma)
        progress(1.0)
        return self

    def predict(self, article: Article, identifiers: Collection[str] | None = None) -> list[Candidate]:
        machine, choice = self._fitted(), self._choice
        most = 1 if self.tuned else MOST_CANDIDATES
        candidates = []
        for identifier in dict.fromkeys(article.pairs.identifiers if identifiers is None else identifiers):
            pairs = article.pairs.of(identifier)
            margins = machine.margins([self._describe(pair) for pair in pairs])
            scores = [(1 + math.tanh(margin - choice.threshold)) / 2 for margin in margins]
            candidates += ranked(
                identifier, zip(pairs, scores, strict=True), 0.5, most, verbatim=choice.verbatim
            )
        return candidates

    def save(self, directory: Path) -> None:
        machine = self._fitted()
        write_settings(directory, self.settings)
        machine.save(directory)

    @classmethod
    def load(cls, directory: Path, settings: Mapping[str, Any]) -> Self:
        linker = cls(settings["model"], settings["seed"], settings["tuned"])
        linker._choice = Choice(**{name: settings[name] for name in asdict(PAPER)})
        linker._machine = KernelMachine.load(directory)
        return linker

    def _describe(self, pair: Pair) -> Features:
        return features(pair, VARIANTS[self.name], scaled=self.tuned)

    def _fitted(self) -> KernelMachine:
        if self._machine is None:
            raise RuntimeError(f"Call fit before using {self.name}.")
        return self._machine
