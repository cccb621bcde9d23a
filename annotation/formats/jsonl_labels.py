"""The labels of a line of JSON Lines, dealt out to the sentences that it was split into."""

from collections import defaultdict
from typing import get_args

from annotation.formats.json_fields import Fields
from annotation.formats.jsonl_lines import Line, Lines
from annotation.formats.records import Labelling, Origin
from annotation.text.labels import FarLink, Labels, Link, Span
from annotation.text.meanings import Place

MAX_AUTHOR_LENGTH = 200
_ORIGINS = get_args(Origin)


def origin_of(fields: Fields, default: Origin = "curated") -> Origin:
    origin: Origin = fields.choice("origin", _ORIGINS, default)
    return origin


def read_labellings(line: Line, lines: Lines) -> dict[int, Labelling]:
    fields = line.fields
    origin = origin_of(fields)
    if "spans" not in fields:
        if fields.items("links") or fields.items("far_links"):
            raise fields.error('there are links but no "spans"')
        return {}
    spans: dict[int, list[Span]] = defaultdict(list)
    links: dict[int, list[Link]] = defaultdict(list)
    far_links: dict[int, list[FarLink]] = defaultdict(list)
    # Each kept span's place, and its index among the spans of its sentence.
    homes: dict[int, tuple[Place, int]] = {}
    for number, span in enumerate(line.spans):
        if span:
            place = line.locate(fields, span.start, span.end)
            shift = span.start - place.start
            homes[number] = place, len(spans[place.sentence])
            pieces = [(start - shift, end - shift) for start, end in span.ranges]
            spans[place.sentence].append(Span.over(pieces, span.label))

    def link_far(number: int, other_line: Line, other: Place) -> None:
        place, index = homes[number]
        far_links[place.sentence].append(
            FarLink(index, other_line.id_of(other.sentence), other.start, other.end)
        )

    for link in fields.children("links"):
        term, definition = _span_number(link, "term", line), _span_number(link, "definition", line)
        if term is None or definition is None:
            continue
        (term_place, term_index), (definition_place, definition_index) = homes[term], homes[definition]
        if term_place.sentence == definition_place.sentence:
            links[term_place.sentence].append(Link(term_index, definition_index))
        else:
            link_far(term, line, definition_place)
            link_far(definition, line, term_place)
    for link in fields.children("far_links"):
        own = _span_number(link, "span", line)
        other_line = lines.named_in(link)
        other = other_line.locate(link, *other_line.range(link))
        if own is not None:
            if other.sentence == homes[own][0].sentence:
                raise link.error('the other half is in the same sentence; use "links"')
            link_far(own, other_line, other)

    author = fields.name("author", MAX_AUTHOR_LENGTH)
    confidence = fields.number("confidence") if "confidence" in fields else None
    return {
        index: Labelling(
            Labels(tuple(spans[index]), tuple(links[index]), tuple(far_links[index])),
            origin,
            author,
            confidence,
        )
        for index in range(line.first, line.first + len(line.sentences))
    }


def _span_number(link: Fields, key: str, line: Line) -> int | None:
    """The span that a link names, or None if the label map has taken it away."""
    number = link.count(key)
    if number >= len(line.spans):
        raise link.error(f'"{key}" is {number}, but there are only {len(line.spans)} spans, counted from 0')
    span = line.spans[number]
    if span is None:
        return None
    if key in ("span", span.label):
        return number
    if line.fields.data["spans"][number]["label"].strip().lower() == span.label:
        raise link.error(f'"{key}" is {number}, but that span is a {span.label}')
    link.note(f"dropped the link, because its {key} was mapped to {span.label}")
    return None
