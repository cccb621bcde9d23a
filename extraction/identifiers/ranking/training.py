"""Learning the ranker's weights and its threshold from decided identifiers."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.formats.gold_json import wording
from annotation.text.meanings import Meaning
from annotation.text.tex import find_identifiers, identifier_key
from extraction.identifiers.articles import Article, Progress
from extraction.identifiers.ranking.questions import Asker, Question
from extraction.identifiers.ranking.table import Array, Table
from extraction.identifiers.ranking.weights import SET_THRESHOLD, SET_WEIGHTS
from extraction.identifiers.tuning import FEWEST_TO_TUNE, INNER_FOLDS
from extraction.scoring.folds import assign_folds
from extraction.scoring.policy import accepts, plain_definiens

# The inverse variance of the prior around each set weight.
STIFFNESS = 20.0
# A meaning for the whole document would otherwise count once for each of its formulae.
MOST_REPEATS = 3
MOST_FROM_A_DOCUMENT = 400
MOST_LESSONS = 5000
LOWEST_THRESHOLD = 0.1


@dataclass(frozen=True, slots=True)
class Lesson:
    question: Question
    meaning: Meaning

    @property
    def wordings(self) -> list[str]:
        return [words for entry in self.meaning.definientia if (words := wording(entry).strip())]

    def right_rows(self) -> list[bool]:
        """For silence, and then each option. Words in the text are no example of what the expert inferred."""
        entries = self.meaning.definientia if self.meaning.state == "defined" else ()
        accepted = {plain_definiens(wording(entry)) for entry in entries}
        stated = {plain_definiens(wording(entry)) for entry in entries if entry.evidence != "inferred"}
        right = [
            plain_definiens(sighting.wording) in (accepted if sighting.inferred_from else stated)
            for sighting, _ in self.question.options
        ]
        return [not any(right), *right]


def lessons_in(article: Article, seed: int) -> list[Lesson]:
    formulae = {formula.fid: formula for formula in article.document.formulae}
    decisions = list(_decisions(article))
    askers: dict[str, Asker] = {}
    lessons = []
    for fid, meaning in random.Random(seed).sample(decisions, min(len(decisions), MOST_FROM_A_DOCUMENT)):
        if meaning.identifier not in askers:
            askers[meaning.identifier] = Asker(article.reading, meaning.identifier)
        lessons.append(Lesson(askers[meaning.identifier].ask(formulae.get(fid)), meaning))
    return lessons


def _decisions(article: Article) -> Iterator[tuple[int, Meaning]]:
    """An answer for an identifier that a complete formula does not list is wrong too."""
    seen: Counter[Meaning] = Counter()
    for formula in article.gold:
        listed = {identifier_key(meaning.identifier) for meaning in formula.meanings}
        detected = find_identifiers(formula.tex) if formula.complete else ()
        unlisted = (Meaning(name, "struck") for name in detected if identifier_key(name) not in listed)
        for meaning in (*formula.meanings, *unlisted):
            seen[meaning] += 1
            if meaning.state != "open" and seen[meaning] <= MOST_REPEATS:
                yield formula.fid, meaning


def learn(lessons: Sequence[Lesson], seed: int, progress: Progress) -> tuple[dict[str, float], float]:
    """The weights, and a threshold from inner folds."""
    table = Table([lesson.question for lesson in lessons])
    right = np.array([row for lesson in lessons for row in lesson.right_rows()])
    start = table.vector(SET_WEIGHTS)
    weights = table.fit(right, np.ones(len(lessons)), start, STIFFNESS)
    learnt = SET_WEIGHTS | dict(zip(table.names, map(float, weights.round(4)), strict=True))
    if (~right[table.starts]).sum() < FEWEST_TO_TUNE:
        return learnt, SET_THRESHOLD
    titles = [lesson.question.reading.document.title for lesson in lessons]
    groups = titles if len(set(titles)) >= INNER_FOLDS else [""] * len(titles)
    places = np.array(assign_folds(groups, folds=INNER_FOLDS, seed=seed))
    shares = np.zeros(len(right))
    for fold in range(INNER_FOLDS):
        held_out = (places == fold)[table.question]
        shares[held_out] = table.shares(table.fit(right, 1.0 * (places != fold), start, STIFFNESS))[held_out]
        progress((fold + 1) / INNER_FOLDS)
    return learnt, _threshold(lessons, table, table.pooled(shares))


def _threshold(lessons: Sequence[Lesson], table: Table, pooled: Array) -> float:
    """An answer raises F1 if its probability is over half of F1.

    The cut that happens to score best would follow a few lucky answers.
    """
    answers = []
    for lesson, start in zip(lessons, table.starts, strict=True):
        if options := lesson.question.options:
            chances = pooled[start + 1 : start + 1 + len(options)]
            answers.append((chances.max(), accepts(lesson.meaning, options[chances.argmax()][0].wording)))
    found = np.cumsum([is_right for _, is_right in sorted(answers, key=lambda answer: -answer[0])])
    defined = sum(lesson.meaning.state == "defined" for lesson in lessons)
    best = (2 * found / (np.arange(1, len(found) + 1) + defined)).max()
    return max(round(float(best) / 2, 4), LOWEST_THRESHOLD)
