"""Term and definition spans of one sentence, and the T/D/O row derived from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from annotation.text.documents import Range

Label = Literal["term", "definition"]
Tag = Literal["T", "D", "O"]


@dataclass(frozen=True, slots=True)
class Span:
    """A span with gaps lists its `pieces`; `start` and `end` then enclose them all."""

    start: int
    end: int
    label: Label
    pieces: tuple[Range, ...] = ()

    @property
    def ranges(self) -> tuple[Range, ...]:
        return self.pieces or ((self.start, self.end),)

    @classmethod
    def over(cls, ranges: Sequence[Range], label: Label) -> Self:
        pieces = tuple(sorted(ranges))
        return cls(pieces[0][0], pieces[-1][1], label, pieces if len(pieces) > 1 else ())

    def text_in(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.ranges)


@dataclass(frozen=True, slots=True)
class Link:
    """A term and its definition, as indices of spans."""

    term: int
    definition: int


@dataclass(frozen=True, slots=True)
class FarLink:
    """Half a pair: the other half of span number `span` stands in the sentence with the id `sentence`."""

    span: int
    sentence: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Labels:
    """One answer for one sentence. With no spans it means "no definition here"."""

    spans: tuple[Span, ...] = ()
    links: tuple[Link, ...] = ()
    far_links: tuple[FarLink, ...] = ()

    @property
    def has_pair(self) -> bool:
        """Whether the sentence holds both a term and a definition."""
        return len({span.label for span in self.spans}) == 2

    def tags(self, tokens: Sequence[Range]) -> list[Tag]:
        """One tag per token; a term inside a definition is T."""
        row: list[Tag] = ["O"] * len(tokens)
        for span in sorted(self.spans, key=lambda span: span.label == "term"):
            for start, end in span.ranges:
                for index, (token_start, token_end) in enumerate(tokens):
                    if token_start < end and start < token_end:
                        row[index] = "T" if span.label == "term" else "D"
        return row

    def normalised(self) -> "Labels":
        """The same answer in reading order and without repeats, so that equal answers compare equal."""
        spans = sorted(set(self.spans), key=lambda span: (span.start, span.end, span.label, span.pieces))
        places = {span: index for index, span in enumerate(spans)}
        moved = [places[span] for span in self.spans]
        links = sorted({(moved[link.term], moved[link.definition]) for link in self.links})
        far_links = sorted({(moved[far.span], far.sentence, far.start, far.end) for far in self.far_links})
        return Labels(
            tuple(spans), tuple(Link(*link) for link in links), tuple(FarLink(*far) for far in far_links)
        )

    def to_json(self) -> dict[str, Any]:
        """The `spans`, `links` and `far_links` keys of a JSON Lines row, which is also the stored form."""
        data: dict[str, Any] = {
            "spans": [
                {"start": span.start, "end": span.end, "label": span.label}
                | ({"pieces": [list(piece) for piece in span.pieces]} if span.pieces else {})
                for span in self.spans
            ],
            "links": [{"term": link.term, "definition": link.definition} for link in self.links],
        }
        if self.far_links:
            data["far_links"] = [
                {"span": far.span, "sentence": far.sentence, "start": far.start, "end": far.end}
                for far in self.far_links
            ]
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Read what `to_json` wrote. It checks nothing, so it is not for users' files."""
        return cls(
            tuple(
                Span(span["start"], span["end"], span["label"], tuple(map(tuple, span.get("pieces", ()))))
                for span in data["spans"]
            ),
            tuple(Link(**link) for link in data["links"]),
            tuple(FarLink(**far) for far in data.get("far_links", ())),
        )
