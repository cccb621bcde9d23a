"""Several answers to one sentence, set side by side token by token."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.safestring import SafeString

from annotation.corpora.markup import sentence_html
from annotation.corpora.models import Sentence
from annotation.text.documents import Mark, Range
from annotation.text.labels import Labels, Span


@dataclass(frozen=True)
class Column:
    """One token, with its CSS classes in each answer."""

    html: SafeString
    cells: list[str]
    differs: bool


@dataclass(frozen=True)
class Pair:
    """A link, or with one half empty a span that has none. It `differs` unless every answer has it."""

    term: SafeString | str
    definition: SafeString | str
    is_far: bool
    differs: bool


def _stretch_html(sentence: Sentence, stretch: Range) -> SafeString:
    start, end = stretch
    whole = sentence.pure()
    return sentence_html(
        replace(
            whole,
            text=whole.text[start:end],
            tokens=tuple((low - start, high - start) for low, high in whole.tokens if start <= low < end),
            marks=tuple(
                Mark(max(mark.start, start) - start, min(mark.end, end) - start, mark.kind)
                for mark in whole.marks
                if mark.start < end and start < mark.end
            ),
        )
    )


def _cell(labels: Labels, token: Range) -> tuple[frozenset[str], frozenset[str]]:
    """The token's labels, and those of them that begin here."""
    over = [
        (span.label, low)
        for span in labels.spans
        for low, high in span.ranges
        if low < token[1] and token[0] < high
    ]
    return frozenset(label for label, _ in over), frozenset(label for label, low in over if low >= token[0])


def columns(sentence: Sentence, answers: Sequence[Labels]) -> list[Column]:
    """A column differs in its labels, or where one answer starts a new span and another carries on."""
    found, last = [], [frozenset[str]()] * len(answers)
    for start, end in sentence.tokens:
        cells = [_cell(labels, (start, end)) for labels in answers]
        here = [names for names, _ in cells]
        breaks = [begun & before for (_, begun), before in zip(cells, last, strict=True)]
        classes = [
            " ".join([*sorted(names), *["begins"] * bool(cut)])
            for names, cut in zip(here, breaks, strict=True)
        ]
        found.append(Column(_stretch_html(sentence, (start, end)), classes, len(set(classes)) > 1))
        last = here
    return found


# A term and its definition, each as a sentence's public id ("" for this one) and ranges in it.
_Half = tuple[str, tuple[Range, ...]] | None


def _links(labels: Labels) -> list[tuple[_Half, _Half]]:
    def ordered(span: Span, other: _Half) -> tuple[_Half, _Half]:
        return (("", span.ranges), other) if span.label == "term" else (other, ("", span.ranges))

    spans = labels.spans
    linked = {index for link in labels.links for index in (link.term, link.definition)}
    linked |= {far.span for far in labels.far_links}
    return [
        *(ordered(spans[link.term], ("", spans[link.definition].ranges)) for link in labels.links),
        *(ordered(spans[far.span], (far.sentence, ((far.start, far.end),))) for far in labels.far_links),
        *(ordered(span, None) for index, span in enumerate(spans) if index not in linked),
    ]


def pairs(sentence: Sentence, answers: Sequence[Labels], named: Mapping[str, Sentence]) -> list[list[Pair]]:
    """Each answer's pairs. `named` holds the sentences that far links lead to."""
    homes = {**named, "": sentence}

    def html(half: _Half) -> SafeString | str:
        if half is None or half[0] not in homes:
            return ""
        return SafeString(" … ".join(_stretch_html(homes[half[0]], piece) for piece in half[1]))

    links = [_links(labels) for labels in answers]
    return [
        [
            Pair(
                html(link[0]),
                html(link[1]),
                is_far=any(half and half[0] for half in link),
                differs=any(link not in others for others in links),
            )
            for link in own
        ]
        for own in links
    ]
