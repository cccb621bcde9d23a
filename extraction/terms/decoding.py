"""From marginals to linked spans, with thresholds tuned on out-of-fold marginals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

from annotation.text.documents import Range, Sentence
from annotation.text.labels import Labels
from annotation.text.rows import labels_over, nearest, runs
from extraction.scoring.tokens import Counts
from extraction.syntax.phrases import without_edge_punctuation
from extraction.terms.chains import Marginals
from extraction.terms.examples import Example, Prediction

SENTENCE_THRESHOLDS = tuple(step / 20 for step in range(1, 15))
SHARES = (0.5, 0.35, 0.65)


@dataclass(frozen=True, slots=True)
class Decoder:
    """A sentence gets labels if its `strength` reaches `threshold`.

    Its tokens are then those whose marginal reaches a share of the sentence's highest. `slope` and
    `intercept` turn the strength into the probability of a definition.
    """

    threshold: float
    term_share: float
    definition_share: float
    slope: float
    intercept: float

    def decode(self, sentence: Sentence, marginals: Marginals) -> Prediction:
        score = strength(marginals)
        probability = (1 + math.tanh((self.slope * _logit(score) + self.intercept) / 2)) / 2
        if score >= self.threshold:
            terms, definitions = _spans(sentence.words, marginals, self.term_share, self.definition_share)
            if terms and definitions:
                labels = labels_over(sentence, terms, definitions, _pairs(terms, definitions))
                return Prediction(labels, probability)
        return Prediction(Labels(), 1 - probability)


def strength(marginals: Marginals) -> float:
    """The geometric mean of the highest term marginal and the highest definition marginal."""
    return math.sqrt(max(marginals["T"], default=0) * max(marginals["D"], default=0))


def peaks(marginals: Sequence[float], share: float) -> list[bool]:
    least = share * max(marginals, default=0)
    return [marginal > least for marginal in marginals]


def tune_decoder(examples: Sequence[Example], marginals: Sequence[Marginals]) -> Decoder:
    """The decoder with the best macro F1 on these examples, which the marginals' model must not have seen."""
    from sklearn.linear_model import LogisticRegression

    scores = [strength(row) for row in marginals]
    order = sorted(range(len(examples)), key=lambda index: -scores[index])
    gold = [examples[index].labels.tags(examples[index].sentence.tokens) for index in order]
    totals = [sum(own == tag for row in gold for own in row) for tag in "TD"]
    shown = {threshold: sum(score >= threshold for score in scores) for threshold in SENTENCE_THRESHOLDS}
    words = [examples[index].sentence.words for index in order[: max(shown.values())]]
    results = {}
    for shares in product(SHARES, SHARES):
        spans = [_spans(row, marginals[index], *shares) for row, index in zip(words, order, strict=False)]
        running = [
            list(
                accumulate(
                    (_hits(found, row, side) for found, row in zip(spans, gold, strict=False)),
                    initial=Counts(),
                )
            )
            for side in (0, 1)
        ]
        for threshold, count in shown.items():
            results[threshold, *shares] = sum(
                (counts[count] + Counts(fn=total - counts[count].tp)).f1
                for counts, total in zip(running, totals, strict=True)
            )
    threshold, term_share, definition_share = max(results, key=results.__getitem__)
    platt = LogisticRegression().fit(
        [[_logit(score)] for score in scores], [example.labels.has_pair for example in examples]
    )
    return Decoder(
        threshold, term_share, definition_share, float(platt.coef_[0, 0]), float(platt.intercept_[0])
    )


def _hits(spans: tuple[list[Range], list[Range]], gold: Sequence[str], side: int) -> Counts:
    if not all(spans):
        return Counts()
    tags = [tag for start, end in spans[side] for tag in gold[start:end]]
    right = tags.count("TD"[side])
    return Counts(right, len(tags) - right)


def _spans(
    words: Sequence[str], marginals: Marginals, term_share: float, definition_share: float
) -> tuple[list[Range], list[Range]]:
    in_term = peaks(marginals["T"], term_share)
    in_definition = peaks(marginals["D"], definition_share)
    for index, (term, definition) in enumerate(zip(marginals["T"], marginals["D"], strict=True)):
        if in_term[index] and in_definition[index]:
            in_term[index], in_definition[index] = term >= definition, term < definition
    return _trimmed_runs(words, in_term), _trimmed_runs(words, in_definition)


def _trimmed_runs(words: Sequence[str], flags: Sequence[bool]) -> list[Range]:
    trimmed = (without_edge_punctuation(words, start, end) for start, end in runs(flags))
    return [(start, end) for start, end in trimmed if start < end]


def _pairs(terms: list[Range], definitions: list[Range]) -> list[tuple[Range, Range]]:
    """Terms and definitions that take turns pair off in order; otherwise each span takes its nearest."""
    kinds = [span in terms for span in sorted(terms + definitions)]
    if len(terms) == len(definitions) and all(one != other for one, other in pairwise(kinds)):
        return list(zip(terms, definitions, strict=True))
    pairs = [(nearest(definition, terms), definition) for definition in definitions]
    linked = {term for term, _ in pairs}
    return pairs + [(term, nearest(term, definitions)) for term in terms if term not in linked]


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))
