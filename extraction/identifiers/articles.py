"""What a linker reads, what it offers, and how its answers become a run."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self

from annotation.text.documents import Document
from annotation.text.meanings import Candidate, GoldFormula, RunRow
from annotation.text.tex import find_identifiers
from extraction.identifiers.pairs import Pair, Pairs
from extraction.scoring.policy import plain_definiens
from extraction.syntax.parses import Parse

MOST_CANDIDATES = 9

Progress = Callable[[float], None]


def no_progress(share: float) -> None:
    """For callers who show none."""


class NotEnoughGold(ValueError):
    """The gold is too small to learn from. The message says what is missing."""


@dataclass(frozen=True)
class Article:
    """A document with one parse per sentence, or None where there is none, and the decisions on it."""

    document: Document
    parses: tuple[Parse | None, ...]
    gold: tuple[GoldFormula, ...] = ()

    def __post_init__(self) -> None:
        if len(self.parses) != len(self.document.sentences):
            raise ValueError(
                f'"{self.document.title}" has {len(self.document.sentences)} sentences, '
                f"but {len(self.parses)} parses."
            )

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.document, self.parses)


class Linker(Protocol):
    @property
    def settings(self) -> Mapping[str, Any]:
        """What the linker was given and what it chose, as JSON."""

    def fit(self, articles: Sequence[Article], progress: Progress = ...) -> Self:
        """Learn from the decided identifiers, or raise NotEnoughGold. `progress` gets shares from 0 to 1."""

    def predict(self, article: Article, identifiers: Collection[str] | None = None) -> list[Candidate]:
        """Up to nine candidates for each identifier, best first; by default for all of the document's."""

    def save(self, directory: Path) -> None:
        """Write the files that `load_linker` reads."""


def ranked(
    identifier: str, scored: Iterable[tuple[Pair, float]], least: float, most: int, *, verbatim: bool = False
) -> list[Candidate]:
    """Each wording once, at its best place. The first `most` that score at least `least` are answers."""
    best: dict[str, Candidate] = {}
    for pair, score in sorted(scored, key=lambda item: -item[1]):
        text = pair.phrase.verbatim if verbatim else pair.phrase.text
        if len(best) < MOST_CANDIDATES and plain_definiens(text) not in best:
            best[plain_definiens(text)] = Candidate(
                identifier,
                text,
                score,
                answer=len(best) < most and score >= least,
                place=pair.place,
                mention=pair.mention_place,
                link=pair.phrase.link,
            )
    return list(best.values())


def answer_rows(article: Article, candidates: Iterable[Candidate]) -> list[RunRow]:
    """The answers for the identifiers that are detected in the complete gold formulae.

    A formula's own answers take the place of those for the whole document.
    """
    answers: dict[tuple[int | None, str], dict[str, str]] = {}
    for candidate in candidates:
        if candidate.answer:
            wordings = answers.setdefault((candidate.fid, candidate.identifier), {})
            wordings.setdefault(plain_definiens(candidate.definiens), candidate.definiens)
    return [
        RunRow(formula.qid, formula.title, identifier, definiens)
        for formula in article.gold
        if formula.complete
        for identifier in find_identifiers(formula.tex)
        for definiens in (
            answers.get((formula.fid, identifier)) or answers.get((None, identifier), {})
        ).values()
    ]
