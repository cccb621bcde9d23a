"""Training examples: the candidates of decided identifiers, each right or wrong by the strict policy."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from annotation.text.meanings import Meaning
from extraction.identifiers.articles import Article
from extraction.identifiers.pairs import Pair
from extraction.identifiers.untrained import pattern_score
from extraction.scoring.policy import accepts

WRONG_PER_RIGHT = 10
WRONG_PER_QUESTION = 16
# The kernel of the examples must fit in memory.
MOST_RIGHT, MOST_WRONG = 1500, 6500

Example = tuple[Pair, bool]
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Question:
    """One identifier of one document, with its pairs, likeliest first.

    `accepted` are the right wordings, and `evidence` the sentences in which an expert has located them.
    """

    document: str
    defined: bool
    pairs: list[Pair]
    accepted: frozenset[str]
    evidence: frozenset[int]

    def is_right(self, pair: Pair) -> bool:
        return pair.phrase.text in self.accepted or pair.phrase.verbatim in self.accepted


def questions(article: Article) -> Iterator[Question]:
    """A meaning that the expert inferred is not in the text, so the same words there are no example of it."""
    decided: dict[str, set[Meaning]] = defaultdict(set)
    for formula in article.gold:
        for meaning in formula.meanings:
            if meaning.state in ("defined", "meaningless"):
                stated = tuple(entry for entry in meaning.definientia if entry.evidence != "inferred")
                decided[meaning.identifier].add(replace(meaning, definientia=stated))
    for identifier, meanings in decided.items():
        pairs = sorted(article.pairs.of(identifier), key=pattern_score, reverse=True)
        wordings = {text for pair in pairs for text in (pair.phrase.text, pair.phrase.verbatim)}
        entries = [entry for meaning in meanings for entry in meaning.definientia]
        yield Question(
            article.document.title,
            any(meaning.state == "defined" for meaning in meanings),
            pairs,
            frozenset(text for text in wordings if any(accepts(meaning, text) for meaning in meanings)),
            frozenset(entry.place.sentence for entry in entries if entry.place),
        )


def prefers_verbatim(asked: Sequence[Question]) -> bool:
    """Whether this gold has more definientia as they stand than in the singular or as page titles."""
    verbatim = sum(any(pair.phrase.verbatim in each.accepted for pair in each.pairs) for each in asked)
    return verbatim > sum(any(pair.phrase.text in each.accepted for pair in each.pairs) for each in asked)


def random_examples(asked: Sequence[Question], seed: int) -> list[Example]:
    """As in the paper: the right pairs, and a random sample of the wrong ones."""
    examples = [(pair, question.is_right(pair)) for question in asked for pair in question.pairs]
    right = _some([example for example in examples if example[1]], MOST_RIGHT, seed)
    most = min(MOST_WRONG, WRONG_PER_RIGHT * len(right))
    return right + _some([example for example in examples if not example[1]], most, seed)


def telling_examples(asked: Sequence[Question], seed: int) -> list[Example]:
    """For each identifier one right pair, its likeliest wrong ones, and as many others.

    Most sentences that hold the right words do not define the identifier, so only the likeliest teaches.
    """
    asked = _some([question for question in asked if question.pairs], MOST_RIGHT, seed)
    half = min(WRONG_PER_QUESTION, MOST_WRONG // max(len(asked), 1)) // 2
    examples = []
    for question in asked:
        if right := [pair for pair in question.pairs if question.is_right(pair)]:
            located = (pair for pair in right if pair.context.index in question.evidence)
            examples.append((next(located, right[0]), True))
        wrong = [pair for pair in question.pairs if not question.is_right(pair)]
        examples += [(pair, False) for pair in wrong[:half] + _some(wrong[half:], half, seed)]
    return examples


def _some(items: list[Item], most: int, seed: int) -> list[Item]:
    return items if len(items) <= most else random.Random(seed).sample(items, most)
