"""From the probabilities of options to candidates: a list for the document, and for formulae that differ."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.text.meanings import Candidate
from extraction.identifiers.articles import FIRST_CANDIDATES, MOST_CANDIDATES
from extraction.identifiers.ranking.questions import Question
from extraction.identifiers.ranking.reading import stem
from extraction.identifiers.ranking.sightings import Sighting
from extraction.identifiers.ranking.table import Table
from extraction.scoring.policy import plain_definiens

# A wording this likely in a formula must be among the first that an expert sees there.
WORTH_SEEING = 0.03


@dataclass(frozen=True, slots=True)
class Choice:
    """A wording's probability, with its strongest sighting and that one's share."""

    chance: float
    sighting: Sighting
    share: float

    @property
    def key(self) -> str:
        return plain_definiens(self.sighting.wording)


def rankings(questions: Sequence[Question], weights: Mapping[str, float]) -> Iterator[list[Choice]]:
    table = Table(questions)
    shares = table.shares(table.vector(weights))
    pooled = table.pooled(shares)
    for question, start in zip(questions, table.starts + 1, strict=True):
        rows = slice(start, start + len(question.options))
        own, wordings, ranking = shares[rows], table.wording[rows], []
        for first in np.argsort(-pooled[rows], kind="stable")[: 2 * MOST_CANDIDATES]:
            if pooled[start + first] > 0:
                best = (own * (wordings == start + first)).argmax()
                ranking.append(Choice(float(pooled[start + first]), question.options[best][0], own[best]))
        yield _distinct(ranking)


def candidates(
    identifier: str, by_formula: Mapping[int | None, list[Choice]], threshold: float
) -> Iterator[Candidate]:
    """The document's list averages those of its formulae."""
    pooled = defaultdict(list)
    for ranking in by_formula.values():
        for choice in ranking:
            pooled[choice.key].append(choice)
    averaged = []
    for choices in pooled.values():
        best = max(choices, key=lambda choice: choice.share)
        chance = sum(choice.chance for choice in choices) / len(by_formula)
        averaged.append(Choice(chance, best.sighting, best.share))
    general = _distinct(sorted(averaged, key=lambda choice: -choice.chance))
    yield from _listed(identifier, None, general, threshold)
    seen = {choice.key for choice in general[:FIRST_CANDIDATES]}
    for fid, ranking in by_formula.items():
        first = ranking[:FIRST_CANDIDATES]
        is_unseen = any(choice.chance >= WORTH_SEEING and choice.key not in seen for choice in first)
        if is_unseen or _answer(ranking, threshold) != _answer(general, threshold):
            yield from _listed(identifier, fid, first, threshold)


def _distinct(ranking: list[Choice]) -> list[Choice]:
    """Of a singular and its plural, only the likelier."""
    found: dict[str, Choice] = {}
    for choice in ranking:
        found.setdefault(stem(choice.key) or choice.key, choice)
    return list(found.values())[:MOST_CANDIDATES]


def _answer(ranking: list[Choice], threshold: float) -> tuple[str, bool] | None:
    """The wording, and whether it is inferred."""
    if ranking and ranking[0].chance >= threshold:
        return ranking[0].key, bool(ranking[0].sighting.inferred_from)
    return None


def _listed(identifier: str, fid: int | None, ranking: list[Choice], threshold: float) -> Iterator[Candidate]:
    for rank, choice in enumerate(ranking):
        sighting = choice.sighting
        yield Candidate(
            identifier,
            sighting.wording,
            round(choice.chance, 4),
            answer=rank == 0 and choice.chance >= threshold,
            fid=fid,
            place=sighting.place,
            mention=sighting.mention,
            link=sighting.link,
            inferred_from=sighting.inferred_from,
        )
