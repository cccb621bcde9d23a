"""Labels as the API has them: in code points, with the keys of JSON Lines."""

from itertools import pairwise
from typing import Literal

from pydantic import Field

from annotation.corpora.models import Sentence
from annotation.labels.wire import MAX_ITEMS
from annotation.text import labels
from defreview.api_shapes import Count, Given, Stretch
from defreview.errors import Refusal


class Span(Given):
    """Offsets count the code points of the sentence's `text`, exclude the end, and lie on token edges."""

    start: Count
    end: Count
    label: Literal["term", "definition"]
    pieces: list[Stretch] = Field([], description="For a span with gaps: the start and end of each piece.")


class Link(Given):
    """A term and its definition, as indices of `spans`."""

    term: Count
    definition: Count


class FarLink(Given):
    """The other half of the span with the index `span` stands in another sentence of the document."""

    span: Count
    sentence: str
    start: Count
    end: Count


class Labels(Given):
    """With no spans, it says that the sentence defines nothing."""

    spans: list[Span]
    links: list[Link] = []
    far_links: list[FarLink] = []


def _require_tokens(sentence: Sentence, start: int, end: int) -> None:
    starts, ends = zip(*sentence.tokens, strict=True)
    if not (start < end and start in starts and end in ends):
        raise Refusal(
            f"{start}–{end} does not run from the start of a token to the end of one "
            f"in {sentence.public_id}. Offsets count code points, as its `tokens` do."
        )


def _span(given: Span, sentence: Sentence) -> labels.Span:
    pieces = [(start, end) for start, end in given.pieces] or [(given.start, given.end)]
    for piece in pieces:
        _require_tokens(sentence, *piece)
    span = labels.Span.over(pieces, given.label)
    if (span.start, span.end) != (given.start, given.end) or any(
        b[0] < a[1] for a, b in pairwise(span.ranges)
    ):
        raise Refusal(f"The pieces of {given.start}–{given.end} overlap, or do not reach from end to end.")
    return span


def labels_checked(given: Labels, sentence: Sentence) -> labels.Labels:
    # Not in the shapes, which also carry imported labels out.
    pieces = sum(len(span.pieces) or 1 for span in given.spans)
    if max(pieces, len(given.links), len(given.far_links)) > MAX_ITEMS:
        raise Refusal(f"An answer takes up to {MAX_ITEMS} spans or pieces, and as many links of each kind.")
    spans = tuple(_span(span, sentence) for span in given.spans)
    kinds = {number: span.label for number, span in enumerate(spans)}
    for link in given.links:
        if (kinds.get(link.term), kinds.get(link.definition)) != ("term", "definition"):
            raise Refusal(f"Spans {link.term} and {link.definition} are not a term and a definition.")
    named = sentence.document.sentences.filter(public_id__in=[far.sentence for far in given.far_links])
    others = {row.public_id: row for row in named}
    for far in given.far_links:
        other = others.get(far.sentence)
        if far.span not in kinds or not other or sentence.start <= other.start + far.start < sentence.end:
            raise Refusal("A far link leads from one of the spans to another sentence of the same document.")
        _require_tokens(other, far.start, far.end)
    links = tuple(labels.Link(**link.model_dump()) for link in given.links)
    far_links = tuple(labels.FarLink(**far.model_dump()) for far in given.far_links)
    return labels.Labels(spans, links, far_links).normalised()
