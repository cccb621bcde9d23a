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
from extraction.terms.clauses import parallel_clauses
from extraction.terms.examples import THRESHOLDS, Example, Prediction

SENTENCE_THRESHOLDS = tuple(step / 50 for step in range(2, 46))
# Chosen on DEFT.
USUAL_THRESHOLD = 0.25
SHARES = (0.5, 0.35, 0.65)
# A parallel clause has a pair of its own if it reaches this share of its sentence's strength.
CLAUSE_SHARE = 0.3

Spans = tuple[list[Range], list[Range]]


@dataclass(frozen=True, slots=True)
class Decoder:
    """A sentence gets labels if its `strength` reaches `threshold`.

    Its tokens are then those whose marginal reaches a share of the highest in the sentence, or in their
    parallel clause. `slope` and `intercept` turn the strength into the probability of a definition.
    """

    threshold: float
    term_share: float
    definition_share: float
    slope: float
    intercept: float

    def decode(self, sentence: Sentence, marginals: Marginals) -> Prediction:
        score = strength(marginals)
        probability = logistic(self.slope * logit(score) + self.intercept)
        is_sure, is_possible = score >= self.threshold, probability >= THRESHOLDS[0] / 100
        labels = self._labels(sentence, marginals) if is_sure or is_possible else Labels()
        if is_sure and labels.spans:
            return Prediction(labels, probability)
        return Prediction(Labels(), 1 - probability, labels)

    def _labels(self, sentence: Sentence, marginals: Marginals) -> Labels:
        words = sentence.words
        found = _spans(words, marginals, _parts(words, marginals), self.term_share, self.definition_share)
        pairs = [pair for terms, definitions in found for pair in _pairs(terms, definitions)]
        return labels_over(sentence, [pair[0] for pair in pairs], [pair[1] for pair in pairs], pairs)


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
    likely = [(row, marginals[n], _parts(row, marginals[n])) for row, n in zip(words, order, strict=False)]
    results = {}
    for shares in product(SHARES, SHARES):
        spans = [_spans(*sentence, *shares) for sentence in likely]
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
    if 2 * sum(example.picked for example in examples) > len(examples):
        # They lack the plain non-definitions, so the threshold that suits them would mark far too much.
        threshold = USUAL_THRESHOLD
    platt = LogisticRegression().fit(
        [[logit(score)] for score in scores], [example.labels.has_pair for example in examples]
    )
    return Decoder(
        threshold, term_share, definition_share, float(platt.coef_[0, 0]), float(platt.intercept_[0])
    )


def _hits(found: Sequence[Spans], gold: Sequence[str], side: int) -> Counts:
    tags = [tag for spans in found for start, end in spans[side] for tag in gold[start:end]]
    right = tags.count("TD"[side])
    return Counts(right, len(tags) - right)


def _within(marginals: Marginals, part: Range) -> Marginals:
    return {tag: row[slice(*part)] for tag, row in marginals.items()}


def _parts(words: Sequence[str], marginals: Marginals) -> list[Range]:
    """The parallel clauses that have a pair of their own, if there are several, or else the sentence."""
    least = CLAUSE_SHARE * strength(marginals)
    strong = [clause for clause in parallel_clauses(words) if strength(_within(marginals, clause)) > least]
    return strong if len(strong) > 1 else [(0, len(words))]


def _spans(
    words: Sequence[str],
    marginals: Marginals,
    parts: Sequence[Range],
    term_share: float,
    definition_share: float,
) -> list[Spans]:
    """The terms and the definitions of each part that has both."""
    found = []
    for part in parts:
        own = _within(marginals, part)
        in_term, in_definition = peaks(own["T"], term_share), peaks(own["D"], definition_share)
        for index, (term, definition) in enumerate(zip(own["T"], own["D"], strict=True)):
            if in_term[index] and in_definition[index]:
                in_term[index], in_definition[index] = term >= definition, term < definition
        found.append((_trimmed_runs(words, in_term, part[0]), _trimmed_runs(words, in_definition, part[0])))
    return list(filter(all, found))


def _trimmed_runs(words: Sequence[str], flags: Sequence[bool], offset: int) -> list[Range]:
    trimmed = (without_edge_punctuation(words, offset + start, offset + end) for start, end in runs(flags))
    return [(start, end) for start, end in trimmed if start < end]


def _pairs(terms: list[Range], definitions: list[Range]) -> list[tuple[Range, Range]]:
    """Terms and definitions that take turns pair off in order; otherwise each span takes its nearest."""
    kinds = [span in terms for span in sorted(terms + definitions)]
    if len(terms) == len(definitions) and all(one != other for one, other in pairwise(kinds)):
        return list(zip(terms, definitions, strict=True))
    pairs = [(nearest(definition, terms), definition) for definition in definitions]
    linked = {term for term, _ in pairs}
    return pairs + [(term, nearest(term, definitions)) for term in terms if term not in linked]


def logistic(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


def logit(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))
