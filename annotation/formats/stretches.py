"""A record as other tools take it: stretches of text, with offsets from the start of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from annotation.formats.foreign_cutting import trimmed
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Range, Sentence
from annotation.text.labels import Span

LINK_NAME = "defined_as"
# White space that would end a line or a cell.
BREAKING_SPACE = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]")

# The index of a sentence, and one of its spans.
End = tuple[int, Span]


@dataclass(frozen=True, slots=True)
class Stretch:
    """Sentences from number `first` on. `links` pair indices of `spans`, the term first."""

    first: int
    text: str
    sentences: list[Range]
    tokens: list[Range]
    labellings: list[Labelling | None]
    spans: list[Span]
    links: list[tuple[int, int]]

    @property
    def labelling(self) -> Labelling | None:
        """The one that speaks for the stretch: of a model's, the least sure."""
        given = [labelling for labelling in self.labellings if labelling]
        return min(given, key=lambda labelling: labelling.confidence or 0, default=None)


def on_one_line(text: str) -> str:
    """At the same offsets."""
    return BREAKING_SPACE.sub(" ", text)


def visible_tokens(sentence: Sentence) -> list[Range]:
    """Given tokens may be white space, or hold some at their edges. A cell of a table cannot."""
    ranges = (trimmed(sentence.text, *token) for token in sentence.tokens)
    return [(start, end) for start, end in ranges if start < end]


def labellings_of(record: Record) -> dict[int, Labelling]:
    """Other formats cannot say that a sentence is excluded, so it goes without its labels."""
    sentences = record.document.sentences
    return {
        index: labelling for index, labelling in record.labellings.items() if not sentences[index].excluded
    }


def pairs_of(record: Record) -> tuple[set[tuple[End, End]], int]:
    """Each term with its definition, and the number of links whose other half is not a span."""
    labellings = labellings_of(record)
    indices = {sentence.id: index for index, sentence in enumerate(record.document.sentences)}
    pairs: set[tuple[End, End]] = set()
    loose = 0
    for index, labelling in labellings.items():
        spans = labelling.labels.spans
        pairs.update(((index, spans[x.term]), (index, spans[x.definition])) for x in labelling.labels.links)
        for far in labelling.labels.far_links:
            own, there = spans[far.span], indices.get(far.sentence, -1)
            halves = [
                (there, span)
                for span in (labellings[there].labels.spans if there in labellings else ())
                if (span.start, span.end) == (far.start, far.end) and span.label != own.label
            ]
            loose += not halves
            for half in halves[:1]:
                pairs.add(((index, own), half) if own.label == "term" else (half, (index, own)))
    return pairs, loose


def linked_stretches(record: Record) -> Iterator[Stretch]:
    """Every sentence by itself, except that those from one end of a link to the other stay together."""
    pairs, _ = pairs_of(record)
    labellings = labellings_of(record)
    opening: dict[int, list[tuple[End, End]]] = {}
    for pair in pairs:
        opening.setdefault(min(pair[0][0], pair[1][0]), []).append(pair)
    first, reach, own = 0, 0, []
    for index in range(len(record.document.sentences)):
        own += opening.get(index, [])
        reach = max([reach, index, *(end[0] for pair in opening.get(index, ()) for end in pair)])
        if reach == index:
            yield _stretch(record, labellings, range(first, index + 1), own, (" ", " "), gaps=False)
            first, own = index + 1, []


def whole_stretch(record: Record, *, gaps: bool) -> Stretch:
    """For formats in which a document is labelled throughout or not at all: one sentence on each line.

    Sentences that nobody has labelled would read as having no definition, so they are left out.
    """
    labellings = labellings_of(record)
    indices = sorted(labellings) or range(len(record.document.sentences))
    return _stretch(record, labellings, indices, list(pairs_of(record)[0]), ("\n", "\n\n"), gaps=gaps)


def _stretch(
    record: Record,
    labellings: dict[int, Labelling],
    indices: Sequence[int],
    pairs: list[tuple[End, End]],
    separators: tuple[str, str],
    *,
    gaps: bool,
) -> Stretch:
    """`separators` stand between sentences and between paragraphs. Without `gaps`, each piece is a span."""
    parts: list[str] = []
    ranges: list[Range] = []
    tokens: list[Range] = []
    moved: dict[End, list[Span]] = {}
    start, paragraph, is_on_lines = 0, None, separators[0] == "\n"
    for index in indices:
        sentence = record.document.sentences[index]
        if parts:
            parts.append(separators[sentence.paragraph != paragraph])
            start = ranges[-1][1] + len(parts[-1])
        paragraph = sentence.paragraph
        parts.append(on_one_line(sentence.text) if is_on_lines else sentence.text)
        ranges.append((start, start + len(sentence.text)))
        given = visible_tokens(sentence) if is_on_lines else sentence.tokens
        tokens += [(start + left, start + right) for left, right in given]
        for span in labellings[index].labels.spans if index in labellings else ():
            pieces = [(start + left, start + right) for left, right in span.ranges]
            moved[index, span] = [Span.over(p, span.label) for p in ([pieces] if gaps else zip(pieces))]
    spans = sorted(
        {span for some in moved.values() for span in some}, key=lambda s: (s.start, s.end, s.label, s.pieces)
    )
    numbers = {span: number for number, span in enumerate(spans)}
    links = {(numbers[t], numbers[d]) for term, other in pairs for t, d in product(moved[term], moved[other])}
    own = [labellings.get(index) for index in indices]
    return Stretch(indices[0], "".join(parts), ranges, tokens, own, spans, sorted(links))
