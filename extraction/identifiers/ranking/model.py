"""The model `linker`, which answers from set weights until gold refines them."""

import json
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from annotation.text.meanings import Candidate
from annotation.text.tex import identifier_key
from extraction.identifiers.articles import LINKER, Article, NotEnoughGold, Progress, no_progress
from extraction.identifiers.ranking.answers import Choice, candidates, rankings
from extraction.identifiers.ranking.memory import Memory
from extraction.identifiers.ranking.questions import Asker, Question
from extraction.identifiers.ranking.reading import Reading
from extraction.identifiers.ranking.training import MOST_LESSONS, learn, lessons_in
from extraction.identifiers.ranking.weights import SET_THRESHOLD, SET_WEIGHTS
from extraction.identifiers.storing import write_settings

FEWEST_DEFINED = 5
QUESTIONS_AT_ONCE = 200
_FILE = "ranker.json"


class RankingLinker:
    """One that is not `tuned` keeps its set weights, whatever it is fitted on."""

    def __init__(self, seed: int = 0, tuned: bool = True) -> None:
        self.seed, self.tuned = seed, tuned
        self._weights, self._threshold, self._memory = SET_WEIGHTS, SET_THRESHOLD, Memory({})

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"model": LINKER, "seed": self.seed, "tuned": self.tuned, "threshold": self._threshold}

    def fit(self, articles: Sequence[Article], progress: Progress = no_progress) -> Self:
        if self.tuned:
            self._learn(articles, progress)
        progress(1.0)
        return self

    def predict(self, article: Article, identifiers: Collection[str] | None = None) -> list[Candidate]:
        reading = article.reading
        return [
            candidate
            for name in dict.fromkeys(reading.identifiers if identifiers is None else identifiers)
            for candidate in candidates(name, dict(self._rankings(reading, name)), self._threshold)
        ]

    def informed(self, question: Question, own: Memory | None = None) -> Question:
        """The question as the model weighs it, in training and in use."""
        return self._memory.informed(question, own)

    def save(self, directory: Path) -> None:
        write_settings(directory, self.settings)
        learnt = {"weights": self._weights, "memory": self._memory.counts}
        (directory / _FILE).write_text(json.dumps(learnt), "utf-8")

    @classmethod
    def load(cls, directory: Path, settings: Mapping[str, Any]) -> Self:
        linker = cls(settings["seed"], settings["tuned"])
        learnt = json.loads((directory / _FILE).read_text("utf-8"))
        linker._weights, linker._memory = learnt["weights"], Memory(learnt["memory"])
        linker._threshold = settings["threshold"]
        return linker

    def _learn(self, articles: Sequence[Article], progress: Progress) -> None:
        by_document, count = [], 0
        for done, article in enumerate(random.Random(self.seed).sample(articles, len(articles)), 1):
            if count < MOST_LESSONS and (lessons := lessons_in(article, self.seed)):
                by_document.append((lessons, Memory.of_document((x.question, x.wordings) for x in lessons)))
                count += len(lessons)
            progress(0.6 * done / len(articles))
        defined = sum(lesson.meaning.state == "defined" for lessons, _ in by_document for lesson in lessons)
        if defined < FEWEST_DEFINED:
            raise NotEnoughGold(
                f"{LINKER} learns from at least {FEWEST_DEFINED} identifiers with a meaning; the gold has "
                f"{defined}. Until then it suggests untrained."
            )
        self._memory = Memory.joined(own for _, own in by_document)
        informed = [
            replace(lesson, question=self.informed(lesson.question, own))
            for lessons, own in by_document
            for lesson in lessons
        ]
        self._weights, self._threshold = learn(informed, self.seed, lambda share: progress(0.6 + 0.4 * share))

    def _rankings(self, reading: Reading, identifier: str) -> Iterator[tuple[int | None, list[Choice]]]:
        asker = Asker(reading, identifier)
        formulae = reading.formulae.get(identifier_key(identifier)) or (None,)
        for start in range(0, len(formulae), QUESTIONS_AT_ONCE):
            some = formulae[start : start + QUESTIONS_AT_ONCE]
            questions = [self.informed(asker.ask(formula)) for formula in some]
            for formula, ranking in zip(some, rankings(questions, self._weights), strict=True):
                yield formula.fid if formula else None, ranking
