"""Labels as the browser has them: in token indices, since its strings do not count code points.

{"spans": [{"label": "term", "pieces": [[1, 2]]}, …], "links": [[term, definition], …],
 "far": [{"span": 0, "sentence": "s_8f3a", "tokens": [4, 9]}, …]}
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from annotation.corpora.models import Sentence
from annotation.text.documents import Range
from annotation.text.labels import FarLink, Labels, Link, Span
from defreview.errors import Refusal

MAX_ITEMS = 500
MALFORMED = "These labels do not fit the sentence. Reload the page and mark it again."


def _token_range(sentence: Sentence, start: int, end: int) -> list[int]:
    """The tokens that the stretch touches, or else the next one."""
    first = min(bisect_right(sentence.tokens, start, key=lambda token: token[1]), len(sentence.tokens) - 1)
    return [first, max(first + 1, bisect_left(sentence.tokens, end, key=lambda token: token[0]))]


def to_wire(labels: Labels, sentence: Sentence, named: Mapping[str, Sentence]) -> dict[str, Any]:
    """`named` holds the sentences that far links lead to."""
    return {
        "spans": [
            {"label": span.label, "pieces": [_token_range(sentence, *piece) for piece in span.ranges]}
            for span in labels.spans
        ],
        "links": [[link.term, link.definition] for link in labels.links],
        "far": [
            {
                "span": far.span,
                "sentence": far.sentence,
                "tokens": _token_range(named[far.sentence], far.start, far.end),
                "words": named[far.sentence].text[far.start : far.end],
            }
            for far in labels.far_links
            if far.sentence in named
        ],
    }


def from_wire(data: Any, sentence: Sentence) -> Labels:
    """Check everything: this is what a browser sent."""
    try:
        spans = [_span(span, sentence) for span in _items(data["spans"])]
        links = [Link(_index(term, spans), _index(other, spans)) for term, other in _items(data["links"])]
        far = _items(data.get("far", []))
        named = _others_named(sentence, [link["sentence"] for link in far])
        far_links = [
            FarLink(
                _index(link["span"], spans),
                link["sentence"],
                *_offsets(link["tokens"], named[link["sentence"]]),
            )
            for link in far
        ]
    except (LookupError, TypeError, ValueError) as error:
        raise Refusal(MALFORMED) from error
    if any(
        (spans[link.term].label, spans[link.definition].label) != ("term", "definition") for link in links
    ):
        raise Refusal(MALFORMED)
    # A forerunner's text may be this sentence's own, and no import takes a far link to that.
    if any(sentence.start <= named[far.sentence].start + far.start < sentence.end for far in far_links):
        raise Refusal(MALFORMED)
    return Labels(tuple(spans), tuple(links), tuple(far_links)).normalised()


def _others_named(sentence: Sentence, public_ids: list[Any]) -> dict[str, Sentence]:
    if not public_ids:
        return {}
    others = sentence.document.sentences.exclude(pk=sentence.pk).filter(public_id__in=public_ids)
    return {row.public_id: row for row in others}


def _items(value: Any) -> list[Any]:
    if not isinstance(value, list) or len(value) > MAX_ITEMS:
        raise ValueError(value)
    return value


def _index(value: Any, items: list[Any]) -> int:
    if type(value) is not int or not 0 <= value < len(items):
        raise ValueError(value)
    return value


def _offsets(tokens: Any, sentence: Sentence) -> Range:
    start, end = tokens
    first, last = _index(start, sentence.tokens), _index(end - 1, sentence.tokens)
    if last < first:
        raise ValueError(tokens)
    return sentence.tokens[first][0], sentence.tokens[last][1]


def _span(data: Any, sentence: Sentence) -> Span:
    pieces = sorted(_offsets(piece, sentence) for piece in _items(data["pieces"]))
    if data["label"] not in ("term", "definition") or any(b[0] < a[1] for a, b in pairwise(pieces)):
        raise ValueError(data)
    return Span.over(pieces, data["label"])
