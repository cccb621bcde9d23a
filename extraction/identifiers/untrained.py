"""The linkers that need no training: patterns (PM), statistics (ST) and their union."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from annotation.text.meanings import Candidate
from extraction.identifiers.articles import MOST_CANDIDATES, Article, Progress, no_progress, ranked
from extraction.identifiers.pairs import Pair
from extraction.identifiers.patterns import matching_pattern
from extraction.identifiers.storing import write_settings
from extraction.scoring.policy import plain_definiens

WORD_WEIGHT, SENTENCE_WEIGHT, FREQUENCY_WEIGHT = 1.0, 1.0, 0.1
WORD_HALF_LIFE, SENTENCE_HALF_LIFE = 5, 3
THRESHOLD = 0.4


def closeness(distance: int, half_life: int) -> float:
    """A Gaussian that is 1 up to distance 1, and a half at `half_life`."""
    return min(1.0, 2.0 ** (-(distance**2 - 1) / (half_life**2 - 1)))


def statistical_score(pair: Pair) -> float:
    """Equation 2 of Schubotz et al. (2017)."""
    return (
        WORD_WEIGHT * closeness(pair.distance, WORD_HALF_LIFE)
        + SENTENCE_WEIGHT * closeness(pair.delay, SENTENCE_HALF_LIFE)
        + FREQUENCY_WEIGHT * pair.frequency
    ) / (WORD_WEIGHT + SENTENCE_WEIGHT + FREQUENCY_WEIGHT)


@dataclass(frozen=True, slots=True)
class UntrainedLinker:
    """`tuned` stands by one answer for an identifier from each method; the paper stands by all."""

    name: str
    tuned: bool = True

    @property
    def settings(self) -> Mapping[str, Any]:
        return {"model": self.name, "tuned": self.tuned}

    def fit(self, articles: Sequence[Article], progress: Progress = no_progress) -> Self:
        progress(1.0)
        return self

    def predict(self, article: Article, identifiers: Collection[str] | None = None) -> list[Candidate]:
        return [
            candidate
            for identifier in dict.fromkeys(article.pairs.identifiers if identifiers is None else identifiers)
            for candidate in self._candidates(identifier, article.pairs.of(identifier))
        ]

    def save(self, directory: Path) -> None:
        write_settings(directory, self.settings)

    def _candidates(self, identifier: str, pairs: list[Pair]) -> list[Candidate]:
        pairs = [pair for pair in pairs if pair.phrase.width in ("link", "whole")]
        most = 1 if self.tuned else MOST_CANDIDATES
        if any(pair.borrowed for pair in pairs):
            most = 0
        by_pattern = ranked(identifier, ((pair, pattern_score(pair)) for pair in pairs), 0.5, most)
        by_statistics = ranked(
            identifier, ((pair, statistical_score(pair)) for pair in pairs), THRESHOLD, most
        )
        if self.name == "union":
            return _union(by_pattern + by_statistics)
        return by_pattern if self.name == "pm" else by_statistics


def pattern_score(pair: Pair) -> float:
    """A match scores over a half; the rest, which only fill the list, are in the order of the statistics."""
    pattern = matching_pattern(pair)
    if pattern is None:
        return 0.45 * statistical_score(pair)
    # Mere neighbours are often no definition, least of all when the noun follows: "n times".
    floor = {1: 0.65, 2: 0.5}.get(pattern, 0.7)
    return floor + 0.25 * statistical_score(pair)


def _union(candidates: list[Candidate]) -> list[Candidate]:
    """Scores become comparable by rank: answers lie over a half, and the rest below."""
    merged: dict[str, Candidate] = {}
    halves = (replace(candidate, score=(candidate.answer + candidate.score) / 2) for candidate in candidates)
    for candidate in sorted(halves, key=lambda candidate: -candidate.score):
        merged.setdefault(plain_definiens(candidate.definiens), candidate)
    return list(merged.values())[:MOST_CANDIDATES]
