"""The kinds of error in a model's spans, and in its meanings for identifiers."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from annotation.text.documents import Sentence
from annotation.text.labels import Label, Labels, Link
from extraction.scoring.plurals import singular
from extraction.scoring.policy import plain_definiens

Kind = Literal["missed", "spurious", "boundary", "pairing", "unstated"]
_WORD = re.compile(r"[^\W_]+")
_singular = lru_cache(maxsize=50_000)(singular)


@dataclass(frozen=True, slots=True)
class SpanError:
    """A wrong pairing counts as its definition's. `expected` and `found` are words of the sentence."""

    kind: Kind
    label: Label
    expected: str
    found: str


def _covered(sentence: Sentence, labels: Labels) -> list[set[tuple[int, str]]]:
    """Each span's tokens with its tag, so that only spans of one label overlap."""
    rows = (Labels((span,)).tags(sentence.tokens) for span in labels.spans)
    return [{(index, tag) for index, tag in enumerate(row) if tag != "O"} for row in rows]


def span_errors(sentence: Sentence, gold: Labels, predicted: Labels, *, with_links: bool) -> list[SpanError]:
    """A gold span is right, missed, or found with another boundary. A span that touches none is spurious.

    A link is a wrong pairing if both its ends touch linked gold spans, but none that are linked together.
    """
    wanted, found = _covered(sentence, gold), _covered(sentence, predicted)
    touched = [[n for n, tokens in enumerate(wanted) if tokens & own] for own in found]

    def words(labels: Labels, indices: Iterable[int], joint: str = " … ") -> str:
        return joint.join(labels.spans[index].text_in(sentence.text) for index in indices)

    def pairs(labels: Labels, links: Iterable[Link]) -> str:
        return "; ".join(words(labels, (link.term, link.definition), ": ") for link in links)

    errors = []
    for n, span in enumerate(gold.spans):
        if wanted[n] not in found:
            near = [index for index, others in enumerate(touched) if n in others]
            kind: Kind = "boundary" if near else "missed"
            errors.append(SpanError(kind, span.label, words(gold, [n]), words(predicted, near)))
    for index, span in enumerate(predicted.spans):
        if not touched[index]:
            errors.append(SpanError("spurious", span.label, "", words(predicted, [index])))
    for link in predicted.links if with_links else ():
        right = [each for each in gold.links if each.definition in touched[link.definition]]
        terms = touched[link.term]
        if right and terms and not any(each.term in terms for each in right):
            errors.append(SpanError("pairing", "definition", pairs(gold, right), pairs(predicted, [link])))
    return errors


def bare_words(text: str) -> str:
    """In the singular and between spaces, so that `in` finds whole words. Empty if it has none."""
    words = _WORD.findall(plain_definiens(text))
    return f" {' '.join(map(_singular, words))} " if words else ""


def wrong_answer_kind(answer: str, expected: Sequence[str], others: Collection[str]) -> Kind:
    """`others` are the gold's meanings of the document's other identifiers, as bare words."""
    found = bare_words(answer)
    wanted = list(filter(None, map(bare_words, expected)))
    if found in wanted:
        return "boundary"
    if found in others:
        return "pairing"
    return "boundary" if found and any(found in own or own in found for own in wanted) else "spurious"


def miss_kind(expected: Sequence[str], answered: Collection[Kind], text: str) -> Kind:
    """Why an identifier was not found, given the kinds of its wrong answers and its document's bare words."""
    if not any(words in text for words in filter(None, map(bare_words, expected))):
        return "unstated"
    causes: tuple[Kind, ...] = ("boundary", "pairing")
    return next((kind for kind in causes if kind in answered), "missed")
