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
from extraction.identifiers.ranking.reading import Reading
from extraction.scoring.policy import plain_definiens
from extraction.syntax.parses import Parse

LINKER = "linker"
MOST_CANDIDATES = 9
# As many as an expert takes in at a glance.
FIRST_CANDIDATES = 5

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

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.document, self.parses)


class Linker(Protocol):
    @property
    def settings(self) -> Mapping[str, Any]:
        """What the linker was given and what it chose, as JSON."""

    def fit(self, articles: Sequence[Article], progress: Progress = ...) -> Self:
        """Learn from the decided identifiers, or raise NotEnoughGold. `progress` gets shares from 0 to 1."""

    def predict(self, article: Article, identifiers: Collection[str] | None = None) -> list[Candidate]:
        """Up to nine candidates for each identifier, best first; by default for all of the document's.

        A formula in which an identifier seems to mean something else may get a list of its own.
        """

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

    A formula's own candidates take the place of those for the whole document.
    """
    lists = CandidateLists(candidates)
    return [
        RunRow(formula.qid, formula.title, identifier, answer.definiens)
        for formula in article.gold
        if formula.complete
        for identifier in find_identifiers(formula.tex)
        for answer in lists.answers(identifier, formula.fid)
    ]


class CandidateLists:
    """A document's candidates, as they hold in each formula."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._lists: dict[tuple[str, int | None], list[Candidate]] = {}
        for candidate in candidates:
            self._lists.setdefault((candidate.identifier, candidate.fid), []).append(candidate)

    def answers(self, identifier: str, fid: int | None) -> list[Candidate]:
        listed = self._lists.get((identifier, fid)) or self._lists.get((identifier, None), [])
        return _each_once(candidate for candidate in listed if candidate.answer)

    def ranked(self, identifier: str, fid: int) -> list[Candidate]:
        """In the Gold screen's order: the formula's own, and then the document's."""
        return _each_once(each for scope in (fid, None) for each in self._lists.get((identifier, scope), ()))


def _each_once(candidates: Iterable[Candidate]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for candidate in candidates:
        found.setdefault(plain_definiens(candidate.definiens), candidate)
    return list(found.values())
