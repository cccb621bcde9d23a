"""Scores for terms and definitions: by token, by sentence and by exact span."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Any, Self

from annotation.text.documents import Sentence
from annotation.text.labels import Labels


@dataclass(frozen=True, slots=True)
class Counts:
    """A ratio with nothing to count is 0."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return self.tp / max(self.tp + self.fp, 1)

    @property
    def recall(self) -> float:
        return self.tp / max(self.tp + self.fn, 1)

    @property
    def f1(self) -> float:
        return 2 * self.tp / max(2 * self.tp + self.fp + self.fn, 1)

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True, slots=True)
class Outcome:
    """`term` and `definition` count tokens, `sentence` counts definition sentences, `span` exact spans."""

    term: Counts = Counts()
    definition: Counts = Counts()
    sentence: Counts = Counts()
    span: Counts = Counts()


@dataclass(frozen=True, slots=True)
class TermScores(Outcome):
    """The pooled counts of many sentences. Tokens outside every span never count."""

    @classmethod
    def pool(cls, outcomes: Iterable[Outcome]) -> Self:
        pooled = cls()
        for outcome in outcomes:
            pooled = cls(
                pooled.term + outcome.term,
                pooled.definition + outcome.definition,
                pooled.sentence + outcome.sentence,
                pooled.span + outcome.span,
            )
        return pooled

    @property
    def micro_f1(self) -> float:
        return (self.term + self.definition).f1

    @property
    def macro_f1(self) -> float:
        return (self.term.f1 + self.definition.f1) / 2

    def to_json(self) -> dict[str, Any]:
        return {
            "term": self.term.to_json(),
            "definition": self.definition.to_json(),
            "sentence": self.sentence.to_json(),
            "span": self.span.to_json(),
            "micro_f1": self.micro_f1,
            "macro_f1": self.macro_f1,
        }


def compare(sentence: Sentence, gold: Labels, predicted: Labels) -> Outcome:
    """Half a pair is no prediction. In the gold its tokens count, but the sentence is a negative."""
    if not predicted.has_pair:
        predicted = Labels()
    rows = list(zip(gold.tags(sentence.tokens), predicted.tags(sentence.tokens), strict=True))
    return Outcome(
        term=_count((wanted == "T", found == "T") for wanted, found in rows),
        definition=_count((wanted == "D", found == "D") for wanted, found in rows),
        sentence=_count([(gold.has_pair, predicted.has_pair)]),
        span=_overlap(_token_rows(sentence, gold), _token_rows(sentence, predicted)),
    )


def _count(decisions: Iterable[tuple[bool, bool]]) -> Counts:
    made = list(decisions)
    return Counts(made.count((True, True)), made.count((False, True)), made.count((True, False)))


def _overlap(wanted: Set[object], found: Set[object]) -> Counts:
    return Counts(len(wanted & found), len(found - wanted), len(wanted - found))


def _token_rows(sentence: Sentence, labels: Labels) -> set[str]:
    """Spans are the same when they give the same tags, whatever spaces they take in."""
    return {"".join(Labels((span,)).tags(sentence.tokens)) for span in labels.spans}
